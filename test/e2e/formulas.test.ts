import { expect, test } from "bun:test";
import { useAgent } from "../harness";

const context = useAgent();
const linesOf = async (tool) => (await context.agent.call(tool)).split("\n").slice(1, -1).filter(Boolean);

/** MathML from a short form: `mfrac{1 x}` is a fraction of a number and an identifier. */
function mathml(short) {
  const open = [];
  return short.replace(/(\w+)\{|\}|[^\s{}]+/g, (word, tag) => {
    if (tag) return open.push(tag) && `<${tag}>`;
    if (word === "}") return `</${open.pop()}>`;
    const kind = /^\d/.test(word) ? "mn" : /^\p{L}/u.test(word) ? "mi" : "mo";
    return `<${kind}>${word}</${kind}>`;
  });
}

const FORMULAS = [
  ["mfrac{1 2}", "1/2"],
  ["2 mfrac{1 2} + 3 x y", "2 1/2+3xy"],
  ["6 ÷ mfrac{2 3}", "6÷(2/3)"],
  ["6 ÷ mrow{mfrac{2 3}}", "6÷(2/3)"],
  ["mfrac{mrow{a + b} mrow{2 c}}", "(a+b)/(2c)"],
  ["mfrac{1 mrow{a b}}", "1/(ab)"],
  ["mfrac{mfrac{1 2} 3}", "(1/2)/3"],
  ["msup{x 2} y + msub{a mrow{n + 1}}", "x^2 y+a_(n+1)"],
  ["msup{mrow{( a + b )} 2} = msup{f ′}", "(a+b)^2=f′"],
  ["msqrt{x + 1} − mroot{8 3}", "√(x+1)−8^(1/3)"],
  ["munderover{∑ mrow{i = 1} n} sin \u2061 i", "∑_(i=1)^n sin i"],
  ["mmultiscripts{C mprescripts{} 6 14}", "_6^14 C"],
  ["( mtable{mtr{mtd{1} mtd{2}} mtr{mtd{3} mtd{4}}} )", "(1, 2; 3, 4)"],
  ["2 \u2062 mfrac{1 2} + 3 \u2062 x", "2×(1/2)+3x"],
  ["msup{mover{x ¯} 2} + mover{y ^}", "x\u0304^2+y\u0302"],
  ["x mphantom{+ 1}", "x"],
];

test.each(["bb_snapshot", "bb_read"])("%s keeps a formula's structure", async (tool) => {
  await context.open(FORMULAS.map(([short]) => `<p><math>${mathml(short)}</math></p>`).join(""));
  expect(await linesOf(tool)).toEqual(FORMULAS.map(([, text]) => text));
});

test.each(["bb_snapshot", "bb_read"])(
  "%s prefers the page's own text of a formula, and tells it once",
  async (tool) => {
    const half = mathml("mfrac{1 2}");
    const annotated = String.raw`<math><semantics>${half}<annotation encoding="application/x-tex">\frac{1}{2}\,</annotation></semantics></math>`;
    const katex = `<span><span class=katex-mathml>${annotated}</span><span class=katex-html aria-hidden=true>21</span></span>`;
    await context.open(`<style>.away, .katex-mathml { position: absolute; clip: rect(1px, 1px, 1px, 1px) }</style>
    <p>Take <math alttext="one half">${half}</math> of it.<p>${annotated}<p>Or ${katex}, drawn.
    <p>Or <mjx-container><mjx-math aria-hidden=true>12</mjx-math><mjx-assistive-mml class=away><math>${half}</math></mjx-assistive-mml></mjx-container>.
    <div>So<math display=block>${half}<mtext>of <b>all</b></mtext></math>holds.</div><p class=away>${katex}<math>${half}</math>`);
    const tex = String.raw`$\frac{1}{2}\,$`;
    expect(await linesOf(tool)).toEqual([
      "Take one half of it.",
      tex,
      `Or ${tex}, drawn.`,
      "Or 1/2.",
      "So",
      "(1/2)of all",
      "holds.",
    ]);
  },
);

test("a formula names its control, and a blank in one can be filled", async () => {
  const view = await context.open(`<label><input type=radio><math>${mathml("mfrac{1 2}")}</math></label>
    <p><math><mi>x</mi><mo>=</mo><mtext><input aria-label=Answer></mtext></math>`);
  expect(view).toMatch(/\n\[e\d+ radio "1\/2"\]\n/);
  expect(await context.agent.act(["fill", 'textbox "Answer"', "4"])).toContain('textbox "Answer" ="4"');
});
