import { ACTION_MS, HOOK_EVENTS, INK, type WorkKind } from "../shared/hook";
import { emit, inheritsFrom, listen, method, now, onMessage } from "./natives";

/** Ties work to an action. `chain` is the timer delay that has piled up on the way from it. */
export interface Cause {
  action: number;
  chain: number;
  /** For a source that keeps sending: only what comes before this answers the action. */
  until?: number;
}

interface Work {
  kind: WorkKind;
  chain: number;
  since: number;
  label: string;
}

const INPUT_EVENTS = [
  "pointerdown",
  "pointerup",
  "click",
  "keydown",
  "keyup",
  "beforeinput",
  "input",
  "change",
  "drop",
];
export const UNCAUSED: Cause = { action: 0, chain: 0 };
/** Loading the document is the first action. */
export const LOAD: Cause = { action: 1, chain: 0 };

const postTask = scheduler.postTask.bind(scheduler);
const currentEvent = method(window, "event");
const targetOf = method(Event.prototype, "target");
const listenerOf = method(Event.prototype, "currentTarget");
const phaseOf = method(Event.prototype, "eventPhase");
const { CAPTURING_PHASE } = Event;
const typeOf = method(Event.prototype, "type");
const lookUp = method(WeakMap.prototype, "get");
const store = method(WeakMap.prototype, "set");
const SOURCES = [WebSocket, EventSource, BroadcastChannel, Worker, HTMLMediaElement].map(({ prototype }) => prototype);

let action = LOAD;
let endsAt = document.readyState === "complete" ? 0 : now() + ACTION_MS;
/** The cause of the running task and its microtasks, where that is known. */
let running: Cause | undefined;
let work: Record<number, Work> = { __proto__: null } as never;
let lastWork = 0;
/** The last work that was there when `running` was entered. */
let earlierWork = 0;
const causeOfEvents = new WeakMap<object, Cause>();

export function acting(): boolean {
  return now() < endsAt;
}

export function isLoading(): boolean {
  return action === LOAD;
}

/** Work of unknown origin counts as the action's: waiting a little longer is better than missing a result. */
export function currentCause(): Cause {
  if (!acting()) return UNCAUSED;
  const event = currentEvent(window);
  const source = event && targetOf(event);
  const known = source && lookUp(causeOfEvents, source);
  if (known && !(known.until < now())) return known;
  for (let index = 0; source && index < SOURCES.length; index++) {
    if (inheritsFrom(source, SOURCES[index])) return UNCAUSED;
  }
  return running ?? action;
}

/** The type of the event that is being handled, if any. */
export function currentEventType(): string {
  const event = currentEvent(window);
  return event ? typeOf(event) : "";
}

/** The event is being handled on its way in, by a listener that hears those of the whole page. */
export function isCapturingAll(): boolean {
  const event = currentEvent(window);
  return (
    event && phaseOf(event) === CAPTURING_PHASE && (listenerOf(event) === window || listenerOf(event) === document)
  );
}

export function isOurs(cause: Cause): boolean {
  return cause.action === action.action && acting();
}

/** Attributes the rest of this task, microtasks included, to `cause`. */
export function enter(cause: Cause): void {
  if (!acting()) return;
  if (!running) void postTask(leave, { priority: "user-blocking" });
  running = cause;
  earlierWork = lastWork;
}

function leave(): void {
  running = undefined;
}

/** Attributes what `source`'s event handlers start to `cause`, or forgets the attribution. */
export function attributeEvents(source: object, cause: Cause | undefined): void {
  store(causeOfEvents, source, cause);
}

/** Notes work if the action caused it, and returns its number for `finish`. */
export function start(cause: Cause, kind: WorkKind, label = ""): number {
  if (!isOurs(cause)) return 0;
  work[++lastWork] = { kind, chain: cause.chain, since: now(), label };
  return lastWork;
}

export function finish(id: number | undefined): void {
  if (!id || !work[id]) return;
  delete work[id];
  emit(HOOK_EVENTS.progress);
}

export function trackActions(): void {
  onMessage(HOOK_EVENTS.begin, () => {
    action = { action: action.action + 1, chain: 0 };
    endsAt = now() + ACTION_MS;
    work = { __proto__: null } as never;
    leave();
  });
  onMessage(HOOK_EVENTS.end, () => {
    endsAt = 0;
  });
  onMessage(HOOK_EVENTS.list, () => {
    // A dialog can hold an action up for longer than it would last.
    if (endsAt) endsAt = now() + ACTION_MS;
    for (const id in work) {
      const { kind, chain, since, label } = work[id] as Work;
      emit(HOOK_EVENTS.work, `${kind} ${chain} ${now() - since} ${label}`);
    }
  });
  onMessage(HOOK_EVENTS.ink, () => {
    for (let id = earlierWork + 1; running && id <= lastWork; id++) {
      const started = work[id];
      if (started?.kind === "timer") started.label = INK;
    }
  });
  // Input can run before an earlier task's attribution has been cleared.
  for (const type of INPUT_EVENTS) listen(window, type, leave);
}
