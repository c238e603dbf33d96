import { describe, expect, test } from "bun:test";
import { eventually, inBothModes, useAgent } from "../harness";

const RULES: [string, string[]][] = [
  ["without site rules", []],
  ["under site rules", ["--site", "127.0.0.1"]],
];
const script = (code) => `<button onclick="${code}">Get</button>`;

inBothModes("a popup that is opened for a download", (context) => {
  const { site, stack } = context;
  const file = site.route(() => new Response("content", { headers: { "content-disposition": "attachment" } }));
  const pages = [
    script(`window.open('${file}')`),
    script(`window.open('${file}', 'file', 'popup')`),
    script(`window.open().location = '${file}'`),
    `<a href="${file}" target=file>Get</a>`,
    `<form action="${file}" method=post target=_blank><button>Get</button></form>`,
  ];

  test.each(RULES)("is closed and never told of, %s", async (_, args) => {
    const agent = await (await stack.agent({ args })).bind("work");
    for (const html of pages) {
      await agent.go(site.page(html));
      const { length } = await context.browser.tabs();
      expect(await agent.act(["click", '"Get"'])).toMatch(/^nothing changed\n\[download: [^\n]*\]$/);
      expect(await agent.call("bb_tabs")).toMatch(/^tab=1 [^\n]*$/);
      await eventually(async () => (await context.browser.tabs()).length === length);
    }
    await agent.close();
  });

  test("is said to be gone if it was told of while blank", async () => {
    const { agent } = context;
    await context.open(`${script("popup = window.open()")}<button onclick="popup.location = '${file}'">Send</button>`);
    const tab = /new tab: (tab=\d+) about:blank/.exec(await agent.act(["click", '"Get"']))[1];
    let replies = await agent.act(["click", '"Send"']);
    await eventually(async () => {
      replies += await agent.view();
      return replies.includes("[download: ") && replies.includes(`[tab gone: ${tab} `);
    });
    expect(await agent.call("bb_tabs")).not.toContain(tab);
  });
});

inBothModes("the first view of a new tab", ({ site, stack }) => {
  const slow = site.page(`<script src="/slow?ms=300&text=0"></script>Welcome`);

  test.each(RULES)("waits until its page has been parsed, %s", async (_, args) => {
    const agent = await (await stack.agent({ args })).bind("work");
    for (const html of [script(`window.open('${slow}')`), `<a href="${slow}" target=_blank>Get</a>`]) {
      await agent.go(site.page(html));
      const tab = Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Get"']))[1]);
      expect(await agent.view({ tab })).toContain("Welcome");
    }
    await agent.close();
  });
});

inBothModes("a new tab behaves as it does for a person", ({ site, stack }) => {
  const help = site.page(
    `<body><script>document.write(JSON.stringify([name, Boolean(opener)]))</script><button onclick="window.close()">Done</button>`,
    { host: "help.test" },
  );

  const referred = site.page(`<body><script>document.write("From " + document.referrer + ".")</script>`, {
    host: "help.test",
  });

  test.each(RULES)("%s", async (_, args) => {
    const agent = await (await stack.agent({ args: args.length ? [...args, "--site", "help.test"] : [] })).bind("work");
    const opened = async (html, options) => {
      await agent.go(site.page(html, options));
      return Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Get"']))?.[1]);
    };
    const viewOf = async (html, options) => agent.view({ tab: await opened(html, options) });
    expect(await viewOf(script(`window.open('${help}')`))).toContain('["",true]');
    expect(await viewOf(script(`window.open('${help}', '', 'noopener=no,noreferrer = 0')`))).toContain('["",true]');
    expect(await viewOf(script(`window.open('${help}', '', 'NoOpener=1')`))).toContain('["",false]');
    expect(await viewOf(`<a href="${help}" target=_BLANK>Get</a>`)).toContain('["",false]');
    expect(await viewOf(script("window.open('about:blank').document.body.append('Receipt')"))).toContain("Receipt");
    expect(await opened(`<div contenteditable><a href="${help}" target=_blank>Get</a> more</div>`)).toBeNaN();
    expect(
      await opened(
        `<a href="${help}" target=_blank><label><input type=checkbox onchange="record(checked)">Get</label></a>`,
      ),
    ).toBeNaN();
    expect(site.take()).toEqual([true]);
    expect(await viewOf(`<a href="${referred}" target=_blank>Get</a>`)).toContain(`From ${site.origin}/.`);
    for (const start of [
      "<a rel=noreferrer",
      "<a referrerpolicy=same-origin",
      "<meta name=referrer content=no-referrer><a",
    ])
      expect(await viewOf(`${start} href="${referred}" target=_blank>Get</a>`)).toContain("From .");
    expect(await viewOf(script(`window.open('${referred}', '_blank', 'noreferrer')`))).toContain("From .");
    const headers = { "Referrer-Policy": "origin, no-referrer" };
    expect(await viewOf(`<a href="${referred}" target=_blank>Get</a>`, { headers })).toContain("From .");

    const tab = await opened(`<a href="${help}" target=_blank>Get</a>`);
    await agent.call("bb_act", { tab, steps: [{ do: "click", target: '"Done"' }] });
    await eventually(async () => !(await agent.call("bb_tabs")).includes(`tab=${tab} `));
    await agent.close();
  });
});

describe("where Chrome lets a site open popups at any time", () => {
  const context = useAgent({ flags: ["--disable-popup-blocking"] });
  const { site, stack } = context;

  test("a refused site is not requested during a load or between actions", async () => {
    const agent = await (await stack.agent({ args: ["--site", "127.0.0.1"] })).bind("work");
    const open = `window.open('${site.page("Outside", { host: "other.test" })}')`;
    const blocked = (reply) =>
      eventually(async () => `${reply}${await agent.view()}`.includes("[blocked: the page tried to open a tab"));
    await blocked(await agent.go(site.page(`<script>${open}</script>`)));
    const url = site.page("Idle");
    await agent.go(url);
    const page = await context.browser.target(url);
    await page.evaluate(`() => { performance.dispatchEvent(new Event("bb:end")); ${open} }`);
    await blocked("");
    expect(site.requests.filter((request) => request.startsWith("other.test"))).toEqual([]);
    await agent.close();
  });

  test.each(RULES)("a click that cannot be cancelled opens one tab, %s", async (_, args) => {
    const agent = await (await stack.agent({ args })).bind("work");
    const click = script("document.links[0].dispatchEvent(new MouseEvent('click', { bubbles: true }))");
    await agent.go(site.page(`<a href="${site.page("Once")}" target=_blank>Link</a>${click}`));
    expect(await agent.act(["click", '"Get"'])).toMatch(/^nothing changed\n\[new tab: [^\n]*$/);
    await agent.close();
  });

  test("a new tab is told of before its server answers, and one that gets no page can be used", async () => {
    const { agent } = context;
    const answer = Promise.withResolvers<Response>();
    await context.open(script(`window.open('${site.route(() => answer.promise)}')`));
    const tab = Number(/new tab: tab=(\d+)/.exec(await agent.act(["click", '"Get"']))[1]);
    answer.resolve(new Response(null, { status: 204 }));
    expect(await agent.view({ tab })).toStartWith(`<page tab=${tab} url="about:blank"`);
  });
});
