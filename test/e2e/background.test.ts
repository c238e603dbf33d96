import { expect, test } from "bun:test";
import { eventually, useStack } from "../harness";

const stack = useStack();

test("six conversations click behind the person's tab, and the active tab never changes", async () => {
  const browser = await stack.launch("work", { headed: true });
  await browser.open(stack.site.page("<title>Mine</title><input autofocus>"));
  await browser.inWorker(() => {
    globalThis.activations = [];
    chrome.tabs.onActivated.addListener(({ tabId }) => activations.push(tabId));
  });
  const names = ["a", "b", "c", "d", "e", "f"];

  await Promise.all(
    names.map(async (name) => {
      const agent = await (await stack.agent()).bind("work");
      await agent.go(stack.site.page(`<button onclick="event.isTrusted && record('${name}')">Count</button>`));
      for (let click = 0; click < 15; click++) await agent.act(["click", 'button "Count"']);
    }),
  );

  expect(stack.site.take().sort()).toEqual(names.flatMap((name) => Array(15).fill(name)));
  expect(await browser.inWorker(() => activations)).toEqual([]);
  expect((await browser.tabs()).filter(({ active }) => active).map(({ title }) => title)).toEqual(["Mine"]);
  expect(new Set((await browser.groups()).map(({ color }) => color)).size).toBe(6);
});

test("an idle tab goes to the back without closing its menu, and its next blur is heard", async () => {
  const { site } = stack;
  const browser = await stack.launch("idle", { headed: true });
  const agent = await (await stack.agent()).bind("idle");
  await agent.go(
    site.page(`<button onclick="menu.hidden = false" onfocus="record('focus')" onblur="record('blur')">Open</button>
      <p id=menu hidden><button onclick="record('item')">Item</button></p>
      <script>onblur = () => menu.hidden = true; document.onvisibilitychange = () => document.hidden && record("hidden")</script>`),
  );
  await agent.act(["click", '"Open"']);

  await eventually(() => site.recorded.lastIndexOf("hidden") > site.recorded.indexOf("focus"));
  await agent.act(["click", '"Item"']);

  expect(site.take().filter((event) => event !== "hidden")).toEqual(["focus", "blur", "item"]);

  // Only a page that has had no input really loses the focus.
  const url = site.page(`<input id=field onblur="record('blur')"><button onclick="record('next')">Next</button>
    <script>field.focus(); const poll = setInterval(() => document.hidden && !document.hasFocus() && (clearInterval(poll), record("parked")), 50)</script>`);
  await agent.call("bb_tabs", { url });
  await eventually(() => site.recorded.includes("parked"));
  await agent.act(["click", '"Next"']);

  expect(site.take().filter((event) => event !== "hidden")).toEqual(["parked", "blur", "next"]);

  // A field that was typed in keeps the focus, even once the person has looked at the tab and left it.
  const typing = site.page(`<input onchange="record('change')" onblur="record('blur')">
    <script>document.onvisibilitychange = () => document.hidden && document.activeElement.value && record("hidden")</script>`);
  await agent.go(typing);
  await agent.act(["fill", "css=input", "draft"]);
  await agent.call("bb_tabs", { action: "show" });
  await browser.open(site.page("Mine"));
  await agent.view();
  site.take();
  await eventually(() => site.recorded.includes("hidden"));
  await agent.act(["type", null, "s"]);

  expect(site.take().filter((event) => event !== "hidden")).toEqual([]);
});

test("an action waits for the page's own keepalive request, and not for one to another site", async () => {
  const { site } = stack;
  await stack.launch("keepalive");
  const agent = await (await stack.agent()).bind("keepalive");
  const beacon = site.route(() => new Promise(() => {}), { host: "stats.test" });
  const resources = ["address", "new window.URL(address, location)", "new Request(address)"];
  const button = (resource, at) => `<button onclick="save(this, (address) => ${resource})">Save ${at}</button>`;
  await agent.go(
    site.page(`${resources.map(button).join("")}<script>async function save(button, resource) {
      fetch(resource("${beacon}"), { keepalive: true });
      const reply = await fetch(resource("/slow?ms=300&text=Saved"), { method: "POST", keepalive: true });
      button.textContent = await reply.text();
    }</script>`),
  );

  for (const at of resources.keys())
    expect(await agent.act(["click", `"Save ${at}"`])).toMatch(/^<changes>\n- .*\n\+ .*"Saved".*\n<\/changes>$/);
});
