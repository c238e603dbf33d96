import { quote, shorten } from "../../src/protocol/text";
import { Changes, sleep } from "../../src/protocol/waiting";
import { ASKED, DEADLINE, HOOK_EVENTS, UPKEEP, type WorkKind } from "../shared/hook";
import { type ActionKind, Aftermath } from "./aftermath";
import {
  collectDiverted,
  type Diverted,
  startDiverting,
  stopDiverting,
  takeDiverted,
  watchDiversions,
} from "./diversions";
import { nextFrame, nextTask } from "./dom";
import { hear, listWork, tell, type Work } from "./hook-channel";
import { freshScript, isFillingUp, looksUnfinished, pendingRefresh } from "./loading";
import { forgetMemos } from "./memo";
import type { View } from "./view";

/** Waits for what an action started, and for nothing else. */

export interface Settled extends Diverted {
  /** What was still under way when time ran out. */
  pending: string[];
  /** The delay of a timer that the action set, too long to wait for. */
  laterMs?: number;
  /** The page as it then was, if that was asked for and nothing was pending. */
  view?: View;
}

/** For each kind of work: the most timer delay that may lead up to it, and how long it is waited for. */
type Patience = Record<WorkKind, { chain: number; age: number }>;

const FOREVER = Number.POSITIVE_INFINITY;
const AFTER_ACTION: Patience = {
  timer: { chain: 1250, age: FOREVER },
  interval: { chain: 1100, age: FOREVER },
  frame: { chain: 600, age: 200 },
  request: { chain: 1250, age: FOREVER },
  stream: { chain: 1250, age: 1000 },
  reply: { chain: 1250, age: 600 },
  connection: { chain: 0, age: 0 },
  scroll: { chain: 1250, age: 1500 },
  script: { chain: 0, age: FOREVER },
};
/** Once a new page shows its content, its timers are clocks and carousels, and a slow request is a long poll. */
const AFTER_LOAD: Patience = {
  timer: { chain: 50, age: FOREVER },
  interval: { chain: 0, age: 0 },
  frame: { chain: 40, age: 200 },
  request: { chain: 50, age: 2000 },
  stream: { chain: 50, age: 200 },
  reply: { chain: 50, age: 300 },
  connection: { chain: 0, age: 0 },
  scroll: { chain: 0, age: 0 },
  script: { chain: 0, age: 0 },
};
/** While a page shows that it is waiting, an open connection is likely to bring what it waits for. */
const WHILE_BUSY: Patience = {
  ...AFTER_ACTION,
  stream: { chain: 1250, age: FOREVER },
  connection: { chain: 1250, age: FOREVER },
};
/** A new page may be meant to look as it does. */
const WHILE_UNFINISHED: Patience = {
  ...AFTER_ACTION,
  stream: { chain: 1250, age: 3000 },
  connection: { chain: 1250, age: 3000 },
};
/** No work ends when a page stops looking busy, or a script has run. */
const RECHECK_MS = 30;
/** A longer press means something else, such as a menu. */
const HOLD_MS = 400;

const progress = new Changes();
let ticks = 0;
let isActing = false;
/** Undefined while the document's load is still the current action. */
let aftermath: Aftermath | undefined;

function tick(): void {
  ticks++;
  progress.notify();
}

export function watchActivity(): void {
  hear(HOOK_EVENTS.progress, tick);
  watchDiversions();
}

export async function beginAction(clipboard: string): Promise<void> {
  aftermath?.stopWatching();
  aftermath = new Aftermath();
  isActing = true;
  await startDiverting(clipboard);
  tell(HOOK_EVENTS.begin);
}

/** A step may send input several times, as when it opens a list and then picks from it. */
export function expectInput(): void {
  if (isActing) aftermath = aftermath?.resumed();
}

export function endAction(): void {
  isActing = false;
  aftermath?.stopWatching();
  stopDiverting();
  tell(HOOK_EVENTS.end);
}

/** Just after a load, a script may be about to move things, and not have done so yet. */
export function isStartingUp(): boolean {
  const isYoungTicker = ({ kind, chain }: Work): boolean => (kind === "frame" || kind === "interval") && chain <= 100;
  return !aftermath && listWork().some(isYoungTicker);
}

/** Many lists begin a drag only once the press has lasted a moment, and call it off if the pointer moves sooner. */
export async function holdPress(): Promise<void> {
  const isHold = ({ kind, chain, label }: Work): boolean =>
    kind === "timer" && chain <= HOLD_MS && /^(pointer|mouse)down$/.test(label);
  const holds = listWork().filter(isHold);
  if (!holds.length) return;
  // Timers fire in the order in which they fall due, so this one comes after them.
  await sleep(Math.max(...holds.map(({ chain, age }) => chain - age)) + 1);
  await nextFrame();
}

function patienceFor(work: Work[], isRefreshing: boolean): Patience {
  if (isRefreshing) return AFTER_ACTION;
  if (aftermath) return work.some(staysOpen) && aftermath.looksBusy() ? WHILE_BUSY : AFTER_ACTION;
  const hasAsked = work.some(({ kind, label }) => kind === "connection" && label === ASKED);
  return work.length && (hasAsked ? isFillingUp() : looksUnfinished()) ? WHILE_UNFINISHED : AFTER_LOAD;
}

function staysOpen({ kind }: Work): boolean {
  return kind === "connection" || kind === "stream";
}

function describeWork({ kind, label }: Work): string {
  if (kind === "connection") return "a message from the server";
  if (kind === "script") return "a script";
  if (kind === "scroll") return "scrolling";
  if (kind !== "request") return kind === "stream" ? "a response that is still streaming" : "a timer";
  return label ? `a request to ${quote(shorten(label.replace(/[?#].*/, ""), 80))}` : "a request";
}

function report(all: Work[], awaited: Work[], animations: Animation[]): Settled {
  const pending = [...new Set(awaited.map(describeWork)), ...(animations.length ? ["an animation"] : [])];
  const later = all.filter(
    ({ kind, chain, label }) =>
      kind === "timer" && chain > AFTER_ACTION.timer.chain && label !== DEADLINE && label !== UPKEEP,
  );
  const laterMs = aftermath && later.length ? Math.min(...later.map(({ chain }) => chain)) : undefined;
  if (!pending.length) aftermath?.stopWatching();
  return { pending, laterMs, ...takeDiverted() };
}

/** Returns as soon as nothing that the action started is under way, or after `ms`. */
export async function settle(ms: number, action: ActionKind): Promise<Settled> {
  const deadline = performance.now() + ms;
  collectDiverted();
  for (let drawn = false; ;) {
    const refresh = aftermath ? undefined : pendingRefresh();
    forgetMemos();
    const animations = aftermath?.animations() ?? [];
    const asked = performance.now();
    const all = listWork()
      .filter((work) => !aftermath?.chores.hasWork(work, asked))
      .concat(refresh ?? [], freshScript(aftermath?.began, aftermath?.chores.changedAt) ?? []);
    const patience = patienceFor(all, refresh !== undefined);
    const awaited = all.filter(({ kind, chain, age }) => chain <= patience[kind]?.chain && age < patience[kind].age);
    const left = deadline - performance.now();
    if (left > 0 && (awaited.length || animations.length)) {
      for (const { finished } of animations) finished.then(tick, tick);
      const before = ticks;
      const endsUntold =
        patience === WHILE_BUSY || patience === WHILE_UNFINISHED || awaited.some(({ kind }) => kind === "script");
      const recheck = endsUntold ? RECHECK_MS : left;
      await progress.until(
        () => ticks > before,
        Math.min(left, recheck, ...awaited.map(({ kind, age }) => patience[kind].age - age)),
      );
      // The work that ended is reported from inside its task, which may yet start more.
      await nextTask();
      drawn = false;
    } else if (left > 0 && !drawn && aftermath?.needsFrame(action)) {
      await nextFrame();
      await aftermath.endings.untilHeard();
      drawn = true;
    } else return report(all, awaited, animations);
  }
}
