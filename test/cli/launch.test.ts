import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { BIN, eventually, isAlive, LOOPBACK_FLAGS } from "../harness";
import { useComputer } from "../harness/computer";

const stack = useComputer();
const launch = (label) => stack.bb("launch", label, "--headless", "--", ...LOOPBACK_FLAGS);
const status = async () => JSON.parse((await stack.bb("status", "--json")).stdout);
let browser: unknown;

function launchWith(script) {
  if (script) stack.write("not-a-browser", `#!/bin/sh\n${script}`, 0o755);
  return stack.run([stack.command, "launch", "other", "--headless"], {
    env: { BB_CHROME: stack.path("not-a-browser") },
  });
}

test("status and stop start no hub", async () => {
  expect(await stack.bb("stop")).toMatchObject({ code: 0, stdout: "The hub is not running.\n" });
  expect(await status()).toMatchObject({ hub: { running: false, pid: null }, profiles: [], conversations: [] });
});

test("bad usage exits with 2 and names the fault", async () => {
  for (const [args, fault] of [
    [["nonsense"], "unknown command"],
    [["status", "--jsn"], "--json"],
    [["launch"], "label"],
    [["launch", "../up"], "invalid_arguments: label"],
    [["launch", "work", "--allow", "everything"], "Choose from bind"],
    [["launch", "work", "--", "--user-data-dir=/elsewhere"], "its own profile"],
  ]) {
    expect(await stack.bb(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(fault) });
  }
  expect(await stack.bb("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("launch") });
  expect((await stack.bb("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("a browser that cannot run is reported in its own words", async () => {
  expect(await stack.bb("launch", "work")).toMatchObject({ code: 1, stderr: expect.stringContaining("--headless") });
  expect(await launchWith()).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot be started") });
  expect(await launchWith("echo libnss3 is missing >&2; exit 127")).toMatchObject({
    code: 1,
    stderr: "bb: The browser ended with exit code 127.\nlibnss3 is missing\n",
  });
  const refusal = `printf '{"id":1,"error":{"message":"Blocked by policy"}}\\0' >&4; grep -qz Browser.close <&3`;
  expect(await launchWith(refusal)).toMatchObject({
    code: 1,
    stderr: "bb: The browser did not load the extension: Blocked by policy\n",
  });
});

test("status shows profiles and conversations, and no agent's control codes", async () => {
  browser = await stack.launch("work");
  await (await stack.agent({ command: join(BIN, "bb-mcp"), name: "sly\x1b[2J" })).bind("work");
  const { hub, profiles, conversations } = await status();
  expect(isAlive(hub.pid)).toBe(true);
  expect(profiles).toMatchObject([{ label: "work", running: true }]);
  expect(conversations).toMatchObject([{ folder: stack.folder }]);
  const { stdout } = await stack.bb("status");
  expect(stdout).toMatch(/work +running/);
  expect(stdout).toContain("sly");
  expect(stdout).not.toContain("\x1b");
});

test("a running profile is not launched twice", async () => {
  expect(await launch(" Work")).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  expect(isAlive(browser.pid)).toBe(true);
});

test("a running profile is not purged", async () => {
  const refusal = { code: 1, stderr: expect.stringContaining('"work" is running') };
  expect(await stack.bb("uninstall", "--yes", "--purge")).toMatchObject(refusal);
  expect((await status()).profiles).toMatchObject([{ label: "work", running: true }]);
});

test("restart and stop replace the hub, and a conversation goes on", async () => {
  const [agent] = stack.agents;
  await agent.go(stack.site.page("<h1>Still here</h1>"));
  const first = (await status()).hub.pid;
  await stack.bb("restart");
  const { hub, profiles } = await status();
  expect(hub.pid).not.toBe(first);
  expect(profiles).toMatchObject([{ running: true }]);
  await stack.bb("stop");
  expect((await status()).hub.running).toBe(false);
  expect(await agent.view()).toContain("Still here");
});

test("SIGTERM closes the browser, and its label stays taken until it is released", async () => {
  await browser.stop();
  expect(browser.process.exitCode).toBe(0);
  expect(isAlive(browser.pid)).toBe(false);
  await eventually(async () => (await stack.bb("labels")).stdout === "work  closed\n");

  renameSync(browser.profile, `${browser.profile}-moved`);
  expect(await launch("work")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("label_duplicate"),
  });
  expect((await stack.bb("labels", "release", "nobody")).code).toBe(1);
  expect((await stack.bb("labels", "release", "WORK")).code).toBe(0);
  expect(JSON.parse((await stack.bb("labels", "--json")).stdout)).toEqual([]);
  await stack.launch("work");
});
