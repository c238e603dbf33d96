import { QUICK_TICK, type WorkKind } from "../shared/hook";
import { type Cause, currentCause, currentEventType, enter, finish, start, UNCAUSED } from "./causes";
import { isWatch, noteStopped, upkeepLabel } from "./housekeeping";
import { apply, wrap } from "./natives";

const { max } = Math;
const FRAME_MS = 16;
/** Counted for a timer without a delay, so that an endless chain of them still runs out. */
const LEAST_MS = 4;
const QUICK_MS = 100;
/** Pages put work off by a few frames. More in a row are a loop. */
const LOOP_FRAMES = 6;

/** The label of the slow timer that is firing, which passes to the timers that it sets. */
let inherited = "";
/** How many frames in a row have led to the one that is running. */
let framesInRow = 0;

/** A number that was kept in an attribute comes back as text. An object's `valueOf` is left for Chrome to call. */
function numberIn(value: unknown): number {
  return ((typeof value === "number" || typeof value === "string") && +value) || 0;
}

function trackScheduler(set: string, clears: string[], kind: WorkKind): void {
  const workOfTimer: Record<number, number> = { __proto__: null } as never;
  const slowIntervals: Record<number, { delay: number; cause: Cause }> = { __proto__: null } as never;
  wrap(window, set, (native, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(native, self, args);
    const delay = kind === "frame" ? FRAME_MS : max(numberIn(args[1]), LEAST_MS);
    const eventType = currentEventType();
    let cause: Cause = kind === "timer" && isWatch(delay, eventType) ? UNCAUSED : currentCause();
    const schedule = (named: string): void => {
      cause = { action: cause.action, chain: cause.chain + delay };
      const id = start(cause, kind, named);
      if (id) workOfTimer[timer] = id;
    };
    const frames = kind === "frame" ? framesInRow + 1 : 0;
    const upkeep = upkeepLabel(kind, callback, delay, eventType);
    const label = upkeep || (frames > LOOP_FRAMES ? QUICK_TICK : eventType || inherited);
    args[0] = function (this: unknown, ...passed: unknown[]): unknown {
      enter(cause);
      forget(timer);
      if (kind === "interval") schedule(delay <= QUICK_MS ? QUICK_TICK : upkeep);
      inherited = kind === "timer" && delay > QUICK_MS && !upkeep ? label : "";
      framesInRow = frames;
      try {
        return apply(callback, this, passed);
      } finally {
        inherited = "";
        framesInRow = 0;
      }
    };
    const timer: number = apply(native, self, args);
    schedule(label);
    if (kind === "interval" && delay > QUICK_MS) slowIntervals[timer] = { delay, cause: upkeep ? UNCAUSED : cause };
    return timer;
  });

  function forget(timer: number): void {
    finish(workOfTimer[timer]);
    delete workOfTimer[timer];
  }
  function cancel(timer: number): void {
    forget(timer);
    const stopped = slowIntervals[timer];
    if (stopped) noteStopped(stopped.delay, stopped.cause);
    delete slowIntervals[timer];
  }
  for (const clear of clears) {
    wrap(window, clear, (native, self, args) => {
      cancel(numberIn(args[0]));
      return apply(native, self, args);
    });
  }
}

export function trackTimers(): void {
  // Either function clears either kind of timer.
  trackScheduler("setTimeout", ["clearTimeout", "clearInterval"], "timer");
  trackScheduler("setInterval", ["clearTimeout", "clearInterval"], "interval");
  trackScheduler("requestAnimationFrame", ["cancelAnimationFrame"], "frame");
  trackScheduler("requestIdleCallback", ["cancelIdleCallback"], "frame");
}
