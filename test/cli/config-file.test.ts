import { afterAll, expect, test } from "bun:test";
import { chownSync, linkSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { ConfigFile } from "../../src/cli/config/file";

const folder = mkdtempSync(join(tmpdir(), "bb-"));
afterAll(() => rmSync(folder, { recursive: true }));
const OURS = ["servers", "ours"];
const ENTRY = { command: '/Users/Zoë "Z"/bb-mcp', args: ["--prefer", "work"] };

function fileWith(kind, content) {
  const path = join(folder, `settings.${kind}`);
  writeFileSync(path, content);
  return path;
}

function edited(kind, content, edit) {
  const file = new ConfigFile(fileWith(kind, content));
  edit(file);
  file.save();
  return readFileSync(file.path, "utf8");
}

const add = (file) => file.set(OURS, ENTRY);
const remove = (file) => file.remove(OURS);

function expectReversible(kind, original) {
  const longer = edited(kind, original, add);
  expect((kind === "toml" ? Bun.TOML : Bun.JSONC).parse(longer.replace("\ufeff", "")).servers.ours).toEqual(ENTRY);
  expect(edited(kind, longer, remove)).toBe(original);
}

const JSON_FILES = [
  '{"servers":{}}',
  '{"servers":{"a":{"url":"https://a.example"}}}',
  '{"servers":{"a":{"id":12345678901234567890,"n":1.50}},"z":"\\u00e9"}',
  '// Mine\n{\n\t"servers": {\n\t\t"a": {} // why\n\t\t// "b": {}\n\t}\n}\n',
  '{\n  "servers": {\n    "a": {"url": "https://a.example"}, /* next */\n  },\n}',
  '{\n  "servers": {\n    // none yet\n  }\n}\n',
];
const TOML_FILES = [
  '# Mine\nmodel = "x" # why\n\n[servers.a]\nargs = [\n  "b", # c\n]\n\n# The end\n',
  'note = """\n[servers.ours]\n"""',
  "since = 2024-01-01\nbig = 1_000\n[servers]\n",
];
const SAVINGS = [(text) => text, (text) => text.replaceAll("\n", "\r\n"), (text) => `\ufeff${text}`];

test("adding an entry and removing it gives back every byte", () => {
  for (const saved of SAVINGS) {
    for (const text of JSON_FILES) expectReversible("json", saved(text));
    for (const text of TOML_FILES) expectReversible("toml", saved(text));
  }
});

test("that holds where line endings are mixed", () => {
  for (const text of ["a = 1\nb = 2\r\n", "a = 1\r\nb = 2\n"]) expectReversible("toml", text);
});

test("that holds for any JSON in any indentation", async () => {
  const others = fc.dictionary(fc.stringMatching(/^[a-n]{1,4}$/), fc.jsonValue({ maxDepth: 2 }));
  await fc.assert(
    fc.property(others, others, fc.constantFrom("", "  ", "    ", "\t"), (top, servers, indent) =>
      expectReversible("json", JSON.stringify({ servers, ...top }, null, indent)),
    ),
    { seed: 20270102, numRuns: 40 },
  );
});

test("an entry follows the file's indentation and line endings", () => {
  expect(edited("json", '{\r\n\t"a": 1 // one\r\n}', (file) => file.set(OURS, { b: 2 }))).toBe(
    '{\r\n\t"a": 1, // one\r\n\t"servers": {\r\n\t\t"ours": {\r\n\t\t\t"b": 2\r\n\t\t}\r\n\t}\r\n}',
  );
});

test("removing an entry keeps the comments around it", () => {
  expect(edited("json", '{"servers": { // mine\n"ours": {}, "b": 1}}', remove)).toBe(
    '{"servers": { // mine\n "b": 1}}',
  );
  expect(edited("toml", '[servers.ours]\na = "b"\n[servers.ours.env]\nc = "d"\n\n# Mine\n[e]\n', remove)).toBe(
    "# Mine\n[e]\n",
  );
});

test.each([
  ['[servers."ours"]\ncommand = "a" # why\n', '[servers."ours"]\ncommand = "a" # why\nargs = ["b"]\n'],
  ['[servers.ours]\nargs = [\n"x"] # why\n', '[servers.ours]\nargs = [\n"b"] # why\n'],
  ['[servers]\nours = { command = "a" }\n', '[servers]\nours = { command = "a", args = ["b"] }\n'],
  ['servers.ours.command = "a"\n', 'servers.ours.command = "a"\nservers.ours.args = ["b"]\n'],
])("a TOML field is set in place: %j", (before, after) => {
  expect(edited("toml", before, (file) => file.set([...OURS, "args"], ["b"]))).toBe(after);
});

test.each([
  ["json", '{"args": [ // one\n"a", /* two */ "b",\n]}', '{"args": [ // one\n"a", /* two */ "c", "d",\n]}'],
  ["json", '{"args": [/* none */]}', '{"args": ["a", "c", "d"/* none */]}'],
  ["toml", `args = [\n  'a', # one\n  "b" # two\n]`, `args = [\n  'a', # one\n  "c", "d" # two\n]`],
])("a %s list keeps its comments and layout: %j", (kind, before, after) => {
  expect(edited(kind, before, (file) => file.set(["args"], ["a", "c", "d"]))).toBe(after);
});

test.each([
  ["json", '{\n"a": 1\n"b": 2}', "line 3: comma expected"],
  ["json", "[]", "named settings"],
  ["json", '{"servers": []}', "servers does not hold"],
  ["json", '{"servers": {}, "servers": {"a": 1}}', "repeated"],
  ["json", Buffer.from('{"a": "é"}', "latin1"), "UTF-8"],
  ["json", Buffer.from("\ufeff{}", "utf16le"), "UTF-8"],
  ["toml", "a = 1\nb = c\n", "line 2"],
  ["toml", "servers = { a = 1 }\n", "cannot be edited safely"],
])("a %s file that cannot be edited is left alone: %j", (kind, content, cause) => {
  expect(() => edited(kind, content, add)).toThrow(new RegExp(`settings.${kind} was left alone: .*${cause}`));
  expect(readFileSync(join(folder, `settings.${kind}`))).toEqual(Buffer.from(content));
});

test("a hard link stays joined, and a link to nowhere is not followed", () => {
  linkSync(fileWith("json", "{}"), join(folder, "twin.json"));
  expect(edited("json", "{}", add)).toBe(readFileSync(join(folder, "twin.json"), "utf8"));
  symlinkSync(join(folder, "nowhere"), join(folder, "dangling.json"));
  expect(() => new ConfigFile(join(folder, "dangling.json"))).toThrow("left alone");
});

// Only root can make a file that is another's.
test.if(process.getuid() === 0)("a file of another owner stays theirs", () => {
  const path = join(folder, "theirs.json");
  writeFileSync(path, "{}", { mode: 0o640 });
  chownSync(path, 1234, 5678);
  const { ino, mode } = statSync(path);
  const file = new ConfigFile(path);
  add(file);
  file.save();
  // The same file: anyone but root could not have given a new one away.
  expect(statSync(path)).toMatchObject({ uid: 1234, gid: 5678, ino, mode });
  expect(JSON.parse(readFileSync(path, "utf8")).servers.ours).toEqual(ENTRY);
});
