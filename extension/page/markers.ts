import { Counters } from "./counters";
import { childrenOf, closest, parentOf, tagOf } from "./dom";
import { numeral } from "./numerals";
import { styleOf } from "./style-cache";

/** What is drawn before a list's item. No script can ask Chrome for it, so the items are counted here. */

export const BULLET = "-";

const BULLETS = /^(disc$|circle$|square$|disclosure-|")/;
const NUMBERS = /^(decimal|lower-|upper-)/;

function isList(element: Element): boolean {
  return /^(ol|ul|menu)$/.test(tagOf(element));
}

/** The items that count, through any wrappers. */
function itemsIn(list: Element): Element[] {
  const items: Element[] = [];
  const pending = childrenOf(list).reverse();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!(node instanceof Element) || tagOf(node) === "summary") continue;
    const { display } = styleOf(node);
    if (display === "list-item") items.push(node);
    else if (display !== "none" && !isList(node)) for (const child of childrenOf(node).reverse()) pending.push(child);
  }
  return items;
}

/** The markers of one walk, which counts each list once. */
export class Markers {
  private readonly ordinals = new Map<Element, number>();
  readonly counters = new Counters();

  /** A bullet, a number such as "3." or "iv.", or nothing. */
  of(item: Element, style: CSSStyleDeclaration, display: string): string {
    const type = display === "list-item" ? style.listStyleType : "none";
    if (type === "none") return item.parentElement instanceof HTMLOListElement ? this.counters.before(item) : "";
    if (BULLETS.test(type)) return BULLET;
    if (!this.ordinals.has(item)) {
      const parent = parentOf(item);
      const list = closest(parent, isList) ?? parent;
      // A page's own counter style may draw anything, so the kind of list decides.
      if (list && (NUMBERS.test(type) || list instanceof HTMLOListElement)) this.count(list);
    }
    const ordinal = this.ordinals.get(item);
    return ordinal === undefined ? BULLET : `${numeral(ordinal, type)}.`;
  }

  private count(list: Element): void {
    const items = itemsIn(list);
    const ordered = list instanceof HTMLOListElement ? list : undefined;
    let next = ordered?.reversed && !ordered.hasAttribute("start") ? items.length : (ordered?.start ?? 1);
    for (const item of items) {
      if (item instanceof HTMLLIElement && /^\s*[-+]?\d/.test(item.getAttribute("value") ?? "")) next = item.value;
      this.ordinals.set(item, next);
      next += ordered?.reversed ? -1 : 1;
    }
  }
}
