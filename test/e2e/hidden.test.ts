import { expect, test } from "bun:test";
import { useAgent } from "../harness";

const context = useAgent();

const HIDING = [
  "filter: opacity(0)",
  "opacity: 0.01",
  "scale: 0",
  "scale: 1 0",
  "clip-path: inset(100%)",
  "clip-path: polygon(0 0, 0 0, 0 0)",
  "margin-left: -9999px; width: 200px",
  "translate: -9999px",
  "-webkit-text-fill-color: transparent",
  "-webkit-text-security: disc",
  "height: 0; padding: 4px; overflow: hidden",
];
const SHOWING = [
  "filter: opacity(0.5)",
  "opacity: 0.3",
  "scale: 0.9",
  "clip-path: inset(50% 0 0 0)",
  "clip: rect(0, 0, 0, 0); position: relative",
  "margin-left: -600px; padding-left: 700px",
  "translate: -20px",
  "height: 0; padding-bottom: 60px; overflow: hidden",
  "color: transparent; -webkit-text-stroke: 1px black",
  "-webkit-text-fill-color: transparent; background: linear-gradient(red, blue); background-clip: text",
  "margin-top: 2000px; clip-path: inset(100%); transition: clip-path 1s",
];

test.each(["bb_snapshot", "bb_read"])("%s leaves out text that is hidden in a rare way, and no other", async (tool) => {
  const line = (word) => (style, at) =>
    `<div style="${style}"><p>${word}${at}</p></div><style>.${word}${at} { ${style} }</style><div class=${word}${at}>${word}${at}</div>`;
  await context.open(`<div>first</div><p><span style="position: relative; left: -9999px">hidden</span><b style="filter: opacity(0)">hidden</b></p>
    ${HIDING.map(line("hidden")).join("")}${SHOWING.map(line("shown")).join("")}`);

  const words = (await context.agent.call(tool)).match(/(hidden|shown)\d*/g);

  expect(words).toEqual(SHOWING.flatMap((_, at) => [`shown${at}`, `shown${at}`]));
});

test.each(["bb_snapshot", "bb_read"])(
  "%s leaves out a drawing or a part of a formula that is put away",
  async (tool) => {
    await context.open(
      `<math><mtext>shown</mtext><mtext style="position: absolute; left: -9999px">hidden</mtext></math>
    <svg style="position: absolute; top: -9999px"><text y=20>hidden</text></svg>`,
    );
    expect((await context.agent.call(tool)).match(/hidden|shown/g)).toEqual(["shown"]);
  },
);

test.each(["bb_snapshot", "bb_read"])("%s tells short text for screen readers only as an icon's name", async (tool) => {
  const sr = (text, tag = "span") => `<${tag} class=sr>${text}</${tag}>`;
  const cells = [
    `<svg aria-hidden=true></svg>${sr("shown0")}`,
    `${sr("shown1")} <i class=glyph></i>`,
    `<i style="background: green">${sr("shown2")}</i>`,
    `<svg aria-label=shown3></svg>${sr("hidden")}`,
    sr("hidden"),
    `<i></i>${sr("hidden")}`,
    `<svg></svg>Text${sr("hidden")}`,
    `<svg></svg>${sr("hidden ".repeat(7))}`,
    `<svg></svg>${sr("hidden", "label")}`,
    "<svg></svg><span class=sr aria-live=polite>hidden</span>",
    `<svg style="opacity: 0"></svg>${sr("hidden")}`,
    `<svg></svg><div style="height: 0; overflow: hidden">hidden</div>`,
    `<div class=sr><svg></svg>${sr("hidden")}</div>`,
  ];
  await context.open(`<style>.sr { position: absolute; width: 1px; height: 1px; overflow: hidden } td { background: #eee }
    svg, i { display: inline-block; width: 16px; height: 16px } .glyph::before { content: "\\f00c" }</style>
    <table>${cells.map((cell) => `<tr><td>Plan<td>${cell}`).join("")}</table>`);
  expect((await context.agent.call(tool)).match(/(hidden|shown)\d*/g)).toEqual([
    "shown0",
    "shown1",
    "shown2",
    "shown3",
  ]);
});

test.each(["bb_snapshot", "bb_read"])("%s tells only the text that a drawing paints", async (tool) => {
  const stored = ["symbol", "clipPath", "mask", "pattern", "marker"].map(
    (tag) => `<${tag}><text>hidden</text></${tag}>`,
  );
  await context.open(`<svg>${stored.join("")}<text fill=none>hidden</text><text fill-opacity=0>hidden</text>
    <text y=20>shown0</text><text y=40 fill=none stroke=red>shown1</text></svg>`);
  expect((await context.agent.call(tool)).match(/(hidden|shown)\d*/g)).toEqual(["shown0", "shown1"]);
});

test.each(["<!doctype html>", ""])(
  "a closed drawer beside a scrollbar is left out, in a page with %j",
  async (type) => {
    const drawer = (place, word) => `<div style="position: fixed; width: 200px; height: 200px; ${place}">${word}</div>`;
    const page = `${type}<style>::-webkit-scrollbar { width: 15px; height: 15px }</style><div style="width: 3000px; height: 3000px"></div>
    ${drawer("top: 0; right: -200px", "hidden")}${drawer("left: 0; bottom: -200px", "hidden")}${drawer("top: 0; right: -100px", "shown")}`;
    const url = context.site.route(() => new Response(page, { headers: { "content-type": "text/html" } }));
    expect((await context.agent.go(url)).match(/hidden|shown/g)).toEqual(["shown"]);
  },
);

test("a control that is all but transparent can still be used", async () => {
  await context.open(`<button style="opacity: 0.01" onclick="record('clicked')">Over</button>`);
  await context.agent.act(["click", '"Over"']);
  expect(context.site.take()).toEqual(["clicked"]);
});

test.each(["bb_snapshot", "bb_read"])("%s keeps what scrolling or the top layer brings into sight", async (tool) => {
  const aside = '<div style="position: absolute; left: -9999px">hidden</div>';
  await context.open(`<style>.row { position: relative; flex: none } .box { display: flex; overflow: auto; height: 60px }</style>
    <div class=box style="flex-direction: column-reverse"><p class=row style="height: 3000px"></p><p class=row>shown0</p>${aside}</div>
    <div class=box dir=rtl><p class=row style="width: 3000px"></p><p class=row>shown1</p></div>
    <div style="opacity: 0">hidden<p popover=manual id=menu>shown2</p></div><script>menu.showPopover()</script>
    <p style="opacity: 0; transform: translateY(20px)">hidden</p>
    <p style="margin-top: 2000px; opacity: 0.001; transform: translateY(20px)">shown3</p><p style="opacity: 0">hidden</p>`);
  const words = async () => (await context.agent.call(tool)).match(/(hidden|shown)\d*/g);
  expect(await words()).toEqual(["shown0", "shown1", "shown2", "shown3"]);

  await context.open(
    `<body dir=rtl><table width=4000><tr><td width=3900>First<td style="position: relative">shown</table>`,
  );
  expect(await words()).toEqual(["shown"]);
});

test.each(["bb_snapshot", "bb_read"])("%s keeps what overflows a box that a script can open or move", async (tool) => {
  await context.open(`<style>div { overflow: hidden; width: 200px; height: 20px } p { margin: 0; flex: none; width: 200px }</style>
    <div><p>Intro<p>shown0</div><button>Read more</button><div style="display: flex"><p>Slide<p>shown1</div><button>Next</button>`);
  expect((await context.agent.call(tool)).match(/shown\d/g)).toEqual(["shown0", "shown1"]);
});

test("a card shows the side that faces the reader", async () => {
  const view = await context.open(`<style>p { position: absolute; backface-visibility: hidden }</style>
    <button onclick="card.style.transform = 'rotateY(180deg)'">Flip</button>
    <div id=card style="transform-style: preserve-3d"><p>Question</p><p style="transform: rotateY(180deg)">Answer</p></div>`);
  expect(view.match(/Question|Answer/g)).toEqual(["Question"]);
  expect(await context.agent.act(["click", '"Flip"'])).toBe("<changes>\n- Question\n+ Answer\n</changes>");
});

test("a button is disabled with the component that holds it", async () => {
  const view = await context.open(
    `<div aria-disabled=true><template shadowrootmode=closed><button>Pay</button></template></div>`,
  );
  expect(view).toContain('button "Pay" disabled]');
});
