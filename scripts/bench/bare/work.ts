import type { Protocol } from "devtools-protocol";
import type { Step } from "../drivers/driver";

// biome-ignore lint/suspicious/noExplicitAny: whatever JSON Chrome or the page answers with
type Json = any;

/** A debugger's connection to one tab. */
export interface Connection {
  send(method: string, params?: object): Promise<Json>;
  /** Listens until the returned function is called. */
  on(event: string, listener: (params: Json) => void): () => void;
}

/** The least that Chrome must do: no checks, no refs, and `innerText` for a view. */
export class Work {
  constructor(private readonly tab: Connection) {}

  send(method: string, params?: object): Promise<Json> {
    return this.tab.send(method, params);
  }

  async evaluate(expression: string): Promise<Json> {
    const params = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", params);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  async navigate(url: string): Promise<string> {
    await Promise.all([this.load(), this.send("Page.navigate", { url })]);
    return "";
  }

  view(): Promise<string> {
    return this.evaluate("document.body.innerText");
  }

  open(url: string): Promise<string> {
    return this.navigate(url).then(() => this.view());
  }

  async act(...steps: Step[]): Promise<string> {
    for (const step of steps) {
      const loaded = step.loads && this.load();
      const point = await this.evaluate(`(${locate})(${JSON.stringify(step)})`);
      if (step.do === "click") {
        const click = { ...point, button: "left", clickCount: 1 };
        await this.input("Mouse", { type: "mousePressed", ...click }, { type: "mouseReleased", ...click });
      } else await this.send("Input.insertText", { text: step.value ?? "" });
      const enter = { key: "Enter", windowsVirtualKeyCode: 13 };
      if (step.do === "submit")
        await this.input("Key", { type: "keyDown", text: "\r", ...enter }, { type: "keyUp", ...enter });
      await (step.late ? this.evaluate("changed") : loaded);
    }
    return this.view();
  }

  /** What a page logs as errors while it loads. */
  async errorsOf(url: string): Promise<string> {
    let errors = "";
    await this.send("Runtime.discardConsoleEntries");
    await this.send("Runtime.enable");
    const stop = this.tab.on("Runtime.consoleAPICalled", ({ type, args }: Protocol.Runtime.ConsoleAPICalledEvent) => {
      if (type === "error") errors += args[0]?.value;
    });
    await this.navigate(url);
    stop();
    await this.send("Runtime.disable");
    return errors;
  }

  async upload(id: string, path: string): Promise<string> {
    const { result } = await this.send("Runtime.evaluate", { expression: `document.getElementById("${id}")` });
    await this.send("DOM.setFileInputFiles", { objectId: result.objectId, files: [path] });
    return "";
  }

  private load(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    return promise.finally(this.tab.on("Page.loadEventFired", resolve));
  }

  private input(device: string, ...events: object[]): Promise<unknown> {
    return Promise.all(events.map((event) => this.send(`Input.dispatch${device}Event`, event)));
  }
}

/** Runs in the page, whose controls all have a `name`. */
function locate({ name, late }: Step): { x: number; y: number } {
  const element = document.getElementsByName(name)[0] as HTMLElement;
  element.focus();
  const watch = (resolve: () => void): void =>
    new MutationObserver(() => resolve()).observe(document, { childList: true, subtree: true });
  if (late) Object.assign(window, { changed: new Promise<void>(watch) });
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
