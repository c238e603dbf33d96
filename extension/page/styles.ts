/** What computed values mean for how an element is drawn. */

export const FLATTENED = /^matrix\((0, 0,|[^,]+, 0, 0, 0,)/;
export const NO_COLOR = /^rgba\(.*, 0\)$/;

const FAINTEST = 0.02;

/** Faded, by other means than an opacity of 0, until nobody can read it. */
export function isFaint({ opacity, filter }: CSSStyleDeclaration): boolean {
  return Number(opacity) <= FAINTEST || Number(/opacity\((.*?)\)/.exec(filter)?.[1]) <= FAINTEST;
}

export function isOutOfFlow({ position }: CSSStyleDeclaration): boolean {
  return position === "absolute" || position === "fixed";
}
