import { BridgeError } from "../../src/protocol/errors";
import { shorten } from "../../src/protocol/text";
import type { NodeKey } from "../shared/marks";
import { childrenOf, closest, lineage, parentOf, roots } from "./dom";
import { textOf } from "./names";
import { elementOf, keyOf, markOf } from "./nodes";
import { childrenInOrder } from "./order";
import { isPdf } from "./read/files";
import { headingLevel, isControl, roleOf } from "./roles";
import { mainScroller } from "./scrolling";
import { filledSecrets } from "./secrets";
import { sight } from "./sight";
import { type Span, Walk } from "./walk";

export interface Heading {
  mark: string;
  level: number;
  text: string;
}

export interface View {
  title: string;
  /** Lines joined by "\n", which crosses to the worker faster than a list. */
  text: string;
  /** Present when the page goes on: what to pass to `viewRest`. */
  rest?: number;
  start?: "dialog" | "viewport";
  outline?: Heading[];
}

const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";
const OUTLINE_HEADINGS = 150;
const UNFINISHED_KEPT = 4;
const TOP_OF_PAGE = "[wrap: the page ends here; what follows is its top]";

const unfinished = new Map<number, { walk: Walk; wrapped?: Span }>();
let lastUnfinished = 0;

export function openDialog(): Element | undefined {
  const selector = "dialog[open],[role=dialog],[role=alertdialog]";
  const dialogs = roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const shown = dialogs.filter((dialog) => sight(dialog) === "shown" && dialog.getClientRects().length);
  return shown.findLast(isModal) ?? shown.at(-1);
}

export function isModal(dialog: Element): boolean {
  return dialog.matches(':modal,[aria-modal="true"]');
}

/** The first block in the viewport at which the page can be split without cutting a line. */
function firstInViewport(): Element | undefined {
  const scroller = mainScroller("y");
  if (!scroller || scroller.scrollTop < 50) return undefined;
  const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  const firstBlockIn = (parent: Element): Element | undefined => {
    for (const child of childrenOf(parent)) {
      if (!(child instanceof Element)) continue;
      const { bottom, height } = child.getBoundingClientRect();
      if (height && bottom <= top + 1) continue;
      const { display, position } = getComputedStyle(child);
      if (display === "contents" || display === "inline") {
        const inner = isControl(child) ? undefined : firstBlockIn(child);
        if (inner) return inner;
      } else if (height && position !== "fixed" && position !== "sticky" && !display.startsWith("inline")) return child;
    }
    return undefined;
  };
  let start = firstBlockIn(scroller);
  while (
    start &&
    !isControl(start) &&
    start.getBoundingClientRect().top < top &&
    start.getBoundingClientRect().height > innerHeight / 2
  ) {
    const inner = firstBlockIn(start);
    if (!inner) break;
    start = inner;
  }
  return start;
}

function outline(): Heading[] {
  const headings = roots().flatMap((root) => [...root.querySelectorAll(HEADINGS)]);
  let depth = 6;
  const upTo = (level: number): Element[] => headings.filter((heading) => headingLevel(heading) <= level);
  while (depth > 2 && upTo(depth).length > OUTLINE_HEADINGS) depth--;
  const chosen = upTo(depth);
  const stride = Math.ceil(chosen.length / OUTLINE_HEADINGS);
  return chosen
    .filter((heading, index) => index % stride === 0 && sight(heading) === "shown")
    .map((heading) => ({ mark: markOf(heading), level: headingLevel(heading), text: shorten(textOf(heading), 50) }))
    .filter(({ text }) => text);
}

function* headingsAfter(start: Element): Generator<Element> {
  for (const inner of lineage(start)) {
    const parent = parentOf(inner);
    const siblings = parent ? childrenInOrder(parent).filter((child) => child instanceof Element) : [];
    for (const next of siblings.slice(siblings.indexOf(inner) + 1))
      yield* next.matches(HEADINGS) ? [next] : next.querySelectorAll(HEADINGS);
  }
}

/** A heading stands for its section, which runs to the next heading of its rank. */
export function spanOf(target: Element): Span {
  if (roleOf(target) !== "heading") return { root: target, allOptions: true };
  const until = headingsAfter(target).find(
    (next) => headingLevel(next) <= headingLevel(target) && sight(next) === "shown" && !closest(next, isControl),
  );
  return { root: document.documentElement, from: target, until, allOptions: true };
}

/** The whole document, or the part at `target`. With `size`, a long one is only begun, where the reader is. */
export async function view(options: { size?: number; target?: NodeKey; allOptions?: boolean }): Promise<View> {
  const { size, target, allOptions } = options;
  const root = document.documentElement;
  const title = document.title;
  if (!root) return { title, text: "" };
  if (isPdf()) return { title, text: "[pdf: read it with bb_read]" };
  // Slots can come before the field whose secret they draw.
  filledSecrets();
  let walk = new Walk(target ? spanOf(elementOf(target)) : { root, allOptions });
  let lines = await walk.lines(size);
  if (walk.done) return { title, text: lines.join("\n") };

  const dialog = target ? undefined : openDialog();
  const from = target ? undefined : (dialog ?? firstInViewport());
  if (from) {
    walk = new Walk({ root, from });
    lines = await walk.lines(size);
  }
  unfinished.set(++lastUnfinished, { walk, wrapped: from && { root, until: from } });
  unfinished.delete(lastUnfinished - UNFINISHED_KEPT);
  const start = from && (dialog ? "dialog" : "viewport");
  return { title, text: lines.join("\n"), rest: lastUnfinished, start, outline: target ? [] : outline() };
}

export async function viewRest(rest: number): Promise<string> {
  const { walk, wrapped } = unfinished.get(rest) ?? {};
  unfinished.delete(rest);
  if (!walk?.intact || wrapped?.until?.isConnected === false) {
    throw new BridgeError("stale_cursor", "The page has changed where that view stopped. Take a new bb_snapshot.");
  }
  const below = await walk.lines();
  const above = wrapped ? await new Walk(wrapped).lines() : [];
  return [...below, ...(above.length ? [TOP_OF_PAGE] : []), ...above].join("\n");
}

/** The addresses of those nodes that are links. */
export function linkAddresses(keys: NodeKey[]): Record<NodeKey, string> {
  const links = keys.map(elementOf).filter((element) => element instanceof HTMLAnchorElement);
  return Object.fromEntries(links.map((link) => [keyOf(link), link.href]));
}
