import { randomBytes } from "node:crypto";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { begin, end } from "../drivers";
import { Bridge, managedBrowser } from "../drivers/bridge";
import type { Step } from "../drivers/driver";
import { percentile } from "../measure";
import { clicker, watched } from "../pages";
import { check, type Row, same, shows } from "../row";
import { stack } from "../stack";
import { call, command, type Job, rowsOf, type Scene, type Way } from "./job";
import { clicking } from "./tasks";

const { site } = stack;
const FILES = { "1 kB": 1000, "100 MB": 100_000_000 };
const REQUESTS = { "10 requests": 10, "2,000 requests": 2000 };
const CHOOSER: Step = { do: "click", role: "button", name: "File" };
const OK = site.route(() => new Response("ok"));

/** Ten at a time, and the last one fails. */
function requesting(count: number, word: string): string {
  return `<script>performance.setResourceTimingBufferSize(${count}); done = (async () => {
    for (let sent = 1; sent < ${count}; ) await Promise.all(Array.from({ length: Math.min(10, ${count} - sent) }, () => fetch("${OK}?" + sent++).then((reply) => reply.text())));
    await fetch("/${word}");
  })()</script>`;
}

/** A tool hears of the last request a little after the page does. */
async function loaded({ page }: Scene): Promise<void> {
  await page.ask("done");
  await Bun.sleep(200);
}

/** The page is loaded on the clock, because that is where capturing costs. */
function afterLoading<D extends Scene["driver"]>(way: Way<D>): Way<D> {
  return async (scene) => {
    await scene.driver.navigate(scene.page.url);
    return way(scene);
  };
}

function fileOf({ driver, word }: Scene): string {
  return join(driver.folder, `upload-${word}.bin`);
}

const JOBS: Job[] = [
  {
    id: "console",
    title: "Load a page that logs #, and list its errors",
    sizes: { "10 lines": 10, "10,000 lines": 10_000 },
    html: (size, word) =>
      `<h1>Log</h1><script>for (let n = 1; n < ${size}; n++) console.log("line", n); console.error("${word}")</script>`,
    ways: {
      bb: afterLoading(call("bb_inspect", { what: "console", filter: "error" })),
      "pw-tuned": afterLoading(call("browser_console_messages", { level: "error" })),
      cdm: afterLoading(call("list_console_messages", { types: ["error"] })),
      "ab-cli": ({ driver, page }) => driver.run(["console", "--clear"], ["open", page.url], ["console"]),
      bare: ({ driver, page }) => driver.work.errorsOf(page.url),
    },
  },
  {
    id: "network",
    title: "Find one of # by its address",
    sizes: REQUESTS,
    html: requesting,
    setUp: loaded,
    ways: {
      bb: ({ driver, word }) => driver.call("bb_inspect", { what: "network", filter: word }),
      "pw-tuned": ({ driver, word }) => driver.call("browser_network_requests", { static: false, filter: word }),
      cdm: call("list_network_requests"),
      "ab-cli": command("network", "requests", "--status", "404"),
      bare: ({ driver, word }) =>
        driver.work.evaluate(
          `performance.getEntriesByName(origin + "/${word}").map((entry) => entry.name + entry.responseStatus).join()`,
        ),
    },
    check: (reply, { word }) => shows(reply, `/${word}`, "404"),
  },
  {
    id: "save-har",
    title: "Save # as HAR",
    sizes: REQUESTS,
    html: requesting,
    // A tab's log goes back past its navigations, and would hold the requests of the rows before.
    async setUp(scene) {
      await scene.driver.call("bb_tabs", { action: "close" });
      await scene.driver.navigate(scene.page.url);
      await loaded(scene);
    },
    ways: { bb: call("bb_save", { format: "har" }) },
    check: async (reply, { word }) => shows(await Bun.file(/\/\S+/.exec(reply)?.[0] ?? "").text(), word),
  },
  {
    id: "request",
    title: "Find a request, and show it with a body of #",
    sizes: { "100 bytes": 100, "1 MB": 1_000_000 },
    html: (size, word) =>
      `<script>done = fetch("${site.route(() => new Response(word.padEnd(size, " text")))}?data").then((reply) => reply.text()).then(() => {})</script>`,
    setUp: loaded,
    ways: {
      async bb({ driver }) {
        const list = await driver.call("bb_inspect", { what: "network", filter: "?data" });
        return driver.call("bb_inspect", { what: "request", filter: list.match(/\br\d+\b/g)?.at(-1) });
      },
    },
  },
  {
    id: "performance",
    title: "Performance summary after #",
    sizes: REQUESTS,
    html: (size, word) => `<h1>Requests</h1>${requesting(size, word)}`,
    setUp: loaded,
    ways: { bb: call("bb_inspect", { what: "performance" }) },
    check: (reply) => shows(reply, "LCP"),
  },
  {
    id: "cookies",
    title: "List #",
    sizes: { "1 cookie": 1, "100 cookies": 100 },
    html: (size, word) =>
      `<script>for (let n = 0; n < ${size}; n++) document.cookie = "${word}" + n + "=1; path=" + location.pathname</script>`,
    ways: { bb: call("bb_inspect", { what: "cookies" }) },
  },
  {
    id: "download",
    title: "Download #",
    sizes: FILES,
    html: (size, word) =>
      `<a download="${word}.bin" href="${site.route(() => new Response(Buffer.alloc(size)))}">Get</a>`,
    ways: {
      async bb({ driver }) {
        await driver.act({ do: "click", role: "link", name: "Get" });
        return driver.call("bb_inspect", { what: "downloads" });
      },
    },
    check(reply, { size, word }) {
      const paths = reply.match(new RegExp(`/[^"\\n]*${word}[^"\\n]*\\.bin`, "g"));
      check(paths, "the reply names no file");
      for (const path of paths) same(statSync(path).size, size);
    },
  },
  {
    id: "upload",
    title: "Upload #",
    sizes: FILES,
    html: () => '<input type="file" id="file" aria-label="File">',
    async setUp(scene) {
      writeFileSync(
        fileOf(scene),
        Buffer.concat([randomBytes(scene.size - scene.word.length), Buffer.from(scene.word)]),
      );
      await scene.driver.view();
    },
    reset: ({ page }) => page.ask("file.value = ''"),
    ways: {
      bb: (scene) => scene.driver.call("bb_upload", { target: "css=#file", paths: [fileOf(scene)] }),
      "pw-tuned": (scene) =>
        scene.driver.call("browser_run_code_unsafe", {
          code: `page => page.setInputFiles("#file", "${fileOf(scene)}")`,
        }),
      cdm: async (scene) =>
        scene.driver.call("upload_file", { uid: await scene.driver.uid(CHOOSER), filePaths: [fileOf(scene)] }),
      "ab-cli": (scene) => scene.driver.run(["upload", "#file", fileOf(scene)]),
      bare: (scene) => scene.driver.work.upload("file", fileOf(scene)),
    },
    check: async (_, { page, size, word }) =>
      same(await page.ask(`file.files[0]?.slice(${size - word.length}).text()`), word),
  },
];

const CLICK_PAIRS = 20;
const CAPTURED = "[captured]";

/** Runs in the extension's worker. The product has no such switch. */
async function stopCapturing(url: string): Promise<void> {
  const [tab] = await chrome.tabs.query({ url });
  for (const domain of ["Network", "Log", "Runtime"])
    await chrome.debugger.sendCommand({ tabId: tab?.id }, `${domain}.disable`);
}

/** A run opens two tabs, stops the capture in one, and clicks in them by turns. */
function capturing(id: string, title: string, source?: string): Row {
  const clickTimer = async (captures: boolean): Promise<[Bridge, () => Promise<number>]> => {
    const [driver, page] = [await begin(new Bridge()), watched(clicker(source))];
    const click = await clicking(driver, page);
    if (!captures) await (await managedBrowser()).inWorker(stopCapturing, page.url);
    await page.ask(`console.log("${CAPTURED}"), fetch("${OK}?${CAPTURED}").then((reply) => reply.text())`);
    for (const what of ["console", "network"])
      same((await driver.call("bb_inspect", { what })).includes(CAPTURED), captures);
    const clickMs = async (): Promise<number> => {
      let ms = 0;
      await click((work) => {
        const start = performance.now();
        return work().finally(() => (ms = performance.now() - start));
      });
      return ms;
    };
    return [driver, clickMs];
  };
  const run = async (): Promise<number> => {
    const [[one, captured], [other, plain]] = await Promise.all([clickTimer(true), clickTimer(false)]);
    const ratios: number[] = [];
    // With, without, without and with, so that a drift in the machine's speed cancels out.
    while (ratios.length < CLICK_PAIRS) {
      const [first, without] = [await captured(), (await plain()) + (await plain())];
      ratios.push((first + (await captured())) / without);
    }
    await end(one, other);
    return 100 * ((percentile(ratios, 0.5) ?? 1) - 1);
  };
  return { id, title, unit: "%", tools: ["bb"], target: { plus: 10 }, effort: { least: 5, ms: 0 }, prepare: () => run };
}

export const debuggingRows: Row[] = [
  ...JOBS.flatMap(rowsOf),
  capturing("tool-capture-quiet", "Time that capturing console and network adds to a click"),
  capturing(
    "tool-capture-busy",
    "The same, to a click that logs a line and makes a request",
    `(console.log("refresh", { clicks }), fetch("${OK}").then((reply) => reply.text()).then((text) => text + Math.random()))`,
  ),
];
