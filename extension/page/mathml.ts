import { clean } from "../shared/escape";
import { showsOwnText, sightOf } from "./sight";
import { styleOf } from "./style-cache";

/** MathML on one line, in the notation of a calculator: `(a+b)/2`, `x^2`, `√(x+1)`. */

const MOST_DEPTH = 100;
const TOKEN = /^m([inos]|text)$/;
const FUNCTION_APPLICATION = /\u2061/g;
const INVISIBLE_TIMES = "\u2062";
/** Marks over a letter, as the characters that combine with it. */
const ACCENTS = new Map(
  Object.entries({
    "^": "\u0302",
    ˆ: "\u0302",
    "¯": "\u0304",
    "‾": "\u0304",
    "~": "\u0303",
    "˜": "\u0303",
    "˙": "\u0307",
    "→": "\u20d7",
  }),
);
/** Needs no brackets as an operand. */
const ATOM = /^([\d.]+|lim|log|ln|sin|cos|tan|min|max|.\p{M}?|\([^()]*\))?$/u;
/** Binds less tightly than a fraction's slash. */
const LOOSE = /^[-+−±=≠<>≤≥≈→,;()[\]]?$/;

function grouped(text = ""): string {
  return ATOM.test(text) ? text : `(${text})`;
}

/** `2x` and `xy` are products, but `x^2 y`, `sin x` and `2 1/2` must not run together. */
function isSetApart(before: string, after: string): boolean {
  const isProduct = /^([\d.]+|\p{L})$/u.test(before) && /^\p{L}(?!\p{L})/u.test(after);
  return !isProduct && /[\p{L}\p{N}]$/u.test(before) && /^[\p{L}\p{N}]/u.test(after);
}

function isFraction(element: Element | null | undefined): boolean {
  if (!element || element.localName === "mfrac") return Boolean(element);
  return element.matches("mrow,mstyle") && element.childElementCount === 1 && isFraction(element.firstElementChild);
}

function row(children: Element[], parts: string[]): string {
  const terms = parts.map((part, at) => {
    if (!isFraction(children[at])) return part;
    const [before = "", after = ""] = [parts[at - 1], parts[at + 1]];
    const isMixedNumber = /^\d+$/.test(before) && /^\d+\/\d+$/.test(part);
    return (isMixedNumber || LOOSE.test(before)) && LOOSE.test(after) ? part : `(${part})`;
  });
  return terms
    .filter(Boolean)
    .map((term, at, all) => (isSetApart(all[at - 1] ?? "", term) ? ` ${term}` : term))
    .join("");
}

/** Pairs of a lower and an upper script. */
function scripts(parts: string[]): string {
  const script = (part: string, at: number): string =>
    /^[′″‴]*$/.test(part) ? part : (at % 2 ? "^" : "_") + grouped(part);
  return parts.map(script).join("");
}

/** A product needs its sign before a number, or 2 times a half would read as two and a half. */
function isNumberNext({ nextElementSibling: next }: Element): boolean {
  return /^\s*\d/.test(next?.textContent ?? "");
}

/** Only in `mtext`, or alone, does a space mean something. */
function token(element: Element, depth: number): string {
  const showsText = showsOwnText(element, styleOf(element));
  const piece = (child: Node): string =>
    child instanceof Element ? linear(child, depth + 1) : child instanceof Text && showsText ? child.data : "";
  const written = [...element.childNodes].map(piece).join("");
  if (written === INVISIBLE_TIMES && showsText) return isNumberNext(element) ? "×" : "";
  const text = clean(written.replace(FUNCTION_APPLICATION, " "));
  return element.localName === "mtext" ? text : text.trim() || text;
}

/** The formula itself may be put away, behind a drawing of it. */
function isDrawn(element: Element, depth: number): boolean {
  const style = styleOf(element);
  const seen = sightOf(element, style, style.display, "shown");
  return seen === "shown" || (depth === 0 && seen === "clipped");
}

export function linear(element: Element, depth = 0): string {
  if (depth > MOST_DEPTH || !isDrawn(element, depth)) return "";
  const children = [...element.children];
  if (!children.length || !(element instanceof MathMLElement) || TOKEN.test(element.localName))
    return token(element, depth);
  const parts = children.map((child) => linear(child, depth + 1));
  const [first = "", second = "", ...others] = parts;
  switch (element.localName) {
    case "mfrac": {
      const hasBar = Number.parseFloat(element.getAttribute("linethickness") ?? "") !== 0;
      return hasBar ? `${grouped(first)}/${grouped(second)}` : `${first}; ${second}`;
    }
    case "msqrt":
      return `√(${row(children, parts)})`;
    case "mroot":
      return `${grouped(first)}^(1/${grouped(second)})`;
    case "mover":
      return grouped(first) + (ACCENTS.get(second) ?? scripts(["", second]));
    case "msup":
      return grouped(first) + scripts(["", second]);
    case "msub":
    case "munder":
    case "msubsup":
    case "munderover":
      return grouped(first) + scripts([second, ...others]);
    case "mmultiscripts": {
      const divide = children.findIndex(({ localName }) => localName === "mprescripts");
      const [after, before] = divide < 0 ? [parts.slice(1), []] : [parts.slice(1, divide), parts.slice(divide + 1)];
      return `${scripts(before)} ${grouped(first)}${scripts(after)}`.trim();
    }
    case "mtable":
      return parts.join("; ");
    case "mtr":
      return parts.join(", ");
    default:
      return row(children, parts);
  }
}
