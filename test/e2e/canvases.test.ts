import { expect, test } from "bun:test";
import { useAgent } from "../harness";

const context = useAgent();

const CANVAS = "<canvas width=600 height=300></canvas>";
const NOTED = "nothing changed\n[canvas: its drawing may have changed; take a bb_screenshot]";
const WIDGET = `<style>#box { position: relative; width: 600px; height: 300px } #box > * { position: absolute; inset: 0 }</style>
  <h1>Title</h1><button>Idle</button>`;
const TERMINAL = `${WIDGET}<div id=box><textarea aria-label=Terminal style="opacity: 0; width: 9px; height: 9px"
  onkeydown="event.preventDefault()"></textarea>${CANVAS}${CANVAS}</div><script>box.firstChild.focus()</script>`;

test("the view points to a screenshot once for a large canvas, and not for a small one or a backdrop", async () => {
  const view = await context.open(`${TERMINAL}<canvas aria-label=Trend width=90 height=30></canvas>
    <canvas aria-label=Confetti width=600 height=300 style="pointer-events: none"></canvas>`);
  expect(view.match(/canvas "[^\]]*/g)).toEqual([
    'canvas "" see it with bb_screenshot',
    'canvas "Trend"',
    'canvas "Confetti"',
  ]);
});

test("keys for a terminal point to a screenshot, and input beside it does not", async () => {
  const { agent } = context;
  await context.open(TERMINAL);
  expect(await agent.act(["type", null, "ls"], ["press", null, "Enter"], ["wait", null, "Title"])).toBe(NOTED);
  expect(await agent.act(["click", '"Idle"'])).toBe("nothing changed");
  expect(await agent.act(["click", '"Title"'])).toBe("nothing changed");
});

test("so does the pointer on a canvas in a frame, and a scroll of the blank layer over one", async () => {
  const { agent, site } = context;
  await context.open(`<iframe width=700 height=400 src="${site.page(CANVAS, { host: "map.test" })}"></iframe>`);
  expect(await agent.act(["click", "css=canvas"])).toBe(NOTED);
  await context.open(
    `${WIDGET}<div id=box>${CANVAS}<div id=rows style="overflow: auto"><p style="height: 9000px"></div></div>`,
  );
  expect(await agent.act(["scroll", "css=#rows", "down"])).toContain("[canvas: ");
});
