import { quote, shorten } from "../../src/protocol/text";
import { clean } from "../shared/escape";

/** What the markup gives away about something that has no name. */

/** Where tooltip libraries keep their text. Some move the `title` there. */
const TOOLTIPS = [
  "data-tooltip-content",
  "data-tippy-content",
  "data-bs-title",
  "data-bs-original-title",
  "data-original-title",
];
const ICON_FAMILY = "(?!fav|lex|sil)[a-z]*icon|fa|bi|mdi|lucide|ti";
const STYLE_OR_SIZE = String.raw`solid|regular|fw|tabler|icon|(?:xs|sm|md|lg|xl|small|large|only)(?![\w-])`;
const ICON_CLASS = new RegExp(String.raw`\b(?:${ICON_FAMILY})-(?!${STYLE_OR_SIZE})([a-z][a-z-]+)`);
const SPRITE_NAME = /#(?:icon-)?([a-z][a-z-]+)$/;

/** What an icon shows. */
export function iconIn(element: Element): string | undefined {
  const icon = element.querySelector("svg,i,use,[class*=icon]");
  const sprite = icon?.querySelector("use");
  const classes = `${icon?.getAttribute("class") ?? ""} ${element.getAttribute("class") ?? ""}`;
  return (
    icon?.getAttribute("data-icon") ??
    ICON_CLASS.exec(classes)?.[1] ??
    SPRITE_NAME.exec(sprite?.getAttribute("href") ?? sprite?.getAttribute("xlink:href") ?? "")?.[1]
  );
}

/** What it is probably for, as a state in its brackets. */
export function hintOf(element: Element): string {
  const hint =
    TOOLTIPS.map((attribute) => element.getAttribute(attribute)).find(Boolean) ||
    element.getAttribute("data-testid") ||
    iconIn(element) ||
    element.getAttribute("name") ||
    element.getAttribute("id") ||
    element.classList[0];
  return hint ? ` hint=${quote(shorten(clean(hint), 30))}` : "";
}
