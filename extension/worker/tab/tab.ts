import { BridgeError, messageOf } from "../../../src/protocol/errors";
import { Changes, race, sleep, within } from "../../../src/protocol/waiting";
import type { Point } from "../../shared/target";
import type { Conversation } from "../conversation";
import { Drawing } from "./drawing";
import { findEarlyListeners } from "./early-listeners";
import { clearForeignFrames } from "./foreign-frames";
import { Frames } from "./frames";
import { Health } from "./health";
import { holdsWork, type TabRecord } from "./record";
import { type Command, type CommandParams, type CommandResult, Detached, Session, type SessionId } from "./session";
import { sources } from "./sources";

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
  readonly drawing: Drawing;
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
  private released = false;

  constructor(
    readonly record: TabRecord,
    readonly conversation: Conversation,
  ) {
    const session = new Session(record.id);
    this.session = session;
    this.frames = new Frames(session, this.changes);
    this.health = new Health(session, this.frames, this.changes);
    this.drawing = new Drawing(this);
    session.prepare((sessionId) => [
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: sources.hook, runImmediately: true }, sessionId),
    ]);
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
      this.drawing.cancelDoze();
      try {
        return await work();
      } finally {
        this.signal = NEVER;
        this.drawing.dozeSoon();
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
    this.drawing.start();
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
    this.drawing.cancelDoze();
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
}
