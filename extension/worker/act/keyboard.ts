import { BridgeError } from "../../../src/protocol/errors";
import type { Verdict } from "../../page/guard";
import { secretFieldError } from "../../shared/secret-field";
import type { Target } from "../../shared/target";
import type { OwnedTab } from "../ownership";
import type { Frame } from "../tab/frames";
import { callPage, frameInside, ifStillThere, type PageNode, together } from "../tab/page-script";
import { frameBar, requireUsable } from "../view/look";
import type { Action } from "./action";
import { aimAndArm } from "./aim";
import { deliver } from "./deliver";
import { Guards } from "./guards";
import { type Chord, chordFor, MODIFIER_BITS, parseChord } from "./keys";
import { type Found, onTarget, unlessBroken } from "./targets";

/** Each key takes a round trip. Longer text is for `fill`. */
const MAX_TYPED = 5000;
/** The guards' verdicts are heard this often, so that keys that they stop are not sent for long. */
const KEYS_PER_GUARD = 50;
const LEAVING = ["requested", "navigating", "parsing"];

/** A keystroke, or text that arrives whole, as from an input method. */
export type Stroke = Chord | string;

async function sendChord(tab: OwnedTab, frame: Frame, { held, modifiers, key, commands }: Chord): Promise<void> {
  const send = (params: Parameters<typeof tab.send<"Input.dispatchKeyEvent">>[1]): Promise<void> =>
    tab.send("Input.dispatchKeyEvent", params, frame.sessionId);
  const bitsUpTo = (count: number): number =>
    held.slice(0, count).reduce((bits, { key }) => bits | (MODIFIER_BITS[key] ?? 0), 0);
  await Promise.all([
    ...held.map((modifier, at) => send({ type: "rawKeyDown", ...modifier, location: 1, modifiers: bitsUpTo(at + 1) })),
    send({ type: key.text ? "keyDown" : "rawKeyDown", ...key, unmodifiedText: key.text, modifiers, commands }),
    send({ type: "keyUp", ...key, text: undefined, modifiers }),
    ...held
      .toReversed()
      .map((modifier, at) =>
        send({ type: "keyUp", ...modifier, location: 1, modifiers: bitsUpTo(held.length - at - 1) }),
      ),
  ]);
}

/** As from an input method. Many pages look at a field only when a key comes up. */
async function sendText(tab: OwnedTab, { sessionId }: Frame, text: string): Promise<void> {
  await Promise.all([
    tab.send("Input.insertText", { text }, sessionId),
    tab.send("Input.dispatchKeyEvent", { type: "keyUp", key: "Process", windowsVirtualKeyCode: 229 }, sessionId),
  ]);
}

interface Sending {
  /** Runs `arm`, in the same round trip as whatever must come just before it. */
  prepare?: (arm: () => Promise<unknown>) => Promise<unknown>;
  moreToCome?: boolean;
}

/**
 * Sends keyboard input with every frame on guard, since the focus can move into any of them meanwhile.
 * With `only`, the input may reach that element alone.
 */
export async function sendKeys(
  action: Action,
  frame: Frame,
  only: PageNode | undefined,
  strokes: Stroke[],
  { prepare = together, moreToCome = false }: Sending = {},
): Promise<void> {
  const { tab } = action;
  const began = performance.now();
  const guarded = new Map<Frame, string | undefined>();
  const guards = new Guards(tab, () => guarded.keys());
  const guard = (other: Frame): Promise<void> =>
    callPage(
      tab,
      other,
      "guardKeys",
      other === frame ? only?.key : undefined,
      other !== frame && (only !== undefined || frameBar(tab, other) !== undefined),
    );
  const guardNewDocuments = (): Promise<unknown> => {
    const fresh = [...tab.frames.all.values()].filter((other) =>
      other === frame
        ? !guarded.has(other)
        : other.mainWorld && !other.failure && guarded.get(other) !== other.mainWorld,
    );
    for (const other of fresh) guarded.set(other, other.mainWorld);
    return Promise.all(fresh.map((other) => (other === frame ? guard(other) : unlessBroken(tab, guard(other)))));
  };
  const isLeaving = ({ phase, phaseSince }: Frame): boolean => phaseSince > began && LEAVING.includes(phase);
  const beforeNextKey = async (): Promise<void> => {
    // The last key may have made a frame and given it the focus. Chrome acknowledges the key before it tells of that.
    const holder = await ifStillThere(focusedFrame(tab));
    // The next document would get keys before it has a guard, and may well ask for a password.
    if (!holder || tab.frames.lineage(holder).some(isLeaving))
      throw new BridgeError("interrupted", "The page began to navigate, so the rest of the input was stopped.");
    await guardNewDocuments();
  };
  await prepare(() => Promise.all([action.begin(frame), guardNewDocuments()]));
  const send = (stroke: Stroke): Promise<void> =>
    guards.send(() => (typeof stroke === "string" ? sendText(tab, frame, stroke) : sendChord(tab, frame, stroke)));
  await deliver(
    tab,
    frame,
    strokes.map((stroke, at) => () => (at ? beforeNextKey().then(() => send(stroke)) : send(stroke))),
  );
  const askVerdicts = (): Promise<(Verdict | undefined)[]> =>
    Promise.all([...guarded.keys()].map((other) => unlessBroken(tab, callPage(tab, other, "endGuard"))));
  const isOnlyText = strokes.every((stroke) => typeof stroke === "string");
  const verdicts = await (moreToCome ? askVerdicts() : action.conclude(askVerdicts, isOnlyText));
  if (strokes.length && verdicts.every((verdict) => verdict?.outcome === "unseen"))
    throw new BridgeError(
      "interrupted",
      "The keys were sent, but the page never saw them. Look at it before repeating them.",
    );
  for (const verdict of verdicts) {
    if (verdict?.outcome === "secret") throw secretFieldError(verdict.field);
    if (verdict?.outcome === "missed")
      throw new BridgeError(
        "interrupted",
        `The focus moved to ${verdict.instead}, so the rest of the input was stopped.`,
      );
  }
}

async function focusedFrame(tab: OwnedTab, frame = tab.frames.main): Promise<Frame> {
  requireUsable(tab, frame);
  const key = await callPage(tab, frame, "focusedFrame");
  const inside = key && (await frameInside(tab, { frame, key }));
  return inside ? focusedFrame(tab, inside) : frame;
}

/** Gives the target the focus, if there is one, and returns the frame that keys will go to. */
async function takeFocus(action: Action, target: Target | undefined, entersText: boolean): Promise<Frame> {
  const { tab } = action;
  if (!target) return tab.frames.all.size > 1 ? focusedFrame(tab) : tab.frames.main;
  const focus = async (found: Found, turn: number): Promise<Frame> => {
    const { frame, key } = found;
    const arm = (): Promise<unknown> =>
      Promise.all([action.begin(frame), callPage(tab, frame, "focusField", key, false)]);
    await together(() =>
      Promise.all([entersText && callPage(tab, frame, "refuseSecretAt", key), aimAndArm(tab, found, turn, arm)]),
    );
    return frame;
  };
  return onTarget(tab, target, focus, { eager: true });
}

export function markTyped(tab: OwnedTab): void {
  if (!tab.record.typed) tab.conversation.note(tab, { typed: true });
}

export async function type(action: Action, target: Target | undefined, text: string): Promise<void> {
  const { tab } = action;
  const characters = [...text.replace(/\r\n?/g, "\n")];
  if (characters.length > MAX_TYPED)
    throw new BridgeError("too_large", `value: type takes ${MAX_TYPED} characters at most. Use fill.`);
  const frame = await takeFocus(action, target, true);
  const [, focused] = await together(() =>
    Promise.all([callPage(tab, frame, "refuseFocusedSecret"), callPage(tab, frame, "hasFocusedElement")]),
  );
  if (!focused) tab.conversation.tell(tab, "no field", "nothing had the focus, so the keys went to the page itself");
  else markTyped(tab);
  for (let start = 0; start < characters.length; start += KEYS_PER_GUARD) {
    await sendKeys(action, frame, undefined, characters.slice(start, start + KEYS_PER_GUARD).map(chordFor), {
      moreToCome: start + KEYS_PER_GUARD < characters.length,
    });
  }
}

/** The real keys would reach the person's clipboard, so they are never sent. */
async function useClipboard(action: Action, frame: Frame, use: NonNullable<Chord["clipboard"]>): Promise<void> {
  const { tab } = action;
  const { conversation } = tab;
  await Promise.all([callPage(tab, frame, "refuseFocusedSecret"), action.begin(frame)]);
  if (use === "paste") {
    const text = conversation.clipboard;
    if (!text) return conversation.tell(tab, "paste", "this conversation's own clipboard is empty");
    markTyped(tab);
    if (await callPage(tab, frame, "offerPaste", text)) return;
    return sendKeys(action, frame, undefined, [text]);
  }
  const { text, handled } = await callPage(tab, frame, "copySelection", use);
  conversation.clipboard = text || conversation.clipboard;
  conversation.tell(tab, "copied", `${text.length} characters, to this conversation's own clipboard`);
  if (use === "cut" && text && !handled) await sendKeys(action, frame, undefined, [parseChord("Delete", false)]);
}

export async function press(action: Action, target: Target | undefined, chord: Chord): Promise<void> {
  const entersText = chord.key.text !== undefined && chord.key.key !== "Enter";
  const frame = await takeFocus(action, target, entersText);
  if (chord.clipboard) return useClipboard(action, frame, chord.clipboard);
  if (entersText && chord.key.key !== " ") markTyped(action.tab);
  await sendKeys(action, frame, undefined, [chord]);
}
