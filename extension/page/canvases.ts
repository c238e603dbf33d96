import { closest, contains, roots } from "./dom";
import { isControl } from "./roles";
import { isSliver, sight } from "./sight";

/** Terminals, data grids, maps and games are drawn on a canvas, and no view can tell what happens there. */

const LEAST_AREA = 60_000;
/** How much of the box around it a canvas fills, when that box is the widget that takes its input. */
const LEAST_SHARE = 1 / 3;
const INPUT_EVENTS = ["pointermove", "pointerdown", "keydown", "wheel", "scroll"];

function areaOf(element: Element): number {
  const { width, height } = element.getBoundingClientRect();
  return element === document.body ? innerWidth * innerHeight : width * height;
}

/** Large, and no backdrop or effect that is only there to be looked past. */
export function isDrawingSurface(element: Element): boolean {
  if (element.localName !== "canvas" || areaOf(element) < LEAST_AREA) return false;
  const { pointerEvents, zIndex } = getComputedStyle(element);
  return pointerEvents !== "none" && !zIndex.startsWith("-");
}

/** Of canvases that lie exactly on each other, the last stands for all. */
export function isLowerLayer(element: Element): boolean {
  const next = element.localName === "canvas" ? element.nextElementSibling : null;
  const placeOf = (canvas: Element): string => JSON.stringify(canvas.getBoundingClientRect());
  return next !== null && isDrawingSurface(next) && placeOf(next) === placeOf(element) && sight(next) === "shown";
}

let inputTarget: Element | undefined;

function noteInput(event: Event): void {
  const [target] = event.composedPath();
  // A page scrolls its own areas in answer to other input.
  if (target instanceof Element && !(event.type === "scroll" && inputTarget)) inputTarget = target;
}

/** Call before each action's input. */
export function followInput(): void {
  inputTarget = undefined;
  for (const type of INPUT_EVENTS) addEventListener(type, noteInput, { capture: true, passive: true });
}

/** Whether the last input went to a canvas, or to what takes input for one: a blank layer, a hidden field, the page. */
export function inputWentToCanvas(): boolean {
  const target = inputTarget;
  if (!target) return false;
  const canvases = roots()
    .flatMap((root) => [...root.querySelectorAll("canvas")])
    .filter((canvas) => isDrawingSurface(canvas) && sight(canvas) === "shown");
  if (canvases.some((canvas) => contains(canvas, target))) return true;
  const holdsCanvas = (around: Element): boolean => canvases.some((canvas) => contains(around, canvas));
  const isSeenItself =
    sight(target) === "shown" && !isSliver(target) && (isControl(target) || target.textContent.trim());
  const widget = isSeenItself && !holdsCanvas(target) ? undefined : closest(target, holdsCanvas);
  return canvases.some(
    (canvas) => widget && contains(widget, canvas) && areaOf(canvas) >= areaOf(widget) * LEAST_SHARE,
  );
}
