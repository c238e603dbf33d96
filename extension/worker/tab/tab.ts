import { BridgeError, messageOf } from "../../../src/protocol/errors";
import { Changes, race, sleep, within } from "../../../src/protocol/waiting";
import { IDLE_SCREENCAST } from "../../shared/screencast";
import type { Point } from "../../shared/target";
import type { Conversation } from "../conversation";
import type { Emulation } from "../emulation/settings";
import { findEarlyListeners } from "./early-listeners";
import { clearForeignFrames } from "./foreign-frames";
import { Frames } from "./frames";
import { Health } from "./health";
import { prepareParking } from "./parking";
import { type Command, type CommandParams, type CommandResult, Detached, Session, type SessionId } from "./session";
import { sources } from "./sources";

/** What is stored of a tab, so that a new worker can go on with it. */
export interface TabRecord {
  id: number;
  /** What the agent calls it. */
  number: number;
  /** The person gave it, so it is never closed. */
  adopted?: boolean;
  /** How the person kept it, which joining the group undid. */
  former?: { pinned: boolean; groupId: number };
  /** Its page holds something that the agent typed. */
  typed?: boolean;
  /** The person has looked at it. */
  seen?: boolean;
  /** It has a window of its own, and so cannot be in the group. */
  popup?: boolean;
  opener?: number;
  emulation?: Emulation;
  /** bb_eval has run in its page. Undefined until it has run in any. */
  scripted?: boolean;
}

/** Closing such a tab could lose something of the person's. */
export function holdsWork({ adopted, typed, seen }: TabRecord): boolean {
  return Boolean(adopted || typed || seen);
}

const AWAKE_MS = 2000;
const ATTACH_MS = 2500;
const NEVER = new AbortController().signal;

/** One of a conversation's tabs: its debugger connection, its queue of calls, and what the agent last saw there. */
export class Tab {
  /** Notified on any change to frames, health or awaited work. */
  readonly changes = new Changes();
  /** Notified as each turn in its queue ends. */
  readonly turnEnds = new Changes();
  readonly session: Session;
  readonly frames: Frames;
  readonly health: Health;
  /** The limits of the call that is running. */
  signal = NEVER;
  /** Whether it is the active tab of its window, as of the last ownership check. */
  inFront = false;
  /** The whole view when the agent last looked, against which changes are told. */
  baseline: { document: string; url: string; lines: string[] } | undefined;
  /** Turns pixels of the last screenshot into a point of the viewport. */
  fromScreenshot: ((pixels: Point) => Promise<Point>) | undefined;
  /** Work outside the page's scripts that the current step waits for, such as a popup or a download. */
  readonly awaited = new Set<{ label: string; until: number }>();
  /** The requests that are open, and when one last began or ended. */
  readonly traffic = { open: new Set<string>(), lastAt: 0 };
  private queue: Promise<unknown> = Promise.resolve();
  private awake = false;
  private unfocused = false;
  private dozing: ReturnType<typeof setTimeout> | undefined;
  private released = false;

  constructor(
    readonly record: TabRecord,
    readonly conversation: Conversation,
  ) {
    const session = new Session(record.id);
    this.session = session;
    this.frames = new Frames(session, this.changes);
    this.health = new Health(session, this.frames, this.changes);
    session.prepare((sessionId) => [
      // Without this, input to a background tab is acknowledged and lost.
      session.send("Emulation.setFocusEmulationEnabled", { enabled: true }, sessionId).catch(() => {}),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: sources.hook, runImmediately: true }, sessionId),
    ]);
    session.detachments.watch(() => {
      this.awake = false;
    });
  }

  get number(): number {
    return this.record.number;
  }

  get url(): string {
    return this.frames.main.url;
  }

  get isInCall(): boolean {
    return this.signal !== NEVER;
  }

  /** The tabs that are linked to it through openers and popups, itself included. */
  get family(): Tab[] {
    return [...this.conversation.tabs.values().filter((other) => other.firstOpener === this.firstOpener)];
  }

  /** The number of the tab that a line of popups goes back to, which may have closed. */
  private get firstOpener(): number {
    const { opener = this.number } = this.record;
    const open = opener < this.number && this.conversation.tabs.get(opener);
    return open ? open.firstOpener : opener;
  }

  /** Runs `work` after the calls that came before it. */
  enqueue<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      signal.throwIfAborted();
      this.signal = signal;
      clearTimeout(this.dozing);
      try {
        return await work();
      } finally {
        this.signal = NEVER;
        this.dozeSoon();
        this.turnEnds.notify();
      }
    });
    this.queue = turn.catch(() => {});
    return race(turn, signal);
  }

  /** Attaches the debugger and has the tab draw frames, if that is not so already. */
  async wake(): Promise<void> {
    this.refuseIfLeft();
    if (!this.session.attached) await this.attach();
    if (this.awake) return;
    this.awake = true;
    if (!this.isInCall) this.dozeSoon();
    if (this.unfocused) this.emulateFocus(true);
    this.session.post("Page.startScreencast", IDLE_SCREENCAST);
    for (const target of this.session.targets)
      this.session.post("Page.setInterceptFileChooserDialog", { enabled: true }, target);
  }

  /** Starts the tab's drawing afresh. */
  async redraw(): Promise<void> {
    this.session.post("Page.stopScreencast", undefined);
    this.emulateFocus(true);
    await this.send("Page.startScreencast", IDLE_SCREENCAST);
  }

  /** Sends a command for the running call. It fails, rather than hangs, on a dialog, a frozen page or the deadline. */
  send<C extends Command>(method: C, params: CommandParams<C>, sessionId?: SessionId): Promise<CommandResult<C>> {
    return this.watch(() => this.session.send(method, params, sessionId), sessionId);
  }

  watch<T>(command: () => Promise<T>, sessionId?: SessionId): Promise<T> {
    return this.health.watch(command, sessionId, this.signal);
  }

  /** Makes the current step wait, for at most `ms`, until the returned function is called. */
  expect(label: string, ms: number): () => void {
    const work = { label, until: performance.now() + ms };
    this.awaited.add(work);
    const done = (): void => {
      clearTimeout(timer);
      this.awaited.delete(work);
      this.changes.notify();
    };
    const timer = setTimeout(done, ms);
    return done;
  }

  /** Lets go of the tab for good. */
  async release(): Promise<void> {
    this.released = true;
    clearTimeout(this.dozing);
    await this.session.detach();
  }

  /** Closes the page without its question about unsaved work, which would come to the front, and lets go. */
  async close({ url, discarded }: chrome.tabs.Tab): Promise<void> {
    this.released = true;
    // With the debugger away, as in a pause, a page that may hold the person's work is left to ask them.
    const mayEnter = url?.startsWith("http") && !discarded && !holdsWork(this.record);
    if (this.session.attached || mayEnter) await this.session.closePage().catch(() => {});
    await this.release();
  }

  private refuseIfLeft(): void {
    this.conversation.refuseIfHalted();
    this.conversation.refuseIfHandedOver(this);
    if (this.released)
      throw new BridgeError("tab_not_owned", `Tab ${this.number} was closed, or the person took it back.`);
  }

  private async attach(): Promise<void> {
    for (const giveUp = performance.now() + ATTACH_MS; ; await sleep(10)) {
      this.refuseIfLeft();
      this.signal.throwIfAborted();
      try {
        await this.watch(() => this.session.attach());
        if (this.url.startsWith("http")) await findEarlyListeners(this);
        return;
      } catch (error) {
        if (error instanceof BridgeError && !(error instanceof Detached)) throw error;
        this.refuseIfLeft();
        if (performance.now() > giveUp || /No tab with/.test(messageOf(error))) {
          throw new BridgeError(
            "interrupted",
            `Chrome does not let the extension into tab ${this.number}: ${messageOf(error)}`,
          );
        }
        await within(clearForeignFrames(this.record.id), ATTACH_MS);
      }
    }
  }

  private emulateFocus(enabled: boolean): void {
    this.unfocused = !enabled;
    for (const target of this.session.targets)
      this.session.post("Emulation.setFocusEmulationEnabled", { enabled }, target);
  }

  private dozeSoon(): void {
    clearTimeout(this.dozing);
    this.dozing = setTimeout(() => this.doze(), AWAKE_MS);
  }

  private async park(): Promise<void> {
    const uniqueContextId = this.frames.main.scriptWorld;
    if (!uniqueContextId || this.health.obstacle()) return;
    await prepareParking(this.session, uniqueContextId, holdsWork(this.record));
    if (!this.awake) this.emulateFocus(false);
  }

  private doze(): void {
    if (!this.awake) return;
    this.awake = false;
    this.park().catch(() => {});
    this.session.post("Page.stopScreencast", undefined);
    for (const target of this.session.targets)
      this.session.post("Page.setInterceptFileChooserDialog", { enabled: false }, target);
  }
}
