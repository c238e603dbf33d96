import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, inBothModes, refOf } from "../harness";

const WORKS = `<button onclick="record('works')">Works</button>`;

inBothModes("surviving", (context) => {
  const { open, site, stack } = context;
  const act = (...steps) => context.agent.act(...steps);
  const answer = (accept, text) => context.agent.call("bb_dialog", { accept, text });
  const activeTitles = async () => (await context.browser.tabs()).filter(({ active }) => active).map(({ url }) => url);
  const ownTab = async (url) => (await context.browser.tabs()).find((tab) => tab.url === url);
  async function stillWorks() {
    site.take();
    await open(WORKS);
    await act(["click", '"Works"']);
    expect(site.take()).toEqual(["works"]);
  }

  test("a dialog is in the reply, other tabs go on, and its answer shows the result", async () => {
    await open(
      `<button onclick="out.textContent = confirm('Sure?') + ' ' + prompt('Name?', 'Ada')">Ask</button><p id=out></p>`,
    );
    expect(await act(["click", '"Ask"'])).toContain('[dialog: confirm "Sure?"');
    expect(await context.agent.fail("bb_snapshot")).toMatch(/^dialog_open: .*Sure\?/);
    const other = await (await stack.agent()).bind("work");
    expect(await other.go(site.page("Elsewhere", { host: "a.test" }))).toContain("Elsewhere");
    await other.close();
    expect(await answer(true)).toContain('prompt "Name?" ="Ada"');
    expect(await answer(true, "Bo")).toContain("+ true Bo");
    expect(await context.agent.fail("bb_dialog", { accept: true })).toStartWith("not_found");
  });

  test("a page that redirects itself can be read and left at any moment", async () => {
    const hop = (to, host) =>
      site.page(`Hop<script>setTimeout(() => location.replace("${to}"), 60)</script>`, { host });
    const first = hop(hop(site.page("Hop"), "a.test"), "b.test");
    for (const [tool, args] of [["bb_read"], ["bb_navigate", { url: "back" }]]) {
      for (const delay of [0, 30, 60]) {
        await open("Hop");
        await context.agent.go(first);
        await Bun.sleep(delay);
        expect(await context.agent.call(tool, args)).toStartWith("<page");
      }
    }
    await eventually(async () => (await open("Settled")).includes("Settled"));
  });

  test("a page's own redirect does not take the place of a navigation that is under way", async () => {
    const asked = Promise.withResolvers();
    const signal = site.route(() => asked.promise.then(() => new Response()));
    const wanted = site.route(async () => {
      asked.resolve();
      await eventually(() => site.recorded.length);
      return new Response("Wanted");
    });
    await open(`Old<script>const leave = () => { location = "${site.page("Other")}"; record("left") };
      fetch("${signal}", { mode: "no-cors" }).then(leave)</script>`);
    expect(await context.agent.go(wanted)).toContain("Wanted");
  });

  test("a dialog that comes before a field is filled does not pass for success", async () => {
    await context.open(`<input aria-label=First onchange="confirm('Keep?')"><input aria-label=Second>`);
    const reply = await act(["fill", '"First"', "x"], ["fill", '"Second"', "y"]);
    expect(reply).toMatch(/^\[dialog: confirm "Keep\?".*\n\[cut short: .* step 2 /);
    expect(await answer(true)).toContain('textbox "Second"]');
  });

  test("a dialog from a timer, from a frame or while loading", async () => {
    await open(
      `<button onclick="setTimeout(() => record(confirm('Late')), 300)">Ask</button><iframe src="${site.page(`<button onclick="alert('Framed')">In</button>`, { host: "a.test" })}"></iframe>`,
    );
    expect(await context.agent.refused(["click", '"Ask"'], ["click", '"Ask"'])).toMatch(
      /^dialog_open: Step 2 [\s\S]*"Late"/,
    );
    await answer(false);
    expect(site.take()).toEqual([false]);
    expect(await act(["click", '"In"'])).toContain('"Framed"');
    await answer(true);
    expect(await open("<script>alert('Early')</script><p>Loaded")).toContain('alert "Early"');
    expect(await answer(true)).toContain("Loaded");
  });

  test("beforeunload is reported, and staying loses nothing", async () => {
    await open(`<input aria-label=Draft><script>onbeforeunload = (e) => e.preventDefault()</script>`);
    await act(["click", '"Draft"'], ["type", null, "unsaved"]);
    const next = site.page("Next page");
    expect(await context.agent.go(next)).toContain("[dialog: beforeunload");
    await answer(false);
    expect(await context.agent.view()).toContain('="unsaved"');
    await context.agent.go(next);
    expect(await context.agent.fail("bb_navigate", { url: site.page("Another") })).toStartWith("dialog_open");
    expect(await answer(true)).toContain("Next page");
  });

  test("a link to a new tab opens in the background, owned and announced", async () => {
    const next = site.route((request) => new Response(`From ${request.headers.get("referer")}`));
    await open(
      `<a target=_blank href="${next}">Out</a><button onclick="window.open('${next}', '_blank', 'noopener')">Script</button>`,
    );
    await context.browser.open(site.page("Mine"));
    await context.browser.inWorker(() => {
      globalThis.activations = 0;
      chrome.tabs.onActivated.addListener(() => activations++);
    });
    for (const name of ["Out", "Script"]) {
      const tab = Number(/\[new tab: tab=(\d+)/.exec(await act(["click", `"${name}"`]))[1]);
      expect(await context.agent.view({ tab })).toContain(`From ${site.origin}/p`);
      await context.agent.call("bb_tabs", { action: "close", tab });
    }
    expect(await context.browser.inWorker(() => activations)).toBe(0);
  });

  for (const [kind, features] of [
    ["popup", "width=400,height=400"],
    ["tab", ""],
  ]) {
    test(`a sign-in ${kind} is owned and can talk to its opener, and the person's tab is put back`, async () => {
      const login = site.page(`<button onclick="opener.postMessage('token', '*'); window.close()">Approve</button>`, {
        host: "a.test",
      });
      await open(
        `<button onclick="window.open('${login}', '${kind}', '${features}')">Sign in</button><p id=out></p><script>onmessage = (e) => out.textContent = e.data</script>`,
      );
      const before = await activeTitles();
      const tab = Number(/\[new tab: tab=(\d+)/.exec(await act(["click", '"Sign in"']))[1]);
      expect(await activeTitles()).toEqual(expect.arrayContaining(before));
      await act(["click", refOf(await context.agent.view({ tab }), "Approve")]);
      expect(await act(["wait", null, "token"])).toContain("+ token");
      await eventually(async () => !(await context.agent.call("bb_tabs")).includes(`tab=${tab} "`));
    });
  }

  test("the print dialog stays closed, and the page goes on", async () => {
    await open(`<button onclick="window.print(); record('after')">Print</button>`);
    expect(await act(["click", '"Print"'])).toContain("[print: ");
    expect(site.take()).toEqual(["after"]);
  });

  test("network errors and HTTP errors are told truly", async () => {
    expect(await context.agent.fail("bb_navigate", { url: "http://nowhere.invalid/" })).toMatch(
      /^navigation_failed: .*ERR_NAME_NOT_RESOLVED/,
    );
    expect(await context.agent.fail("bb_snapshot")).toStartWith("navigation_failed");
    expect(await open("<h1>Gone</h1>", { status: 404 })).toMatch(/# Gone[\s\S]*\[status: HTTP 404\]/);
    expect(
      await context.agent.fail("bb_navigate", { url: site.route(() => new Response(null, { status: 500 })) }),
    ).toContain("HTTP 500");
    await open(
      `<a href="http://nowhere.invalid/">Dead</a><a href="${site.route(() => new Response(null, { status: 204 }))}">Empty</a><a href="#x">Here</a>`,
    );
    expect(await act(["click", '"Empty"'])).toBe("nothing changed");
    expect(await act(["click", '"Here"'])).toContain("#x");
    expect(await context.agent.refused(["click", '"Dead"'])).toStartWith("navigation_failed");
    expect(await context.agent.go("back")).toContain("[Dead]");
    await stillWorks();
  });

  test("back, forward and reload", async () => {
    await open("<p>One</p>");
    await open(`<p>Two</p><script>record("loaded")</script>`, { host: "a.test" });
    expect(await context.agent.go("back")).toContain("One");
    expect(await context.agent.go("forward")).toContain("Two");
    expect(await context.agent.fail("bb_navigate", { url: "forward" })).toStartWith("not_found");
    site.take();
    expect(await context.agent.go("reload")).toContain("Two");
    expect(site.take()).toEqual(["loaded"]);
    expect(await context.agent.go("about:blank")).toMatch(/url="about:blank".*\n<\/page>$/);
  });

  test("an endless loop is reported, and the next navigation works", async () => {
    await open(`<button onclick="for (;;);">Hang</button>`, { host: "frozen.test" });
    expect(await context.agent.refused(["click", '"Hang"'])).toStartWith("page_unresponsive");
    expect(await context.agent.fail("bb_snapshot")).toStartWith("page_unresponsive");
    expect(await open("<p>Same site</p>", { host: "frozen.test" })).toContain("Same site");
    await stillWorks();
  });

  test("a frozen frame does not stop the rest of the page", async () => {
    const frame = site.page("<script>onmessage = () => { record('hanging'); for (;;); }</script>", {
      host: "stuck.test",
    });
    await open(`<button onclick="frames[0].postMessage(0, '*')">Hang</button>${WORKS}<iframe src="${frame}"></iframe>`);
    await act(["click", '"Hang"']);
    await eventually(() => site.take().includes("hanging"));
    await act(["click", '"Works"']);
    expect(await context.agent.view()).toContain("not responding");
    expect(site.take()).toEqual(["works"]);
  });

  test("a crashed tab says so, and reloading works", async () => {
    const url = site.page("<p>Fragile</p>", { host: "crash.test" });
    await context.agent.go(url);
    (await context.browser.target(url)).send("Page.crash").catch(() => {});
    await eventually(async () => (await context.agent.try("bb_snapshot")).text.startsWith("page_crashed"));
    expect(await context.agent.go("reload")).toContain("Fragile");
  });

  test("a discarded tab says so, and reloading works", async () => {
    const url = site.page("<p>Asleep</p>", { host: "discard.test" });
    await context.agent.go(url);
    await context.browser.inWorker((id) => chrome.tabs.discard(id), (await ownTab(url)).id);
    expect(await context.agent.fail("bb_snapshot")).toContain("discarded");
    expect(await context.agent.go("reload")).toContain("Asleep");
    await stillWorks();
  });

  test("work goes on when a password manager adds its frame", async () => {
    const folder = join(stack.home, "manager");
    mkdirSync(folder);
    const manifest = {
      manifest_version: 3,
      name: "manager",
      version: "1",
      content_scripts: [{ matches: ["http://login.test/*"], js: ["add.js"] }],
      web_accessible_resources: [{ resources: ["menu.html"], matches: ["<all_urls>"] }],
    };
    writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
    writeFileSync(join(folder, "menu.html"), "<p>Vault</p>");
    writeFileSync(
      join(folder, "add.js"),
      `const add = () => document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" })
        .append(Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") }));
      add(); addEventListener("focusin", add);`,
    );
    await context.browser.send("Extensions.loadUnpacked", { path: folder });
    const view = await open(
      `<input id=u aria-label=User><input id=c aria-label=City><button onclick="record(u.value + c.value)">Next</button>`,
      { host: "login.test" },
    );
    for (const round of ["1", "2", "3"]) {
      const reply = await act(
        ["fill", refOf(view, "User"), "ada"],
        ["fill", '"City"', ""],
        ["type", '"City"', `oslo${round}`],
        ["click", '"Next"'],
      );
      expect(reply).not.toContain("Vault");
    }
    expect(site.take()).toEqual(["adaoslo1", "adaoslo2", "adaoslo3"]);
  });
});
