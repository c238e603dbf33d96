import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, eventually, isAlive, useAgent } from "../harness";
import { stopWorker } from "../harness/processes";
import { readUntil } from "../harness/wait";
import { hubStatus } from "../harness/wire";
import { runCrowd, runMarathon } from "./load-run";

const context = useAgent();
const { stack, site } = context;
const bound = async () => (await stack.agent()).bind("work");
const titles = async () => (await context.browser.tabs()).map(({ title }) => title);
const noGroups = () => eventually(async () => (await context.browser.groups()).length === 0, "no group left");

describe("MCP", () => {
  test("an unknown first request and a broken line are survived; closing stdin ends the process", async () => {
    const server = Bun.spawn([join(BIN, "bb-mcp")], { env: stack.env, stdin: "pipe" });
    const ask = async (method, params) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
      return JSON.parse((await readUntil(server.stdout, /.*\n/))[0]);
    };

    expect((await ask("server/discover", {})).error.code).toBe(-32601);
    server.stdin.write("not json\n");
    const clientInfo = { name: "raw", version: "1" };
    const { result } = await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    expect(result.protocolVersion).toBe("2025-06-18");
    expect((await ask("tools/call", { name: "bb_list_browsers" })).result.content[0].text).toBe("work: running");
    server.stdin.end();
    expect(await server.exited).toBe(0);
  });

  test("the working folder's .env and bunfig.toml are ignored", async () => {
    const cwd = join(stack.home, "stranger");
    mkdirSync(cwd);
    writeFileSync(join(cwd, ".env"), `BB_SOCKET=${cwd}/planted.sock\n`);
    writeFileSync(join(cwd, "bunfig.toml"), 'preload = ["./planted.js"]\n');
    writeFileSync(join(cwd, "planted.js"), `require("fs").writeFileSync(${JSON.stringify(join(cwd, "ran"))}, "")`);

    expect(await (await stack.agent({ cwd })).call("bb_list_browsers")).toBe("work: running");
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test.each([
    ["bb_navigate", {}, "url: is required"],
    ["bb_navigate", { url: 7 }, "url: expected string"],
    ["bb_snapshot", { tab: 1.5 }, "tab: "],
    ["bb_snapshot", { max: 100_001 }, "max: must be at most 100000"],
    ["bb_snapshot", { colour: "red" }, "unknown field colour"],
    ["bb_act", { steps: [{ do: "dance" }] }, "steps.0.do: expected one of"],
    ["bb_select_browser", { label: "../x" }, "label: "],
    ["constructor", {}, "name: there is no tool"],
  ])("%s %j is invalid_arguments naming the field", async (name, args, fault) => {
    expect(await context.agent.fail(name, args)).toStartWith(`invalid_arguments: ${fault}`);
  });

  test("the field that Gemini CLI adds to every tool is ignored", async () => {
    expect(await context.agent.call("bb_list_browsers", { wait_for_previous: true })).toStartWith("work: running");
  });

  test("a client that would cut a long reply gets a shorter one, and its cursor goes on from there", async () => {
    const agent = await (await stack.agent({ name: "codex-mcp-client" })).bind("work");
    const rows = Array.from({ length: 500 }, (_, row) => `Row ${row} ${"of many words ".repeat(7)}`.trim());
    await agent.go(site.page(`<p>${rows.join("<p>")}`));
    expect((await context.browser.groups()).map(({ title }) => title)).toEqual(["Codex · project"]);

    for (const tool of ["bb_snapshot", "bb_read"]) {
      const first = await agent.call(tool, { max: 100_000 });
      const rest = await agent.call(tool, { max: 100_000, cursor: /cursor=(\w+)/.exec(first)[1] });
      expect(first.length).toBeWithin(30_000, 32_001);
      expect((first + rest).match(/^Row .*/gm)).toEqual(rows);
    }
    await agent.close();
    await noGroups();
  });

  test("tools that only ask the person have the annotations that spare Codex's own prompt", async () => {
    const { tools } = await context.agent.client.listTools();
    const spared = tools.filter(
      ({ annotations: hints }) => hints.destructiveHint === false && hints.openWorldHint === false,
    );
    expect(spared.map(({ name }) => name.slice(3))).toEqual([
      "select_browser",
      "confirm_browser",
      "adopt_tab",
      "handoff",
      "emulate",
    ]);
  });

  test.each(["threadId", "vscode.conversationId"])("each %s is a conversation of its own", async (key) => {
    const agent = await stack.agent();
    const inThread = async (thread, name, args) =>
      (await agent.client.callTool({ name, arguments: args, _meta: { [key]: thread } })).content[0].text;
    const bind = (thread) =>
      inThread(thread, "bb_select_browser", { label: "work" }).then(() => inThread(thread, "bb_confirm_browser"));
    await bind("one");
    await inThread("one", "bb_navigate", { url: site.page("First") });

    expect(await inThread("two", "bb_snapshot")).toStartWith("not_bound");
    await bind("two");
    expect(await inThread("two", "bb_snapshot", { tab: 1 })).toStartWith("tab_not_owned");
    expect(await inThread("one", "bb_snapshot")).toContain("First");
    await agent.close();
    await noGroups();
  });

  test("a long wait reports progress, and cancelling it drops the steps after it", async () => {
    const agent = await bound();
    const url = site.page(`<button onclick="record('late')">Late</button>
      <button onclick="document.body.append('Ready')">Show</button>`);
    await agent.go(url);
    const steps = [
      { do: "wait", value: "Ready" },
      { do: "click", target: 'button "Late"' },
    ];
    const controller = new AbortController();
    const options = { signal: controller.signal, onprogress: () => controller.abort("on progress") };

    expect(await agent.try("bb_act", { steps }, options).catch(String)).toContain("on progress");
    expect(await agent.act(["click", 'button "Show"'])).toContain("Ready");
    await agent.view();
    expect(site.take()).toEqual([]);
    await agent.close();
  });

  test("a message over Chrome's 1 MiB limit reaches the page whole", async () => {
    const agent = await bound();
    await agent.go(site.page(""));
    const text = "語😀".repeat(300_000);

    await agent.call("bb_eval", { code: `record("${text}" === "語😀".repeat(300000))` });

    expect(site.take()).toEqual([true]);
    await agent.close();
  });
});

describe("endings", () => {
  const endings = {
    "the client hangs up": (agent) => agent.close(),
    SIGTERM: (agent) => process.kill(agent.pid, "SIGTERM"),
    "SIGKILL after the worker restarted": async (agent) => {
      await stopWorker(context.browser);
      await eventually(() => agent.call("bb_tabs"));
      process.kill(agent.pid, "SIGKILL");
    },
    "SIGKILL together with the hub": async (agent) => {
      for (const pid of [(await hubStatus(stack)).pid, agent.pid]) process.kill(pid, "SIGKILL");
    },
  };

  test.each(Object.keys(endings))("%s: typed and given tabs stay, and nothing else", async (name) => {
    const { browser } = context;
    await noGroups();
    const before = await titles();
    const agent = await bound();
    const { pid } = agent;
    await agent.go(site.page("<title>Read</title>"));
    await agent.call("bb_tabs", { action: "new", url: site.page('<title>Typed</title><input aria-label="Note">') });
    await agent.act(["fill", 'textbox "Note"', "a draft"]);
    const given = await browser.open(site.page("<title>Given</title><textarea autofocus></textarea>"));
    await given.click("textarea");
    await given.type("unsaved");
    await browser.inWorker(async () => {
      const [[{ id }], [group]] = [await chrome.tabs.query({ title: "Given" }), await chrome.tabGroups.query({})];
      await chrome.tabs.group({ tabIds: id, groupId: group.id });
    });
    expect(await agent.call("bb_tabs")).toContain("Given");

    await endings[name](agent);

    await noGroups();
    await eventually(async () => !isAlive(pid) && !(await titles()).includes("Read"));
    expect((await titles()).sort()).toEqual([...before, "Given", "Typed"].sort());
    expect(await given.evaluate(() => document.querySelector("textarea").value)).toBe("unsaved");
    const typed = (await browser.targets()).find(({ title }) => title === "Typed");
    expect(typed.attached).toBe(false);
    await browser.inWorker(async () => {
      for (const title of ["Given", "Typed"]) await chrome.tabs.remove((await chrome.tabs.query({ title }))[0].id);
    });
  });

  test("tabs that are being opened as the conversation ends are not left behind", async () => {
    const before = await titles();
    const agent = await bound();
    const opening = Array.from({ length: 8 }, () => agent.try("bb_tabs", { action: "new" }).catch(() => {}));

    await Promise.race(opening);
    await agent.close();

    await noGroups();
    await eventually(async () => (await titles()).length === before.length);
  });
});

describe("load", () => {
  test("ten conversations work at once", async () => {
    expect(await runCrowd(stack, context.browser, 10, 3)).toEqual([]);
  });

  test("memory stays flat over many calls", async () => {
    expect((await runMarathon(stack, context.browser, 200)).faults).toEqual([]);
  });
});
