import type { Result, Results } from "./measure";
import type { Row, Target } from "./row";
import { BARE_TOOLS, PEER_TOOLS, TOOLS, type Tool } from "./tools";

/** A row as measured and judged. */
export interface Finding {
  id: string;
  title: string;
  unit: string;
  results: Results;
  /** The best peer that never missed, and our median over its median. */
  best?: Tool;
  ratio?: number;
  target?: string;
  /** Unset when this run lacks what the target compares with. */
  holds?: boolean;
  /** The kind of bare work that misses the target too, so that Chrome itself is the limit. */
  missedBy?: Tool;
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });
}

/** A tool that missed even once has no figure to be compared by. */
function sound(result?: Result): number | undefined {
  return result?.misses ? undefined : result?.median;
}

function describe({ of, times, plus, calls }: Target, unit: string): string {
  const base = of && `${times ? `${times}× ` : ""}${typeof of === "string" ? of : of.row}`;
  const limit = [base, plus !== undefined && `${figure(plus)} ${unit}`].filter(Boolean).join(" + ");
  return `≤ ${limit}${calls ? `, ${calls} call` : ""}`;
}

export function judge({ id, title, unit = "ms", target }: Row, results: Results, earlier: Finding[]): Finding {
  const peers = PEER_TOOLS.filter((tool) => sound(results[tool]) !== undefined);
  const [best] = peers.toSorted((a, b) => Number(sound(results[a])) - Number(sound(results[b])));
  const [ours, theirs] = [sound(results.bb), best && sound(results[best])];
  const finding = { id, title, unit, results, best, ratio: ours !== undefined && theirs ? ours / theirs : undefined };
  if (!target) return { ...finding, holds: results.bb?.misses ? false : undefined };
  const { of, times = 1, plus = 0, calls = Infinity } = target;
  const named = typeof of === "object" ? earlier.find((other) => other.id === of.row)?.results.bb : results.bare;
  const base = of ? (of === "peer" ? theirs : sound(named)) : 0;
  const limit = Number(base) * times + plus;
  const holds =
    ours === undefined || base === undefined
      ? results.bb?.misses
        ? false
        : undefined
      : ours <= limit && (results.bb?.calls ?? 0) <= calls;
  const missedBy = holds === false ? BARE_TOOLS.find((tool) => Number(sound(results[tool])) > limit) : undefined;
  return { ...finding, target: describe(target, unit), holds, missedBy };
}

export function verdict({ target, holds, missedBy }: Finding): string {
  if (holds === undefined) return target ? "not judged" : "";
  return holds ? "holds" : missedBy ? `FAILS, as does ${missedBy}` : "FAILS";
}

export function ratioText({ ratio, best }: Finding): string {
  return ratio === undefined ? "" : `${ratio.toFixed(2)}× ${best}`;
}

export function missText({ misses, runs }: Result): string {
  return misses ? `missed ${misses} of ${runs}` : "";
}

/** For the terminal: a heading, and a line per tool. */
export function print(finding: Finding): void {
  const { id, title, unit, target, results } = finding;
  const summary = [ratioText(finding), target && `target ${target}`, verdict(finding)].filter(Boolean).join(", ");
  console.log(`\n${id}: ${title}${summary && `  [${summary}]`}`);
  const column = (value: number | undefined, name: string): string =>
    (value === undefined ? "" : `${figure(value)} ${name}`).padStart(10 + name.length);
  for (const tool of TOOLS) {
    const result = results[tool];
    if (!result) continue;
    const { median, p95, calls, tokens, runs, why } = result;
    const figures = column(median, unit) + column(p95, "p95") + column(calls, "calls") + column(tokens, "tokens");
    console.log(`  ${tool.padEnd(8)}${figures}${column(runs, "runs")}${why ? `  ${missText(result)}: ${why}` : ""}`);
  }
}
