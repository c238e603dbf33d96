import { afterAll, beforeAll, beforeEach, describe, expect, test } from "bun:test";
import { answerPrompt, eventually, openPopup, press, promptWindows, shows, useAgent } from "../harness";
import type { Target } from "../harness/browser";

const context = useAgent();
const { site, stack } = context;
let popup: Target;

beforeAll(async () => {
  popup = await openPopup(context.browser);
});
beforeEach(() => void site.requests.splice(0));

const redirectTo = (url) => site.route(() => Response.redirect(url, 302));
const requestsTo = (host) => site.requests.filter((request) => request.startsWith(`${host}/`));

const SANDBOX = 'sandbox="allow-scripts allow-popups allow-forms"';
const sandboxed = (html) => `<iframe ${SANDBOX} src="${site.page(html)}"></iframe>`;
const opening = (code) => `<button onclick="${code}">Open</button>`;
const link = (url, code) => `<a href="${url}" target=_blank onclick="${code}">Open</a>`;
const form = (url, code = "") =>
  `<form action="${url}" method=post target=_blank onsubmit="${code}"><button>Open</button></form>`;

async function block(typed) {
  await press(popup, "Site to block");
  await popup.evaluate(() => document.activeElement.select());
  await popup.type(typed);
  await press(popup, "Block");
}

test.each([
  "file:///nonexistent",
  "chrome://version",
  "view-source:http://127.0.0.1/",
  "data:text/html,x",
  "javascript:1",
])("%s cannot be opened", async (url) => {
  expect(await context.agent.fail("bb_navigate", { url })).toStartWith("url_blocked");
  expect(await context.agent.fail("bb_tabs", { action: "new", url })).toStartWith("url_blocked");
});

describe("a blocked site", () => {
  const bank = site.page("<title>Accounts</title>Balance <button>Pay</button>", { host: "www.bank.test" });

  beforeAll(async () => {
    await block("not a host");
    await shows(popup, "is not a host such as");
    await block(" HTTPS://Bank.Test/login ");
    await shows(popup, "1 blocked");
  });

  test("is refused however it is spelt, by a denial that names the rule", async () => {
    for (const url of [bank, bank.replace("www.bank.test", "ok.test@BANK.test.")]) {
      expect(await context.agent.fail("bb_navigate", { url })).toMatch(/^url_blocked: .*"bank.test".*popup/);
    }
    expect(await context.open("Fine", { host: "notbank.test" })).toContain("Fine");
    expect(requestsTo("www.bank.test")).toEqual([]);
  });

  test("is not requested by a redirect, a link or a frame", async () => {
    const { agent } = context;
    await context.open(`<a href="${bank}">Same</a> <a href="${bank}" target=_blank>New</a>`);
    expect(await agent.fail("bb_navigate", { url: redirectTo(bank) })).toStartWith("url_blocked");
    expect(await agent.refused(["click", '"Same"'])).toStartWith("url_blocked");
    expect(await agent.refused(["click", '"New"'])).toStartWith("url_blocked");
    const inner = site.page(`<iframe src="${redirectTo(bank)}"></iframe>`, { host: "inner.test" });
    const view = await context.open(`<iframe src="${bank}"></iframe><iframe src="${inner}"></iframe>`);
    expect(view).toContain("blocked by the rule");
    expect(requestsTo("www.bank.test")).toEqual([]);
  });

  test("that a page sets out for between calls is news, and fails no later step", async () => {
    const { agent, browser } = context;
    const url = site.page(`<button onclick="record('click')">Stay</button>`);
    await agent.go(url);
    const page = await browser.target(url);
    await page.evaluate((to) => location.assign(to), bank);
    await page.detach();
    const news = "[blocked: the page was kept from navigating. www.bank.test";
    await eventually(async () => (await agent.call("bb_tabs")).includes(news));
    await agent.act(["click", '"Stay"']);
    expect(site.take()).toEqual(["click"]);
  });

  test.each([
    ["a script", (url) => `<button onclick="window.open('${url}', 'shop', 'popup')">Open</button>`],
    ["a named link", (url) => `<a href="${url}" target=other>Open</a>`],
    ["a form", (url) => `<form action="${url}" method=post target=_blank><button>Open</button></form>`],
    [
      "submit()",
      (url) => `<form action="${url}" target=_blank></form><button onclick="document.forms[0].submit()">Open</button>`,
    ],
    ["a script that opens it blank", (url) => opening(`window.open('').location = '${url}'`)],
    [
      "a script that writes into it",
      (url) => opening(`window.open().document.write('<script>location = \\'${url}\\'</script>')`),
    ],
    ["a script that wants no opener", (url) => opening(`window.open('${url}', 'alone', 'noopener')`)],
    [
      "a link in no document",
      (url) => opening(`Object.assign(document.createElement('a'), { href: '${url}', target: '_blank' }).click()`),
    ],
    ["a click that is stopped", (url) => link(url, "event.stopPropagation()")],
    ["a click that is stopped at once", (url) => link(url, "event.stopImmediatePropagation()")],
    [
      "a click that does not bubble",
      (url) =>
        `<a href="${url}" target=_blank></a>${opening("document.links[0].dispatchEvent(new MouseEvent('click'))")}`,
    ],
    ["document.open", (url) => opening(`document.open('${url}', '', '')`)],
    ["a link in a drawing", (url) => `<svg><a href="${url}" target=other><text y=20>Open</text></a></svg>`],
    ["a submission that is stopped", (url) => form(url, "event.stopPropagation()")],
    [
      "a form in a closed shadow root",
      (url) =>
        `<p></p><script>document.querySelector("p").attachShadow({ mode: "closed" }).innerHTML = '${form(url)}'</script>`,
    ],
    ["a sandboxed frame's script", (url) => sandboxed(opening(`window.open('${url}')`))],
    ["a sandboxed frame's blank window", (url) => sandboxed(opening(`window.open().location = '${url}'`))],
    ["a sandboxed frame's link", (url) => sandboxed(`<a href="${url}" target=other>Open</a>`)],
    ["a sandboxed frame's form", (url) => sandboxed(form(url))],
    ["a sandboxed srcdoc", (url) => `<iframe ${SANDBOX} srcdoc="${Bun.escapeHTML(form(url))}"></iframe>`],
    [
      "a page that may connect to nothing",
      (url) =>
        `<meta http-equiv=Content-Security-Policy content="connect-src 'none'">${opening(`window.open().location = '${url}'`)}`,
    ],
  ])("is not requested by a popup of %s, nor by its redirect, and another site is", async (_, page) => {
    const { agent, browser } = context;
    for (const url of [bank, redirectTo(bank)]) {
      await context.open(page(url));
      const { length } = await browser.tabs();
      const { text: reply } = await agent.try("bb_act", { steps: [{ do: "click", target: '"Open"' }] });
      expect(requestsTo("www.bank.test")).toEqual([]);
      expect(reply).toContain("blocked by the rule");
      expect(reply).not.toMatch(/new tab|tab gone/);
      expect(await browser.tabs()).toHaveLength(length);
    }
    await context.open(page(site.page("Welcome", { host: "shop.test" })));
    const tab = Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Open"']))[1]);
    expect(await agent.view({ tab })).toContain("Welcome");
    expect(requestsTo("shop.test")).toHaveLength(1);
    await agent.call("bb_tabs", { action: "close", tab });
  });

  test("is not requested by a form that a modifier sends to a new tab, and another site is, once", async () => {
    const { agent } = context;
    const search = (url) => `<form action="${url}" onsubmit="record('submit')"><input name=q value=tea></form>`;
    await context.open(search(bank));
    expect(await agent.act(["press", "css=input", "Shift+Enter"])).toContain("blocked by the rule");
    expect(requestsTo("www.bank.test")).toEqual([]);
    await context.open(
      search(site.page("Found", { host: "shop.test" })).replace("</", "<button name=by value=me>Open</button></"),
    );
    const tab = Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Open"', "Control"]))[1]);
    expect(await agent.view({ tab })).toContain("?q=tea&by=me");
    expect([site.take(), requestsTo("shop.test").length]).toEqual([["submit", "submit"], 1]);
    await agent.call("bb_tabs", { action: "close", tab });
  });

  test("leaves a form in its tab when a script submits it as a capital is typed", async () => {
    await context.open(`<form action="${site.page("Found")}"><input name=q oninput="form.requestSubmit()"></form>`);
    expect(await context.agent.act(["press", "css=input", "Shift+A"])).toMatch(/^<page .*\?q=A.*\nFound/);
  });

  test("is not requested by a popup of a page that forbids synchronous requests", async () => {
    const headers = { "permissions-policy": "sync-xhr=()" };
    await context.open(opening(`window.open().location = '${bank}'`), { headers });
    expect(await context.agent.act(["click", '"Open"'])).toContain("blocked by the rule");
    expect(requestsTo("www.bank.test")).toEqual([]);
  });

  test("is not requested by a popup of a page whose service worker answers for other sites", async () => {
    const code = `onactivate = () => clients.claim();
      onfetch = (event) => event.request.url.startsWith(origin) || event.respondWith(new Response("Offline"))`;
    const worker = site.route(() => new Response(code, { headers: { "content-type": "text/javascript" } }));
    await context.open(
      `<script>navigator.serviceWorker.oncontrollerchange = () => record("served");
      navigator.serviceWorker.register("${new URL(worker).pathname}")</script>${opening(`window.open().location = '${bank}'`)}`,
      { host: "localhost" },
    );
    await eventually(() => site.take().includes("served"));
    expect(await context.agent.act(["click", '"Open"'])).toContain("blocked by the rule");
    expect(requestsTo("www.bank.test")).toEqual([]);
  });

  test("leaves no trace of the guard in a popup, its opener or the network log", async () => {
    const { agent } = context;
    const facts = site.page("<script>record([name, Boolean(opener), document.referrer])</script>");
    const cases = [
      [opening(`window.open('${facts}', '', 'popup')`), ["", true, true]],
      [`<a href="${facts}" target=help>Open</a>`, ["help", true, true]],
      [form(facts), ["", false, true]],
      [link(facts, "event.stopPropagation()").replace("<a", "<a rel=noreferrer"), ["", false, false]],
    ] as const;
    for (const [html, [name, hasOpener, hasReferrer]] of cases) {
      const url = site.page(html);
      await agent.go(url);
      await agent.act(["click", '"Open"']);
      expect(await eventually(() => site.take()[0])).toEqual([name, hasOpener, hasReferrer ? url : ""]);
      expect(await agent.call("bb_read", { format: "html" })).not.toContain("bb-popup");
    }
    expect(await agent.call("bb_inspect", { what: "network" })).not.toContain("bb-popup");
  });

  test("leaves other popups their opener, their referrer and their form's data", async () => {
    const { agent } = context;
    const signIn = site.page("<script>opener.postMessage(document.referrer, '*')</script>", { host: "id.test" });
    const pay = site.route(async (request) => {
      site.recorded.push([request.method, ...(await request.formData())]);
      return new Response("Paid");
    });
    await context.open(`<button onclick="popup = window.open('${signIn}', '', 'popup')">Sign in</button>
      <script>onmessage = ({ source, data }) => record([source === popup, data])</script>
      <form action="${pay}" target=_blank><input name=sum value=5><button name=way value=now formmethod=post>Pay</button></form>`);
    expect(await agent.act(["click", '"Sign in"'])).toContain(signIn);
    expect(await eventually(() => site.take()[0])).toEqual([true, `${site.origin}/`]);
    const tab = Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Pay"']))[1]);
    expect(await agent.view({ tab })).toContain("Paid");
    expect(site.take()).toEqual([["POST", ["sum", "5"], ["way", "now"]]]);
  });

  test("loses no popup whose opener leaves, and lets its opener send it elsewhere", async () => {
    const { agent } = context;
    const receiver = (name) =>
      site.route(async (request) => {
        site.recorded.push([name, request.headers.has("referer"), await request.text()]);
        return new Response(name);
      });
    await context.open(`<form action="${receiver("form")}" target=_blank method=post rel=noreferrer
      onsubmit="setTimeout(() => location = '${site.page("Thanks")}')"><input name=sum value=5><button>Pay</button></form>`);
    await agent.act(["click", '"Pay"']);
    expect(await eventually(() => site.take()[0])).toEqual(["form", false, "sum=5"]);
    await context.open(
      `<button onclick="window.open('${receiver("first")}').location = '${receiver("second")}'">Open</button>`,
    );
    await agent.act(["click", '"Open"']);
    expect(await eventually(() => site.take()[0])).toEqual(["second", true, ""]);
  });

  test("is never read when a popup arrives there just as the debugger attaches", async () => {
    const { agent } = context;
    // The hook does not defend itself, and this keeps it from holding the popup.
    await context.open(
      `<button onclick="window.URL.canParse = () => false; window.open('${redirectTo(bank)}')">Led</button>`,
    );
    for (let round = 0; round < 10; round++) {
      const tab = Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Led"']))[1]);
      expect((await agent.try("bb_snapshot", { tab })).text).not.toContain("Balance");
      await agent.call("bb_tabs", { action: "close", tab });
    }
  });

  test("opens once unblocked, and is closed to an agent that is already there when blocked again", async () => {
    const { agent } = context;
    await press(popup, "Unblock bank.test");
    await shows(popup, "All allowed");
    expect(await agent.go(bank)).toContain("Balance");
    await block("bank.test");
    await shows(popup, "1 blocked");
    expect(await agent.refused(["click", '"Pay"'])).toStartWith("url_blocked");
    expect(await agent.fail("bb_screenshot")).toStartWith("url_blocked");
    expect(await agent.call("bb_tabs")).not.toContain("Accounts");
    expect(await context.open("Away")).toContain("Away");
  });
});

test("--site narrows one conversation, redirects and adoption included", async () => {
  const agent = await (await stack.agent({ args: ["--site", "app.test", "--site", "127.0.0.1"] })).bind("work");
  const outside = site.page("Outside", { host: "other.test" });
  expect(await agent.go(site.page("Inside", { host: "eu.app.test" }))).toContain("Inside");
  for (const url of [outside, redirectTo(outside)]) {
    expect(await agent.fail("bb_navigate", { url })).toMatch(/^url_blocked: .*--site app.test/);
  }
  expect(await agent.fail("bb_adopt_tab", { url: outside })).toStartWith("url_blocked");
  expect(requestsTo("other.test")).toEqual([]);
  expect(await context.agent.go(outside)).toContain("Outside");
});

describe("asking for each new site", () => {
  async function toggle(summary) {
    await press(popup, "Ask for each new site");
    await eventually(async () => (await popup.text()).includes("Ask first") === summary);
  }
  beforeAll(() => toggle(true));
  afterAll(() => toggle(false));

  test("asks once per host, before any request, redirects included", async () => {
    const { browser } = context;
    const agent = await (await stack.agent()).bind("work");
    const target = site.page("Arrived", { host: "new.test" });
    const hop = site.route(() => Response.redirect(target, 302), { host: "hop.test" });
    const [refusal] = await Promise.all([agent.fail("bb_navigate", { url: hop }), answerPrompt(browser, "Deny")]);
    expect(refusal).toMatch(/^denied: .*hop.test/);
    expect(requestsTo("hop.test")).toEqual([]);

    const denied = agent.fail("bb_navigate", { url: hop });
    expect(await answerPrompt(browser, "Allow")).toContain("hop.test");
    expect(await answerPrompt(browser, "Deny")).toContain("new.test");
    expect(await denied).toContain("The person denied new.test");
    expect(requestsTo("new.test")).toEqual([]);

    const [view] = await Promise.all([agent.go(hop), answerPrompt(browser, "Allow")]);
    expect(view).toContain("Arrived");
    const framed = site.page("Framed words", { host: "frame.test" });
    expect(await agent.go(site.page(`<iframe src="${framed}"></iframe>`, { host: "new.test" }))).not.toContain(
      "Framed words",
    );
    expect(await promptWindows(browser)).toEqual([]);
  });
});
