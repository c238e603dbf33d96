import { expect, test } from "bun:test";
import { eventually, useAgent } from "../harness";
import { pixelsOf } from "../harness/images";

const context = useAgent();
const { site, stack } = context;

test.each([
  ["739184", "display:block"],
  ["K7Q", "display:inline-block"],
  ["93", "display:block;cursor:pointer"],
])("a widget that draws %s in slots shows none of it", async (code, style) => {
  const { agent } = context;
  const slots = [...code].map((one) => `<div style="${style};font:bold 60px serif;color:red"><b>${one}</b></div>`);
  const view = await context.open(`<title>Code</title><p>Before</p><div><div>${slots.slice(0, 2).join("")}</div>-
    <div>${slots.slice(2).join("")}</div><input autocomplete=one-time-code aria-label=Code value=${code}></div>
    <button onclick="for (const b of document.querySelectorAll('b')) b.textContent = 'Z'; document.querySelector('input').value = '${"Z".repeat(code.length)}'">Again</button>`);
  const replies = [view, await agent.call("bb_read"), await agent.call("bb_read", { format: "text" })];
  const { images } = await agent.try("bb_screenshot");
  replies.push(await agent.act(["click", '"Again"']));

  expect(view).toContain("Before");
  for (const reply of replies) expect(reply.replace(/<page.*|\be\d+/g, "")).not.toMatch(new RegExp(`[${code}Z]`));
  expect(pixelsOf(images[0]).find("red").count).toBe(0);
});

test("a page's scripts read back only what their own origin copied, while a paste works anywhere", async () => {
  const { agent } = context;
  const page = `<script>performance.addEventListener("bb:clipboard", ({ detail }) => detail && record("heard"))</script>
    <button onclick="navigator.clipboard.readText().then(record)">Read</button>
    <input aria-label=To oninput="record(value)">`;
  // Both are secure contexts.
  const [here, elsewhere] = [site.page(page), site.page(page, { host: "localhost" })];
  await context.open(`<button onclick="navigator.clipboard.writeText('private')">Copy</button>`);
  await agent.act(["click", '"Copy"']);

  await agent.go(elsewhere);
  await agent.act(["click", '"Read"'], ["press", '"To"', "Control+v"]);
  expect(site.take()).toEqual(["", "private"]);
  await agent.go(here);
  await agent.act(["click", '"Read"']);
  expect(site.take()).toEqual(["heard", "private"]);
});

test("metadata masks credentials in addresses", async () => {
  const page = site.page(
    `<link rel=canonical href="/a?token=hidden1"><meta property="og:url" content="/b?api_key=hidden2&x=1">`,
  );
  await context.agent.go(`${page}?access_token=hidden3`);

  const reply = await context.agent.call("bb_read", { format: "metadata" });

  expect(reply).not.toContain("hidden");
  expect(JSON.parse(/^\{.*^\}/ms.exec(reply)[0]).openGraph).toEqual({ "og:url": "/b?api_key=•••&x=1" });
});

test("a note stays with its call while another tab's call replies", async () => {
  const agent = await (await stack.agent()).bind("work");
  const release = Promise.withResolvers();
  const held = site.route(() => release.promise);
  await agent.go(
    site.page(`<input aria-label=Short oninput="value = value.slice(0, 2)">
    <button onclick="record('waiting'); fetch('${held}')">Wait</button>`),
  );
  await agent.call("bb_tabs", { action: "new", url: site.page("Other") });
  const steps = [
    { do: "fill", target: '"Short"', value: "abcd" },
    { do: "click", target: '"Wait"' },
  ];
  const batch = agent.call("bb_act", { tab: 1, steps });
  await eventually(() => site.recorded.includes("waiting"));

  const other = await agent.view({ tab: 2 });
  release.resolve(new Response("ok"));

  expect(other).not.toContain("value differs");
  expect(await batch).toContain("value differs");
});

test("a revealed password stays secret for the page script of a reloaded extension", async () => {
  const { browser } = context;
  const url = site.page(`<input type=password aria-label=Word value=opensesame>
    <button onclick="document.querySelector('input').type = 'text'">Show</button>`);
  await context.agent.go(url);
  await context.agent.act(["click", '"Show"']);
  const page = await browser.target(url);
  const { frameTree } = await page.send("Page.getFrameTree");
  // As after a reload: a new world, beside the old one.
  const world = await page.send("Page.createIsolatedWorld", { frameId: frameTree.frame.id, worldName: "reloaded" });
  const script = await Bun.file(`${import.meta.dir}/../../dist/extension/page.js`).text();
  const expression = `${script};bb.call([["view", [{}]]], "1")`;

  const { result } = await page.send("Runtime.evaluate", {
    expression,
    contextId: world.executionContextId,
    awaitPromise: true,
  });

  expect(result.value).toContain("secret filled");
  expect(result.value).not.toContain("opensesame");
});

test("a secret that a style sheet draws, whole or in slots, is not shown", async () => {
  const drawn = (text) => `<i data-text="${text}"></i>`;
  const view =
    await context.open(`<style>i::before { content: attr(data-text) } i { display: inline-block; margin: 9px }</style>
    <div><input autocomplete=cc-csc aria-label=Code value=737>${[..."737"].map(drawn).join("")}</div>
    <div><input type=password aria-label=Key value="Tr0ub\\4zor">${drawn("Tr0ub\\4zor")}${drawn("Plain")}</div>`);
  for (const text of [view, await context.agent.call("bb_read")]) {
    expect(text).toContain("Plain");
    expect(text.slice(text.indexOf("\n"))).not.toMatch(/7\W*3\W*7|Tr0ub/);
  }
});

test("a key of thousands of characters in a password field is not shown where the page repeats it", async () => {
  const hashes = Array.from({ length: 80 }, (_, at) => new Bun.CryptoHasher("sha256").update(`${at}`).digest("base64"));
  const key = `${hashes.join("")}end`;

  const view = await context.open(`<input type=password value="${key}"><p>Key ${key} saved</p>
    <button onclick="console.log('sent', encodeURIComponent(document.querySelector('input').value), 'off')">Send</button>`);
  await context.agent.act(["click", '"Send"']);

  expect(view).toContain("Key ••• saved");
  expect(await context.agent.call("bb_inspect", { what: "console" })).toMatch(/sent ••• off/);
});
