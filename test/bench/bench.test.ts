import { expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import { chart } from "../../scripts/bench/chart";
import { judge, verdict } from "../../scripts/bench/report";

setDefaultTimeout(90_000);

const row = { id: "click", title: "Click <b>", target: { of: "peer", times: 0.5 } };
const result = (median, more) => ({ runs: 3, misses: 0, median, calls: 1, ...more });

async function bench(...args) {
  const main = join(import.meta.dir, "../../scripts/bench/main.ts");
  const child = Bun.spawn([process.execPath, main, ...args], { stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}

test("the best peer is the fastest that never missed, and bare CDP is no peer", () => {
  const results = {
    bb: result(10),
    pw: result(40),
    cdm: result(20),
    "ab-cli": result(5, { misses: 1 }),
    bare: result(1),
  };
  expect(judge(row, results, [])).toMatchObject({ best: "cdm", ratio: 0.5, holds: true });
  expect(judge(row, { ...results, bb: result(11) }, []).holds).toBe(false);
});

test("a failed row says when bare CDP misses the target too", () => {
  const said = (bare) => verdict(judge(row, { bb: result(30), pw: result(40), bare }, []));
  expect([result(21), result(20), undefined].map(said)).toEqual(["FAILS, as does bare", "FAILS", "FAILS"]);
  const results = { bb: result(30), pw: result(40), bare: result(5), "bare-ext": result(21) };
  expect(verdict(judge(row, results, []))).toBe("FAILS, as does bare-ext");
});

test("a miss of ours fails the row, however fast the other runs were", () => {
  const bb = result(1, { misses: 1 });
  expect(judge(row, { bb, pw: result(40) }, [])).toMatchObject({ ratio: undefined, holds: false });
  expect(judge({ id: "read" }, { bb }, []).holds).toBe(false);
});

test("a target is not judged without the figure that it compares with", () => {
  expect(judge(row, { bb: result(1) }, []).holds).toBeUndefined();
});

test("a target can name bare CDP, a number of calls, or an earlier row", () => {
  const late = { id: "late", target: { of: "bare", plus: 30, calls: 1 } };
  const holds = (bb) => judge(late, { bb, bare: result(300) }, []).holds;
  expect([result(330), result(331), result(310, { calls: 2 })].map(holds)).toEqual([true, false, false]);
  const large = { id: "large", target: { of: { row: "click" }, times: 12 } };
  const earlier = [judge(row, { bb: result(10) }, [])];
  expect([120, 121].map((ms) => judge(large, { bb: result(ms) }, earlier).holds)).toEqual([true, false]);
});

test("the chart draws a lost row too, and titles stay text", () => {
  const svg = chart([judge(row, { bb: result(80), pw: result(40) }, [])]);
  expect(svg).toContain('<rect class="lost"');
  expect(svg).toContain("2.00× pw");
  expect(svg).toContain("Click &lt;b&gt;");
});

test("the benchmark runs tasks through the built product and checks their outcomes", async () => {
  const { stdout, code } = await bench("--only", "^(click|todos)$", "--tools", "bb,bare,bare-ext", "--runs", "1");
  expect(stdout).not.toContain("missed");
  expect(stdout.match(/^ {2}(bb|bare|bare-ext) +[\d,.]+ ms/gm)).toHaveLength(6);
  expect(code).toBe(0);
});

test.each([
  [["--tools", "chrome"], "Choose from bb"],
  [["--only", "no-such-row"], "No row matches"],
  [["--write", "--tools", "bb"], "cannot be used with"],
])("%p is refused", async (args, cause) => {
  expect(await bench(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
