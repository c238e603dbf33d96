import { clean, STRUCK } from "../shared/escape";
import { builtIn, childrenOf, hostOf, shadowOf } from "./dom";
import { formulaText } from "./formulas";
import { generatedText } from "./generated";
import { memo } from "./memo";
import { isControlRole, isEditor, isFieldRole, isNativeField } from "./roles";
import { secretSlots } from "./slots";
import { styleOf } from "./style-cache";
import { isStruck } from "./styles";

/**
 * Accessible names, after the W3C's algorithm, with two differences that no library offers: closed shadow roots are
 * read, and a field's value is never part of a name, so no name can hold a secret.
 */

const MAX_DEPTH = 500;
const WITHOUT_TEXT = new Set(["script", "style", "noscript", "template", "iframe", "desc"]);
const DEFAULT_CAPTIONS: Record<string, string> = { submit: "Submit", reset: "Reset", button: "" };

/** `element.labels` searches the whole document for each element. */
const labelsByControl = memo((root: Document | ShadowRoot) =>
  Map.groupBy(root.querySelectorAll("label"), (label) => label.control as Element | null),
);

export function labelsOf(element: Element): HTMLLabelElement[] {
  if (!("labels" in element) && !builtIn(element, "localName").includes("-")) return [];
  return labelsByControl(element.getRootNode() as Document | ShadowRoot).get(element) ?? [];
}

export function referencedBy(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

function tidy(text: string | null | undefined): string {
  return text ? clean(text).trim() : "";
}

/** A hidden label need not be rendered. A link may be a whole card, whose former price must not read as a second one. */
type Source = "hidden label" | "link" | "other";

/** The text that an element contributes to a name. */
function contribution(element: Element, source: Source, depth: number): string {
  if (depth > MAX_DEPTH || WITHOUT_TEXT.has(element.localName)) return "";
  if (isNativeField(element) || isEditor(element)) return " ";
  const role = element.getAttribute("role");
  if (role && (isFieldRole(role) || role === "group" || role === "menu")) return " ";
  const style = styleOf(element);
  const { display } = style;
  const hiddenToo = source === "hidden label";
  if (!hiddenToo && (display === "none" || style.visibility !== "visible")) return "";
  if (!hiddenToo && element.getAttribute("aria-hidden") === "true") return "";
  const alternative = element.getAttribute("aria-label") || element.getAttribute("alt");
  if (alternative) return ` ${alternative} `;
  if (element.localName === "math") return ` ${formulaText(element)} `;
  const content = contentOf(element, source, depth + 1) || element.getAttribute("title") || "";
  const text =
    source === "link" && content && isStruck(style) ? content.replace(/\S(.*\S)?/s, `${STRUCK}$&${STRUCK}`) : content;
  const inline = (display === "inline" || display === "contents") && element.localName !== "br";
  return inline && element.localName !== "svg" ? text : ` ${text} `;
}

function contentOf(element: Element, source: Source, depth = 0): string {
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += secretSlots().has(element) ? "" : child.data;
    else if (child instanceof SVGTitleElement) text += child.textContent;
    else if (child instanceof Element) text += contribution(child, source, depth);
  }
  return text;
}

/** The text inside an element, as it would make up a name. */
export function textOf(element: Element): string {
  if (isNativeField(element) || isEditor(element)) return "";
  return withoutEcho(tidy(contentOf(element, element.localName === "a" ? "link" : "other")), element);
}

/** An avatar or an icon often has the text beside it as its alternative. */
function withoutEcho(text: string, element: Element): string {
  const middle = (text.length - 1) / 2;
  if (text[middle] !== " ") return text;
  const half = text.slice(0, middle);
  return text.endsWith(half) && tidy(element.textContent) === half ? half : text;
}

function textOfLabel(label: Element): string {
  if (isNativeField(label) || isEditor(label)) return "";
  const source = label.checkVisibility({ visibilityProperty: true }) ? "other" : "hidden label";
  const text = label.getAttribute("aria-label") || contentOf(label, source);
  return text.trim() || (label.getAttribute("title") ?? "");
}

/** Labels that repeat each other count once. */
function joinLabels(texts: string[]): string {
  return texts.length > 1 ? tidy([...new Set(texts.map(tidy))].join(" ")) : tidy(texts[0]);
}

/** A page may keep a label for each size of screen. */
function shownLabelsOf(element: Element): HTMLLabelElement[] {
  const labels = labelsOf(element);
  const shown = labels.length > 1 ? labels.filter((label) => label.checkVisibility()) : labels;
  return shown.length ? shown : labels;
}

/** The name that the author gave from outside the element's content. */
export function givenName(element: Element): string {
  if (element.hasAttribute("aria-labelledby")) {
    const part = (label: Element): string =>
      (label === element && element.getAttribute("aria-label")) || textOfLabel(label);
    const name = joinLabels(referencedBy(element, "aria-labelledby").map(part));
    if (name) return name;
  }
  return (
    tidy(element.getAttribute("aria-label")) ||
    joinLabels(shownLabelsOf(element).map(textOfLabel)) ||
    nameOfHost(element)
  );
}

/** A label cannot reach into a shadow root, so it names the component whose one field is in there. */
function nameOfHost(element: Element): string {
  const host = isNativeField(element) && hostOf(element);
  return host && shadowOf(host)?.querySelectorAll("input,select,textarea").length === 1 ? givenName(host) : "";
}

export function nameOf(element: Element, role: string): string {
  const given = givenName(element);
  if (given) return given;
  if (element instanceof HTMLInputElement && element.type in DEFAULT_CAPTIONS) {
    return tidy(element.value) || (DEFAULT_CAPTIONS[element.type] ?? "");
  }
  const fromContent = isControlRole(role) ? !isFieldRole(role) : /^(heading|cell|row|listitem|clickable)$/.test(role);
  const content = fromContent ? textOf(element) : "";
  if (content) return content;
  for (const attribute of ["alt", "title", "placeholder", "aria-placeholder", "data-placeholder"]) {
    const name = tidy(element.getAttribute(attribute));
    if (name) return name;
  }
  const holdsSlot = (): boolean =>
    secretSlots()
      .values()
      .some((slot) => element.contains(slot));
  return fromContent && !isNativeField(element) && !holdsSlot()
    ? tidy((element as HTMLElement).innerText || generatedText(element, "::before") + generatedText(element, "::after"))
    : "";
}
