import { letters } from "../../src/protocol/text";
import { invitesClicks, isPointerCursor } from "./clickable";
import { closest, contains } from "./dom";
import { generatedText, type Side } from "./generated";
import { animatedElement } from "./motion";
import { nameOf } from "./names";
import { CONTROL_SELECTOR, isControl, isNativeField, roleOf } from "./roles";
import { standInFor } from "./stand-in";
import { isOutOfFlow } from "./styles";

/** Animations that only show the state of a control or where the pointer is, and are no result to wait for. */

const REACH_PX = 60;
const SLIGHT_PX = 12;
const SLIGHT_SCALE = 0.25;
const TRANSFORMS = /^(transform|translate|scale|rotate)$/;
const AT_REST = /^(none|scale\(1(, 1)?\)|matrix\(1, 0, 0, 1, 0, 0\))$/;

/** Lies over the control, and within one line's height of it. */
function hugs(element: Element, control: Element): boolean {
  const [box, own] = [element.getBoundingClientRect(), (standInFor(control) ?? control).getBoundingClientRect()];
  const reach = Math.min(own.height, REACH_PX);
  return box.top >= own.top - reach && box.bottom <= own.bottom + reach && box.left < own.right && box.right > own.left;
}

/** A pseudo-element that is placed absolutely is drawn on the positioned box around it. */
function drawnOn(target: Element, animation: Animation): Element {
  const side = (animation.effect as KeyframeEffect).pseudoElement;
  const isLoose = side && getComputedStyle(target).position === "static" && isOutOfFlow(getComputedStyle(target, side));
  return (isLoose && (target as HTMLElement).offsetParent) || target;
}

/** A floating label, or an underline that grows. */
function isTrim(animation: Animation, target: Element, field: Element): boolean {
  const side = (animation.effect as KeyframeEffect).pseudoElement;
  const holdsControl = contains(target, field) || target.matches(`${CONTROL_SELECTOR},:has(${CONTROL_SELECTOR})`);
  if (holdsControl && !side) return false;
  const text = letters(side ? generatedText(target, side as Side) : target.textContent);
  if (text) return letters(nameOf(field, roleOf(field))).includes(text);
  // A bar that a script runs may lead to a result, and an icon that clears the field is one.
  const isIcon = !side && (invitesClicks(target) || isPointerCursor(getComputedStyle(target).cursor));
  return animation instanceof CSSTransition && !isIcon && isOutOfFlow(getComputedStyle(target, side));
}

/** It moves by a few pixels or grows a little, which brings nothing into sight. */
function isSlight({ effect, transitionProperty: property }: CSSTransition): boolean {
  return (effect as KeyframeEffect).getKeyframes().every((keyframe) => {
    const value = String(keyframe[property]);
    // A matrix cannot be made of a length that depends on the element's size.
    if (value.includes("%")) return false;
    const isWhole = property === "transform" || value === "none";
    const transform = isWhole ? value : `${property}(${value.replaceAll(" ", ",")})`;
    if (!CSS.supports("transform", transform)) return false;
    const { a, d, e, f } = new DOMMatrix(transform);
    return Math.hypot(e, f) <= SLIGHT_PX && Math.max(Math.abs(a - 1), Math.abs(d - 1)) <= SLIGHT_SCALE;
  });
}

/** A menu that has grown to its full size may go on from there to having no transform. */
function goesNowhere({ effect }: CSSTransition): boolean {
  return (effect as KeyframeEffect).getKeyframes().every(({ transform }) => AT_REST.test(String(transform)));
}

/** The `focused` elements have just got or lost the focus, and scripts have changed the attributes of `touched`. */
export function isDressing(animation: Animation, focused: (Element | null)[], touched: WeakSet<Node>): boolean {
  const target = animatedElement(animation);
  if (!target) return false;
  // An editor's caret.
  if (animation instanceof CSSAnimation && /blink/i.test(animation.animationName) && !target.textContent) return true;
  const ground = drawnOn(target, animation);
  const controls = focused.filter((one): one is Element => one !== null && isControl(one) && hugs(ground, one));
  const isField = (control: Element): boolean => isNativeField(control) || control.role === "combobox";
  if (controls.some((control) => isField(control) && isTrim(animation, target, control))) return true;
  // A card that its style sheet lifts under the pointer, or a switch's knob.
  const isNudge = animation instanceof CSSTransition && TRANSFORMS.test(animation.transitionProperty);
  if (isNudge && goesNowhere(animation)) return true;
  if (!isNudge || closest(target, (around) => touched.has(around))) return false;
  return isSlight(animation) || controls.some((control) => contains(standInFor(control) ?? control, target));
}
