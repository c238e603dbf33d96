const styles = new WeakMap<Element, CSSStyleDeclaration>();

/** A computed style is live, and keeping it is cheaper than making it again for each walk. */
export function styleOf(element: Element): CSSStyleDeclaration {
  const known = styles.get(element);
  if (known) return known;
  const style = getComputedStyle(element);
  styles.set(element, style);
  return style;
}
