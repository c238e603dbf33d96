import { lineage } from "./dom";

/** A star or a switch that is made of plain elements may keep its state in a class of any name. */

/** The element under the pointer may be only the knob or the icon. */
const LEVELS = 3;
/** Any click sets these. */
const FEEDBACK = /focus|hover|ripple|wave|press|touch|click|anim|transition/i;

let pressed: { element: Element; before: Set<string> }[] = [];

function notePress(event: Event): void {
  const [target] = event.composedPath();
  const around = lineage(target instanceof Element ? target : null).take(LEVELS);
  pressed = [...around].map((element) => ({ element, before: new Set(element.classList) }));
}

/** Call before each action's input. */
export function followPress(): void {
  pressed = [];
  addEventListener("pointerdown", notePress, { capture: true, passive: true });
}

/** The classes that what was last pressed has gained (+) and lost (-) since. */
export function switchedClasses(): string {
  const switched = pressed.flatMap(({ element, before }) => {
    const now = new Set(element.classList);
    return [...now.symmetricDifference(before)].map((name) => (now.has(name) ? "+" : "-") + name);
  });
  return switched.filter((name) => !FEEDBACK.test(name)).join(" ");
}
