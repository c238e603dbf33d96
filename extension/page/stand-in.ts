import { boxesOf, lineage } from "./dom";
import { imageOf } from "./image-maps";
import { labelsOf } from "./names";
import { isNativeField } from "./roles";
import { isSliver, type Sight, sight } from "./sight";
import { isOutOfFlow } from "./styles";

const STYLED_TYPES = new Set(["checkbox", "radio", "range", "file"]);

function isTiny(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= 2 && height <= 2;
}

/** What a person sees and clicks in place of a field that the page has hidden behind its own styling, or of an area. */
export function standInFor(element: Element): Element | undefined {
  if (element.localName === "area") return imageOf(element);
  const isSwitch = element.localName === "button" && element.hasAttribute("aria-checked");
  if (!isSwitch && !isNativeField(element)) return undefined;
  const own = sight(element);
  if (own === "shown" && !isTiny(element)) return undefined;
  const styled = isSwitch || STYLED_TYPES.has((element as HTMLInputElement).type);
  const label =
    styled && labelsOf(element).find((candidate) => sight(candidate) === "shown" && boxesOf(candidate).length);
  if (label) return label;
  if (isSwitch || own === "gone" || own === "invisible") return undefined;
  // Code editors and comboboxes keep a speck of a field at their caret. One far off the page is a trap for bots.
  const mayBeTrap = !styled && element.role !== "combobox";
  if (mayBeTrap && own === "clipped" && element.getBoundingClientRect().right < 0) return undefined;
  // A select may hide its input together with the box around that.
  const isSeen = (ancestor: Element): boolean => element.role !== "combobox" || sight(ancestor) !== "transparent";
  const wrapper = lineage(element)
    .drop(1)
    .take(3)
    .find((ancestor) => !isTiny(ancestor) && !isSliver(ancestor) && isSeen(ancestor));
  return wrapper && wrapper !== document.body && sight(wrapper) === "shown" ? wrapper : undefined;
}

/** An empty link may be stretched over its card by a pseudo-element. */
export function boxCoveredBy(link: Element): Element | undefined {
  const isStretched = (side: string): boolean => {
    const style = getComputedStyle(link, side);
    return style.content !== "none" && isOutOfFlow(style);
  };
  return (["::before", "::after"].some(isStretched) && (link as HTMLElement).offsetParent) || undefined;
}

/** A link with no box to click. An image in it may get its size only once it is scrolled to. */
export function isNowhere(link: Element): boolean {
  return !boxesOf(link).length && !link.querySelector("img") && !boxCoveredBy(link);
}

/** Whether a control with this sight is there for a person to use. */
export function isUsable(element: Element, role: string, own: Sight): boolean {
  if (element.localName === "area") return imageOf(element) !== undefined;
  if (own === "shown") return true;
  // Widgets keep an unseen copy of their value for the form to submit.
  if (element.getAttribute("aria-hidden") === "true" && (element as HTMLInputElement).type !== "file") return false;
  // Buttons that appear on hover are transparent until then.
  if (own === "transparent" && role !== "link" && getComputedStyle(element).pointerEvents !== "none") return true;
  return standInFor(element) !== undefined;
}
