import { memo } from "./memo";
import { isIllegible } from "./styles";

const FAR_PX = -500;

const plainKinds = memo<Document, Set<string>>(() => new Set());

function kindOf(element: Element): string {
  if (!element.hasAttributes()) return element.localName;
  const name = element.getAttribute("class") ?? element.getAttribute("id") ?? element.localName;
  const inline = element.getAttribute("style");
  return inline ? name + inline : name;
}

/**
 * Whether an element may be hidden in one of the ways that few pages use. Asking costs as much as the rest of its
 * walk, so of those with the same classes and inline style, the first speaks for all if it is plain.
 */
export function hasRareStyle(element: Element, style: CSSStyleDeclaration): boolean {
  if (!element.hasChildNodes()) return false;
  const kind = kindOf(element);
  const known = plainKinds(document);
  if (known.has(kind)) return false;
  if ((element as HTMLElement).offsetLeft < FAR_PX || isIllegible(style)) return true;
  if (style.clipPath !== "none" || style.scale !== "none" || style.translate !== "none") return true;
  known.add(kind);
  return false;
}
