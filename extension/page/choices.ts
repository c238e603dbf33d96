import { clean } from "../shared/escape";
import { documentOf, type NodeKey } from "../shared/marks";
import { isPointerCursor } from "./clickable";
import { checkedState } from "./controls";
import { childrenOf, closest, contains, lineage, nextFrame } from "./dom";
import { nameOf, referencedBy } from "./names";
import { DOCUMENT_KEY, elementOf } from "./nodes";
import { isNativeField, roleOf } from "./roles";
import { isSecret } from "./secrets";
import { sight } from "./sight";
import { isOutOfFlow } from "./styles";

/** Which elements a field offers to choose from, and which it has taken. */

const WIDGET_LEVELS = 4;
const WIDGET_ELEMENTS = 200;

function listsOf(field: Element): Element[] {
  return [...referencedBy(field, "aria-controls"), ...referencedBy(field, "aria-owns")];
}

/** Some widgets keep their list of options for screen readers, and draw plain rows beside it in one popup. */
function isRowBeside(list: Element, field: Element, text: Element): boolean {
  const popup = closest(list, (above) => isOutOfFlow(getComputedStyle(above)) && contains(above, text));
  const { cursor, display } = getComputedStyle(text);
  const standsAlone = display !== "inline" || text.parentElement?.textContent.trim() === text.textContent.trim();
  return popup !== undefined && !contains(popup, field) && isPointerCursor(cursor) && standsAlone;
}

/** Two lists on a page may well offer the same option. */
export function isChoiceOf(key: NodeKey, choice: Element, role: string): boolean {
  if (documentOf(key) !== DOCUMENT_KEY || choice instanceof HTMLOptionElement) return false;
  const field = elementOf(key);
  const lists = listsOf(field);
  if (roleOf(choice) !== role) return lists.some((list) => isRowBeside(list, field, choice));
  if (roleOf(field) === "listbox" || roleOf(field) === "radiogroup") return contains(field, choice);
  return lists.length ? lists.some((list) => contains(list, choice)) : field.getAttribute("aria-expanded") !== "false";
}

/** What scrolls furthest in the popup that a field has opened. */
function scrollerOf(field: Element): Element | undefined {
  const isShown = (element: Element): boolean => element.checkVisibility();
  const list = listsOf(field)[0] ?? [...document.querySelectorAll("[role=listbox]")].findLast(isShown) ?? null;
  const isPopup = (above: Element): boolean => !contains(above, field) && isOutOfFlow(getComputedStyle(above));
  const popup = [...lineage(list)].findLast(isPopup);
  const range = ({ scrollHeight, clientHeight }: Element): number => clientHeight && scrollHeight - clientHeight;
  return (popup ? [popup, ...popup.querySelectorAll("*")] : [])
    .filter((part) => range(part) > 0 && getComputedStyle(part).overflowY !== "visible")
    .sort((one, other) => range(other) - range(one))[0];
}

/** A long list draws only the options in sight. Shows its first ones or its next ones, and says whether it could. */
export async function leafThrough(field: Element, fromStart: boolean): Promise<boolean> {
  const scroller = scrollerOf(field);
  if (!scroller) return false;
  const before = scroller.scrollTop;
  scroller.scrollTo({ top: fromStart ? 0 : before + scroller.clientHeight, behavior: "instant" });
  const moved = scroller.scrollTop > before;
  // It hears of the scroll in the next frame, and may draw in the one after.
  await nextFrame();
  await nextFrame();
  return fromStart || moved;
}

/** Each piece of text that is drawn in an element, apart from the options on offer there. */
function textsIn(element: Element): string[] {
  if (/^(listbox|option)$/.test(roleOf(element)) || sight(element) === "gone") return [];
  // While its list is open, a field holds what was typed, and not what was picked.
  if (isNativeField(element)) return isSecret(element) || element.ariaExpanded !== "false" ? [] : [element.value];
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return textsIn(child);
    return child instanceof Text && sight(element) === "shown" ? clean(child.data).trim() : [];
  });
}

/** What a listbox marks as selected. A closed list shows its choices as chips or as a value, among its other texts. */
export function chosenIn(field: Element): string[] {
  if (roleOf(field) === "listbox") {
    const isChosen = (option: Element): boolean => option.ariaSelected === "true" || checkedState(option) === "true";
    return [...field.querySelectorAll("[role=option]")].filter(isChosen).map((option) => nameOf(option, "option"));
  }
  const isSmall = (around: Element): boolean => !around.getElementsByTagName("*")[WIDGET_ELEMENTS];
  const widget = [...lineage(field).take(WIDGET_LEVELS)].findLast(isSmall) ?? field;
  return textsIn(widget).flatMap((text) => [text, ...text.split(", ")]);
}
