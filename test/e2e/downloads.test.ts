import { beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { eventually, inBothModes, useAgent } from "../harness";

inBothModes("downloads", (context) => {
  const { site, stack } = context;
  const listed = (agent = context.agent) => agent.call("bb_inspect", { what: "downloads" });

  /** The content of the one file that a reply announces. */
  function announced(reply) {
    const paths = [...reply.matchAll(/^\[download: (".*") /gm)].map(([, path]) => JSON.parse(path));
    expect(paths, reply).toEqual([expect.stringContaining(stack.home)]);
    return readFileSync(paths[0], "utf8");
  }

  function zip(content, path?) {
    const answer = () => new Response(content, { headers: { "content-type": "application/zip" } });
    return site.route(() => Bun.sleep(100).then(answer), { path });
  }

  // A new profile's first download can take longer than a reply waits.
  beforeAll(async () => {
    const early = await (await stack.agent()).bind("work");
    await early.go(zip("PK", "/first.zip"));
    await eventually(async () => /first\.zip" \d/.test(await listed(early)));
    await early.close();
  });

  test("navigating to a ZIP is a download and no error, and a second one gets its own path", async () => {
    const url = zip("PK first", "/report.zip");

    const first = await context.agent.go(url);
    zip("PK second", "/report.zip");
    const second = await context.agent.go(url);

    expect([announced(first), announced(second)]).toEqual(["PK first", "PK second"]);
    expect(second).toContain("report (1).zip");
  });

  test.each([
    ["a link", (url) => `<a href="${url}">Get</a>`],
    ["a download link", (url) => `<a href="${url}" download="named.zip">Get</a>`],
    ["a redirect", (url) => `<a href="${site.route(() => Response.redirect(url))}">Get</a>`],
    ["a link to a new tab", (url) => `<a href="${url}" target="_blank">Get</a>`],
    ["window.open", (url) => `<button onclick="window.open('${url}')">Get</button>`],
    ["a posted form", (url) => `<form method="post" action="${url}"><button>Get</button></form>`],
    [
      "a frame of another site",
      (url) => `<iframe src="${site.page(`<a href="${url}">Get</a>`, { host: "other.test" })}"></iframe>`,
    ],
    ["a data address", () => `<a download="data.txt" href="data:text/plain,content">Get</a>`],
    [
      "a blob",
      (url) => `<button onclick="get()">Get</button><script>async function get() {
        const href = URL.createObjectURL(await (await fetch("${url}")).blob());
        Object.assign(document.createElement("a"), { href, download: "export.csv" }).click();
      }</script>`,
    ],
  ])("from %s is in the click's reply, and leaves no empty tab", async (_, html) => {
    await context.open(html(zip("content")));

    const reply = await context.agent.act(["click", '"Get"']);

    expect(announced(reply)).toBe("content");
    expect(reply).not.toMatch(/new tab|pending|downloading/);
    expect((await context.agent.call("bb_tabs")).match(/^tab=/gm)).toHaveLength(1);
  });

  test("one that outlasts the action is awaited through bb_inspect", async () => {
    const { promise: released, resolve: release } = Promise.withResolvers();
    const body = async function* () {
      yield "start ".repeat(500);
      await released;
      yield "end";
    };
    const url = site.route(
      () => new Response(body, { headers: { "content-disposition": "attachment; filename=long.txt" } }),
    );
    await context.open(`<a href="${url}">Get</a>`);

    const reply = await context.agent.act(["click", '"Get"']);
    const waiting = listed();
    release();

    expect(reply).toContain("[downloading: ");
    expect(announced(await waiting)).toEndWith("start end");
  });

  test("one is still listed when its tab has been closed", async () => {
    const agent = await (await stack.agent()).bind("work");
    await agent.call("bb_tabs", { url: zip("PK", "/kept.zip") });
    await eventually(async () => (await listed(agent)).includes("kept.zip"));
    await agent.call("bb_tabs", { action: "close" });

    expect(await listed(agent)).toMatch(/kept\.zip" 2 B/);
  });

  test("a failed one says why", async () => {
    await context.open(`<a href="/absent.pdf" download>Get</a>`);

    expect(await context.agent.act(["click", '"Get"'])).toMatch(/\[download: .*failed: SERVER_BAD_CONTENT/);
  });

  test("the person's own, and another conversation's, are never shown", async () => {
    const persons = await context.browser.open(site.page(`<a href="${zip("mine", "/persons.zip")}">Get</a>`));
    const other = await (await stack.agent()).bind("work");

    await persons.click("Get");
    await other.go(zip("theirs", "/others.zip"));
    await eventually(() =>
      context.browser.inWorker(async () => (await chrome.downloads.search({ query: ["persons.zip"] })).length),
    );

    expect(await listed()).not.toMatch(/persons|others/);
    expect((await listed(other)).match(/\w+\.zip"/g)).toEqual(['others.zip"']);
  });
});

// In one mode only, because bb_inspect waits a while for a download that does not end.
describe("a download that Chrome holds", () => {
  const context = useAgent();

  test("is said to wait for the person, and is not announced as saved", async () => {
    // Chrome holds an archive that came over plain HTTP, unless its host is a loopback address by name.
    const archive = () => new Response("PK", { headers: { "content-type": "application/zip" } });
    await context.open(`<a href="${context.site.route(archive, { host: "plain.test", path: "/held.zip" })}">Get</a>`);

    expect(await context.agent.act(["click", '"Get"'])).not.toContain("[download: ");
    const held = () => chrome.downloads.search({}).then(([item]) => item?.filename && item.bytesReceived);
    await eventually(() => context.browser.inWorker(held));
    await context.browser.inWorker(() => {
      const { search } = chrome.downloads;
      globalThis.searches = 0;
      chrome.downloads.search = (query) => ++searches && search(query);
    });
    const line = await context.agent.call("bb_inspect", { what: "downloads" });

    expect(line).toContain('held.zip" has arrived, but Chrome is checking it or waits for the person to keep it');
    // Waiting the whole time would ask Chrome about it ten times or more.
    expect(await context.browser.inWorker(() => searches)).toBeLessThan(4);
  });
});
