import { childrenOf, parentOf } from "./dom";
import { memo } from "./memo";
import { styleOf } from "./style-cache";
import { isOutOfFlow } from "./styles";

/** Tables that only their layout makes: boxes in columns, with no tag or role to say so. */

/** The cells of an element that draws one row or several, each with the number of its column. */
export type Cells = Map<Node, number>;

const LEAST_COLUMNS = 3;
const MOST_COLUMNS = 50;
/** Anything taller is a card. */
const ROW_PX = 100;
const SLACK_PX = 2;
const WRAPPERS = 3;
const ARRANGING = new Set(["flex", "grid", "contents"]);
const TEXT_FIELD = "input:not([type=checkbox],[type=radio],[type=hidden]),textarea";
/** What is inside one of these is a name, or a cell already. */
const SPOKEN_FOR = "a[href],button,label,tr,[role=row],[role=option]";

interface Cell {
  element: Element;
  box: DOMRect;
}

function inFlow(children: Node[]): Element[] {
  return children.filter((child): child is Element => {
    const style = child instanceof Element && styleOf(child);
    return style && style.display !== "none" && !isOutOfFlow(style);
  });
}

function measured(element: Element): Cell {
  return { element, box: element.getBoundingClientRect() };
}

/** Their left sides, right sides or middles are in line. */
function shareColumn({ box: one }: Cell, { box: other }: Cell): boolean {
  const [left, right] = [one.left - other.left, one.right - other.right];
  return Math.min(Math.abs(left), Math.abs(right), Math.abs(left + right)) <= SLACK_PX;
}

/** The first of these, as far as each has a column of its own. */
function firstRow(elements: Element[]): Cell[] {
  const row: Cell[] = [];
  for (const element of elements.slice(0, MOST_COLUMNS)) {
    const cell = measured(element);
    if (cell.box.height > ROW_PX) return [];
    if (row.some((earlier) => shareColumn(earlier, cell))) break;
    row.push(cell);
  }
  return row;
}

function holdsWords(cell: Element): boolean {
  return /\S/.test(cell.textContent) || cell.matches(TEXT_FIELD) || cell.querySelector(TEXT_FIELD) !== null;
}

function holdsOneLine({ element }: Cell): boolean {
  return element instanceof HTMLElement && /^.+$/.test(element.innerText.trim());
}

/** An icon, a title and a button read well without columns, and tiles of several lines have nothing in common. */
function formTable(row: Cell[], others: Cell[]): boolean {
  if (!others.every((cell, at) => shareColumn(cell, row[at % row.length] as Cell))) return false;
  const worded = new Set<number>();
  for (const cells of [row, others])
    for (const [at, { element }] of cells.entries()) if (holdsWords(element)) worded.add(at % row.length);
  return worded.size >= LEAST_COLUMNS && row.some(holdsOneLine);
}

/** A row with its wrappers, such as a list's item. */
function itemAround(row: Element): Element {
  let item = row;
  for (let depth = 0; depth < WRAPPERS && item.parentElement?.childElementCount === 1; depth++)
    item = item.parentElement;
  return item;
}

/** The cells of the row that an item starts with. A header's next item holds all the other rows. */
function cellsAtStart(item: Element | null, count: number): Element[] {
  for (let row = item, depth = 0; row && depth <= WRAPPERS; row = row.firstElementChild, depth++) {
    const cells = row.childElementCount >= count && ARRANGING.has(styleOf(row).display) ? inFlow(childrenOf(row)) : [];
    if (cells.length === count) return cells;
  }
  return [];
}

/** For a list, whether its items of one kind are rows. The first that has a like neighbour decides. */
const verdicts = memo<Element, Map<string, boolean>>(() => new Map());

function isOneOfRows(element: Element, children: Node[]): boolean {
  const item = itemAround(element);
  const list = parentOf(item);
  if (!list) return false;
  const kind = `${element.childElementCount} ${element.getAttribute("class")} ${element.getAttribute("style")}`;
  const known = verdicts(list).get(kind);
  if (known !== undefined) return known;
  const own = inFlow(children);
  const { display, listStyleType } = styleOf(item);
  if (own.length < LEAST_COLUMNS || (display === "list-item" && listStyleType !== "none")) return false;
  const others = [item.nextElementSibling, item.previousElementSibling]
    .map((neighbour) => cellsAtStart(neighbour, own.length))
    .find((cells) => cells.length);
  if (!others) return false;
  const row = firstRow(own);
  const verdict = row.length === own.length && formTable(row, others.map(measured));
  verdicts(list).set(kind, verdict);
  return verdict;
}

/** How many columns there are in a grid whose children are the cells of all its rows, or 0. */
function widthOfGrid(children: Node[]): number {
  const cells = inFlow(children);
  const row = cells.length >= 2 * LEAST_COLUMNS && cells[0]?.localName !== "li" ? firstRow(cells) : [];
  const isTable = row.length >= LEAST_COLUMNS && cells.length >= 2 * row.length;
  return isTable && formTable(row, cells.slice(row.length).map(measured)) ? row.length : 0;
}

export function widthOf(cells: Cells): number {
  return new Set(cells.values()).size;
}

export function drawnCells(element: Element, display: string, children: Node[]): Cells | undefined {
  if (!ARRANGING.has(display) || children.length < LEAST_COLUMNS || element.childElementCount < LEAST_COLUMNS)
    return undefined;
  const width = (display === "grid" && widthOfGrid(children)) || (isOneOfRows(element, children) && children.length);
  if (!width || element.closest(SPOKEN_FOR)) return undefined;
  return new Map(inFlow(children).map((cell, at) => [cell, at % width]));
}
