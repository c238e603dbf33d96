import { QUICK_TICK, type WorkKind } from "../shared/hook";
import { type Cause, currentCause, currentEventType, enter, finish, start } from "./causes";
import { type Anything, apply, wrap } from "./natives";

const { max } = Math;
const FRAME_MS = 16;
/** Counted for a timer without a delay, so that an endless chain of them still runs out. */
const LEAST_MS = 4;
const QUICK_MS = 100;

/** The label of the slow timer that is firing, which passes to the timers that it sets. */
let inherited = "";

function trackScheduler(set: string, clears: string[], kind: WorkKind): void {
  const workOfTimer: Record<number, number> = { __proto__: null } as never;
  wrap(window, set, (native, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(native, self, args);
    const asked = typeof args[1] === "number" || typeof args[1] === "string" ? +args[1] : 0;
    const delay = kind === "frame" ? FRAME_MS : max(asked || 0, LEAST_MS);
    let cause: Cause = currentCause();
    const schedule = (named: string): void => {
      cause = { action: cause.action, chain: cause.chain + delay };
      const id = start(cause, kind, named);
      if (id) workOfTimer[timer] = id;
    };
    const label = currentEventType() || inherited;
    args[0] = function (this: unknown, ...passed: unknown[]): unknown {
      enter(cause);
      forget(timer);
      if (kind === "interval") schedule(delay <= QUICK_MS ? QUICK_TICK : "");
      inherited = kind === "timer" && delay > QUICK_MS ? label : "";
      try {
        return apply(callback, this, passed);
      } finally {
        inherited = "";
      }
    };
    const timer: number = apply(native, self, args);
    schedule(label);
    return timer;
  });

  function forget(timer: Anything): void {
    if (typeof timer !== "number") return;
    finish(workOfTimer[timer]);
    delete workOfTimer[timer];
  }
  for (const clear of clears) {
    wrap(window, clear, (native, self, args) => {
      forget(args[0]);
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
