import { describe, expect, test } from "bun:test";
import { eventually, refOf, useAgent } from "../harness";
import { pixelsOf } from "../harness/images";

const spot = (color, x, y) =>
  `<button aria-label="${color}" onclick="record('${color}')"
    style="position:absolute;left:${x}px;top:${y}px;width:12px;height:12px;padding:0;border:0;background:${color}"></button>`;

/** Takes a screenshot, and holds each of its images to the limits of clients. */
async function shoot({ agent }, args = {}) {
  const { text, images, isError } = await agent.try("bb_screenshot", args);
  if (isError) throw new Error(text);
  const pictures = images.map(pixelsOf);
  for (const { data } of images) expect(data.length).toBeLessThanOrEqual(700_000);
  for (const { width, height } of pictures) expect(Math.max(width, height)).toBeLessThanOrEqual(1568);
  /** Where a model would say that a colour is. */
  const where = (color) => {
    const index = pictures.findIndex((picture) => picture.find(color).count);
    const { x, y } = pictures[index].find(color);
    return `${x},${y + index * 1568}`;
  };
  return { text, pictures, picture: pictures[0], where };
}

function pixelsHit(context) {
  test("pixels of a viewport, a full page and a target all hit", async () => {
    const { agent, site } = context;
    await context.open(`<body style="margin:0;height:3400px">${spot("red", 500, 280)}
      <div id=card style="position:absolute;left:300px;top:3000px;width:400px;height:200px">${spot("lime", 350, 150)}</div>`);
    await agent.act(["click", (await shoot(context)).where("red")]);

    const full = await shoot(context, { full: true });
    await agent.act(["click", full.where("lime")], ["click", full.where("red")]);

    const card = await shoot(context, { target: "css=#card" });
    expect(card.picture.width / card.picture.height).toBeCloseTo(2, 1);
    await agent.act(["scroll", null, "top"], ["click", card.where("lime")]);
    expect(site.take()).toEqual(["red", "lime", "red", "lime"]);
  });
}

function secretsAreMasked(context) {
  test("secrets are masked in every frame, in sight or not, and shown again afterwards", async () => {
    const { site } = context;
    const field = (color, attributes) =>
      `<input ${attributes} style="border:0;font:bold 40px monospace;color:${color};caret-color:transparent">`;
    const secret = field("red", 'autocomplete="cc-number" value="4111111111111111"');
    const frame = (host) => `<iframe width=600 height=90 src="${site.page(secret, { host })}"></iframe>`;
    const url = site.page(`${secret}${field("blue", 'name="city" value="Lisbon"')}
      <p style="font:bold 40px monospace;color:red">4111 1111 1111 1111 <img src=/none alt=4111111111111111></p>
      ${frame("127.0.0.1")}${frame("pay.test")}<div style="height:1200px"></div>${frame("far.test")}`);
    await context.agent.go(url);
    for (const args of [{}, { full: true }]) {
      const { picture } = await shoot(context, args);
      expect(picture.find("red").count).toBe(0);
      expect(picture.find("blue").count).toBeGreaterThan(100);
    }
    const page = await context.browser.target(url);
    expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
    await page.detach();
  });
}

/** Has Chrome never answer the next capture. */
const loseCapture = ({ browser }) =>
  browser.inWorker(() => {
    const send = chrome.debugger.sendCommand;
    chrome.debugger.sendCommand = (...call) => {
      if (call[1] !== "Page.captureScreenshot") return send(...call);
      chrome.debugger.sendCommand = send;
      return new Promise(() => {});
    };
  });

describe("headless", () => {
  const context = useAgent();
  pixelsHit(context);
  secretsAreMasked(context);

  test("a very long page comes at full size, in parts that scrolling continues", async () => {
    await context.open(`<body style="margin:0;height:60000px">${spot("red", 50, 6000)}${spot("lime", 50, 6400)}`);
    const first = await shoot(context, { full: true });
    expect(first.picture.width).toBeGreaterThan(1200);
    expect(first.where("red")).toMatch(/^5\d,600\d$/);
    expect(first.text).toContain("[part: 0 to 6272 of 60000 px in height; for the next part, scroll 6272");
    await context.agent.act(["scroll", null, "6272"]);
    await context.agent.act(["click", (await shoot(context, { full: true })).where("lime")]);
    expect(context.site.take()).toEqual(["lime"]);
  });

  test("a secret that the page draws anew under its mask is masked again", async () => {
    await context.open(`<input type=password value=hunter2222><div id=box></div>${spot("lime", 500, 280)}<script>
      const draw = () => (box.innerHTML = "<p style='background:red;padding:40px'>hunter2222</p>");
      draw();
      (function watch() {
        if (!box.firstChild.getAnimations().length) return void scheduler.postTask(watch, { priority: "background" });
        draw();
        record("drawn anew");
      })()</script>`);
    const { picture } = await shoot(context);
    expect([picture.find("red").count, picture.find("lime").count > 0]).toEqual([0, true]);
    await eventually(() => context.site.take().includes("drawn anew"));
  });

  test("a cancelled screenshot leaves no mask on the page", async () => {
    const url = context.site.page("<input type=password value=hunter2222>");
    await context.agent.go(url);
    const page = await context.browser.target(url);
    const masks = () => page.evaluate(() => document.getAnimations().length);
    await loseCapture(context);
    const cancel = new AbortController();
    const call = context.agent.client.callTool({ name: "bb_screenshot" }, undefined, { signal: cancel.signal });
    call.catch(() => {});
    await eventually(masks);
    cancel.abort();
    await eventually(async () => (await masks()) === 0);
    await page.detach();
  });

  test("a frame that may not be read is covered whole", async () => {
    await context.open(`${spot("lime", 500, 20)}<iframe src="data:text/html,<body bgcolor=red>"></iframe>`);
    const { picture } = await shoot(context);
    expect([picture.find("red").count > 0, picture.find("lime").count > 0]).toEqual([false, true]);
  });

  test("a page of noise stays within the byte limit", async () => {
    await context.open(`<body style="margin:0"><canvas id=c width=1260 height=1500></canvas><script>
      const image = new ImageData(1260, 1500);
      for (let at = 0; at < image.data.length; at += 65536) crypto.getRandomValues(image.data.subarray(at, at + 65536));
      c.getContext("2d").putImageData(image, 0, 0)</script>`);
    expect((await shoot(context, { full: true })).picture.height).toBeGreaterThanOrEqual(1500);
  });

  test("a target inside a frame of another origin is shown alone", async () => {
    const inner = context.site.page(
      '<div role=img aria-label=Chart style="margin:40px;width:100px;height:50px;background:lime"></div>',
      { host: "other.test" },
    );
    await context.open(
      `<div style="height:2000px"></div><iframe style="border:20px solid red" src="${inner}"></iframe>`,
    );
    const { picture } = await shoot(context, { target: "css=[role=img]" });
    expect([picture.width, picture.height]).toEqual([100, 50]);
    expect(picture.find("lime").count).toBeGreaterThan(4900);
  });

  test("labels are drawn for what can be seen, in frames too, and leave the page alone", async () => {
    const inner = context.site.page("<button>Inner</button>", { host: "other.test" });
    const view = await context.open(`<a href="/a">Link</a> <button>Outer</button> <iframe src="${inner}"></iframe>
      <p style="position:relative"><button>Under</button><span style="position:absolute;inset:0;background:white"></span></p>
      <button style="margin-top:3000px">Below</button>
      <script>new MutationObserver((changes) => document.readyState == "complete" && record("changed"))
        .observe(document, { subtree: true, childList: true, attributes: true })</script>`);
    const labelled = await context.agent.try("bb_screenshot", { labels: true });
    expect(labelled.text).toContain("4 refs drawn");
    expect(labelled.images).not.toEqual((await context.agent.try("bb_screenshot")).images);
    expect((await shoot(context, { labels: true, full: true })).text).toContain("5 refs drawn");
    expect(refOf(await context.agent.view(), "Inner")).toBe(refOf(view, "Inner"));
    expect(context.site.take()).toEqual([]);
  });

  test("pixels outside the screenshot, or of a page that is gone, hit nothing", async () => {
    await context.open(spot("red", 100, 100));
    const pixels = (await shoot(context)).where("red");
    expect(await context.agent.refused(["click", "5000,10"])).toContain("outside the last screenshot");
    await context.open(spot("red", 100, 100));
    expect(await context.agent.refused(["click", pixels])).toStartWith("stale_ref");
    expect(context.site.take()).toEqual([]);
  });
});

describe("headed, in the background, on a 2x display", () => {
  const context = useAgent({ headed: true, flags: ["--force-device-scale-factor=2", "--window-size=900,600"] });
  pixelsHit(context);
  secretsAreMasked(context);

  test("a capture that Chrome never answers is asked for again", async () => {
    await context.open(spot("lime", 50, 50));
    await loseCapture(context);
    expect((await shoot(context)).picture.find("lime").count).toBeGreaterThan(0);
  });

  describe("zoomed to 80%", () => {
    test("the zoom is set", async () => {
      await context.open("<title>Zoomed</title>");
      await context.browser.inWorker(async () => {
        const [{ id }] = await chrome.tabs.query({ title: "Zoomed" });
        await chrome.tabs.setZoom(id, 0.8);
      });
      await context.open("<script>record(devicePixelRatio)</script>");
      expect(context.site.take()[0]).toBeCloseTo(1.6);
    });
    pixelsHit(context);
  });
});
