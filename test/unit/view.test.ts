import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { CLOSE, clean, finishLine, linkText, OPEN } from "../../extension/shared/escape";
import { Cursors } from "../../extension/worker/view/cursors";
import { diffLines, writeHunks } from "../../extension/worker/view/diff";
import { writePart } from "../../extension/worker/view/pager";
import { quote } from "../../src/protocol/text";

const SEEDED = { seed: 20270102, numRuns: 300 };

test("cursors reassemble any view exactly, each part within its budget", async () => {
  const line = fc.oneof(
    { weight: 20, arbitrary: fc.string({ unit: "grapheme", minLength: 1, maxLength: 80 }) },
    {
      weight: 1,
      arbitrary: fc
        .tuple(fc.constantFrom("word ", "x", "漢字", "😀"), fc.integer({ min: 100, max: 900 }))
        .map(([unit, count]) => unit.repeat(count)),
    },
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(line, { minLength: 1, maxLength: 60, size: "max" }),
      fc.nat(60),
      fc.integer({ min: 500, max: 3000 }),
      async (lines, walked, bytes) => {
        const cursors = new Cursors();
        const listing = {
          open: "<page>",
          close: "</page>",
          lines: lines.slice(0, walked),
          rest: async () => lines.slice(walked),
        };
        let text = "";
        for (let place = { listing, line: 0, offset: 0 }; place;) {
          const part = await writePart(place, { bytes, notes: ["[note: x]"], cursors, render: (same) => same });
          expect(Buffer.byteLength(part)).toBeLessThanOrEqual(bytes);
          expect(part.isWellFormed()).toBe(true);
          const end = part.lastIndexOf("\n</page>");
          text += part.slice("<page>\n".length, end) + (part.slice(end).includes("[split:") ? "" : "\n");
          const cursor = /\[more: cursor=(\w+)\]$/.exec(part)?.[1];
          place = cursor && cursors.find(cursor);
        }
        expect(text).toBe(`${lines.join("\n")}\n`);
      },
    ),
    SEEDED,
  );
});

test("a diff applied to the old view gives the new one", async () => {
  const view = fc.array(fc.integer({ min: 0, max: 12 }).map(String), { maxLength: 900, size: "max" });
  await fc.assert(
    fc.property(view, view, fc.nat(900), (before, other, keep) => {
      for (const after of [other, before.toSpliced(keep % (before.length + 1), 3, ...other.slice(0, 2))]) {
        const patched = [...before];
        for (const { at, removed, added } of diffLines(before, after).reverse()) {
          expect(patched.splice(at, removed.length, ...added)).toEqual(removed);
        }
        expect(patched).toEqual(after);
      }
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test("no page text parses as a control, a link, a tag or a cursor", async () => {
  const pieces = [
    "[",
    "]",
    "(",
    ")",
    "e1",
    "e",
    "7",
    " ",
    "\n",
    "button",
    '"',
    "\\",
    "<",
    "/",
    "page",
    "changes",
    ">",
    "more:",
    "\u200b",
    "\u0001",
    "\u0003",
    "\u0004",
    "\u2060",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(text, text, text, text, text, (first, second, link, name, last) => {
      const control = `${OPEN}e98 button ${quote(clean(name))}${CLOSE}`;
      const line = finishLine(
        `${clean(first)}${clean(second)}${OPEN}${linkText(clean(link).trim())}${CLOSE}(e99) ${control} ${clean(last)}`,
      );
      expect(line.match(/\[\s*e\d+/g)).toEqual(["[e98"]);
      expect(line.match(/\]\(\s*e\d+/g)).toEqual(["](e99"]);
      expect(line).not.toMatch(/<\s*\/?\s*(page|changes)|\[more:|\n/);
      expect(JSON.parse(/\[e98 button ("(?:\\.|[^"\\])*")\]/.exec(line)[1])).toBe(clean(name));
    }),
    { ...SEEDED, numRuns: 20_000 },
  );
});

test("a removed line drops the long ends that its successor repeats, and never part of a control", () => {
  const prose = "word ".repeat(20).trim();
  const button = (state) => `[\u0001a.1\u0002 button "Open ] the \\"menu\\"" ${state}]`;
  const link = "[Read the terms](\u0001a.2\u0002)";
  const removed = (before, after) => writeHunks(diffLines([before], [after]))[0];
  const line = (state) => `${prose} ${link} ${button(state)} last ${prose}`;

  expect(writeHunks(diffLines([line("collapsed")], [line("expanded")]))).toEqual([
    `- … ${link} ${button("collapsed")} last …`,
    `+ ${line("expanded")}`,
  ]);
  expect(removed(`A total of 3 ${prose} end`, `A total of 4 ${prose} end`)).toBe("- A total of 3 word …");
  expect(removed(`${prose} so far`, `${prose} so far and more`)).toBe("- … far");
  expect(removed(`${prose} one`, "Something else")).toBe(`- ${prose} one`);
});
