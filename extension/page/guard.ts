import { GUARD_BEAT_MS } from "../shared/guard";
import { PROBE_KEY } from "../shared/probe";
import { expectInput } from "./activity";
import { reaches } from "./aim";
import { describe } from "./controls";
import { boxesOf, boxHolds, closest, contains, elementAt, focusedElement } from "./dom";
import { forgetMemos } from "./memo";
import { isEditor, isFieldRole, isNativeField, roleOf } from "./roles";
import { isSecret } from "./secrets";
import { isOutOfFlow } from "./styles";

/**
 * Checks input at the moment it arrives, since the page can change between our look and Chrome's dispatch.
 * Input that would reach the wrong element, or a secret field, is stopped before the page sees it.
 */

export type Verdict =
  /** No input arrived in this frame. */
  | { outcome: "unseen" }
  | { outcome: "landed" }
  /** Stopped, so it is safe to try again. */
  | { outcome: "missed"; instead: string }
  /** The press landed and the release did not. `refocused` says that the press took the focus from a field. */
  | { outcome: "slipped"; refocused: boolean }
  | { outcome: "secret"; field: string };

interface Watch {
  judge(event: Event): Verdict | undefined;
  verdict: Verdict;
  beatsLeft: number;
  isOver?: boolean;
}

const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "textInput", "paste", "drop"];
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];
const HARMLESS_KEYS = new Set(["Enter", "Tab", "Escape", ...MODIFIERS]);
/**
 * A watch whose call was lost must not go on stopping the person's own input, so it lapses unless it is renewed.
 * A page that is busy for long hears no renewal, and to it all that time is one beat.
 */
const WATCH_BEATS = 4;

let watch: Watch | undefined;
let pulse: number | undefined;
let arrived = 0;

/** How many presses, releases, keys and insertions have come under this watch. */
export function inputsArrived(): number {
  return arrived;
}

let probed = false;

export function takesInput(): boolean {
  return probed || performance.getEntriesByName("first-contentful-paint").length > 0;
}

function intercept(event: Event): void {
  if (event.type === "keyup" && (event as KeyboardEvent).code === PROBE_KEY) {
    probed = true;
    event.stopImmediatePropagation();
  }
  if (!watch?.beatsLeft || !event.isTrusted) return;
  forgetMemos();
  const stopped = (verdict: Verdict): boolean => verdict.outcome !== "unseen" && verdict.outcome !== "landed";
  if (!stopped(watch.verdict)) watch.verdict = watch.judge(event) ?? watch.verdict;
  if (!stopped(watch.verdict)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Added early to run before the page's own listeners, and again for each watch, as `document.open()` drops them. */
export function installGuard(): void {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, intercept, true);
}

function begin(judge: Watch["judge"]): void {
  expectInput();
  installGuard();
  arrived = 0;
  watch = { judge, verdict: { outcome: "unseen" }, beatsLeft: 0 };
  renewGuard();
}

function awaitBeat(beating: Watch): void {
  pulse = setTimeout(() => --beating.beatsLeft && awaitBeat(beating), GUARD_BEAT_MS);
}

/** Also brings back one that has lapsed, since its call was not lost after all. */
export function renewGuard(): void {
  if (!watch || watch.isOver) return;
  watch.beatsLeft = WATCH_BEATS;
  clearTimeout(pulse);
  awaitBeat(watch);
}

function missed(instead: Element | null): Verdict {
  return { outcome: "missed", instead: instead ? describe(instead) : "nothing" };
}

/** A press can shift the layout, as when leaving a field shows its error. The release then makes no click. */
function hasSlipped(element: Element, hit: Element | null, x: number, y: number): boolean {
  // A field that took the focus, or a list that opened, has done what the click was for.
  if (
    element.getAttribute("aria-expanded") === "true" ||
    (isFieldRole(roleOf(element)) && element === focusedElement())
  )
    return false;
  // A copy that was drawn in its place gets no click either.
  if (!element.isConnected) return closest(hit, (above) => above.isEqualNode(element)) !== undefined;
  const boxes = boxesOf(element);
  if (!boxes.length || reaches(element, hit) || boxes.some((box) => boxHolds(box, x, y))) return false;
  // A menu that the press itself opened may have taken the element's place.
  return !closest(hit, (above) => isOutOfFlow(getComputedStyle(above)) && !contains(above, element));
}

function stateOf(element: Element): string {
  return [element.ariaSelected, element.ariaChecked, element.ariaPressed].join();
}

export function guardPress(element: Element): void {
  const focused = focusedElement();
  const leftField = focused !== null && !contains(element, focused) && (isNativeField(focused) || isEditor(focused));
  const focusBefore = leftField ? focused : undefined;
  const stateBefore = stateOf(element);
  begin((event) => {
    if (event.type !== "pointerdown" && event.type !== "pointerup") return undefined;
    const { clientX: x, clientY: y } = event as PointerEvent;
    const hit = elementAt(x, y);
    arrived++;
    if (arrived === 1 && !reaches(element, hit)) return missed(hit);
    // A tab that is selected by the press needs no click, and its new panel may well shift the page.
    if (arrived !== 2 || stateOf(element) !== stateBefore || !hasSlipped(element, hit, x, y))
      return { outcome: "landed" };
    const refocused = element.isConnected && focusBefore !== undefined && focusBefore !== focusedElement();
    return { outcome: "slipped", refocused };
  });
}

/** The secret field that text would now go into, if any. */
export function focusedSecret(): Element | undefined {
  return closest(focusedElement(), (element) => (isNativeField(element) || isEditor(element)) && isSecret(element));
}

/** With `only`, text may go into that element alone, in place of its own. `closed` stops all keys, in a frame that is off limits. */
export function guardKeys(only: Element | undefined, closed: boolean): void {
  let keyIsDown = false;
  begin((event) => {
    if (event.type === "keyup") keyIsDown = false;
    if (!KEY_EVENTS.includes(event.type) || event.type === "keyup") return undefined;
    const isKey = event.type === "keydown" && !MODIFIERS.includes((event as KeyboardEvent).key);
    if (isKey || (event.type === "beforeinput" && !keyIsDown)) arrived++;
    keyIsDown ||= isKey;
    const focused = focusedElement();
    if (closed) return { outcome: "missed", instead: "a frame that is off limits" };
    const submits =
      event instanceof InputEvent && event.inputType === "insertLineBreak" && focused instanceof HTMLInputElement;
    const harmless =
      submits || (event instanceof KeyboardEvent && HARMLESS_KEYS.has(event.key)) || (event as TextEvent).data === "\n";
    const secret = harmless ? undefined : focusedSecret();
    if (secret) return { outcome: "secret", field: describe(secret) };
    // A field that reformats itself just after taking the focus loses its selection, and would mix old text with new.
    if (event.type === "beforeinput" && only === focused && only instanceof HTMLInputElement) only.select();
    return only && !contains(only, focused) ? missed(focused) : { outcome: "landed" };
  });
}

/** Can be asked twice, should the first answer be lost with the debugger's connection. */
export function endGuard(): Verdict {
  clearTimeout(pulse);
  if (watch) Object.assign(watch, { beatsLeft: 0, isOver: true });
  return watch?.verdict ?? { outcome: "unseen" };
}
