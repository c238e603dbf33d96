import { afterEach, describe, expect, test } from "bun:test";
import { eventually, useAgent } from "../harness";
import { pixelsOf } from "../harness/images";

const context = useAgent({ headed: true });
const { site } = context;
const emulate = (settings) => context.agent.call("bb_emulate", settings);
const ALL = {
  viewport: "500x400",
  colorScheme: "dark",
  locale: "de_de",
  timezone: "asia/tokyo",
  location: "35.6, 139.7",
};
const EMULATED = { dark: true, language: "de-DE", number: "1.000,5", zone: "Asia/Tokyo", place: "35.6,139.7" };

const FACTS = `<script>async function facts() {
  const { state } = await navigator.permissions.query({ name: "geolocation" });
  const position = state == "granted" && (await new Promise((got) => navigator.geolocation.getCurrentPosition(got)));
  return {
    width: innerWidth, dark: matchMedia("(prefers-color-scheme: dark)").matches, language: navigator.language,
    number: (1000.5).toLocaleString(), zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    place: position && position.coords.latitude + "," + position.coords.longitude,
  };
}</script><button onclick="facts().then(record)">Facts</button>`;

async function facts(agent = context.agent) {
  await agent.act(["click", 'button "Facts"']);
  return eventually(() => site.take()[0]);
}

afterEach(() => emulate({ reset: true }));

test("settings take effect at once, last through navigation, add up, and end with reset", async () => {
  await context.open(FACTS);
  const usual = await facts();
  expect(await emulate(ALL)).toContain("viewport=500x400 colorScheme=dark locale=de-DE timezone=Asia/Tokyo");
  expect(await facts()).toMatchObject({ ...EMULATED, width: 500 });
  await emulate({ viewport: "600x400" });
  await context.open(FACTS, { host: "localhost" });
  expect(await facts()).toEqual({ ...EMULATED, width: 600 });
  expect(await emulate({ reset: true })).toContain("emulates nothing");
  expect(await facts()).toEqual(usual);
});

test("a frame of another origin is emulated too", async () => {
  await context.open("Page");
  await emulate(ALL);
  await context.open(`<iframe allow=geolocation src="${site.page(FACTS, { host: "localhost" })}"></iframe>`);
  expect(await facts()).toMatchObject(EMULATED);
});

test("a device changes what the server and the page see, and screenshot pixels still hit", async () => {
  await context.open("Page");
  await emulate({ device: "iphone", locale: "fr-FR" });
  const button = `<button onclick="record([screen.width, devicePixelRatio, navigator.maxTouchPoints])"
    style="margin:200px;width:40px;height:40px;background:red;border:0"></button>`;
  for (const head of ['<meta name=viewport content="width=device-width">', ""]) {
    await context.open(`${head}<body style="height:3000px">${button}`);
    for (const full of [false, true]) {
      const { x, y } = pixelsOf((await context.agent.try("bb_screenshot", { full })).images[0]).find("red");
      await context.agent.act(["click", `${x},${y}`]);
      expect(site.take()).toEqual([[390, 3, 5]]);
    }
  }
  const echo = site.route(
    ({ headers }) => new Response(`${headers.get("accept-language")} ${headers.get("user-agent")}`),
  );
  expect(await context.agent.go(echo)).toMatch(/fr-FR.*iPhone/);
  await emulate({ device: "android", locale: "" });
  expect(await context.agent.go(echo)).toMatch(/en-US.*Android/);
});

test("offline cuts the page off, and can be undone from the error page", async () => {
  const url = site.page(
    "<button onclick=\"fetch('/slow').catch(() => (this.textContent = 'Online: ' + navigator.onLine))\">Get</button>",
  );
  await context.agent.go(url);
  await emulate({ network: "offline" });
  expect(await context.agent.act(["click", 'button "Get"'])).toContain("Online: false");
  expect(await context.agent.fail("bb_navigate", { url })).toContain("INTERNET_DISCONNECTED");
  await emulate({ network: "online" });
  expect(await context.agent.go(url)).toContain('"Get"');
});

test("a slow network is what the page sees, on the next site too", async () => {
  await context.open("Page");
  await emulate({ network: "3g" });
  await context.open(`<button onclick="record(navigator.connection.effectiveType)">Facts</button>`, {
    host: "localhost",
  });
  expect(await facts()).toBe("3g");
});

// Chrome slows a renderer down from a thread of its own, which Linux shows by name.
test.if(process.platform === "linux")("a slow CPU lasts until it is reset", async () => {
  const isThrottled = async () => {
    const { processInfo } = await context.browser.send("SystemInfo.getProcessInfo");
    const pids = processInfo.map(({ id }) => id).join();
    return Bun.spawnSync(["ps", "-L", "-o", "comm=", "-p", pids]).stdout.includes("CPUThrottling");
  };
  await context.open("Page");
  await emulate({ cpu: 2 });
  await eventually(isThrottled);
  await emulate({ reset: true });
  await eventually(async () => !(await isThrottled()));
});

test("a bad value is named, and changes nothing", async () => {
  await context.open(FACTS);
  const usual = await facts();
  expect(await context.agent.fail("bb_emulate", { viewport: "4000x4000@4" })).toContain("40 megapixels");
  const bad = { viewport: "9x9", locale: "not a tag", timezone: "Mars/Base", location: "91,0", cpu: 0 };
  for (const [name, value] of Object.entries(bad)) {
    const reply = await context.agent.fail("bb_emulate", { colorScheme: "dark", [name]: value });
    expect(reply).toStartWith(`invalid_arguments: ${name}`);
  }
  expect(await facts()).toEqual(usual);
});

test("settings come back when the debugger is attached again", async () => {
  await context.open(`<title>Detached</title>${FACTS}`);
  await emulate(ALL);
  await context.browser.inWorker(async () => {
    const [{ id }] = await chrome.tabs.query({ title: "Detached" });
    await chrome.debugger.detach({ tabId: id });
  });
  await eventually(() => context.agent.view());
  expect(await facts()).toEqual({ ...EMULATED, width: 500 });
});

test("a tab that the person takes back is as it was", async () => {
  const agent = await (await context.stack.agent()).bind("work");
  const url = site.page(`<title>Taken</title>${FACTS}`);
  await agent.go(url);
  const { width, ...usual } = await facts(agent);
  await agent.call("bb_emulate", { ...ALL, cpu: 2, network: "4g" });
  await context.browser.inWorker(async () => {
    const [{ id }] = await chrome.tabs.query({ title: "Taken" });
    await chrome.tabs.ungroup(id);
    await chrome.tabs.update(id, { active: true });
  });
  const page = await context.browser.target(url);
  await eventually(async () => Bun.deepEquals(await page.evaluate(() => facts()), { ...usual, width }));
  await page.close();
});

describe("a process that also serves a tab of the person's", () => {
  const WIDE = { timezone: "Asia/Tokyo", locale: "de-DE" };
  const TOKYO = "Asia/Tokyo 1.000,5";
  const clock = () => `${Intl.DateTimeFormat().resolvedOptions().timeZone} ${(1000.5).toLocaleString()}`;
  const CLOCK = `<button onclick="record(clock())">Facts</button><script>clock = ${clock}</script>`;
  const frameOf = (html, host) => `<iframe src="${site.page(html, { host })}"></iframe>`;
  const newAgent = async () => (await context.stack.agent()).bind("work");

  test("is left alone when a frame of the agent's page is in it, or comes into it", async () => {
    const agent = await newAgent();
    const persons = await context.browser.open(site.page("Mine", { host: "mail.test" }));
    const usual = await persons.evaluate(clock);
    const url = site.page(CLOCK + frameOf("Embedded", "mail.test"), { host: "app.test" });
    await agent.go(url);
    expect(await agent.call("bb_emulate", WIDE)).toContain("are off in a frame of mail.test");
    expect([await facts(agent), await persons.evaluate(clock)]).toEqual([TOKYO, usual]);
    await agent.go(site.page("Away", { host: "away.test" }));
    await agent.go(url);
    expect([await facts(agent), await persons.evaluate(clock)]).toEqual([TOKYO, usual]);
    await Promise.all([persons.close(), agent.close()]);
  });

  test("loses the settings while a frame of the person's is in it, and refuses new ones", async () => {
    const agent = await newAgent();
    await agent.go(site.page(CLOCK, { host: "widget.test" }));
    const usual = await facts(agent);
    await agent.call("bb_emulate", WIDE);
    const { promise: told, resolve } = Promise.withResolvers();
    const html = `<script src="/record.js"></script><script>record((${clock})())</script>`;
    const framed = site.route(() => told.then(() => new Response(html, { headers: { "content-type": "text/html" } })), {
      host: "widget.test",
    });
    const persons = await context.browser.open(site.page("Mine", { host: "blog.test" }));
    await persons.evaluate(
      (src) => void document.body.append(Object.assign(document.createElement("iframe"), { src })),
      framed,
    );
    await eventually(async () => (await agent.view()).includes("are off while the page shares its process"));
    resolve();
    expect(await eventually(() => site.take()[0])).toBe(usual);
    expect(await agent.fail("bb_emulate", { cpu: 2 })).toMatch(/^not_actionable: .*shares its process/);
    await persons.close();
    await eventually(async () => (await agent.view()).includes("are on again"));
    expect(await facts(agent)).toBe(TOKYO);
    await agent.close();
  });

  test("loses the settings when the person takes back a popup that is in it", async () => {
    const agent = await newAgent();
    const popup = site.page("<title>Kept</title>", { host: "shop.test" });
    await agent.go(site.page(`${CLOCK}<button onclick="window.open('${popup}')">Open</button>`, { host: "shop.test" }));
    const usual = await facts(agent);
    await agent.call("bb_emulate", WIDE);
    expect(await agent.act(["click", '"Open"'])).not.toContain("emulation");
    expect(await facts(agent)).toBe(TOKYO);
    expect(await agent.fail("bb_emulate", { tab: 2, locale: "it-IT" })).toContain("another of your tabs has set");
    await context.browser.inWorker(async () => chrome.tabs.ungroup((await chrome.tabs.query({ title: "Kept" }))[0].id));
    const persons = await context.browser.target(popup);
    await eventually(async () => (await persons.evaluate(clock)) === usual);
    await Promise.all([persons.close(), agent.close()]);
  });
});
