import { BLOCK, CELL_END, KEPT_SPACE, OPEN, plainText } from "../shared/escape";
import { FRAME_LINE } from "../shared/marks";
import { invitesClicks } from "./clickable";
import { writeClickable } from "./controls";
import type { Draft } from "./draft";
import { widthOf } from "./drawn-tables";
import { isBlock, isCell, isRow, type Level } from "./level";
import { BULLET } from "./markers";
import { memo } from "./memo";
import { givenName, nameOf } from "./names";
import { headingLevel, isControlRole } from "./roles";
import { signOf } from "./signs";

/** Rewrites a small element once all its content is known, so that a control is read beside what it belongs to. */

/** Nothing longer is ever folded. */
export const FOLD_SIZE = 2000;
const RUN_SIZE = 300;
/** Something taller that has more parts is a card or a column, whose lines would run into each other. */
const RUN = { parts: 5, heightPx: 130 };
const CLICKABLE_SIZE = 400;
const NAME_SIZE = 120;
const DEEPEST = 8;

const HEADING = /^\u0008#+ /;
const CONTROLS = /\u0003[^\u0004]*\u0004(\(\u0001[^\u0002]*\u0002\))?/g;

function isBlockLine(line: string): boolean {
  return line.startsWith(BLOCK) || line.endsWith(FRAME_LINE);
}

function isLaidOut(line: string): boolean {
  return line.startsWith(BLOCK) && !HEADING.test(line);
}

function standsAlone(line: string): boolean {
  return isBlockLine(line) || /^(-|\d+\.) /.test(line) || line.startsWith(`${OPEN}end:`);
}

const hasHeaders = memo((table: Element): boolean => table.querySelector("th,[role=columnheader]") !== null);

/** Under column headers, a heading in a cell only styles its text. */
function withoutHeadings(row: Element, lines: string[]): string[] {
  const table = row.closest("table,[role=table],[role=grid]");
  return table && hasHeaders(table) ? lines.map((line) => line.replace(HEADING, "")) : lines;
}

/** A table's row as one line, unless the table only lays the page out. */
function foldRow(row: Element, written: string[]): string[] {
  const lines = written.some(isBlockLine) ? withoutHeadings(row, written) : written;
  const cells = lines
    .join(" ")
    .split(CELL_END)
    .map((cell) => cell.trim());
  if (!cells.at(-1)) cells.pop();
  if (cells.length < 2 || !cells.some(Boolean) || lines.some(isBlockLine))
    return written.map((line) => line.replaceAll(CELL_END, "").trim());
  // A bar inside a control's brackets cannot be taken for the end of a cell.
  const escapeBars = (cell: string): string =>
    cell.replace(/\u0003[^\u0004]*\u0004|\|/g, (bar) => (bar === "|" ? "\\|" : bar));
  return [`${BLOCK}| ${cells.map((cell) => (cell.includes("|") ? escapeBars(cell) : cell)).join(" | ")} |`];
}

export function endDrawnRow(draft: Draft, level: Level): void {
  const start = level.rowStart;
  level.rowStart = undefined;
  if (start === undefined || draft.isTaken(start)) return;
  draft.add(CELL_END);
  draft.rewriteSince(start, `\n${foldRow(level.element, draft.linesSince(start)).join("\n")}`);
  draft.break();
}

/** One of several alike, such as the rows of a list made of plain blocks. */
function hasLikeSibling(element: Element): boolean {
  const kind = element.classList[0];
  if (kind === undefined && element.localName !== "li") return false;
  const alike = (other: Element | null): boolean =>
    other?.localName === element.localName && other.classList[0] === kind;
  return alike(element.nextElementSibling) || alike(element.previousElementSibling);
}

function isListItem({ role, display }: Level): boolean {
  return role === "listitem" && display === "list-item";
}

/** Short things that sit side by side, or that make up one item. */
function isRun(level: Level, holdsControls: boolean): boolean {
  const { display, style, role, element } = level;
  if (role === "heading" || isListItem(level)) return true;
  if (isCell(level)) return false;
  // Its children are blocks, though it stands within a line.
  if (!isBlock(display)) return display.startsWith("inline-");
  return (display === "flex" && style.flexDirection.startsWith("row")) || (holdsControls && hasLikeSibling(element));
}

function fitsOneLine(draft: Draft, { element, position, role }: Level, lines: string[], size: number): boolean {
  if (size > RUN_SIZE || draft.isLedSince(position) || lines.some(standsAlone)) return false;
  return lines.length <= RUN.parts || role === "heading" || element.getBoundingClientRect().height <= RUN.heightPx;
}

function isClickable(draft: Draft, level: Level, size: number, holdsControls: boolean): boolean {
  const { element, role, pointed, parent } = level;
  if (level.sight !== "shown" || level.spokenFor !== undefined || level.delegates || isControlRole(role)) return false;
  if (holdsControls) {
    // A wrapper adds nothing to the controls inside it, unless it is a row or a card with text of its own.
    const isOneRow = isRow(level) || (level.cells && widthOf(level.cells) === level.cells.size);
    if (!pointed && !(isOneRow && invitesClicks(element))) return false;
    if (element instanceof HTMLLabelElement && element.contains(element.control)) return false;
    return /[\p{L}\p{N}]/u.test(
      draft
        .linesSince(level.position + 1)
        .join("")
        .replace(CONTROLS, ""),
    );
  }
  if (!pointed && !parent?.delegates && (size > CLICKABLE_SIZE || !invitesClicks(element))) return false;
  const box = size ? undefined : element.getBoundingClientRect();
  return !box || (box.width > 1 && box.height > 1);
}

function asClickable(level: Level, lines: string[], size: number): string[] {
  const { element } = level;
  const given = givenName(element);
  if (lines.length === 1 && (isRow(level) || lines[0]?.startsWith(`${BLOCK}|`)))
    return [`${lines[0]} ${writeClickable(element, given, false)}`];
  // Code and tables keep their own lines.
  if (lines.some(isLaidOut)) return [writeClickable(element, given, false), ...lines];
  if (size > NAME_SIZE || lines.length > 3 || lines.some((line) => line.includes(OPEN))) {
    return [`${writeClickable(element, given, false)} ${lines.join("\n")}`];
  }
  const words = lines.map((line) => line.replace(/^(\u0008#+|-) /, "").replace(/!\[(.*?)\]/g, "$1")).join(" ");
  const text = plainText(words.replaceAll(KEPT_SPACE, " ").replaceAll(CELL_END, " ").replace(/ +/g, " ").trim());
  return [writeClickable(element, given || text || nameOf(element, "clickable"))];
}

function prefixOf({ element, role }: Level, marker: string): string {
  if (role === "heading") return `${BLOCK}${"#".repeat(headingLevel(element))} `;
  return role === "listitem" && marker === BULLET ? `${BULLET} ` : "";
}

function numbered(line: string, marker: string): string {
  if (HEADING.test(line)) return line.replace(" ", () => ` ${marker} `);
  return marker + (isBlockLine(line) ? "\n" : " ") + line;
}

/** Numbers an item and indents one that is part of another, even if it is too long to fold. */
export function leadItem(draft: Draft, { position, code, role, depth }: Level, marker: string): void {
  const indent = role === "listitem" ? Math.min(depth - 1, DEEPEST) : 0;
  const hasNumber = marker && marker !== BULLET;
  if (code || !(indent || hasNumber)) return;
  draft.lead(position, (start) => {
    const line = hasNumber ? numbered(start, marker) : start;
    return isBlockLine(line) || line.startsWith(KEPT_SPACE) ? line : KEPT_SPACE.repeat(2 * indent) + line;
  });
}

export function fold(draft: Draft, level: Level, marker: string): void {
  const size = draft.size - level.size;
  if (size > FOLD_SIZE || level.split || level.code) return;
  const holdsControls = draft.controls > level.controls;
  const clickable = isClickable(draft, level, size, holdsControls);
  const sign =
    !size &&
    !holdsControls &&
    !clickable &&
    level.spokenFor === undefined &&
    signOf(level, level.parent, isCell(level));
  if (sign) draft.add(` ![${sign}] `, sign.length);
  const run = isRun(level, holdsControls);
  if (!clickable && !run && !level.pointed && !isRow(level)) return;

  let lines = draft.linesSince(level.position + 1);
  if (isRow(level)) lines = foldRow(level.element, lines).filter(Boolean);
  else if (run && lines.length > 1 && fitsOneLine(draft, level, lines, size)) lines = [lines.join(" ")];
  if (clickable) {
    lines = asClickable(level, lines, size);
    draft.controls++;
  }
  const prefix = lines[0] && !isBlockLine(lines[0]) ? prefixOf(level, marker) : "";
  const text = prefix + lines.join("\n");
  draft.rewriteSince(level.position, isBlock(level.display) ? text : ` ${text} `);
}
