import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { chart } from "./chart";
import { managedBrowser } from "./drivers/bridge";
import type { Result } from "./measure";
import { dependencies } from "./peers/package.json";
import { type Finding, figure, missText, ratioText, verdict } from "./report";
import type { Row } from "./row";
import { TOOLS } from "./tools";

const DOCS = join(import.meta.dir, "../../docs");
const [PAGE, DATA, CHART] = ["benchmarks.md", "benchmarks.json", "benchmarks.svg"];
const GENERATED = /(?<=<!-- results -->\n)[\s\S]*(?=<!-- \/results -->)/;
const VERSION = 1;

/** A row keeps the conditions of the run that measured it. */
type Entry = Finding & { conditions: string };

function readEntries(): Entry[] {
  if (!existsSync(join(DOCS, DATA))) return [];
  const { version, entries } = JSON.parse(readFileSync(join(DOCS, DATA), "utf8"));
  if (version !== VERSION) throw new Error(`docs/${DATA} is not of version ${VERSION}. Delete it and run every row.`);
  return entries;
}

async function describeConditions(pages: string): Promise<string> {
  const { product } = await (await managedBrowser()).send("Browser.getVersion");
  const peers = Object.entries(dependencies).filter(([name]) => !name.startsWith("react"));
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
  const software = [product, `Bun ${Bun.version}`, ...peers.map((peer) => peer.join(" "))].join(", ");
  return `${new Date().toISOString().slice(0, 10)}; ${machine}; ${software}; ${pages}`;
}

function cell(result: Result | undefined): string {
  if (!result) return "";
  const { median, p95 = 0, calls, tokens = 0, runs } = result;
  const spread = runs > 1 ? ` (${figure(p95)})` : "";
  const cost = calls && `<sub>${calls} / ${figure(tokens)}</sub>`;
  return [median !== undefined && figure(median) + spread, cost, missText(result)].filter(Boolean).join("<br>");
}

function table(entries: Entry[]): string {
  const tools = TOOLS.filter((tool) => entries.some(({ results }) => results[tool]));
  const head = ["Work", ...tools, "To the best peer", "Target"];
  const rows = entries.map((entry) => [
    `${entry.title}, ${entry.unit}<br><sub>${entry.id}</sub>`,
    ...tools.map((tool) => cell(entry.results[tool])),
    ratioText(entry),
    [entry.target, entry.holds === false ? `**${verdict(entry)}**` : verdict(entry)].filter(Boolean).join(": "),
  ]);
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function summary(entries: Entry[]): string {
  const failed = entries.filter(({ holds }) => holds === false);
  const lost = entries.filter(({ best, ratio = Infinity }) => best && ratio > 1);
  const list = (some: Entry[]): string =>
    some.map((entry) => `\`${entry.id}\`${entry.best && entry.ratio ? ` (${ratioText(entry)})` : ""}`).join(", ") ||
    "none";
  const runs = [...Map.groupBy(entries, ({ conditions }) => conditions)].sort((a, b) => b[1].length - a[1].length);
  return [
    `- Targets that hold: ${entries.filter(({ holds }) => holds).length}.`,
    `- Rows that fail where bare work does too: ${list(failed.filter(({ missedBy }) => missedBy))}.`,
    `- Rows that fail by our own costs: ${list(failed.filter(({ missedBy }) => !missedBy))}.`,
    `- Rows where a peer does better: ${list(lost)}.`,
    ...runs.map(
      ([conditions, some], index) =>
        `- Measured: ${conditions}${index ? `, for ${some.map(({ id }) => `\`${id}\``).join(", ")}` : ""}.`,
    ),
  ].join("\n");
}

/** Replaces the measured rows in the docs, and keeps the others. */
export async function publish(sections: Record<string, Row[]>, findings: Finding[], pages: string): Promise<void> {
  const conditions = await describeConditions(pages);
  const known = [...findings.map((finding) => ({ ...finding, conditions })), ...readEntries()];
  const entriesOf = (rows: Row[]): Entry[] => rows.flatMap((row) => known.find(({ id }) => id === row.id) ?? []);
  const entries = entriesOf(Object.values(sections).flat());
  const tables = Object.entries(sections)
    .filter(([, rows]) => entriesOf(rows).length)
    .map(([name, rows]) => `### ${name}\n\n${table(entriesOf(rows))}`);
  const picture = `![Each row's median over the best peer's](${CHART})`;
  const page = readFileSync(join(DOCS, PAGE), "utf8");
  if (!GENERATED.test(page)) throw new Error(`docs/${PAGE} has lost its <!-- results --> markers.`);
  writeFileSync(join(DOCS, DATA), `${JSON.stringify({ version: VERSION, entries }, null, 2)}\n`);
  writeFileSync(join(DOCS, CHART), chart(entries));
  writeFileSync(
    join(DOCS, PAGE),
    page.replace(GENERATED, () => `\n${[summary(entries), picture, ...tables].join("\n\n")}\n\n`),
  );
  await Bun.$`${process.execPath} x biome format --write ${PAGE} ${DATA}`.cwd(DOCS).quiet();
}
