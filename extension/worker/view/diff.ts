import { diffArrays } from "diff";

/** Lines that were replaced, at an index of the old view. */
export interface Hunk {
  at: number;
  removed: string[];
  added: string[];
}

/** Past this the search for the shortest diff would take too long, and nobody would read the result. */
const MAX_EDITS = 600;

/** How many items two lists share at their start, and how many more at their end. */
function commonEnds(before: string[], after: string[]): [start: number, tail: number] {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  let tail = 0;
  while (tail < Math.min(before.length, after.length) - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [start, tail];
}

export function diffLines(before: string[], after: string[]): Hunk[] {
  const [start, tail] = commonEnds(before, after);
  const removed = before.slice(start, before.length - tail);
  const added = after.slice(start, after.length - tail);
  const changes = removed.length && added.length ? diffArrays(removed, added, { maxEditLength: MAX_EDITS }) : undefined;
  if (!changes) return removed.length || added.length ? [{ at: start, removed, added }] : [];

  const hunks: Hunk[] = [];
  let at = start;
  for (const change of changes) {
    if (change.added || change.removed) {
      const last = hunks.at(-1);
      const hunk = last && last.at + last.removed.length === at ? last : { at, removed: [], added: [] };
      if (hunk !== last) hunks.push(hunk);
      hunk[change.added ? "added" : "removed"] = change.value;
    }
    if (!change.added) at += change.value.length;
  }
  return hunks;
}

/** A control, a link or a word. */
const UNIT = /\[\u0001(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"\]])*\]|\[(?:\\.|[^[\]\\])*\]\(\u0001[^\u0002]*\u0002\)|\S+/g;
/** Fewer characters are not worth an ellipsis. */
const LEAST_CUT = 80;

/** A removed line without the long start and end that its successor repeats. One unit of each stays. */
function abridged(line: string, successor: string): string {
  if (line.length <= LEAST_CUT) return line;
  const [units, others] = [[...line.matchAll(UNIT)], successor.match(UNIT) ?? []];
  const [start, tail] = commonEnds(
    units.map(([unit]) => unit),
    others,
  );
  const from = units[start - 1]?.index ?? 0;
  const until = (tail > 1 && units.at(1 - tail)?.index) || line.length;
  const head = from > LEAST_CUT ? "… " : line.slice(0, from);
  return head + line.slice(from, until) + (line.length - until > LEAST_CUT ? "…" : line.slice(until));
}

export function writeHunks(hunks: Hunk[]): string[] {
  return hunks.flatMap(({ removed, added }) => [
    ...removed.map((line, at) => `- ${abridged(line, added[at] ?? "")}`),
    ...added.map((line) => `+ ${line}`),
  ]);
}
