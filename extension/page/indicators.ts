import { invitesClicks } from "./clickable";
import { closest, contains, focusedElement } from "./dom";
import { animatedElement } from "./motion";
import { CONTROL_SELECTOR, isControl, roleOf } from "./roles";
import { standInFor } from "./stand-in";

/** The parts that slide to show what is chosen: the line under a tab, the pill behind a radio, the knob of a switch. */

const TELLING = `${CONTROL_SELECTOR},img,[aria-label],[title]`;
const GROUP_ROLES = new Set(["tablist", "radiogroup"]);
const CHECK_ROLES = new Set(["switch", "checkbox"]);
/** Anything taller may hold more than the control. */
const ROW_PX = 80;

/** A view has nothing to say of it, wherever it is. */
function isMute(element: Element, control: Element): boolean {
  if (element.textContent?.trim()) return false;
  return contains(element, control) || !(element.matches(`${TELLING},:has(${TELLING})`) || invitesClicks(element));
}

function liesOn(element: Element, ground: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  const { left, right, top, bottom } = ground.getBoundingClientRect();
  if (bottom - top > ROW_PX) return false;
  return x + width / 2 >= left && x + width / 2 <= right && y + height / 2 >= top && y + height / 2 <= bottom;
}

/** Where the control's state is drawn: on its group, or on itself, its label or a box that holds no text. */
function groundsOf(control: Element, animation: Animation): (Element | null | undefined)[] {
  const role = roleOf(control);
  if (role === "tab" || role === "radio") return [closest(control, (around) => GROUP_ROLES.has(roleOf(around)))];
  // A list may let a tick play out before it takes the item away, and a tick that plays is no transition.
  if (!CHECK_ROLES.has(role) || !(animation instanceof CSSTransition)) return [];
  return [control, standInFor(control), control.parentElement?.textContent?.trim() ? null : control.parentElement];
}

export function isIndicator(animation: Animation): boolean {
  const control = closest(focusedElement(), isControl);
  const target = animatedElement(animation);
  if (!target || !control) return false;
  return groundsOf(control, animation).some((ground) => ground && liesOn(target, ground)) && isMute(target, control);
}
