import { BridgeError } from "../../src/protocol/errors";
import type { Point } from "../shared/target";
import { isStartingUp } from "./activity";
import { invitesClicks } from "./clickable";
import { describe, isDisabled, refuse } from "./controls";
import { boxesOf, closest, contains, elementAt, lineage, nextFrame, parentOf } from "./dom";
import { boxOfArea } from "./image-maps";
import { forgetMemos } from "./memo";
import { isStill } from "./motion";
import { labelsOf } from "./names";
import { isControl, isFieldRole, roleOf } from "./roles";
import { sight } from "./sight";
import { boxCoveredBy, standInFor } from "./stand-in";
import { NO_COLOR } from "./styles";

/** Finds a point where the pointer really reaches an element, or says why there is none. */

const FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];
const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];

/** Whether a press on `hit` is a press on `element`, and on no other control inside it. */
export function reaches(element: Element, hit: Element | null): boolean {
  if (element instanceof HTMLAreaElement) return hit === element;
  if (element instanceof HTMLSelectElement && contains(element, hit)) return true;
  const surface = [element, standInFor(element), ...labelsOf(element)].find((part) => part && contains(part, hit));
  if (!surface) return passesThrough(element, hit) || isCaptionOver(element, hit);
  const inner = closest(hit, (ancestor) => ancestor === surface || isControl(ancestor));
  return inner === surface || inner === element || (surface === element && fills(inner as Element, element));
}

function isPressable(element: Element): boolean {
  return isControl(element) || invitesClicks(element);
}

/** A wrapper, such as a component's host, is rightly clicked on the one control that fills it. */
function fills(inner: Element, outer: Element): boolean {
  const area = (element: Element): number => boxesOf(element).reduce((sum, box) => sum + box.width * box.height, 0);
  return area(inner) >= 0.8 * area(outer) || inner.textContent?.trim() === outer.textContent?.trim();
}

/** Text that lets the pointer through belongs to the control around it, and so does the input of a select. */
function passesThrough(element: Element, hit: Element | null): boolean {
  const takesPointer = (ancestor: Element): boolean => getComputedStyle(ancestor).pointerEvents !== "none";
  if (!hit || takesPointer(element)) return false;
  if (isControl(element)) {
    const box = element.matches("input[role=combobox]") && parentOf(element);
    return box ? takesPointer(box) && closest(hit, (part) => part === box || isPressable(part)) === box : false;
  }
  const owner = lineage(element)
    .take(4)
    .find((ancestor) => takesPointer(ancestor) || isControl(ancestor));
  return owner !== undefined && takesPointer(owner) && owner !== document.body && contains(owner, hit);
}

/** A widget draws its placeholder or its value over its own field, and passes on the presses that this gets. */
function isCaptionOver(field: Element, hit: Element | null): boolean {
  if (!hit || !(field instanceof HTMLInputElement) || !isFieldRole(roleOf(field))) return false;
  const widget = lineage(field)
    .take(4)
    .find((around) => around !== document.body && contains(around, hit));
  const isOwnThing = (part: Element): boolean =>
    isPressable(part) || !NO_COLOR.test(getComputedStyle(part).backgroundColor);
  if (!widget || contains(hit, field) || closest(hit, (part) => part === widget || isOwnThing(part)) !== widget)
    return false;
  const isOneLine = (part: Element): boolean => part.getBoundingClientRect().height <= 2 * field.offsetHeight;
  return isOneLine(widget) && isOneLine(hit);
}

function* candidatePoints(element: Element, surface: Element): Generator<Point> {
  for (const drawn of boxesOf(surface).slice(0, 6)) {
    const box = element instanceof HTMLAreaElement ? boxOfArea(element, drawn) : drawn;
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const down of FRACTIONS)
      for (const across of FRACTIONS) yield { x: left + width * across, y: top + height * down };
  }
}

/** A tab or an option may leave its listener to the part that holds most of its words. A label never does. */
function isMainPart(part: Element, whole: Element): boolean {
  const holdsMostText = 2 * part.textContent.trim().length > whole.textContent.trim().length;
  return fills(part, whole) || (holdsMostText && whole.localName !== "label");
}

/** A part with a listener of its own, such as the cross in a row, is pressed only where the rest offers no place. */
function clearPoint(element: Element, surface: Element): Point | undefined {
  let onPart: Point | undefined;
  for (const point of candidatePoints(element, surface)) {
    const hit = elementAt(point.x, point.y);
    if (!reaches(element, hit)) continue;
    const part = contains(surface, hit) && closest(hit, (inner) => inner === surface || invitesClicks(inner));
    if (!part || part === element || isMainPart(part, surface)) return point;
    onPart ??= point;
  }
  return onPart;
}

/** The whole of what is in the way, such as a dialog or a banner, rather than one word in it. */
function obstacle(hit: Element, element: Element): Element {
  const layer = closest(
    hit,
    (ancestor) => contains(ancestor, element) || /fixed|absolute|sticky/.test(getComputedStyle(ancestor).position),
  );
  return layer && !contains(layer, element) ? layer : hit;
}

function refuseCovered(element: Element, hit: Element | null): never {
  const isInert = (around: Element): boolean =>
    around.hasAttribute("inert") || getComputedStyle(around).getPropertyValue("interactivity") === "inert";
  if (closest(element, isInert) && (!hit || contains(hit, element))) refuse(element, "is inert.");
  if (!hit) refuse(element, "is outside the window, and scrolling does not bring it in.");
  if (contains(element, hit))
    refuse(
      element,
      `is filled by other controls, such as ${describe(closest(hit, isControl) ?? hit)}. Target one of them.`,
    );
  const modal = document.querySelector(":modal");
  if (contains(hit, element) && !(modal && !contains(modal, element))) {
    refuse(
      element,
      getComputedStyle(element).pointerEvents === "none" ? "ignores the pointer." : "is cut off by its container.",
    );
  }
  const cover = modal && !contains(modal, element) ? modal : obstacle(hit, element);
  const advice = roleOf(cover) === "link" ? "Click that, if it is the one you mean." : "Close or move that first.";
  throw new BridgeError("covered", `${describe(element)} is covered by ${describe(cover)}. ${advice}`);
}

export function refuseDisabled(element: Element): void {
  const around = closest(element, (ancestor) => isControl(ancestor) || ancestor instanceof HTMLLabelElement);
  const control = (around instanceof HTMLLabelElement ? around.control : around) ?? element;
  if (isDisabled(control)) refuse(control, "is disabled.");
}

/** Returns what there is to point at: the element, or what stands in for it. */
export function refuseUnusable(element: Element, mustBeEnabled: boolean): Element {
  const shown = standInFor(element) ?? element;
  const seen = sight(shown);
  const surface = boxesOf(shown).length ? shown : boxCoveredBy(shown);
  if ((seen !== "shown" && seen !== "transparent") || !surface) refuse(element, "is not visible.");
  if (mustBeEnabled) refuseDisabled(element);
  return surface;
}

function scrollOffsets(element: Element): () => void {
  const offsets = [...lineage(parentOf(element))].map((scroller) => ({
    scroller,
    top: scroller.scrollTop,
    left: scroller.scrollLeft,
  }));
  return () => {
    for (const { scroller, top, left } of offsets) scroller.scrollTo({ top, left, behavior: "instant" });
  };
}

/** `reveal` scrolls even to an element that is clear in its own frame, because an outer frame hides it. */
export async function aim(element: Element, mustBeEnabled: boolean, reveal: number | undefined): Promise<Point> {
  const surface = refuseUnusable(element, mustBeEnabled);
  if (!(await isStill(surface, isStartingUp()))) refuse(element, "keeps moving.");
  forgetMemos();
  const point = reveal === undefined ? clearPoint(element, surface) : undefined;
  if (point) return point;

  const scrollBack = scrollOffsets(surface);
  let hit: Element | null = null;
  for (let turn = 0; turn < ALIGNMENTS.length; turn++) {
    const block = ALIGNMENTS[(turn + (reveal ?? 0)) % ALIGNMENTS.length];
    (surface.getClientRects().length ? surface : (parentOf(surface) ?? surface)).scrollIntoView({
      block,
      inline: turn ? block : "nearest",
      behavior: "instant",
    });
    const [middle] = candidatePoints(element, surface);
    hit ??= middle ? elementAt(middle.x, middle.y) : null;
    if (!clearPoint(element, surface)) continue;
    // The page may answer the scroll, with a sticky bar or by recycling rows.
    await nextFrame();
    forgetMemos();
    const settled = clearPoint(element, surface);
    if (settled) return settled;
  }
  scrollBack();
  return refuseCovered(element, hit);
}

/** The linear part of every transform and zoom between an element and the window. */
function linearTransform(element: Element): DOMMatrix {
  let matrix = new DOMMatrix();
  for (const ancestor of lineage(element)) {
    const { transform, rotate, scale, zoom } = getComputedStyle(ancestor);
    const [scaleX = 1, scaleY = scaleX] = scale === "none" ? [] : scale.split(" ").map(Number);
    const own = new DOMMatrix()
      .rotate(Number.parseFloat(rotate) || 0)
      .scale(scaleX, scaleY)
      .scale(Number(zoom) || 1);
    matrix = own.multiply(new DOMMatrix(transform)).multiply(matrix);
  }
  return new DOMMatrix([matrix.a, matrix.b, matrix.c, matrix.d, 0, 0]);
}

/** Maps points between a frame's own window and this one. */
export function frameTransform(frame: Element): DOMMatrix {
  const { x, y, width, height } = frame.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = frame as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  // Whatever the transform, the middle of the box stays the middle of its bounds.
  return new DOMMatrix()
    .translate(x + width / 2, y + height / 2)
    .multiply(linearTransform(frame))
    .translate(
      clientLeft + Number.parseFloat(paddingLeft) - offsetWidth / 2,
      clientTop + Number.parseFloat(paddingTop) - offsetHeight / 2,
    );
}

/** Where a point inside a child frame lies in this window, provided that nothing here is in its way. */
export async function aimThroughFrame(frame: Element, inner: Point): Promise<Point> {
  refuseUnusable(frame, false);
  if (!(await isStill(frame))) refuse(frame, "keeps moving.");
  const { x, y } = frameTransform(frame).transformPoint(inner);
  const hit = elementAt(x, y);
  return hit === frame ? { x, y } : refuseCovered(frame, hit);
}
