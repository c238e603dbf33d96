import { expect, test } from "bun:test";
import { parseChord } from "../../extension/worker/act/keys";

test.each([
  ["Control+a", ["selectAll"]],
  ["Meta+A", ["selectAll"]],
  ["Cmd+Shift+z", ["redo"]],
  ["Alt+Shift+Left", ["moveWordLeftAndModifySelection"]],
  ["Meta+Backspace", ["deleteToBeginningOfLine"]],
  ["Enter", []],
])("on macOS, %s is sent with its editing commands", (chord, commands) => {
  expect(parseChord(chord, true).commands).toEqual(commands);
  expect(parseChord(chord, false).commands).toEqual([]);
});

test("select-all uses the system's own modifier, whichever the agent wrote", () => {
  expect(parseChord("Control+a", true).held.map(({ key }) => key)).toEqual(["Meta"]);
  expect(parseChord("Meta+a", false).held.map(({ key }) => key)).toEqual(["Control"]);
});

test.each([
  ["Control+c", "copy"],
  ["Control+Insert", "copy"],
  ["Meta+X", "cut"],
  ["Shift+Delete", "cut"],
  ["Control+Shift+V", "paste"],
  ["Shift+Insert", "paste"],
  ["Shift+v", undefined],
  ["Control+Shift+C", undefined],
  ["Control+Alt+x", undefined],
])("%s uses the clipboard to %s", (chord, use) => {
  expect(parseChord(chord, false).clipboard).toBe(use);
});

test("a plus sign is a key too", () => {
  expect(parseChord("+", false).key.text).toBe("+");
  expect(parseChord("Control++", false)).toMatchObject({ modifiers: 2, key: { key: "+" } });
});
