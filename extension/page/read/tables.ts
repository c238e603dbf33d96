import { blank, type Copy, holds, isCell } from "../../shared/copy";

/** A table that holds data, squared up. */
export interface Grid {
  /** What is in no row, such as the caption. */
  rest: Copy;
  /** A place that a spanning cell covers is empty. */
  rows: (Copy | undefined)[][];
}

const LONGEST_CELL = 3000;
const WIDEST_SPAN = 100;

/** Moves the outermost parts that match into `taken`, and returns what is left. */
function take(copy: Copy, matches: (part: Copy) => boolean, taken: Copy[]): Copy {
  const children: Copy["children"] = [];
  for (const child of copy.children) {
    if (typeof child === "string") children.push(child);
    else if (matches(child)) taken.push(child);
    else children.push(take(child, matches, taken));
  }
  return { ...copy, children };
}

function lengthOf(part: Copy | string): number {
  if (typeof part === "string") return part.trim().length;
  return part.children.reduce((sum: number, child) => sum + lengthOf(child), 0);
}

/** Under column headers, a heading in a cell only styles its text. */
function fitsCell(cell: Copy, hasHeaders: boolean): boolean {
  return lengthOf(cell) < LONGEST_CELL && (hasHeaders || !holds(cell, ({ tag }) => /^h[123]$/.test(tag)));
}

function span(cell: Copy, name: string): number {
  return Math.min(Math.max(1, Number(cell.attributes[name]) || 1), WIDEST_SPAN);
}

function square(rows: Copy[][]): Grid["rows"] {
  /** For each column, the first row that a cell from above no longer covers. */
  const coveredUntil: number[] = [];
  return rows.map((cells, index) => {
    const places: (Copy | undefined)[] = [];
    for (const cell of cells) {
      while ((coveredUntil[places.length] ?? 0) > index) places.push(undefined);
      for (let part = 0; part < span(cell, "colspan"); part++) {
        coveredUntil[places.length] = index + span(cell, "rowspan");
        places.push(part ? undefined : cell);
      }
    }
    return places;
  });
}

/** Undefined for a table that lays a page out, which reads better as plain blocks. */
export function gridOf(table: Copy): Grid | undefined {
  if (holds(table, ({ tag }) => tag === "table" || tag === "pre" || tag === "iframe")) return undefined;
  const found: Copy[] = [];
  const rest = take(table, ({ tag }) => tag === "tr", found);
  const hasHeaders = holds(table, ({ tag }) => tag === "th");
  const rows: Copy[][] = [];
  for (const row of found) {
    const cells: Copy[] = [];
    if (lengthOf(take(row, isCell, cells)) || !cells.every((cell) => fitsCell(cell, hasHeaders))) return undefined;
    if (cells.length) rows.push(cells);
  }
  return rows.some((cells) => cells.length > 1) ? { rest, rows: square(rows) } : undefined;
}

/** A target or a selection may be a part of a table. */
export function inItsTable(copy: Copy): Copy {
  const loose = copy.children.some((child) => typeof child !== "string" && /^t(r|body|head|foot)$/.test(child.tag));
  return loose ? blank("div", [blank("table", copy.children)]) : copy;
}
