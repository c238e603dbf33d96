import { holdsLikeItems } from "./clickable";
import { childrenOf } from "./dom";
import { styleOf } from "./style-cache";

/** Lists whose items are drawn in another order than the document's. */

const ARRANGING = /flex|grid/;

function rowNumberOf(child: Node): number {
  return Number((child as Element).ariaRowIndex ?? 0);
}

/** A data grid leaves its rows where they are, and draws them in the order of their numbers. */
function areNumberedRows(children: Node[]): boolean {
  const isRowOrGap = (child: Node): unknown =>
    child instanceof Text ? !/\S/.test(child.data) : !(child instanceof Element) || rowNumberOf(child);
  return children.every(isRowOrGap) && children.some(rowNumberOf);
}

function sortedBy(children: Node[], place: (child: Node) => number): Node[] {
  const placed = children.map((child) => ({ child, at: place(child) }));
  return placed.sort((one, other) => one.at - other.at).map(({ child }) => child);
}

/**
 * A style may rank a list, or stack a chat from the bottom. It may also put a card's badge above its title, where the
 * document's order reads better, so only like items follow it.
 */
export function childrenInOrder(element: Element, display = styleOf(element).display): Node[] {
  const children = childrenOf(element);
  if (children.length < 2) return children;
  if (areNumberedRows(children)) return sortedBy(children, rowNumberOf);
  if (!ARRANGING.test(display) || !holdsLikeItems(element)) return children;
  const ranked = sortedBy(children, (child) => (child instanceof Element ? Number(styleOf(child).order) : 0));
  return display.endsWith("flex") && styleOf(element).flexDirection.endsWith("reverse") ? ranked.reverse() : ranked;
}
