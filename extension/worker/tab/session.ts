import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping";
import { BridgeError, messageOf } from "../../../src/protocol/errors";
import { Changes, sleep } from "../../../src/protocol/waiting";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
export type Command = keyof Commands;
export type CommandParams<C extends Command> = Commands[C]["paramsType"][0];
export type CommandResult<C extends Command> = Commands[C]["returnType"];

/** A cross-origin frame has a connection of its own. The tab's own has no id. */
export type SessionId = string | undefined;

/** The debugger lost the tab in the middle of a command. */
export class Detached extends BridgeError {
  constructor() {
    super("interrupted", "The tab was closed, or Chrome ended the connection to it. Check with bb_tabs.");
  }
}

/** For a command that has done its part even if the debugger was thrown out before its answer. */
export function despiteDetachment(command: Promise<unknown>): Promise<unknown> {
  return command.catch((error: unknown) => {
    if (!(error instanceof Detached)) throw error;
  });
}

const COMMIT_MS = 2000;
const UNLOAD_MS = 1500;

const sessions = new Map<number, Session>();

chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  sessions.get(tabId ?? -1)?.emit(method, params, sessionId);
});
chrome.debugger.onDetach.addListener(({ tabId }, reason) => sessions.get(tabId ?? -1)?.detached(reason));

/** The debugger's connection to one tab and its cross-origin frames. */
export class Session {
  /** Notified when the debugger has let go, with `detachReason` set. */
  readonly detachments = new Changes();
  detachReason = "";
  /** Whether the page has answered since the debugger attached. */
  isPrepared = false;
  /** The connections that are open: the tab's own, then its frames'. */
  readonly targets = new Set<SessionId>();
  /** How many events each connection has sent. */
  readonly eventCounts = new Map<SessionId, number>();
  private attaching: Promise<void> | undefined;
  private readonly listeners = new Map<string, ((params: never, sessionId: SessionId) => void)[]>();
  private readonly preparations: ((sessionId: SessionId) => Promise<unknown>[])[] = [];

  constructor(public tabId: number) {
    // New frames wait for us, so that the hook is in place before their scripts run.
    const autoAttach = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
    this.prepare((sessionId) => [this.send("Target.setAutoAttach", autoAttach, sessionId)]);
    this.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      if (targetInfo.type === "iframe") this.runPreparations(sessionId).catch(() => {});
      // After what the other listeners send it.
      queueMicrotask(() => this.post("Runtime.runIfWaitingForDebugger", undefined, sessionId));
    });
    this.on("Target.detachedFromTarget", ({ sessionId }) => {
      this.targets.delete(sessionId);
      this.eventCounts.delete(sessionId);
    });
  }

  get attached(): boolean {
    return this.attaching !== undefined;
  }

  /** Listens until the returned function is called. */
  on<E extends keyof Events>(event: E, listener: (params: Events[E][0], sessionId: SessionId) => void): () => void {
    this.listeners.set(event, [...(this.listeners.get(event) ?? []), listener]);
    return () => this.listeners.set(event, this.listeners.get(event)?.filter((other) => other !== listener) ?? []);
  }

  /** Has `commands` sent on each attachment: to the tab, and to each cross-origin frame before it runs. */
  prepare(commands: (sessionId: SessionId) => Promise<unknown>[]): void {
    this.preparations.push(commands);
  }

  /** May hang on a dialog or a frozen page. A call's own commands go through `Tab.send`, which cannot. */
  async send<C extends Command>(method: C, params: CommandParams<C>, sessionId?: SessionId): Promise<CommandResult<C>> {
    const { attaching } = this;
    for (const giveUp = performance.now() + COMMIT_MS; ; await sleep(5)) {
      try {
        return (await chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params as never)) as never;
      } catch (error) {
        const message = messageOf(error);
        // Chrome refuses the page's commands, without running them, while a navigation commits.
        if (message.includes("Not attached to an active page") && performance.now() < giveUp) continue;
        // With another extension's frame on its way, Chrome refuses commands and sends no event.
        const lost = /not attached|Cannot access a chrome-extension/.test(message);
        if (lost && attaching && attaching === this.attaching) this.detached("lost");
        throw lost || message.includes("Detached while") ? new Detached() : error;
      }
    }
  }

  /** Any answer, an error too, shows that the page is alive, and comes after all its earlier events. */
  async ping(sessionId?: SessionId): Promise<void> {
    await this.send("Runtime.evaluate", { expression: "0" }, sessionId).catch(() => {});
  }

  /** Sends a command whose outcome does not matter. */
  post<C extends Command>(method: C, params: CommandParams<C>, sessionId?: SessionId): void {
    this.send(method, params, sessionId).catch(() => {});
  }

  attach(): Promise<void> {
    if (this.attaching) return this.attaching;
    const attaching = this.connect().catch((error: unknown) => {
      if (this.attaching === attaching) this.attaching = undefined;
      throw error;
    });
    this.attaching = attaching;
    return attaching;
  }

  async detach(): Promise<void> {
    const { tabId } = this;
    this.detached("released");
    await chrome.debugger.detach({ tabId }).catch(() => {});
  }

  /** Runs the page's handlers for leaving, but not those that could keep it open. */
  async closePage(): Promise<void> {
    if (!this.attached) {
      this.attaching = this.open();
      await this.attaching;
    }
    const { targetInfo } = await this.send("Target.getTargetInfo", {});
    await this.send("Target.closeTarget", { targetId: targetInfo.targetId });
    await this.detachments.until(() => !this.attached, UNLOAD_MS);
  }

  emit(event: string, params: unknown, sessionId: SessionId): void {
    this.eventCounts.set(sessionId, (this.eventCounts.get(sessionId) ?? 0) + 1);
    for (const listener of this.listeners.get(event) ?? []) listener(params as never, sessionId);
  }

  detached(reason: string): void {
    if (sessions.get(this.tabId) === this) sessions.delete(this.tabId);
    this.attaching = undefined;
    this.isPrepared = false;
    this.targets.clear();
    this.detachReason = reason;
    this.detachments.notify();
  }

  private async open(): Promise<void> {
    const target = { tabId: this.tabId };
    // An attachment outlives the worker that made it.
    await chrome.debugger.attach(target, "1.3").catch(async () => {
      await chrome.debugger.detach(target).catch(() => {});
      await chrome.debugger.attach(target, "1.3");
    });
    sessions.set(this.tabId, this);
  }

  private async connect(): Promise<void> {
    await this.open();
    await this.runPreparations(undefined);
    this.isPrepared = true;
  }

  private async runPreparations(sessionId: SessionId): Promise<void> {
    this.targets.add(sessionId);
    await Promise.all(this.preparations.flatMap((commands) => commands(sessionId)));
  }
}
