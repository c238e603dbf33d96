import { clean } from "../shared/escape";
import { linear } from "./mathml";
import { CONTROL_SELECTOR, isControl } from "./roles";
import { type Sight, sight } from "./sight";

/**
 * Mathematics as text. Its characters alone would mislead: a half would read "12". MathJax and KaTeX draw positioned
 * glyphs, and keep the MathML beside them, put away for screen readers.
 */

export interface Formula {
  text: string;
  display: string;
}

const TEX = ':scope > semantics:only-child > annotation[encoding$="tex" i]';

export function formulaText(math: Element): string {
  const tex = math.querySelector(TEX)?.textContent.trim();
  return clean(tex ? `$${tex}$` : math.getAttribute("alttext")?.trim() || linear(math)).trim();
}

/** One that holds a control, such as a blank to fill, is left to the walk. */
function formulaIn(holder: Element, display: string): Formula | undefined {
  const math = holder.localName === "math" ? holder : holder.querySelector("math");
  const text = math && !isControl(holder) && !math.querySelector(CONTROL_SELECTOR) && formulaText(math);
  return text ? { text, display } : undefined;
}

/** The formula that an element stands for, if any. It asks nothing of an ordinary element. */
export function formulaAt(element: Element, tag: string, display: string, seen: Sight): Formula | undefined {
  if (seen !== "shown") return undefined;
  if (tag === "math" || tag === "mjx-container") return formulaIn(element, display);
  const source = tag === "span" && element.className === "katex-html" && element.previousElementSibling;
  return source && sight(source) !== "shown" ? formulaIn(source, "inline") : undefined;
}
