import type { Target } from "../../../test/harness/browser";
import { plainBrowser } from "../bare/browser";
import { type Ask, startExtension } from "../bare/extension";
import { Work } from "../bare/work";
import { Driver, type Step } from "./driver";

/** Bare work, wherever it runs. */
export abstract class Bare extends Driver {
  work!: Work;

  navigate(url: string): Promise<string> {
    return this.work.navigate(url);
  }

  override open(url: string): Promise<string> {
    return this.work.open(url);
  }

  view(): Promise<string> {
    return this.work.view();
  }

  act(...steps: Step[]): Promise<string> {
    return this.work.act(...steps);
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from((await this.work.send("Page.captureScreenshot", { format: "jpeg" })).data, "base64");
  }
}

/** Over the debugging port, in a window of its own. */
export class BareOverPort extends Bare {
  private tab?: Target;

  override async start(): Promise<void> {
    const browser = plainBrowser();
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank", newWindow: true });
    const tab = await browser.attach(targetId);
    this.tab = tab;
    this.work = new Work({
      send: (method, params) => tab.send(method, params),
      on(event, listener) {
        browser.events.on(`${tab.sessionId} ${event}`, listener);
        return () => browser.events.off(`${tab.sessionId} ${event}`, listener);
      },
    });
    await tab.send("Page.enable");
  }

  override async stop(): Promise<void> {
    await this.tab?.close();
  }
}

let extension: Promise<Ask> | undefined;

/** In an extension's worker, on a background tab: the only way into a browser that a person is using. */
export class BareInExtension extends Bare {
  private tabId?: number;

  override async start(): Promise<void> {
    extension ??= startExtension();
    const ask = await extension;
    const tabId = (await ask({ method: "newTab", args: [] })) as number;
    this.tabId = tabId;
    this.work = new Proxy({} as Work, {
      get:
        (_, method: keyof Work) =>
        (...args: unknown[]) =>
          ask({ tabId, method, args }),
    });
  }

  override async stop(): Promise<void> {
    await (await extension)?.({ tabId: this.tabId, method: "closeTab", args: [] });
  }
}
