import type { Driver, Step } from "../drivers/driver";
import { article, clicker, type Page, reactApp, respond, serve, TODOS, table, watched, words } from "../pages";
import { check, HALF, nonce, type Row, type Run, same, shows, times } from "../row";
import { stack } from "../stack";
import { PEER_TOOLS, TOOLS } from "../tools";

const { site } = stack;
const LATE_MS = 300;
/** Stands for a model's turn, so that a task does not pay for drawing the page that was opened before it. */
const TURN_MS = 100;
export const REFRESH: Step = { do: "click", role: "button", name: "Refresh" };

/** Clicks once a run. The page must have had one trusted click, and the reply must show the word that it caused. */
export async function clicking(driver: Driver, page: Page, { url = page.url, late = false } = {}): Promise<Run> {
  await driver.open(url);
  return async (timed) => {
    await page.ask("clicks = 0");
    const reply = await timed(() => driver.act({ ...REFRESH, late }));
    same(await page.ask("clicks"), 1);
    check(reply.includes(await page.ask("shown")), "the reply lacks the click's result");
  };
}

const FIELDS = [
  "Given name",
  "Family name",
  "Email",
  "Phone",
  "Company",
  "Street",
  "City",
  "Region",
  "Postcode",
  "Country",
];

function plainForm(action: string): string {
  const inputs = FIELDS.map((name) => `<p><label>${name} <input name="${name}"></label></p>`).join("");
  return `<form method="post" action="${action}">${inputs}<button name="Send">Send</button></form>`;
}

async function fillingReactForm(driver: Driver): Promise<Run> {
  const app = await reactApp("checkout.js");
  return fillingForm(
    driver,
    (action) => `<script>checkout = ${JSON.stringify({ action, fields: FIELDS })}</script>${app}`,
  );
}

export function fillingForm(driver: Driver, form = plainForm): Run {
  let posted: unknown;
  const receipt = nonce();
  const action = site.route(async (request) => {
    posted = [...(await request.formData()).values()];
    return respond(`<h1>Thank you</h1><p>Receipt ${receipt}</p>`);
  });
  const url = serve(form(action));
  return async (timed) => {
    await driver.open(url);
    await Bun.sleep(TURN_MS);
    const fills = FIELDS.map((name): Step => ({ do: "fill", role: "textbox", name, value: nonce() }));
    shows(
      await timed(() => driver.act(...fills, { do: "click", role: "button", name: "Send", loads: "Thank you" })),
      receipt,
    );
    same(posted, [...fills.map(({ value }) => value), ""]);
  };
}

function addingTodos(driver: Driver): Run {
  const page = watched(TODOS);
  const items = ["Buy milk", "Call Ada", "Pay rent", "Book train", "Water plants"];
  const done = ["Call Ada", "Book train"];
  const steps = [
    ...items.map((value): Step => ({ do: "submit", role: "textbox", name: "New to-do", value })),
    ...done.map((name): Step => ({ do: "click", role: "checkbox", name })),
  ];
  return async (timed) => {
    await driver.open(page.url);
    await Bun.sleep(TURN_MS);
    shows(await timed(() => driver.act(...steps)), "3 items left");
    const state = await page.ask("[...list.querySelectorAll('input')].map((box) => [box.name, box.checked])");
    same(
      state,
      items.map((item) => [item, done.includes(item)]),
    );
  };
}

function searching(driver: Driver): Run {
  let fact = "";
  let query: string | null = null;
  const found = site.route(() => respond(`<h1>Tide tables</h1><p>${words(300, 1)} ${fact}.</p>`));
  const results = site.route(({ url }) => {
    query = new URL(url).searchParams.get("Search");
    const hit = (index: number): string =>
      `<li><a name="Result ${index}" href="${index === 3 ? found : "/other"}">Result ${index}</a><p>${words(20, index)}`;
    return respond(`<h1>Results</h1><ol>${times(10, hit).join("")}</ol>`);
  });
  const home = serve(`<form action="${results}"><input name="Search" aria-label="Search"></form>`);
  return async (timed) => {
    const value = nonce();
    fact = nonce();
    await timed(async () => {
      await driver.open(home);
      shows(await driver.act({ do: "submit", role: "textbox", name: "Search", value, loads: "Results" }), "Result 3");
      shows(await driver.act({ do: "click", role: "link", name: "Result 3", loads: "Tide tables" }), fact);
    });
    same(query, value);
  };
}

/** Ten frames of the page's own origin and ten of other sites. The button is in the last. */
function clickingInFrames(driver: Driver): Promise<Run> {
  const inner = watched(clicker(), "widget.test");
  const others = times(19, (index) =>
    serve(`<p>${words(30, index)}</p>`, index < 10 ? undefined : `site${index}.test`),
  );
  const frames = [...others, inner.url].map((url) => `<iframe src="${url}" width="220" height="160"></iframe>`);
  return clicking(driver, inner, { url: serve(frames.join("")) });
}

const NEAR_BARE = { of: "bare", times: 1.2 } as const;

export const taskRows: Row[] = [
  {
    id: "round-trip",
    title: "A call to the extension and back that touches no page",
    tools: ["bb"],
    async prepare(driver) {
      await driver.navigate(serve("<title>Only tab</title>"));
      return async (timed) => {
        await Bun.sleep(TURN_MS);
        shows(await timed(() => driver.call("bb_tabs")), "Only tab");
      };
    },
  },
  {
    id: "click",
    title: "Click and see an instant result",
    tools: TOOLS,
    target: HALF,
    prepare: (driver) => clicking(driver, watched(clicker())),
  },
  {
    id: "click-rows",
    title: "The same on a page with 100 rows",
    tools: TOOLS,
    target: HALF,
    prepare: (driver) => clicking(driver, watched(clicker() + table(100))),
  },
  {
    id: "click-late",
    title: `Click and see a result ${LATE_MS} ms away, text unknown`,
    tools: TOOLS,
    target: { of: "bare", plus: 30, calls: 1 },
    prepare(driver) {
      const slow = site.route(() => Bun.sleep(LATE_MS).then(() => new Response(nonce())));
      return clicking(driver, watched(clicker(`fetch("${slow}").then((reply) => reply.text())`)), { late: true });
    },
  },
  {
    id: "click-react",
    title: "Click and see in a React application of 7,000 elements",
    tools: TOOLS,
    target: HALF,
    prepare: async (driver) => clicking(driver, watched(await reactApp("dashboard.js"))),
  },
  {
    id: "click-frames",
    title: "Click and see in one of 20 frames",
    tools: ["bb", ...PEER_TOOLS],
    target: HALF,
    prepare: clickingInFrames,
  },
  {
    id: "form",
    title: "Fill and submit 10 fields",
    tools: TOOLS,
    target: HALF,
    prepare: (driver) => fillingForm(driver),
  },
  {
    id: "form-react",
    title: "The same in React, with labels that float",
    tools: TOOLS,
    target: HALF,
    prepare: fillingReactForm,
  },
  { id: "todos", title: "Add five to-dos and tick two", tools: TOOLS, target: HALF, prepare: addingTodos },
  {
    id: "search",
    title: "Search, open a result, read it",
    tools: TOOLS,
    target: { of: "peer", times: 0.7 },
    prepare: searching,
  },
  {
    id: "navigate",
    title: "Navigate",
    tools: TOOLS,
    target: NEAR_BARE,
    prepare: (driver, tool) => async (timed) => {
      const url = serve(article(1));
      // Like ours, this one replies with the page's text.
      await timed(() => (tool === "bare-ext" ? driver.open(url) : driver.navigate(url)));
      check(
        site.requests.some((request) => request.endsWith(new URL(url).pathname)),
        "the page was not requested",
      );
    },
  },
  {
    id: "screenshot",
    title: "Screenshot",
    tools: TOOLS,
    target: NEAR_BARE,
    async prepare(driver) {
      const page = watched(article(1));
      await driver.navigate(page.url);
      let last: Buffer = Buffer.alloc(0);
      return async (timed) => {
        await page.ask(`document.querySelector("h1").textContent = "${nonce()}"`);
        const image = await timed(() => driver.screenshot());
        check(image.length > 1000 && !image.equals(last), "the image is empty or out of date");
        last = image;
      };
    },
  },
];
