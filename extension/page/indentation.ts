/** Code viewers and editors draw each line in an element of its own, with no `pre` around, and the indentation matters. */

const INDENT = /^(\t|[ \u00a0]{2})/;
/** Lines that are indented by no-break spaces have none of this, which the page would not draw as it is. */
const COLLAPSING = /[\t\n]| {2}/;
const MONOSPACE = /mono|courier|consolas|menlo/i;

/** Whether a text starts with indentation that is drawn as code. Most texts cost no look at the style. */
export function isIndentedCode(text: string, style: CSSStyleDeclaration): boolean {
  if (!INDENT.test(text)) return false;
  const isDrawn =
    /^(preserve|break-spaces)$/.test(style.whiteSpaceCollapse) || (text[0] === "\u00a0" && !COLLAPSING.test(text));
  return isDrawn && MONOSPACE.test(style.fontFamily);
}
