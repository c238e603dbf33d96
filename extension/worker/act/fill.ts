import { BridgeError } from "../../../src/protocol/errors";
import { letters, quote, shorten } from "../../../src/protocol/text";
import type { Field } from "../../page/fields";
import type { Target } from "../../shared/target";
import { callPage, type PageNode, together } from "../tab/page-script";
import { type Action, IS_MAC } from "./action";
import { aimAndArm, aimAt } from "./aim";
import { choose, offers, pickOffered } from "./choose";
import { type Filling, read, replaceText } from "./field";
import { sendKeys } from "./keyboard";
import { parseChord } from "./keys";
import { clickOn, PLAIN_CLICK } from "./mouse";
import { settle } from "./settle";
import { onTarget } from "./targets";

const TRUTHS: Record<string, boolean> = {
  true: true,
  on: true,
  checked: true,
  yes: true,
  false: false,
  off: false,
  unchecked: false,
  no: false,
};
const MAX_SLIDER_KEYS = 1000;

type Keys = [less: string, more: string];
const PAGES: Keys = ["PageDown", "PageUp"];
const UPRIGHT: Keys = ["ArrowDown", "ArrowUp"];
const SIDEWAYS: Keys = ["ArrowLeft", "ArrowRight"];

async function slide(action: Action, field: Filling, wanted: number): Promise<void> {
  await Promise.all([action.begin(field.frame), callPage(action.tab, field.frame, "focusField", field.key, false)]);
  let now = Number(field.value);
  let turned = false;
  // In a spinbutton, the keys for sideways would lead to the next field.
  const pairs = field.role === "slider" ? [PAGES, UPRIGHT, SIDEWAYS] : [PAGES, UPRIGHT];
  for (let presses = 0; pairs[0] && now !== wanted && presses < MAX_SLIDER_KEYS; presses++) {
    const up = wanted > now;
    const [less, more] = pairs[0];
    await sendKeys(action, field.frame, field, [parseChord(up ? more : less, IS_MAC)], { moreToCome: true });
    let next = Number(await read(action, field));
    if (next === now)
      next = Number(await callPage(action.tab, field.frame, "nextFrame").then(() => read(action, field)));
    const isPast = up !== wanted > next;
    // One that runs from right to left, or downwards, has its keys the other way round.
    const isReversed = up !== next > now;
    if (next === now || (pairs[0] === PAGES && (isPast || isReversed))) pairs.shift();
    else if (isPast || (isReversed && turned)) return;
    else if (isReversed) [pairs[0], turned] = [[more, less], true];
    now = next;
  }
}

function parseTruth(field: Field, value: string): boolean {
  const truth = TRUTHS[value.trim().toLowerCase()];
  if (typeof truth !== "boolean")
    throw new BridgeError("invalid_arguments", `value: ${field.description} takes true or false.`);
  if (!truth && field.value === "true" && / radio /.test(field.description)) {
    throw new BridgeError("invalid_arguments", "value: a radio button is turned off by choosing another.");
  }
  return truth;
}

/** Sends the input, and returns the value that the field should then have. */
async function enter(action: Action, field: Filling, value: string, turn: number): Promise<string> {
  const { tab } = action;
  if (field.kind === "check") {
    const wanted = String(parseTruth(field, value));
    if (field.value !== wanted) await clickOn(action, field, PLAIN_CLICK, turn);
    // From "mixed", the first click may lead to the other state.
    if (field.value === "mixed" && (await read(action, field)) !== wanted)
      await clickOn(action, field, PLAIN_CLICK, turn);
    return wanted;
  }
  if (field.kind === "text" || field.kind === "editor") {
    await replaceText(action, field, value, turn);
    return value;
  }
  if (field.kind === "picker") {
    const pick = (): Promise<[unknown, string]> =>
      Promise.all([action.begin(field.frame), callPage(tab, field.frame, "pick", field.key, value)]);
    const [, [, meant]] = await aimAndArm(tab, field, turn, pick);
    return meant;
  }
  // Its options fill it, and each is aimed at in its turn.
  if (field.role !== "listbox" && field.role !== "radiogroup") await aimAt(tab, field, true, turn);
  if (field.kind === "slider") {
    if (!value.trim() || !Number.isFinite(Number(value)))
      throw new BridgeError("invalid_arguments", `value: ${field.description} takes a number.`);
    await slide(action, field, Number(value));
    return String(Number(value));
  }
  return value;
}

/** Editors space their lines, and sliders write their numbers, in their own ways. */
function isSame(field: Field, wanted: string, actual: string): boolean {
  if (field.kind === "slider") return actual !== "" && Number(wanted) === Number(actual);
  const squeeze = (text: string): string => text.replace(/[\s\u200b\ufeff]+/g, " ").trim();
  return field.kind === "editor" ? squeeze(wanted) === squeeze(actual) : wanted === actual;
}

export async function fill(action: Action, target: Target, value: string): Promise<void> {
  const { tab } = action;
  let readBack: Promise<string | undefined> | undefined;
  const attempt = async ({ frame, key }: PageNode, turn: number): Promise<{ field: Filling; wanted: string }> => {
    const inspect = async (): Promise<Filling> => {
      const field = { frame, ...(await callPage(tab, frame, "inspectField", key, value)) };
      action.afterRound = (): void => {
        readBack = read(action, field);
        readBack.catch(() => {});
      };
      return field;
    };
    // Most fields are text boxes, so one is made ready in the round trip that says whether this is one.
    const fillTextBox = (): Promise<void> => {
      callPage(tab, frame, "refuseUnlessTextBox", key).catch(() => {});
      return replaceText(action, { frame, key }, value, turn);
    };
    const isOneLine = value && !value.includes("\n");
    const [inspected, filled] = together(() => [inspect(), isOneLine && !frame.parentId ? fillTextBox() : undefined]);
    await Promise.allSettled([inspected, filled]);
    const field = await inspected;
    const wanted = filled && field.isTextBox ? filled.then(() => value) : enter(action, field, value, turn);
    return { field, wanted: await wanted };
  };
  const { field, wanted } = await onTarget(tab, target, attempt, { eager: true });
  if (field.kind === "list" || field.kind === "tags")
    return choose(action, field, value.split(/\r?\n/).filter(Boolean));
  await settle(action);
  if (field.suggests && field.kind === "text" && value && (await offers(action, field, value)))
    return pickOffered(action, field, value);
  const actual = await readBack;
  if (actual === undefined || isSame(field, wanted, actual)) return;
  const holds = `${field.description} holds ${quote(shorten(actual, 200))}`;
  const reformatted = field.kind !== "check" && field.kind !== "picker" && letters(actual) === letters(wanted);
  if (actual === field.value && !reformatted && !(field.kind === "text" && actual && wanted.startsWith(actual))) {
    const advice = field.kind === "text" ? " If it takes only keystrokes, use type." : "";
    throw new BridgeError("not_actionable", `The page did not take the value: ${holds}.${advice}`);
  }
  tab.conversation.tell(tab, "value differs", `${holds}, not the value given`);
}
