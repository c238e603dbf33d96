import { KEPT_SPACE, OPEN, plainText } from "../shared/escape";
import { FRAME_LINE } from "../shared/marks";
import { invitesClicks } from "./clickable";
import { writeClickable } from "./controls";
import type { Draft } from "./draft";
import { isBlock, isCell, isRow, type Level } from "./level";
import { BULLET } from "./markers";
import { givenName, nameOf } from "./names";
import { headingLevel, isControlRole } from "./roles";
import { signOf } from "./signs";

/** Rewrites a small element once all its content is known, so that a control is read beside what it belongs to. */

/** Nothing longer is ever folded. */
export const FOLD_SIZE = 2000;
/** Written after each cell, until its row is folded. */
export const CELL_END = "\u0006";
const RUN_SIZE = 300;
const CLICKABLE_SIZE = 400;
const NAME_SIZE = 120;

const CONTROLS = /\u0003[^\u0004]*\u0004(\(\u0001[^\u0002]*\u0002\))?/g;

function isBlockLine(line: string): boolean {
  return /^(#+ |\| |```)/.test(line) || line.endsWith(FRAME_LINE);
}

function isLaidOut(line: string): boolean {
  return line.startsWith("```") || line.startsWith("| ");
}

function standsAlone(line: string): boolean {
  return isBlockLine(line) || /^(-|\d+\.) /.test(line) || line.startsWith(`${OPEN}end:`);
}

/** A table's row as one line, unless the table only lays the page out. */
function foldRow(lines: string[]): string[] {
  if (lines.some(isBlockLine)) return lines.map((line) => line.replaceAll(CELL_END, "").trim());
  const cells = lines
    .join(" ")
    .split(CELL_END)
    .map((cell) => cell.trim());
  if (!cells.at(-1)) cells.pop();
  if (cells.length < 2 || !cells.some(Boolean)) return cells;
  // A bar inside a control's brackets cannot be taken for the end of a cell.
  const escapeBars = (cell: string): string =>
    cell.replace(/\u0003[^\u0004]*\u0004|\|/g, (bar) => (bar === "|" ? "\\|" : bar));
  return [`| ${cells.map((cell) => (cell.includes("|") ? escapeBars(cell) : cell)).join(" | ")} |`];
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
  if (!isBlock(display) || isCell(level)) return false;
  return (display === "flex" && style.flexDirection.startsWith("row")) || (holdsControls && hasLikeSibling(element));
}

function isClickable(draft: Draft, level: Level, size: number, holdsControls: boolean): boolean {
  const { element, role, pointed, parent } = level;
  if (level.sight !== "shown" || level.spokenFor !== undefined || level.delegates || isControlRole(role)) return false;
  if (holdsControls) {
    // A wrapper adds nothing to the controls inside it, unless it is a row or a card with text of its own.
    if (!pointed && !(isRow(level) && invitesClicks(element))) return false;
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
  if (isRow(level) && lines.length === 1) return [`${lines[0]} ${writeClickable(element, given, false)}`];
  // Code and tables keep their own lines.
  if (lines.some(isLaidOut)) return [writeClickable(element, given, false), ...lines];
  if (size > NAME_SIZE || lines.length > 3 || lines.some((line) => line.includes(OPEN))) {
    return [`${writeClickable(element, given, false)} ${lines.join("\n")}`];
  }
  const words = lines.map((line) => line.replace(/^(#+|-) /, "").replace(/!\[(.*?)\]/g, "$1")).join(" ");
  const text = plainText(words.replaceAll(KEPT_SPACE, " ").replaceAll(CELL_END, " ").replace(/ +/g, " ").trim());
  return [writeClickable(element, given || text || nameOf(element, "clickable"))];
}

function signIn(level: Level): string {
  const { parent, spokenFor } = level;
  return spokenFor === undefined ? signOf(level, parent, parent !== undefined && isCell(parent)) : "";
}

function prefixOf({ element, role }: Level, marker: string): string {
  if (role === "heading") return `${"#".repeat(headingLevel(element))} `;
  return role === "listitem" && marker === BULLET ? `${BULLET} ` : "";
}

/** The text may refer to an item by its number, so one that is too long to fold gets it too. */
export function numberItem(draft: Draft, { position, code }: Level, marker: string): void {
  if (!marker || marker === BULLET || code) return;
  draft.lead(position, (line) => {
    if (/^#+ /.test(line)) return line.replace(" ", ` ${marker} `);
    return marker + (isBlockLine(line) ? "\n" : " ") + line;
  });
}

export function fold(draft: Draft, level: Level, marker: string): void {
  const size = draft.size - level.size;
  if (size > FOLD_SIZE || level.split || level.code) return;
  const holdsControls = draft.controls > level.controls;
  const clickable = isClickable(draft, level, size, holdsControls);
  const sign = !size && !holdsControls && !clickable && signIn(level);
  if (sign) draft.add(` ![${sign}] `, sign.length);
  const run = isRun(level, holdsControls);
  if (!clickable && !run && !level.pointed && !isRow(level)) return;

  let lines = draft.linesSince(level.position + 1);
  if (isRow(level)) lines = foldRow(lines).filter(Boolean);
  else if (run && lines.length > 1 && size <= RUN_SIZE && !draft.isLedSince(level.position) && !lines.some(standsAlone))
    lines = [lines.join(" ")];
  if (clickable) {
    lines = asClickable(level, lines, size);
    draft.controls++;
  }
  const prefix = lines[0] && !isBlockLine(lines[0]) ? prefixOf(level, marker) : "";
  const text = prefix + lines.join("\n");
  draft.rewriteSince(level.position, isBlock(level.display) ? text : ` ${text} `);
}
