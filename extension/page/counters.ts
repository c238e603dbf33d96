import { clean } from "../shared/escape";
import { isDrawn } from "./generated";
import { numeral } from "./numerals";
import { styleOf } from "./style-cache";

/** Numbers that a style sheet counts for itself, as for the clauses of a contract. Chrome tells only the recipe. */

const PART = /"([^"\\]*)"|counter(s?)\(([\w-]+)(?:, "([^"\\]*)")?(?:, ([\w-]+))?\)/g;
const CHANGE = /([\w-]+) (-?\d+)/g;
const OFTEN_COUNTED = /^(li|ol|ul|h\d|section)$/;

interface Counter {
  value: number;
  startedBy: Element;
  /** It lives until the end of this element. */
  scope: Element;
}

/** The counters that live at one point of a pass through the document. */
class Tally {
  private readonly byName = new Map<string, Counter[]>();

  /** Outermost first. */
  at(element: Element, name: string): Counter[] {
    const living = this.byName.get(name)?.filter(({ scope }) => scope.contains(element)) ?? [];
    this.byName.set(name, living);
    return living;
  }

  /** Applies the style of an element or of its `::before`, whose parent is `around`. Says whether it counts anything. */
  apply(element: Element, style: CSSStyleDeclaration, around: Element): boolean {
    const { counterReset, counterIncrement, counterSet } = style;
    if (counterReset === "none" && counterIncrement === "none" && counterSet === "none") return false;
    if (!element.checkVisibility()) return true;
    const start = (name: string): Counter => {
      const living = this.at(element, name);
      const last = living.at(-1);
      if (last?.scope === around && last.startedBy !== around) living.pop();
      // Later siblings go on with it, unless their parent has one of that name.
      const counter = { value: 0, startedBy: element, scope: living.length ? element : around };
      living.push(counter);
      return counter;
    };
    const current = (name: string): Counter => this.at(element, name).at(-1) ?? start(name);
    for (const [, name = "", to] of counterReset.matchAll(CHANGE)) start(name).value = Number(to);
    for (const [, name = "", by] of counterIncrement.matchAll(CHANGE)) current(name).value += Number(by);
    for (const [, name = "", to] of counterSet.matchAll(CHANGE)) current(name).value = Number(to);
    return true;
  }

  /** Empty if it uses a counter that no style has started, such as a list's own. */
  write(element: Element, content: string): string {
    let text = "";
    for (const [, words, nested, name = "", joint, type = "decimal"] of content.matchAll(PART)) {
      const counters = words === undefined ? this.at(element, name).slice(nested ? 0 : -1) : [];
      if (words === undefined && (!counters.length || name === "list-item")) return "";
      text += words ?? counters.map(({ value }) => numeral(value, type)).join(joint);
    }
    return clean(text).trim();
  }
}

/** Asking costs as much as a walk, so of the other elements with one tag and class, the first speaks for all. */
function numbersIn(root: ParentNode): Map<Element, string> {
  const [tally, numbers, plainKinds] = [new Tally(), new Map<Element, string>(), new Set<string>()];
  for (const element of root.querySelectorAll("*")) {
    const kind = `${element.localName} ${element.getAttribute("class")}`;
    if (plainKinds.has(kind)) continue;
    const before = getComputedStyle(element, "::before");
    const { content } = before;
    const counts = tally.apply(element, styleOf(element), element.parentElement ?? element);
    if (content !== "none") tally.apply(element, before, element);
    if (content.includes("counter")) numbers.set(element, tally.write(element, content));
    else if (!counts && !OFTEN_COUNTED.test(element.localName)) plainKinds.add(kind);
  }
  return numbers;
}

/** The counters of one walk, which goes through each tree once if it has any. */
export class Counters {
  private readonly numbers = new Map<Node, Map<Element, string>>();

  /** What an element draws before itself, if that holds a counter's number. */
  before(element: Element): string {
    const style = getComputedStyle(element, "::before");
    if (!style.content.includes("counter") || !isDrawn(style)) return "";
    const root = element.getRootNode() as ParentNode;
    if (!this.numbers.has(root)) this.numbers.set(root, numbersIn(root));
    return this.numbers.get(root)?.get(element) ?? "";
  }
}
