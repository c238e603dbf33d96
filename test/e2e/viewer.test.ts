import { beforeAll, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "fast-png";
import { EXTENSION_ORIGIN, eventually, useStack } from "../harness";
import { pixelsOf } from "../harness/images";
import { openPopup, press, shows } from "../harness/person";
import { plant, recordings } from "../harness/recordings";

const stack = useStack();
const { site } = stack;
const VIEWER = `${EXTENSION_ORIGIN}/viewer.html`;
const AXE = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");
const HOSTILE = `</script><img src=x onerror="document.title='run'"><!--<script>`;
const PNG = encode({ width: 160, height: 100, data: new Uint8Array(160 * 100 * 4).fill(200) });
let browser: Awaited<ReturnType<typeof stack.launch>>;

beforeAll(async () => {
  // Headed, because only then is an agent's tab truly in the background.
  browser = await stack.launch("work", { headed: true });
});

const textsOf = (page, selector) =>
  page.evaluate((selector) => [...document.querySelectorAll(selector)].map((one) => one.innerText), selector);
const atStep = (page, n) => eventually(async () => (await textsOf(page, ".detail h2")).join() === n);

async function key(page, key) {
  for (const type of ["keyDown", "keyUp"]) await page.send("Input.dispatchKeyEvent", { type, key });
}

async function expectAccessible(page) {
  await page.send("Runtime.evaluate", { expression: AXE });
  for (const value of ["light", "dark"]) {
    await page.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
    const faults = await page.evaluate(async () =>
      (await axe.run()).violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      ),
    );
    expect(faults).toEqual([]);
  }
}

function plantHostile() {
  const mark = { action: 0, x: 0.5, y: 0.25, width: 0.25, height: 0.5 };
  const actions = [{ do: "fill", target: HOSTILE, value: HOSTILE }];
  return plant(stack, {
    meta: { client: HOSTILE, folder: HOSTILE },
    steps: [
      { actions, url: `javascript:${HOSTILE}`, title: HOSTILE, args: { [HOSTILE]: HOSTILE }, reply: "replies/1.txt" },
      { actions: [{ do: "click", target: "Go" }] },
      {
        error: "covered",
        actions: [
          { do: "click", target: "Pay", outcome: "failed" },
          { do: "wait", outcome: "skipped" },
        ],
      },
      {},
      { kind: "frame", step: 1, file: "frames/1.png", marks: [mark] },
      { kind: "frame", step: 2, file: "frames/1.png", when: "before", marks: [mark] },
      { kind: "frame", step: 2, file: "frames/2.png", action: 0 },
      { kind: "frame", step: 2, file: "frames/2.png" },
    ],
    files: { "replies/1.txt": `réponse ${HOSTILE}`, "frames/1.png": PNG, "frames/2.png": PNG },
  });
}

async function expectReplay(page) {
  await shows(page, `réponse ${HOSTILE}`);
  const place = () => {
    const [image, mark] = [".picture img", ".mark"].map((one) => document.querySelector(one).getBoundingClientRect());
    return (
      image.height && [(mark.x - image.x) / image.width, mark.height / image.height].map((part) => part.toFixed(2))
    );
  };
  expect(await eventually(() => page.evaluate(place))).toEqual(["0.50", "0.50"]);
  expect(await page.evaluate(() => document.querySelectorAll("img[src=x], a[href^=javascript]").length)).toBe(0);
  await expectAccessible(page);

  await key(page, "ArrowRight");
  await atStep(page, "Step 2");
  const showsFrame = (caption, marks) =>
    eventually(async () =>
      Bun.deepEquals(
        [await textsOf(page, ".address > :last-child"), await textsOf(page, ".screen .pin")],
        [[caption], marks],
      ),
    );
  await showsFrame("Before", ["1"]);
  await key(page, "ArrowRight");
  await showsFrame("After action 1", []);
  await press(page, ".film button:last-child");
  await showsFrame("After", []);
  await expectAccessible(page);
  await key(page, "e");
  await atStep(page, "Step 3");
  await expectAccessible(page);
  await page.evaluate(() => document.activeElement.blur());
  await key(page, " ");
  await atStep(page, "Step 4");
  await key(page, "Home");
  await atStep(page, "Step 1");
}

test("bb view opens a replay that steps by keyboard, marks the element and shows text as text", async () => {
  const id = plantHostile();
  expect((await stack.bb("view", id)).stdout).toBe('The viewer is open in "work".\n');
  const page = await browser.target(`viewer.html#replay/${id}`);
  await expectReplay(page);
  await press(page, "Delete…");
  await page.click("Delete this recording");
  await eventually(() => !existsSync(join(stack.bbHome, "recordings", id)));
  await page.close();
});

test("an export is the same replay in one file, and needs neither the recording nor a network", async () => {
  const id = plantHostile();
  const file = join(stack.folder, "run.html");
  await stack.bb("recordings", "export", id, "--out", file);
  await stack.bb("recordings", "delete", id);
  const page = await browser.open(`file://${file}`);
  await expectReplay(page);
  const blocked = await page.evaluate(
    (url) =>
      fetch(url, { mode: "no-cors" }).then(
        () => false,
        () => true,
      ),
    site.origin,
  );
  expect([blocked, await page.evaluate(() => document.title)]).toEqual([true, `Recording ${id}`]);
  await page.close();
});

test("the list searches and filters, and holds no other profile's recordings", async () => {
  const agent = await (await stack.agent({ name: "own-agent" })).bind("work");
  await agent.close();
  const [own] = await recordings(stack, "list");
  plant(stack, { meta: { client: "shopper", folder: "/shop" }, steps: [{ url: "https://shop.example/cart" }] });
  plant(stack, { meta: { client: "shopper", folder: "/other" }, steps: [{ error: "covered" }] });
  const foreign = plant(stack, {
    meta: { client: "stranger", server: undefined, profile: { id: "profile:x", label: "work" } },
  });

  const page = await browser.open(`${VIEWER}#list`);
  const lists = (...folders) =>
    eventually(async () => Bun.deepEquals(await textsOf(page, "tbody .muted.small"), folders));
  const choose = (noun, value) =>
    page.evaluate(
      (noun, value) =>
        Object.assign(document.querySelector(`[aria-label="Filter by ${noun}"]`), { value }).dispatchEvent(
          new Event("change"),
        ),
      noun,
      value,
    );
  await lists(own.folder, "/other", "/shop");
  await expectAccessible(page);
  await choose("client", "shopper");
  await lists("/other", "/shop");
  await press(page, "With failures");
  await lists("/other");
  await press(page, "With failures");
  await choose("folder", "/shop");
  await lists("/shop");
  await choose("folder", "");
  await press(page, "Search");
  await page.type("CART shop.ex");
  await lists("/shop");

  await page.evaluate((id) => location.assign(`#replay/${id}`), foreign);
  await shows(page, "This profile has no such recording");
  expect((await stack.bb("view", foreign)).stderr).toContain("is not running");
  await page.close();
});

test("bb view shows a recording in its own profile, under today's label, and refuses another", async () => {
  await (await (await stack.agent()).bind("work")).close();
  const [own] = await recordings(stack, "list");
  const { profile } = JSON.parse(readFileSync(join(stack.bbHome, "recordings", own.id, "meta.json"), "utf8"));
  const id = plant(stack, { meta: { server: undefined, profile: { ...profile, label: "former" } } });

  const refused = await stack.bb("view", id, "--profile", "personal");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('belongs to the profile "work"')]);
  expect((await stack.bb("view", id, "--profile", "Work")).stdout).toBe('The viewer is open in "work".\n');
  await (await browser.target(`viewer.html#replay/${id}`)).close();
});

test("two runs are aligned, and open at their first divergence", async () => {
  const run = (...targets) =>
    plant(stack, {
      meta: { client: "compared" },
      steps: targets.map((target) => ({ actions: [{ do: "click", target }] })),
    });
  const ids = [run("Cart", "Pay", "Done"), run("Cart", "Coupon", "Pay", "Help")];
  const page = await browser.open(`${VIEWER}#list`);
  for (const id of ids) await press(page, `Pick ${id} to compare`);
  await page.click("Compare");
  await shows(page, "2 differences");
  expect(await textsOf(page, ".rows .verdict")).toEqual([
    "",
    "First divergence\nonly on the right",
    "",
    "another action",
  ]);
  await atStep(page, "Step 2");
  await key(page, "d");
  await atStep(page, "Step 3,Step 4");
  await expectAccessible(page);

  await stack.bb("recordings", "delete", ids[0]);
  await page.evaluate(() => location.assign("#list"));
  await shows(page, "Tick two to compare them");
  await page.close();
});

test("a long name in a narrow window covers nothing beside it", async () => {
  const id = plant(stack, { meta: { client: "Unbroken".repeat(7), startedAt: 1000, endedAt: undefined } });
  const page = await browser.open(`${VIEWER}#replay/${id}`);
  await page.send("Emulation.setDeviceMetricsOverride", {
    width: 420,
    height: 700,
    deviceScaleFactor: 1,
    mobile: false,
  });
  await shows(page, "interrupted");
  const [heading, state] = await page.evaluate(() =>
    [".bar h1", ".bar .status"].map((one) => document.querySelector(one).getBoundingClientRect().right),
  );
  expect(state).toBeLessThanOrEqual(heading);
  await page.close();
});

test("5,000 steps come in pieces, and only those in sight are drawn", async () => {
  const steps = Array.from({ length: 5000 }, (_, at) => ({
    actions: [{ do: "fill", target: `field ${at + 1}`, value: "é".repeat(500) }],
    error: at === 4320 ? "covered" : undefined,
  }));
  const page = await browser.open(`${VIEWER}#replay/${plant(stack, { steps })}`);
  await shows(page, "1 / 5000");
  await key(page, "e");
  await eventually(async () => (await textsOf(page, "[aria-selected=true]")).join().includes("field 4321"));
  expect((await textsOf(page, "[role=option]")).length).toBeLessThan(100);
  await page.close();
});

test("a long list is drawn in parts", async () => {
  const ids = Array.from({ length: 250 }, (_, at) => plant(stack, { meta: { client: "many", folder: `/job${at}/` } }));
  const page = await browser.open(`${VIEWER}#list`);
  const draws = (rows) => eventually(async () => (await textsOf(page, "tbody tr")).length === rows);
  await press(page, "Search");
  await page.type("many");
  await shows(page, "250 recordings");
  await draws(200);
  await press(page, "Show older recordings");
  await draws(250);
  expect(await textsOf(page, "table + button")).toEqual([]);
  await page.close();
  await stack.bb("recordings", "delete", ...ids);
});

test("the tile of a conversation without a tab says so, until one opens", async () => {
  const agent = await (await stack.agent()).bind("work");
  const page = await browser.open(`${VIEWER}#live`);
  await shows(page, "No tab is open");
  await expectAccessible(page);
  await agent.go(site.page("<title>First tab</title>"));
  await shows(page, "First tab");
  expect(await textsOf(page, "p.window")).toEqual([]);
  await Promise.all([page.close(), agent.close()]);
});

test("the live view follows an agent's tab and steps, pauses and stops it, and streams only while open", async () => {
  const agent = await (await stack.agent({ name: "live-agent" })).bind("work");
  await agent.go(
    site.page(`<title>Shop</title><body style="background:red">
      <button onclick="document.body.style.background='blue'">Paint</button>`),
  );
  const popup = await openPopup(browser);
  await press(popup, "Watch and replay");
  const page = await browser.target("viewer.html");
  const showsColour = (colour) =>
    eventually(async () => {
      const data = await page.evaluate(() => document.querySelector(".window img").src.split(",")[1]);
      return pixelsOf({ data, mimeType: "image/jpeg" }).find(colour).count > 10_000;
    });
  await showsColour("red");

  // The tile moves on while the call is still running.
  const steps = [
    { do: "click", target: "Paint" },
    { do: "wait", value: "Never" },
  ];
  const running = agent.try("bb_act", { steps });
  await showsColour("blue");
  await eventually(() => page.evaluate(() => document.querySelector("[aria-label=Running]") !== null));
  await press(page, "Pause");
  expect((await running).text).toStartWith("stopped_by_user");
  await shows(page, "stopped_by_user");
  await expectAccessible(page);
  await press(page, "Resume");
  await eventually(() => agent.view());

  await browser.inWorker(() => {
    const send = chrome.debugger.sendCommand;
    globalThis.captures = 0;
    chrome.debugger.sendCommand = (...call) => {
      if (call[1] === "Page.captureScreenshot") globalThis.captures++;
      return send(...call);
    };
  });
  const captures = () => browser.inWorker(() => globalThis.captures);
  await eventually(captures);
  await page.click("Recordings");
  await shows(page, "Tick two");
  // Counted against the page's own clock: several frames' time passes with none taken.
  const quiet = async () => {
    const before = await captures();
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 700)));
    return (await captures()) === before;
  };
  await eventually(quiet);

  await page.click("a[href='#live']");
  await press(page, "Stop");
  await shows(page, "No agent is using this profile");
  expect((await agent.try("bb_snapshot")).isError).toBe(true);
  await Promise.all([page.close(), popup.close(), agent.close()]);
});

test("the popup's switch turns full recording on and off for a conversation under way", async () => {
  const agent = await (await stack.agent()).bind("work");
  const popup = await openPopup(browser);
  await agent.go(site.page("<input aria-label=Note>"));
  for (const [state, value] of [
    [true, "kept"],
    [false, "dropped"],
  ]) {
    await press(popup, "Full recording");
    await eventually(() => popup.evaluate((state) => document.body.innerText.includes("Steps only") !== state, state));
    await agent.act(["fill", 'textbox "Note"', value]);
    await eventually(async () => (await recordings(stack, "show", "last")).frames);
  }
  const { steps } = await recordings(stack, "show", "last");
  expect(steps.slice(2).map(({ actions, frames }) => [actions[0].value, frames.length])).toEqual([
    [undefined, 0],
    ["kept", 1],
    [undefined, 0],
  ]);
});
