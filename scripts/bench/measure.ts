import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { messageOf } from "../../src/protocol/errors";
import { shorten } from "../../src/protocol/text";
import { conversationWith } from "./drivers";
import type { Driver } from "./drivers/driver";
import type { Effort, Row, Run } from "./row";
import type { Tool } from "./tools";

/** The figures are of the runs that did not miss. */
export interface Result {
  runs: number;
  misses: number;
  why?: string;
  median?: number;
  p95?: number;
  calls?: number;
  tokens?: number;
}
export type Results = Partial<Record<Tool, Result>>;

type Sample = { value: number; calls: number; texts: string[] } | { miss: string };

const MOST_RUNS = 21;
const USUAL: Effort = { least: 3, ms: 3000 };

const measured = new Map<string, Result>();

export function tokensIn(texts: string[]): number {
  return texts.reduce((sum, text) => sum + countTokens(text, { disallowedSpecial: new Set() }), 0);
}

export function percentile(values: number[], share: number): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

async function sample(row: Row, driver: Driver, run: Run): Promise<Sample> {
  let ms = 0;
  const texts: string[] = [];
  const figure = await run(async (work, ...others) => {
    const drivers = [...new Set([driver, ...others])];
    const before = drivers.map(({ transcript }) => transcript.length);
    const start = performance.now();
    const outcome = await work();
    ms += performance.now() - start;
    texts.push(...drivers.flatMap(({ transcript }, index) => transcript.slice(before[index])));
    return outcome;
  });
  return { value: figure ?? (row.unit === "tokens" ? tokensIn(texts) : ms), calls: texts.length, texts };
}

function summarize(samples: Sample[]): Result {
  const hits = samples.filter((one) => "value" in one);
  const values = hits.map(({ value }) => value);
  const median = percentile(values, 0.5);
  const middle = hits.find(({ value }) => value === median);
  return {
    runs: samples.length,
    misses: samples.length - hits.length,
    why: samples.find((one) => "miss" in one)?.miss,
    median,
    p95: percentile(values, 0.95),
    ...(middle?.calls && { calls: middle.calls, tokens: tokensIn(middle.texts) }),
  };
}

/** Runs a row, the tools taking turns so that a drift in the machine's speed falls on all of them. */
export async function measure(row: Row, tools: Tool[], runs?: number): Promise<Results> {
  const entries = tools.map((tool) => {
    const source = (tool !== "bb" && row.othersAs) || row;
    const ready = undefined as Promise<[Driver, Run]> | undefined;
    return { tool, source, key: `${source.id} ${tool}`, ready, samples: [] as Sample[], ms: 0 };
  });
  const { least, ms } = row.effort ?? USUAL;
  const waiting = entries.filter(({ key }) => !measured.has(key));
  for (let round = 0; round < Math.min(runs ?? MOST_RUNS, row.runs ?? Infinity); round++) {
    for (const entry of round % 2 ? waiting.toReversed() : waiting) {
      if (!runs && round >= least && entry.ms > ms) continue;
      const { tool, source } = entry;
      entry.ready ??= conversationWith(tool).then(async (driver) => [driver, await source.prepare(driver, tool)]);
      try {
        const [driver, run] = await entry.ready;
        const start = performance.now();
        entry.samples.push(await sample(source, driver, run).finally(() => (entry.ms += performance.now() - start)));
      } catch (error) {
        entry.samples.push({ miss: shorten(messageOf(error).replace(/\s+/g, " "), 160) });
      }
    }
  }
  for (const { key, samples } of waiting) measured.set(key, summarize(samples));
  return Object.fromEntries(entries.map(({ tool, key }) => [tool, measured.get(key)]));
}
