import type { Cells } from "./drawn-tables";
import type { Sight } from "./sight";
import type { Columns } from "./spans";

/** An element that the walk is inside. */
export interface Level {
  element: Element;
  parent: Level | undefined;
  style: CSSStyleDeclaration;
  role: string;
  display: string;
  sight: Sight;
  children: Node[];
  next: number;
  /** The name that already holds the text inside, which is therefore not written again. */
  spokenFor: string | undefined;
  code: boolean;
  /** Its cursor is a pointer, inherited or not. */
  pointer: boolean;
  /** Its own cursor marks it as clickable. */
  pointed: boolean;
  /** Its cursor or its listener is there for each of its children. */
  delegates: boolean;
  /** The draft's position, size and count of controls where its content began. */
  position: number;
  size: number;
  controls: number;
  /** Part of its content lies outside this walk, so it cannot be folded. */
  split: boolean;
  /** What is written at the end of its content, and what after that once it is folded. */
  suffix: string;
  closing: string;
  /** Of a table's section. */
  columns?: Columns;
  /** Of an element that draws rows, and where the row that is being written began. */
  cells: Cells | undefined;
  rowStart: number | undefined;
  /** How many list items are around its content. */
  depth: number;
  /** Asked at its first words. */
  showsText?: boolean;
}

const CELLS = new Set(["cell", "gridcell", "columnheader", "rowheader"]);

export function isBlock(display: string): boolean {
  return display === "block" || !/^(inline|contents|ruby|math|none)/.test(display);
}

export function isRow(level: Level | undefined): boolean {
  return level?.role === "row" || level?.display === "table-row";
}

export function isCell({ role, display, element, parent }: Level): boolean {
  return CELLS.has(role) || display === "table-cell" || (parent?.cells?.has(element) ?? false);
}
