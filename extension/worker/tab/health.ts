import type { Protocol } from "devtools-protocol";
import { BridgeError } from "../../../src/protocol/errors";
import { quote, shorten } from "../../../src/protocol/text";
import { type Changes, within } from "../../../src/protocol/waiting";
import type { Frames } from "./frames";
import { Detached, type Session, type SessionId } from "./session";

/** A command that takes this long makes us ask whether the page is alive, and it has this long to say so. */
const SUSPICION_MS = 500;
const PING_MS = 1900;
const INTERRUPT_MS = 250;
/** The answer queues behind whatever the page has logged or requested, and each event takes Chrome a while to pass on. */
const FLOOD_EVENTS = 100;
const FLOOD_MS = 15_000;
/** Chrome holds commands back until a navigation commits. */
export const NAVIGATION_MS = 25_000;

const FROZEN = "The page is not responding. Try again, or leave it with bb_navigate.";
const UNSEEN_DIALOG =
  "The page is not responding. It may show a dialog from before, which only the person can answer: use bb_handoff, or leave it with bb_navigate.";

export function describeDialog({ type, message, defaultPrompt }: Protocol.Page.JavascriptDialogOpeningEvent): string {
  const text = type === "beforeunload" ? "The page has unsaved changes. Leave it?" : shorten(message, 2000);
  return `${type} ${quote(text)}${defaultPrompt ? ` =${quote(shorten(defaultPrompt, 200))}` : ""}`;
}

/** Whatever can keep a command from being answered: a dialog, a crash, a frozen page, a lost debugger. */
export class Health {
  dialog: Protocol.Page.JavascriptDialogOpeningEvent | undefined;
  crashed = false;
  private held: BridgeError | undefined;
  private readonly frozen = new Set<SessionId>();
  private readonly waiting = new Set<(error: unknown) => void>();

  constructor(
    private readonly session: Session,
    private readonly frames: Frames,
    private readonly changes: Changes,
  ) {
    session.prepare((sessionId) => (sessionId ? [] : [session.send("Inspector.enable", undefined).catch(() => {})]));
    session.on("Page.javascriptDialogOpening", (dialog) => {
      this.dialog = dialog;
      this.interrupt(this.obstacle());
    });
    session.on("Page.javascriptDialogClosed", () => {
      this.dialog = undefined;
      changes.notify();
    });
    session.on("Inspector.targetCrashed", (_, sessionId) => {
      this.crashed ||= !sessionId;
      this.interrupt(this.obstacle());
    });
    session.on("Inspector.targetReloadedAfterCrash", () => {
      this.crashed = false;
    });
    session.detachments.watch(() => {
      this.dialog = undefined;
      this.crashed = false;
      this.frozen.clear();
      this.interrupt(new Detached());
    });
  }

  /** Why a command sent now would not be answered. */
  obstacle(sessionId?: SessionId): BridgeError | undefined {
    if (this.dialog) {
      return new BridgeError(
        "dialog_open",
        `The page is waiting on ${describeDialog(this.dialog)}. Answer it with bb_dialog.`,
      );
    }
    if (this.crashed) return new BridgeError("page_crashed", 'The tab has crashed. Use bb_navigate with "reload".');
    if (this.held || !this.frozen.has(sessionId)) return this.held;
    return new BridgeError("page_unresponsive", this.session.isPrepared ? FROZEN : UNSEEN_DIALOG);
  }

  /** Makes something in another tab the obstacle, until the returned function is called. */
  hold(reason: BridgeError): () => void {
    this.held = reason;
    this.interrupt(reason);
    return () => {
      if (this.held === reason) this.held = undefined;
    };
  }

  /** Runs a command, and rejects as soon as it is clear that no answer is coming. */
  watch<T>(command: () => Promise<T>, sessionId: SessionId, signal: AbortSignal): Promise<T> {
    const obstacle = signal.aborted ? signal.reason : this.obstacle(sessionId);
    if (obstacle) return Promise.reject(obstacle);
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const started = performance.now();
    const abort = (): void => reject(signal.reason);
    const suspect = async (): Promise<void> => {
      if (this.frames.main.phase !== "navigating") {
        if (!(await this.answers(sessionId))) reject(this.obstacle(sessionId));
      } else if (performance.now() - started > NAVIGATION_MS) reject(stillNavigating());
      if (this.waiting.has(reject)) timer = setTimeout(suspect, SUSPICION_MS);
    };
    let timer = setTimeout(suspect, SUSPICION_MS);
    this.waiting.add(reject);
    signal.addEventListener("abort", abort);
    command().then(resolve, reject);
    return promise.finally(() => {
      clearTimeout(timer);
      this.waiting.delete(reject);
      signal.removeEventListener("abort", abort);
    });
  }

  private interrupt(error: BridgeError | undefined): void {
    if (error) for (const reject of this.waiting) reject(error);
    this.changes.notify();
  }

  /** This command interrupts a script, but not Chrome's own work. Laying out a huge page takes seconds, and ends. */
  private async isRunningScript(sessionId: SessionId, ping: Promise<boolean>): Promise<boolean> {
    const interrupted = this.session.send("Performance.getMetrics", undefined, sessionId).catch(() => {});
    if (
      !(await within(
        interrupted.then(() => true),
        INTERRUPT_MS,
      ))
    )
      return false;
    return !(await within(ping, INTERRUPT_MS / 2));
  }

  /** A page that does not answer counts as frozen until it does. */
  private async answers(sessionId: SessionId): Promise<boolean> {
    const thaw = (): boolean => this.frozen.delete(sessionId) || true;
    const ping = this.session.ping(sessionId).then(thaw);
    const heard = (): number => this.session.eventCounts.get(sessionId) ?? 0;
    for (const giveUp = performance.now() + FLOOD_MS; performance.now() < giveUp;) {
      const before = heard();
      // A script that has only just followed on a long layout is no endless one.
      const wasRunningScript = this.isRunningScript(sessionId, ping);
      if ((await within(ping, PING_MS)) || this.dialog || this.frames.main.phase === "navigating") return true;
      const isQuiet = heard() - before < FLOOD_EVENTS;
      if (isQuiet && (await wasRunningScript) && (await this.isRunningScript(sessionId, ping))) break;
    }
    this.frozen.add(sessionId);
    return false;
  }
}

export function stillNavigating(): BridgeError {
  return new BridgeError(
    "timeout",
    `The server has not answered in ${NAVIGATION_MS / 1000} s. The tab is still waiting for it: look again later, or navigate elsewhere.`,
  );
}
