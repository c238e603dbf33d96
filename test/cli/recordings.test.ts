import { beforeEach, describe, expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decode, encode } from "fast-png";
import { parseConfig } from "../../src/recording/config";
import { BIN, useStack } from "../harness";
import { plant, recordings } from "../harness/recordings";

const stack = useStack();
const folder = join(stack.bbHome, "recordings");
const DAY_MS = 24 * 3600_000;

beforeEach(() => {
  rmSync(stack.bbHome, { recursive: true, force: true });
  mkdirSync(stack.bbHome, { mode: 0o700 });
});

const configure = (text) => writeFileSync(join(stack.bbHome, "config.json"), text);

/** Makes one more recording, whose end applies the limits, and returns the ids of the others that are left. */
async function survivors(...flags) {
  const before = readdirSync(folder);
  const stdin = Buffer.from('{"id":1,"method":"tools/call","params":{"name":"any"}}\n');
  await Bun.spawn([join(BIN, "bb"), "record", ...flags, "--", "cat"], { env: stack.env, stdin, stderr: "ignore" })
    .exited;
  const after = readdirSync(folder).sort();
  expect(after.filter((id) => !before.includes(id))).toHaveLength(1);
  return after.filter((id) => before.includes(id));
}

describe("retention", () => {
  test("keeps 100 recordings and 30 days by default", async () => {
    const ended = (days) => plant(stack, { meta: { endedAt: Date.now() - days * DAY_MS } });
    const [, recent] = [ended(31), ended(29)];
    expect(await survivors()).toEqual([recent]);
    const more = Array.from({ length: 98 }, () => plant(stack));
    const left = await survivors();
    expect(left).toHaveLength(99);
    expect(left).toEqual(expect.arrayContaining(more));
  });

  test("deletes the oldest until the size fits", async () => {
    configure('{ "keepMegabytes": 1 }');
    const ids = [1, 2, 3].map(() => plant(stack, { files: { "frames/1.jpg": Buffer.alloc(400_000) } }));
    expect(await survivors()).toEqual(ids.slice(1));
  });

  test("spares one in progress, one from a later release, and what is not a recording", async () => {
    const running = plant(stack, { meta: { startedAt: Date.now(), endedAt: undefined } });
    const later = plant(stack, { meta: { version: 2 } });
    plant(stack, { meta: { startedAt: 1000, endedAt: undefined } });
    plant(stack, { files: { "meta.json": "{" } });
    mkdirSync(join(folder, "mine"));
    expect(await survivors("--keep-recordings", "1")).toEqual([running, later, "mine"]);
  });

  test("one that cannot be read stays, and hides or saves no other", async () => {
    const [unreadable, old] = [plant(stack), plant(stack, { meta: { endedAt: 1000 } })];
    rmSync(join(folder, unreadable, "meta.json"));
    mkdirSync(join(folder, unreadable, "meta.json"));
    expect(await recordings(stack, "list")).toMatchObject([{ id: old }]);
    expect(await survivors()).toEqual([unreadable]);
  });

  // Permissions do not hold root back.
  test.if(process.getuid() !== 0)("one that is read-only stays, and saves no other", async () => {
    const [readOnly] = [1000, 2000].map((endedAt) => plant(stack, { meta: { endedAt } }));
    chmodSync(join(folder, readOnly), 0o500);
    try {
      expect(await survivors()).toEqual([readOnly]);
    } finally {
      chmodSync(join(folder, readOnly), 0o700);
    }
  });

  test("a flag overrides the file", async () => {
    configure('{ "keepRecordings": 1 }');
    const ids = [plant(stack), plant(stack)];
    expect(await survivors("--keep-recordings", "2")).toEqual(ids.slice(1));
  });

  test("a mistake in the file deletes nothing, and is told with its key and line", async () => {
    configure('{\n  "keepRecordings": 5000,\n  "keepDays": "400"\n}');
    const old = plant(stack, { meta: { endedAt: Date.now() - 300 * DAY_MS } });
    expect(await survivors()).toEqual([old]);
    const told = 'config.json, line 3: "keepDays" must be a whole number from 1 to 36500, not "400".';
    expect((await stack.bb("recordings", "list")).stderr).toContain(told);
    expect((await stack.bb("status")).stdout).toContain(told);
    expect(Bun.spawnSync([join(BIN, "bb-mcp")], { env: stack.env }).stderr.toString()).toContain(told);
  });
});

describe("config.json", () => {
  test("may have a byte order mark, Windows line ends, comments and a trailing comma", async () => {
    configure('\ufeff{\r\n  // one is enough\r\n  "version": 1,\r\n  "keepRecordings": 1,\r\n}\r\n');
    plant(stack);
    expect(await survivors()).toEqual([]);
  });

  test.each([
    ['{\n"keepdays": 3}', 'line 2: "keepdays" is not a setting. The settings are keepRecordings, keepDays'],
    ['{"liveFps": 5,\n"liveFps": 6}', 'line 2: "liveFps" is set twice'],
    ['{"frameQuality": 0.8}', 'line 1: "frameQuality" must be a whole number from 1 to 100, not 0.8'],
    ['{\n"keepDays": 3\n"liveFps": 5}', 'line 3: this is not valid JSON (comma expected at "liveFps"'],
    ['{\n"keepDays": 3d}', 'line 2: this is not valid JSON (invalid symbol at d, near the key "keepDays")'],
    ['{"version": 2}', 'line 1: "version" must be the number 1 for this release, not 2'],
    [" \n", "line 1: the file is empty"],
    ["[]", "line 1: expected {"],
  ])("%j is refused", (text, message) => expect(() => parseConfig(text)).toThrow(message));

  test("a flag is checked as the key is", () => {
    const { stderr, exitCode } = Bun.spawnSync([join(BIN, "bb-mcp"), "--frame-quality", "101"], { env: stack.env });
    expect([exitCode, String(stderr)]).toEqual([2, expect.stringContaining("--frame-quality must be a whole number")]);
  });
});

describe("bb recordings", () => {
  test("lists the newest first, and passes over what is damaged", async () => {
    expect(await recordings(stack, "list")).toEqual([]);
    const older = plant(stack, { steps: [{ url: "https://a.example/x" }, { error: "covered" }] });
    const damaged = plant(stack, { files: { "meta.json": "" } });
    const newer = plant(stack);
    expect(await recordings(stack, "list")).toMatchObject([
      { id: newer },
      { id: older, steps: 2, failures: 1, sites: ["a.example"] },
    ]);
    expect((await stack.bb("recordings", "show", damaged)).stderr).toContain(
      "missing, damaged or from a later release",
    );
  });

  test("prints no control code that a page or an agent chose", async () => {
    const text = "a\u001b[2J\u009b\u202e\rb";
    const step = { tool: text, url: text, actions: [{ do: text, target: text, value: text }], reply: "replies/1.txt" };
    const id = plant(stack, { meta: { client: text, folder: text }, steps: [step], files: { "replies/1.txt": text } });
    for (const command of [["list"], ["show", id, "--replies"], ["list", "--json"], ["show", id, "--json"]]) {
      const { stdout } = await stack.bb("recordings", ...command);
      expect(stdout).toContain("[2J");
      expect(stdout).not.toMatch(/[\u001b\u009b\u202e\r]/);
    }
  });

  test("lines up columns by the width that text takes, and keeps a reply's tabs", async () => {
    plant(stack, { meta: { client: "助手" } });
    plant(stack, { steps: [{ reply: "replies/1.txt" }], files: { "replies/1.txt": "a\tb\r\nc" } });
    const [, ...rows] = (await stack.bb("recordings", "list")).stdout.trimEnd().split("\n");
    expect(Bun.stringWidth(rows[0])).toBe(Bun.stringWidth(rows[1]));
    expect((await stack.bb("recordings", "show", "last", "--replies")).stdout).toMatch(/\| a\tb\n +\| c\n/);
  });

  test("deletes nothing unless every id is right, and --all spares one in progress", async () => {
    const [one, other] = [plant(stack), plant(stack)];
    const running = plant(stack, { meta: { startedAt: Date.now(), endedAt: undefined } });
    for (const wrong of ["..", "", "2027"]) expect((await stack.bb("recordings", "delete", one, wrong)).code).toBe(1);
    expect(readdirSync(folder)).toHaveLength(3);
    await stack.bb("recordings", "delete", one.slice(-6));
    expect(readdirSync(folder).sort()).toEqual([other, running]);
    await stack.bb("recordings", "delete", "--all");
    expect(readdirSync(folder)).toEqual([running]);
  });

  test("exports a GIF of every frame, with its marks", async () => {
    const png = (width, channels) =>
      encode({ width, height: 60, channels, data: new Uint8Array(width * 60 * channels).fill(255) });
    const marks = [{ action: 0, x: 0.25, y: 0.25, width: 0.5, height: 0.5 }];
    const frames = [1, 2, 3].map((n) => ({ kind: "frame", step: 1, file: `frames/${n}.png`, marks }));
    const id = plant(stack, {
      steps: [{}, ...frames],
      files: { "frames/1.png": png(100, 3), "frames/3.png": png(300, 4) },
    });
    const out = join(stack.folder, "run.GIF");
    expect(await stack.bb("recordings", "export", id, "--out", out)).toMatchObject({ code: 0, stdout: `${out}\n` });
    expect(statSync(out).mode & 0o077).toBe(0);
    // Each frame starts with a graphic control extension.
    expect(readFileSync(out, "latin1").split("\x21\xf9\x04").length - 1).toBe(2);
    const { data, width, channels } = decode(await new Bun.Image(out).png().bytes());
    const blueAt = (x, y) => data[(y * width + x) * channels + 2];
    expect([width, blueAt(24, 30) < 50, blueAt(50, 30) > 240]).toEqual([100, true, true]);
  });

  test("an export that cannot be made says why, and harms no file", async () => {
    const id = plant(stack);
    const kept = join(stack.folder, "kept.html");
    writeFileSync(kept, "mine");
    for (const [out, cause] of [
      ["kept.html", "Add --force"],
      ["none.gif", "has no frames"],
      ["none.mp4", "must end in .html or .gif"],
      ["none/run.html", "there is no folder"],
    ]) {
      expect((await stack.bb("recordings", "export", id, "--out", out)).stderr).toContain(cause);
    }
    mkdirSync(join(stack.folder, "folder.html"));
    const { stderr } = await stack.bb("recordings", "export", id, "--out", "folder.html", "--force");
    expect(stderr).toMatch(/folder.html cannot be written \(EISDIR[^/]*$/);
    expect([readFileSync(kept, "utf8"), existsSync(join(stack.folder, "none.gif"))]).toEqual(["mine", false]);
    await stack.bb("recordings", "export", id, "--out", kept, "--force");
    expect(readFileSync(kept, "utf8")).toStartWith("<!doctype html>");
  });
});
