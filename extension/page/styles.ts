/** What computed values mean for how an element is drawn. */

export const FLATTENED = /^matrix\((0, 0,|[^,]+, 0, 0, 0,)/;
export const NO_COLOR = /^rgba\(.*, 0\)$/;

const FAINTEST = 0.02;

/** Whether a dot is drawn for each character, as for a password. */
export function drawsDots(style: CSSStyleDeclaration): boolean {
  return /disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"));
}

/** Faded, by other means than an opacity of 0, until nobody can read it, or drawn as dots. */
export function isIllegible(style: CSSStyleDeclaration): boolean {
  const { opacity, filter } = style;
  return Number(opacity) <= FAINTEST || Number(/opacity\((.*?)\)/.exec(filter)?.[1]) <= FAINTEST || drawsDots(style);
}

export function isStruck({ textDecorationLine }: CSSStyleDeclaration): boolean {
  return textDecorationLine.includes("line-through");
}

export function isOutOfFlow({ position }: CSSStyleDeclaration): boolean {
  return position === "absolute" || position === "fixed";
}
