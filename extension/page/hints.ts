import { quote, shorten } from "../../src/protocol/text";
import { clean } from "../shared/escape";
import { labelsOf } from "./names";
import { isNativeField } from "./roles";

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
const PURPOSE =
  /(^|[-_])(next|prev(ious)?|back|close|dismiss|delete|remove|edit|add|search|menu|share|play|pause|cart|copy|clear)($|[-_])/i;
const IDLE_VALUE = /^(on|true|1|)$/;
const COUNT = /^\d[\d.,]*[kKM+]?$/;
const LAST_PATH_PART = /^(?!javascript:)(?:[^?#]*\/|#)?([^/?#]*\w[^/?#]*)\/?(?:[?#].*)?$/;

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

/** Swatches and the buttons of a toolbar share a name, and differ by their label's icon or by their value. */
function choiceOf(element: Element): string | undefined {
  if (!(element instanceof HTMLInputElement) || !/^(radio|checkbox)$/.test(element.type)) return undefined;
  const [label] = labelsOf(element);
  const value = element.getAttribute("value") ?? "";
  return (label && iconIn(label)) || (IDLE_VALUE.test(value) ? undefined : value);
}

/** Most classes tell only how it looks, and a link's hint stands where its name would. */
function tellingClass(element: Element): string | undefined {
  const classes = [...element.classList];
  const anyClass = isNativeField(element) || element.matches("a[href]") ? undefined : classes[0];
  return classes.find((name) => PURPOSE.test(name)) ?? anyClass;
}

function guessAt(element: Element): string | undefined {
  return (
    TOOLTIPS.map((attribute) => element.getAttribute(attribute)).find(Boolean) ||
    element.getAttribute("data-testid") ||
    iconIn(element) ||
    choiceOf(element) ||
    element.getAttribute("name") ||
    element.getAttribute("id") ||
    tellingClass(element)
  );
}

function brief(hint: string | undefined): string {
  return shorten(clean(hint ?? ""), 30);
}

/** What a control is probably for, where its name is none, a bare count or a symbol. */
export function hintFor(element: Element, name: string): string {
  if (COUNT.test(name)) return brief(iconIn(element));
  // Each heading of a manual has a "¶" link, whose title says nothing.
  if (name) return /[\p{L}\p{N}]/u.test(name) || element.matches("a") ? "" : brief(element.getAttribute("title") ?? "");
  const page = element.matches("a,area") && LAST_PATH_PART.exec(element.getAttribute("href") ?? "")?.[1];
  return brief(page ? (iconIn(element) ?? page) : guessAt(element));
}

/** The same as a state in its brackets. */
export function hintState(element: Element, name: string): string {
  const hint = hintFor(element, name);
  return hint && ` hint=${quote(hint)}`;
}
