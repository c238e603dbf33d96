import type { Protocol } from "devtools-protocol";
import type { Point, Target } from "../../shared/target";
import type { OwnedTab } from "../ownership";
import { callPage, ifStillThere } from "../tab/page-script";
import type { Action } from "./action";
import { aimAt, outwards } from "./aim";
import { Guards } from "./guards";
import { judgePress } from "./mouse";
import { type Found, onTarget } from "./targets";

/** Libraries wait for the pointer to travel a few pixels, and then follow it move by move. */
const NUDGE_PX = 6;
const REST_MS = 300;
const MOVES = 6;
const ANY_OPERATION = 1 | 2 | 16;

const dragsBegun = new WeakMap<OwnedTab, { data?: Protocol.Input.DragData }>();

function watchDrags(tab: OwnedTab): { data?: Protocol.Input.DragData } {
  const known = dragsBegun.get(tab);
  if (known) return Object.assign(known, { data: undefined });
  const drag: { data?: Protocol.Input.DragData } = {};
  tab.session.on("Input.dragIntercepted", ({ data }) => Object.assign(drag, { data }));
  dragsBegun.set(tab, drag);
  return drag;
}

/** The middle of the destination, whatever covers it now: the thing being dragged usually does. */
async function dropPoint(tab: OwnedTab, { frame, key, point }: Found, from: Point): Promise<Point> {
  if (point) return (await outwards(tab, frame, point, false)).inViewport;
  const viewport = await callPage(tab, tab.frames.main, "viewport");
  for (let revealed = false; ; revealed = true) {
    const { x, y, width, height } = await callPage(tab, frame, "boundsOf", key);
    const { inViewport: middle } = await outwards(tab, frame, { x: x + width / 2, y: y + height / 2 }, false);
    // A little past the middle, which is where sortable lists decide to make room.
    const past = (at: number, start: number, size: number): number =>
      at + Math.sign(Math.round(at - start)) * Math.min(4, size / 8);
    const inside = middle.x > 0 && middle.y > 0 && middle.x < viewport.width && middle.y < viewport.height;
    if (inside || revealed) return { x: past(middle.x, from.x, width), y: past(middle.y, from.y, height) };
    await callPage(tab, frame, "reveal", key, "center");
  }
}

export async function drag(action: Action, source: Target, destination: Target): Promise<void> {
  const { tab } = action;
  const end = await onTarget(tab, destination, async (found, turn) => {
    await callPage(tab, found.frame, "refuseSecretAt", found.key);
    await aimAt(tab, found, false, turn);
    return found;
  });
  const native = watchDrags(tab);
  let at: Point = { x: 0, y: 0 };
  let pressed = false;
  let entered = false;
  const mouse = (type: "mouseMoved" | "mousePressed"): Promise<void> =>
    tab.send("Input.dispatchMouseEvent", {
      type,
      ...at,
      button: pressed ? "left" : "none",
      buttons: pressed ? 1 : 0,
      clickCount: 1,
    });
  const dragEvent = (type: "dragEnter" | "dragOver" | "drop", data: Protocol.Input.DragData): Promise<void> =>
    tab.send("Input.dispatchDragEvent", {
      type,
      ...at,
      data: { ...data, files: undefined, dragOperationsMask: data.dragOperationsMask || ANY_OPERATION },
    });
  const release = (): Promise<void> => {
    pressed = false;
    return tab.session.send("Input.dispatchMouseEvent", {
      type: "mouseReleased",
      ...at,
      button: "left",
      buttons: 0,
      clickCount: 1,
    });
  };
  const moveTo = async (point: Point): Promise<void> => {
    at = point;
    if (!native.data) return mouse("mouseMoved");
    if (!entered) await dragEvent("dragEnter", native.data);
    entered = true;
    await dragEvent("dragOver", native.data);
    await callPage(tab, end.frame, "nextFrame");
  };
  try {
    await tab.send("Input.setInterceptDrags", { enabled: true });
    await onTarget(tab, source, async (found, turn) => {
      if (pressed) await tab.watch(release);
      await callPage(tab, found.frame, "refuseSecretAt", found.key);
      await moveTo((await aimAt(tab, found, true, turn)).inViewport);
      const guards = new Guards(tab, () => [found.frame]);
      await Promise.all([
        action.begin(found.frame),
        action.begin(end.frame),
        callPage(tab, found.frame, "guardPress", found.key),
      ]);
      pressed = true;
      await guards.send(() => mouse("mousePressed"));
      judgePress(await callPage(tab, found.frame, "endGuard"));
      await ifStillThere(callPage(tab, found.frame, "holdPress"));
    });
    // The drag must begin before any scrolling carries its source away.
    for (const share of [0.5, 1]) await moveTo({ x: at.x, y: at.y + NUDGE_PX * share });
    const from = at;
    const to = await dropPoint(tab, end, from);
    for (let move = 1; move <= MOVES; move++) {
      await moveTo({ x: from.x + ((to.x - from.x) * move) / MOVES, y: from.y + ((to.y - from.y) * move) / MOVES });
    }
    // A list ignores the pointer while it is still making room for an earlier position.
    for (let rest = 0; rest < 2; rest++) {
      await callPage(tab, end.frame, "settle", REST_MS, "input");
      await moveTo(to);
    }
    const guards = new Guards(tab, () => [end.frame]);
    await callPage(tab, end.frame, "guardKeys", undefined, false);
    const { data } = native;
    if (data) await guards.send(() => dragEvent("drop", data));
    native.data = undefined;
    await tab.watch(release);
    await ifStillThere(callPage(tab, end.frame, "endGuard"));
  } finally {
    if (native.data) tab.session.post("Input.dispatchDragEvent", { type: "dragCancel", ...at, data: native.data });
    if (pressed) release().catch(() => {});
    tab.session.post("Input.setInterceptDrags", { enabled: false });
  }
}
