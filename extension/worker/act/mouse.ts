import { BridgeError } from "../../../src/protocol/errors";
import type { Verdict } from "../../page/guard";
import type { Target } from "../../shared/target";
import type { Frame } from "../tab/frames";
import { callPage, ifStillThere } from "../tab/page-script";
import type { Action } from "./action";
import { type Aim, aimAndArm, aimAt } from "./aim";
import { deliver } from "./deliver";
import { Guards } from "./guards";
import { type Found, onTarget } from "./targets";

export interface Press {
  button: "left" | "right";
  clicks: number;
  modifiers: number;
}

export const PLAIN_CLICK: Press = { button: "left", clicks: 1, modifiers: 0 };

/** The move is not awaited: its acknowledgement waits for a frame, and input stays in order anyway. */
function sendClicks(guards: Guards, frame: Frame, { point }: Aim, { button, clicks, modifiers }: Press): Promise<void> {
  const { tab } = guards;
  const inputs = Array.from({ length: 2 * clicks }, (_, at) => () => {
    const type = at % 2 ? "mouseReleased" : "mousePressed";
    const buttons = at % 2 ? 0 : button === "left" ? 1 : 2;
    const clickCount = 1 + Math.floor(at / 2);
    const event = { type, ...point, button, buttons, clickCount, modifiers } as const;
    return guards.send(() => tab.send("Input.dispatchMouseEvent", event, frame.sessionId));
  });
  tab.signal.throwIfAborted();
  tab.session.post("Input.dispatchMouseEvent", { type: "mouseMoved", ...point, modifiers }, frame.sessionId);
  return deliver(tab, frame, inputs, true);
}

/** Throws unless the press reached its element. No verdict means that the press has already led to another page. */
export function judgePress(verdict: Verdict | undefined): void {
  if (verdict?.outcome === "missed")
    throw new BridgeError(
      "covered",
      `${verdict.instead} came in the way at the last moment, so the press was stopped.`,
    );
  // Leaving a field often shows its error, and shifts the page just once. Any other press may have had its effect.
  if (verdict?.outcome === "slipped") {
    const advice =
      "The element moved away, or was drawn anew, between press and release, so it got the press but no click.";
    throw new BridgeError(verdict.refocused ? "not_actionable" : "interrupted", advice);
  }
  if (verdict?.outcome === "unseen") {
    throw new BridgeError(
      "interrupted",
      "The press was sent, but the element's frame never saw it. Look at the page before repeating it.",
    );
  }
}

export async function clickOn(action: Action, found: Found, press: Press, turn: number): Promise<void> {
  const { tab } = action;
  const { frame, key } = found;
  const guards = new Guards(tab, () => [frame]);
  const [aim, [picker]] = await aimAndArm(tab, found, turn, () =>
    Promise.all([
      callPage(tab, frame, "partOfPicker", key),
      action.begin(frame),
      callPage(tab, frame, "guardPress", key),
    ]),
  );
  if (picker && press.button === "left") {
    await callPage(tab, frame, "endGuard");
    if (picker === "option") return callPage(tab, frame, "chooseOption", key, press.modifiers !== 0);
    tab.conversation.tell(tab, "focused", "its picker is Chrome's own and stays closed; set the value with fill");
    return callPage(tab, frame, "focusField", key, false);
  }
  await sendClicks(guards, frame, aim, press);
  judgePress(await action.conclude(() => ifStillThere(callPage(tab, frame, "endGuard"))));
}

export function click(action: Action, target: Target, press: Press): Promise<void> {
  return onTarget(action.tab, target, (found, turn) => clickOn(action, found, press, turn), { eager: true });
}

export function hover(action: Action, target: Target, modifiers: number): Promise<void> {
  const { tab } = action;
  return onTarget(tab, target, async (found, turn) => {
    const { point } = await aimAt(tab, found, false, turn);
    await action.begin(found.frame);
    await tab.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point, modifiers }, found.frame.sessionId);
  });
}
