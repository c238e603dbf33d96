import { type Browser, EXTENSION_ORIGIN } from "../../../test/harness/browser";
import { plainBrowser } from "../bare/browser";
import { begin, DRIVERS, end } from "../drivers";
import { Bridge, managedBrowser } from "../drivers/bridge";
import type { Driver } from "../drivers/driver";
import { article, BLANK, clicker, serve, table, watched } from "../pages";
import { cpuMs, withDescendants } from "../processes";
import { check, HALF, nonce, type Row, type Run, same, shows, times } from "../row";
import { stack } from "../stack";
import { BARE_TOOLS, type Tool } from "../tools";
import { clicking, fillingForm, REFRESH } from "./tasks";
import { viewing } from "./views";

const CLICKS = 5;
/** Enough pairs that frames fall due in every run, and a pause in which the last frame of a task is finished. */
const RECORDED = { pairs: 5, pauseMs: 150 };
const NODES_PER_ROW = 12;
/** For 30 s after its last work, each Bun process collects garbage once a second. */
const IDLE = { settleMs: 35_000, measureMs: 20_000 };
const ANIMATED = `<style>@keyframes spin { to { rotate: 1turn } }</style>
  <p style="animation: spin 1s linear infinite; width: 9em">Loading</p><p id="frame"></p>
  <script>(function draw(time) { frame.textContent = time; requestAnimationFrame(draw) })(0)</script>`;

/** A row again, with our tab behind the person's in a headed browser. The others keep their headless figures. */
export function inBackground(row: Row): Row {
  return {
    ...row,
    id: `background-${row.id}`,
    title: `${row.title}, in a headed background tab`,
    othersAs: row,
    async prepare(_, tool) {
      const driver = await begin(new Bridge("headed"));
      const browser = await managedBrowser("headed");
      const run = await row.prepare(driver, tool);
      return async (timed) => {
        await run((work) => timed(work, driver));
        same(await frontTabs(browser), ["about:blank"]);
      };
    },
  };
}

async function frontTabs(browser: Browser): Promise<unknown[]> {
  return (await browser.tabs()).filter(({ active }) => active).map(({ url }) => url);
}

async function crowding(tool: Tool, count: number): Promise<Run> {
  const members: { driver: Driver; page: ReturnType<typeof watched> }[] = [];
  while (members.length < count) {
    const member = { driver: await begin(new DRIVERS[tool]()), page: watched(clicker("salt + clicks")) };
    await member.driver.open(member.page.url);
    members.push(member);
  }
  return async (timed) => {
    const salt = nonce();
    await Promise.all(members.map(({ page }) => page.ask(`clicks = 0, salt = "${salt}"`)));
    const clickAway = async ({ driver }: { driver: Driver }): Promise<void> => {
      for (let click = 1; click <= CLICKS; click++) shows(await driver.act(REFRESH), salt + click);
    };
    await timed(() => Promise.all(members.map(clickAway)), ...members.map(({ driver }) => driver));
    for (const { page } of members) same(await page.ask("clicks"), CLICKS);
  };
}

function crowd(count: number, tools: Tool[], target: Row["target"]): Row {
  const title = `${count} conversation${count > 1 ? "s at once" : ""}, ${CLICKS} clicks each`;
  return { id: `crowd-${count}`, title, tools, target, prepare: (_, tool) => crowding(tool, count) };
}

async function heapMb(browser: Browser, part: string): Promise<number> {
  const target = await browser.target(part);
  await target.send("HeapProfiler.collectGarbage");
  const { usedSize } = await target.send("Runtime.getHeapUsage");
  await target.detach();
  return usedSize / 2 ** 20;
}

/** What a whole view leaves on the JavaScript heaps of a page with no script, and of the extension's worker. */
async function retainedMb(html: string): Promise<number> {
  const [browser, driver, url] = [await managedBrowser(), await begin(new Bridge()), serve(html, "heap.test")];
  const before = await heapMb(browser, `${EXTENSION_ORIGIN}/worker.js`);
  await driver.navigate(url);
  await driver.view();
  const retained = (await heapMb(browser, url)) + (await heapMb(browser, `${EXTENSION_ORIGIN}/worker.js`)) - before;
  await end(driver);
  return retained;
}

function scale(nodes: number, tenth?: number): Row[] {
  const html = (): string => table(Math.round(nodes / NODES_PER_ROW));
  const row = (kind: string, title: string): Pick<Row, "id" | "title" | "target"> => ({
    id: `scale-${kind}-${nodes / 1000}k`,
    title: `${title} ${nodes.toLocaleString("en")} nodes`,
    target: tenth ? { of: { row: `scale-${kind}-${tenth / 1000}k` }, times: 12 } : undefined,
  });
  return [
    { ...row("time", "Whole view of"), tools: ["bb", "bare"], prepare: (driver) => viewing(driver, html()) },
    {
      ...row("heap", "Heap kept after viewing"),
      tools: ["bb"],
      unit: "MB",
      runs: 1,
      prepare: () => () => retainedMb(html()),
    },
  ];
}

/** The share of a core that the headed browser and every process of ours use together. */
async function idling(tool: Tool): Promise<number> {
  const browser = await managedBrowser("headed");
  const url = serve(ANIMATED);
  // Bare is the same pages in background tabs that no conversation has.
  const tabs = tool === "bare" ? times(8, () => browser.send("Target.createTarget", { url, background: true })) : [];
  const drivers = tool === "bare" ? [] : await Promise.all(times(8, () => begin(new Bridge("headed"))));
  for (const driver of drivers) shows(await driver.navigate(url), "Loading");
  const { hub } = JSON.parse((await stack.bb("status", "--json")).stdout);
  await Bun.sleep(IDLE.settleMs);
  const pids = new Set([...withDescendants(browser.process.pid), hub.pid, ...drivers.flatMap((one) => one.pids())]);
  const before = cpuMs([...pids]);
  await Bun.sleep(IDLE.measureMs);
  const used = cpuMs([...pids]) - before;
  await end(...drivers);
  for (const tab of tabs) await browser.send("Target.closeTarget", await tab);
  return (100 * used) / IDLE.measureMs;
}

/** The extension's script contexts in a tab of the person's, and debuggers on it, while an agent works beside it. */
async function tracesInOwnTab(driver: Driver): Promise<number> {
  const browser = await managedBrowser();
  const page = watched(article(1));
  const { targetId } = await browser.send("Target.createTarget", { url: page.url });
  await page.ask("0");
  await (await clicking(driver, watched(clicker())))((work) => work());
  const { targetInfo } = await browser.send("Target.getTargetInfo", { targetId });
  const tab = await browser.attach(targetId);
  let contexts = 0;
  browser.events.on(`${tab.sessionId} Runtime.executionContextCreated`, () => contexts++);
  await tab.send("Runtime.enable");
  await tab.close();
  check(contexts, "the page's own context was not reported");
  return contexts - 1 + Number(targetInfo.attached);
}

/** By the page's own clock, in a tab with no debugger on it. */
async function loadingOwnTab(driver: Driver, tool: Tool): Promise<Run> {
  const browser = tool === "bb" ? await managedBrowser() : plainBrowser();
  await driver.navigate(BLANK);
  const requests = `<script>done = Promise.all(Array.from({ length: 20 }, () => fetch("${BLANK}"))).then(() => performance.now())</script>`;
  return async () => {
    const page = watched(article(8) + requests);
    const { targetId } = await browser.send("Target.createTarget", { url: page.url });
    return page.ask<number>("done").finally(() => browser.send("Target.closeTarget", { targetId }));
  };
}

/**
 * Two conversations take turns at the form, one of them with `--record`, so that a drift in the
 * machine's speed falls on both. A run compares their sums: a median of single pairs would miss the frames.
 */
async function recordingOverhead(): Promise<Run> {
  const drivers = [await begin(new Bridge()), await begin(new Bridge("headless", ["--record"]))];
  const tasks = drivers.map((driver) => fillingForm(driver));
  const sums = async (pairs: number): Promise<number[]> => {
    const ms = tasks.map(() => 0);
    for (let pair = 0; pair < pairs; pair++)
      for (const [at, task] of tasks.entries()) {
        await task((work) => {
          const start = performance.now();
          return work().finally(() => (ms[at] = Number(ms[at]) + performance.now() - start));
        });
        await Bun.sleep(RECORDED.pauseMs);
      }
    return ms;
  };
  // The first task opens a tab.
  await sums(1);
  return async () => {
    const [without, withIt] = await sums(RECORDED.pairs);
    return 100 * (Number(withIt) / Number(without) - 1);
  };
}

const FASTEST: Tool[] = ["bb", "pw-tuned", "cdm", "ab-cli", ...BARE_TOOLS];

export const loadRows: Row[] = [
  crowd(1, FASTEST, HALF),
  crowd(8, FASTEST, HALF),
  crowd(32, ["bb", "bare"], { of: { row: "crowd-8" }, times: 4.8 }),
  ...scale(20_000),
  ...scale(200_000, 20_000),
  {
    id: "recording",
    title: "Time that full recording adds to the form",
    unit: "%",
    tools: ["bb"],
    target: { plus: 5 },
    effort: { least: 17, ms: 0 },
    prepare: recordingOverhead,
  },
  {
    id: "idle-cpu",
    title: "Share of a core, with 8 idle conversations on animated pages",
    unit: "%",
    tools: ["bb", "bare"],
    target: { plus: 1 },
    runs: 1,
    prepare: (_, tool) => () => idling(tool),
  },
  {
    id: "own-tab-traces",
    title: "Scripts and debuggers of ours in the person's own tab",
    unit: "found",
    tools: ["bb"],
    target: { plus: 0 },
    runs: 1,
    prepare: (driver) => () => tracesInOwnTab(driver),
  },
  {
    id: "own-tab-load",
    title: "Load a page in the person's own tab",
    tools: ["bb", "bare"],
    target: { of: "bare", times: 1.1 },
    effort: { least: 9, ms: 3000 },
    prepare: loadingOwnTab,
  },
];
