import { clean } from "../shared/escape";
import { memo } from "./memo";
import { FLATTENED, NO_COLOR } from "./styles";

/** Text that a style sheet puts before or after an element's own, such as a price's currency or a badge's word. */

export type Side = "::before" | "::after";

/** An image, a string, or the slash before the text for screen readers. */
const PARTS = /url\("(?:\\.|[^"\\])*"\)|"((?:\\.|[^"\\])*)"|\/.*/g;
const ESCAPES = /\\(?:[\da-f]{1,6} ?|(.))/g;
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%]/u;
/** The attributes that a selector is likely to tell a state by. One with a number in it is rather an id. */
const STATE_ATTRIBUTE = /^(data|aria)-[^=]*=\D*$/;

export function isDrawn(style: CSSStyleDeclaration): boolean {
  const { display, visibility, opacity, fontSize, color, transform } = style;
  const blank = opacity === "0" || fontSize === "0px" || NO_COLOR.test(color) || FLATTENED.test(transform);
  return display !== "none" && visibility === "visible" && !blank;
}

export function generatedText(element: Element, side: Side): string {
  const style = getComputedStyle(element, side);
  const { content } = style;
  // A counter is told only as the number of an item or a heading.
  if (!content.includes('"') || /counters?\(/.test(content) || !isDrawn(style)) return "";
  const text = [...content.matchAll(PARTS)].map(([, quoted = ""]) => quoted.replace(ESCAPES, (_, own = " ") => own));
  // Icon fonts use private code points, which mean nothing to a reader.
  return clean(text.join("").replace(/\p{Co}/gu, ""));
}

function kindOf(element: Element): string {
  let kind = `${element.localName} ${element.parentElement?.getAttribute("class")}`;
  if (!element.hasAttributes()) return kind;
  for (const name of element.getAttributeNames()) {
    const attribute = `${name}=${element.getAttribute(name)}`;
    if (name === "class" || STATE_ATTRIBUTE.test(attribute)) kind += ` ${attribute}`;
  }
  return kind;
}

const plainKinds = memo<Document, Set<string>>(() => new Set());

/**
 * What is generated around an element that holds no other. Asking costs as much as the rest of its walk, so of the
 * elements with text and the same classes and states, the first speaks for all if it has none.
 */
export function generatedAround(element: Element): [before: string, after: string] | undefined {
  if (element.firstElementChild) return undefined;
  const kind = kindOf(element);
  const isTypical = element.hasChildNodes() || !element.hasAttributes();
  if (isTypical && plainKinds(document).has(kind)) return undefined;
  const worded = (side: Side): string => {
    const text = generatedText(element, side);
    return MEANINGFUL.test(text) ? text : "";
  };
  const [before, after] = [worded("::before"), worded("::after")];
  if (before || after) return [before, after];
  plainKinds(document).add(kind);
  return undefined;
}
