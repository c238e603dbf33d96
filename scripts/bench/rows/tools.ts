import { EXTENSION_ORIGIN } from "../../../test/harness/browser";
import { eventually } from "../../../test/harness/wait";
import { begin, end } from "../drivers";
import type { Bare } from "../drivers/bare";
import { Bridge, managedBrowser } from "../drivers/bridge";
import type { Args } from "../drivers/driver";
import { article, BLANK, clicker, serve } from "../pages";
import { type Row, same, shows, times } from "../row";
import { stack } from "../stack";
import { call, command, filled, type Job, rowsOf, type Scene, type Way } from "./job";
import { REFRESH } from "./tasks";

const ARTICLES = { "a 4 kB article": 1, "a 1 MB article": 290 };
const PRINTS = { "a 4 kB article": 1, "a 70 kB article": 20 };

function articleEnding(sections: number, word: string): string {
  return article(sections).replace("</article>", `<p>In the end it came to ${word}.</p></article>`);
}

function reading(format: string, peers: Job["ways"] = {}): Job {
  const bb: Way<Bridge> = ({ driver }) => driver.whole("bb_read", { format });
  return {
    id: `read-${format}`,
    title: `Read # as ${format}`,
    sizes: ARTICLES,
    html: articleEnding,
    ways: { bb, ...peers },
  };
}

const bareText: Way<Bare> = ({ driver }) => driver.view();

function saving(format: string, bare?: Way<Bare>): Job {
  return {
    id: `save-${format}`,
    title: `Save # as ${format}`,
    sizes: PRINTS,
    html: article,
    ways: { bb: call("bb_save", { format }), ...(bare && { bare }) },
    check: filled,
    target: bare && { of: "bare", times: 1.2 },
  };
}

function bareData(method: string, params?: object): Way<Bare> {
  return async ({ driver }) => (await driver.work.send(method, params)).data;
}

function picturing(id: string, title: string, args: Args): Job {
  const bb: Way<Bridge> = async ({ driver }) => (await driver.image("bb_screenshot", args)).toString("latin1");
  return { id, title, sizes: PRINTS, html: article, ways: { bb }, check: filled };
}

/** Code of about `size` bytes whose value is the page's word. */
function code({ size }: Scene): string {
  return `[${"0,".repeat(size / 2)}document.title].pop()`;
}

function titled(_: number, word: string): string {
  return `<title>${word}</title>`;
}

const JOBS: Job[] = [
  {
    id: "tabs",
    title: "Open, list and close #",
    sizes: { "1 tab": 1, "10 tabs": 10 },
    ways: {
      async bb({ driver, size }) {
        const url = serve("<title>Extra</title>");
        for (let count = 0; count < size; count++) await driver.call("bb_tabs", { action: "new", url });
        const list = await driver.call("bb_tabs");
        const opened = [...list.matchAll(/^tab=(\d+) "Extra"/gm)];
        for (const [, tab] of opened) await driver.call("bb_tabs", { action: "close", tab: Number(tab) });
        return String(opened.length);
      },
    },
    check: (opened, { size }) => same(Number(opened), size),
  },
  {
    id: "act",
    title: "One call of #",
    sizes: { "1 click": 1, "200 clicks": 200 },
    html: () => clicker(),
    reset: ({ page }) => page.ask("clicks = 0"),
    ways: { bb: ({ driver, size }) => driver.act(...times(size, () => REFRESH)) },
    check: async (_, { page, size }) => same(await page.ask("clicks"), size),
  },
  {
    id: "find",
    title: "Find a word in #",
    sizes: ARTICLES,
    html: articleEnding,
    ways: {
      bb: call("bb_snapshot", { find: "In the end" }),
      "pw-tuned": call("browser_find", { text: "In the end" }),
    },
  },
  {
    id: "dialog",
    title: "Answer a prompt with #",
    sizes: { "10 bytes": 10, "100 kB": 100_000 },
    html: () => `<button onclick="answer = prompt()">Refresh</button>`,
    reset: ({ driver }) => driver.act(REFRESH),
    ways: { bb: ({ driver, size }) => driver.call("bb_dialog", { accept: true, text: "a".repeat(size) }) },
    check: async (_, { page, size }) => same(await page.ask("answer.length"), size),
  },
  reading("markdown", { "ab-cli": command("read"), bare: bareText }),
  reading("text", { "ab-cli": command("get", "text", "body"), bare: bareText }),
  reading("article"),
  reading("html"),
  {
    id: "read-metadata",
    title: "Read a page's metadata",
    html: titled,
    ways: { bb: call("bb_read", { format: "metadata" }) },
  },
  {
    id: "resource",
    title: "Read the current page's resource, on #",
    sizes: ARTICLES,
    html: (size, word) => titled(size, word) + article(size),
    ways: {
      bb: async ({ driver }) =>
        JSON.stringify(await driver.agent?.client.readResource({ uri: "browser://page/current" })),
    },
  },
  {
    id: "eval",
    title: "Evaluate # of code",
    sizes: { "20 bytes": 0, "100 kB": 100_000 },
    html: titled,
    ways: {
      bb: (scene) => scene.driver.call("bb_eval", { code: code(scene) }),
      "pw-tuned": (scene) => scene.driver.call("browser_evaluate", { function: `() => ${code(scene)}` }),
      cdm: (scene) =>
        scene.driver.call("evaluate_script", { function: `() => ${code(scene)}`, waitForStableDom: false }),
      "ab-cli": (scene) => scene.driver.run(["eval", code(scene)]),
      bare: (scene) => scene.driver.work.evaluate(code(scene)),
    },
  },
  picturing("screenshot-full", "Full screenshot of #", { full: true }),
  picturing("screenshot-labels", "Screenshot with labels of #", { labels: true }),
  saving("pdf", bareData("Page.printToPDF")),
  saving("png"),
  saving("trace"),
  {
    id: "emulate",
    title: "Emulate dark mode and undo it, on #",
    sizes: ARTICLES,
    html: article,
    ways: {
      async bb({ driver, page }) {
        const isDark = (): Promise<boolean> => page.ask("matchMedia('(prefers-color-scheme: dark)').matches");
        await driver.call("bb_emulate", { colorScheme: "dark" });
        const during = await isDark();
        await driver.call("bb_emulate", { reset: true });
        return [during, await isDark()].join();
      },
    },
    check: (reply) => same(reply, "true,false"),
  },
  {
    id: "clipboard",
    title: "Write # to the clipboard and read it",
    sizes: { "10 bytes": 0, "500 kB": 500_000 },
    ways: {
      async bb({ driver, size, word }) {
        await driver.call("bb_clipboard", { text: word + " text".repeat(size / 5) });
        return driver.call("bb_clipboard");
      },
    },
  },
];

const personRows: Row[] = [
  {
    id: "tool-bind",
    title: "List, select and confirm a profile that allows it",
    tools: ["bb"],
    prepare: () => async (timed) => {
      const agent = await stack.agent();
      await timed(async () => {
        shows(await agent.call("bb_list_browsers"), "headless");
        await agent.bind("headless");
      });
      await agent.call("bb_tabs");
      await agent.close();
    },
  },
  {
    id: "tool-adopt",
    title: "Adopt a tab, where that is allowed",
    tools: ["bb"],
    runs: 5,
    prepare: () => async (timed) => {
      const [driver, url] = [await begin(new Bridge()), serve("<h1>Mine</h1>")];
      const tab = await (await managedBrowser()).open(url);
      await tab.detach();
      await timed(() => driver.call("bb_adopt_tab", { url }), driver);
      shows(await driver.view(), "Mine");
      await end(driver);
      await tab.close();
    },
  },
  {
    id: "tool-handoff",
    title: "Hand off, to a script that presses Done once it can",
    tools: ["bb"],
    runs: 3,
    prepare: (driver) => async (timed) => {
      const browser = await managedBrowser();
      const isPrompt = ({ url }: { url: string }): boolean => url.startsWith(`${EXTENSION_ORIGIN}/prompt.html`);
      await driver.navigate(BLANK);
      const pressDone = async (): Promise<void> =>
        (await browser.target(`${EXTENSION_ORIGIN}/prompt.html`)).click("Done");
      await timed(() => Promise.all([driver.call("bb_handoff", { reason: "Sign in" }), pressDone()]));
      await eventually(async () => !(await browser.targets()).some(isPrompt));
    },
  },
];

export const toolRows: Row[] = [...JOBS.flatMap(rowsOf), ...personRows];
