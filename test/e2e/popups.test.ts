import { expect, test } from "bun:test";
import { eventually, inBothModes } from "../harness";

inBothModes("a popup that is opened for a download", (context) => {
  const { site, stack } = context;
  const file = site.route(() => new Response("content", { headers: { "content-disposition": "attachment" } }));
  const script = (code) => `<button onclick="${code}">Get</button>`;
  const pages = [
    script(`window.open('${file}')`),
    script(`window.open('${file}', 'file', 'popup')`),
    script(`window.open().location = '${file}'`),
    `<a href="${file}" target=file>Get</a>`,
    `<form action="${file}" method=post target=_blank><button>Get</button></form>`,
  ];

  test.each([
    ["without site rules", []],
    ["under site rules", ["--site", "127.0.0.1"]],
  ])("is closed and never told of, %s", async (_, args) => {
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
