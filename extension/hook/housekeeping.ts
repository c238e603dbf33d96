import { DEADLINE, UPKEEP, type WorkKind } from "../shared/hook";
import { type Cause, isCapturingAll, isOurs } from "./causes";
import { afterThisScript, method } from "./natives";

/** Timers that a page sets during an action for its own upkeep, and that seldom lead to a result. */

/** A page that closes a menu when it is pressed elsewhere does so sooner. */
const WATCH_MS = 500;

const sourceOf = method(Function.prototype, "toString");

/** A page notes for a while that the mouse is in use, wherever that is. */
export function isWatch(delay: number, type: string): boolean {
  return delay > WATCH_MS && (type === "mousedown" || type === "pointerdown") && isCapturingAll();
}

let stoppedDelay = 0;

export function noteStopped(delay: number, cause: Cause): void {
  if (isOurs(cause)) return;
  stoppedDelay = delay;
  afterThisScript(() => {
    stoppedDelay = 0;
  });
}

/** An interval that ran before the action is set going again, as a caret's blink is by each key. */
function isRestart(delay: number): boolean {
  return delay === stoppedDelay;
}

let lastEnd: { target: unknown; type: string } | undefined;
let awaitsEnd = false;
/** The code of the deadlines seen so far, as the listeners need not be added again for the next animation. */
const deadlines: Record<string, string> = { __proto__: null } as never;

/** Code that listens for both kinds of end does not know how long the element will move. */
export function noteListener(target: unknown, type: unknown): void {
  const isEnd = type === "transitionend" || type === "animationend";
  awaitsEnd = isEnd && lastEnd?.target === target && lastEnd?.type !== type;
  lastEnd = isEnd ? { target, type } : undefined;
  if (awaitsEnd)
    afterThisScript(() => {
      awaitsEnd = false;
    });
}

/** Such code goes on to set a timer, in case no end is announced. */
function isDeadline(callback: unknown, delay: number, eventType: string): boolean {
  const key = `${delay} ${eventType}`;
  if (awaitsEnd) deadlines[key] = sourceOf(callback);
  awaitsEnd = false;
  return key in deadlines && deadlines[key] === sourceOf(callback);
}

/** The label for what looks like upkeep. The page script waits for it all the same while nothing else has happened. */
export function upkeepLabel(kind: WorkKind, callback: unknown, delay: number, eventType: string): string {
  if (kind === "interval") return isRestart(delay) ? UPKEEP : "";
  if (kind === "timer" && isDeadline(callback, delay, eventType)) return DEADLINE;
  return eventType === "selectionchange" && delay > WATCH_MS ? UPKEEP : "";
}
