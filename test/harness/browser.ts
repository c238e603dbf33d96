import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXTENSION_ID } from "../../src/protocol/identity";
import { eventually } from "./wait";

// biome-ignore lint/suspicious/noExplicitAny: whatever JSON Chrome or the page answers with
type Result = any;
type Action<Args extends unknown[]> = ((...args: Args) => unknown) | string;

export const EXTENSION_ORIGIN = `chrome-extension://${EXTENSION_ID}`;

/** Keeps a test browser on loopback. Hosts under `.test` are the test's own server. */
export const LOOPBACK_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--password-store=basic",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/**
 * The person's side of a running browser, over its debugging port. It attaches only to the target that a test names,
 * because an attached debugger changes how a background tab behaves.
 */
export class Browser {
  lastId = 0;
  pending = new Map<number, PromiseWithResolvers<Result>>();
  socket?: Promise<WebSocket>;
  /** Chrome's events, each named by its session and method. */
  events = new EventEmitter();

  constructor(
    readonly profile: string,
    /** `bb launch`, and the pid of the browser itself. */
    readonly process: Bun.Subprocess,
    public pid = process.pid,
  ) {}

  async connect() {
    const [port, path] = await eventually(() =>
      readFileSync(join(this.profile, "DevToolsActivePort"), "utf8").split("\n"),
    );
    const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`);
    socket.onmessage = ({ data }) => {
      const { id, result, error, method, params, sessionId } = JSON.parse(data);
      if (method) this.events.emit(`${sessionId} ${method}`, params);
      const call = this.pending.get(id);
      this.pending.delete(id);
      error ? call?.reject(new Error(error.message)) : call?.resolve(result);
    };
    socket.onclose = () => {
      for (const { reject } of this.pending.values()) reject(new Error("The browser closed"));
    };
    await new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: reject }));
    return socket;
  }

  async send(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    this.socket ??= this.connect();
    const socket = await this.socket;
    const call = Promise.withResolvers<Result>();
    this.pending.set(++this.lastId, call);
    socket.send(JSON.stringify({ id: this.lastId, method, params, sessionId }));
    return call.promise;
  }

  async targets(): Promise<{ targetId: string; url: string }[]> {
    return (await this.send("Target.getTargets")).targetInfos;
  }

  /** Waits for a page or worker whose address holds `part`, and attaches to it. */
  async target(part: string) {
    const { targetId } = await eventually(
      async () => (await this.targets()).find(({ url }) => url.includes(part)),
      `a target at ${part}`,
    );
    return this.attach(targetId);
  }

  async attach(targetId: string) {
    const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
    return new Target(this, targetId, sessionId);
  }

  /** Opens an address in a tab of the person's own, in front. */
  async open(url: string) {
    const { targetId } = await this.send("Target.createTarget", { url });
    const target = await this.attach(targetId);
    await eventually(() =>
      target.evaluate(() => location.href !== "about:blank" && document.readyState === "complete"),
    );
    return target;
  }

  /** Runs a function in the extension's worker, to do with Chrome's API what a person does with the mouse. */
  async inWorker<Args extends unknown[]>(action: Action<Args>, ...args: Args) {
    const worker = await this.target(`${EXTENSION_ORIGIN}/worker.js`);
    try {
      return await worker.evaluate(action, ...args);
    } finally {
      await worker.detach();
    }
  }

  tabs(): Promise<chrome.tabs.Tab[]> {
    return this.inWorker(() => chrome.tabs.query({}));
  }

  groups() {
    return this.inWorker(() => chrome.tabGroups.query({}));
  }

  async stop() {
    this.process.kill();
    await this.process.exited;
  }
}

/** A page or worker, used as a person would: by real mouse and keyboard input. */
export class Target {
  constructor(
    readonly browser: Browser,
    readonly targetId: string,
    readonly sessionId: string,
  ) {}

  send(method: string, params?: object) {
    return this.browser.send(method, params, this.sessionId);
  }

  async evaluate<Args extends unknown[]>(action: Action<Args>, ...args: Args) {
    const expression = `(${action})(...${JSON.stringify(args)})`;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  text() {
    return this.evaluate(() => document.body.innerText);
  }

  /** Clicks the enabled control with this text or label, or else the element with this selector. */
  async click(name: string) {
    const point = await eventually(
      () =>
        this.evaluate((name) => {
          const named = [...document.querySelectorAll<HTMLButtonElement>("button,a,label,summary,input,[role]")].find(
            (element) => element.checkVisibility() && [element.innerText.trim(), element.ariaLabel].includes(name),
          );
          const element = named ?? document.querySelector<HTMLButtonElement>(name);
          if (!element || element.disabled || element.ariaDisabled === "true") return undefined;
          element.scrollIntoView({ block: "nearest" });
          const { x, y, width, height } = element.getBoundingClientRect();
          return { x: x + width / 2, y: y + height / 2 };
        }, name),
      `something to click called ${name}`,
    );
    await this.send("Input.dispatchMouseEvent", { type: "mousePressed", ...point, button: "left", clickCount: 1 });
    // The click may close the window before it is acknowledged.
    await Promise.race([
      this.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...point, button: "left", clickCount: 1 }).catch(
        () => {},
      ),
      Bun.sleep(1000),
    ]);
  }

  type(text: string) {
    return this.send("Input.insertText", { text });
  }

  async screenshot(path: string) {
    await Bun.write(path, Buffer.from((await this.send("Page.captureScreenshot")).data, "base64"));
  }

  detach() {
    return this.browser.send("Target.detachFromTarget", { sessionId: this.sessionId }).catch(() => {});
  }

  close() {
    return this.browser.send("Target.closeTarget", { targetId: this.targetId });
  }
}
