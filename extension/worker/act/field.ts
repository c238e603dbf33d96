import { hasCode } from "../../../src/protocol/errors";
import type { Field } from "../../page/fields";
import { callPage, type PageNode } from "../tab/page-script";
import { type Action, IS_MAC } from "./action";
import { aimAndArm } from "./aim";
import { markTyped, sendKeys } from "./keyboard";
import { parseChord } from "./keys";

export type Filling = PageNode & Field;

/** The page may answer the input by replacing the field, or by leaving. */
export function unlessReplaced<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error: unknown) => {
    if (hasCode(error, "stale_ref")) return undefined;
    throw error;
  });
}

export function read({ tab }: Action, { frame, key }: PageNode): Promise<string | undefined> {
  return unlessReplaced(callPage(tab, frame, "readField", key));
}

export async function replaceText(
  action: Action,
  field: PageNode & Partial<Field>,
  text: string,
  turn: number,
): Promise<void> {
  const { tab } = action;
  const { frame, key } = field;
  const prepare = async (arm: () => Promise<unknown>): Promise<void> => {
    try {
      await aimAndArm(tab, field, turn, () => Promise.all([arm(), callPage(tab, frame, "focusField", key, true)]));
    } catch (error) {
      for (const other of tab.frames.all.values())
        if (other.scriptWorld) callPage(tab, other, "endGuard").catch(() => {});
      throw error;
    }
    markTyped(tab);
  };
  // An editor keeps its own selection, and may have drawn only part of its text. In one part of a date, these keys
  // would select the whole date.
  const selectAll = field.kind === "editor" && field.role !== "spinbutton" ? [parseChord("Mod+a", IS_MAC)] : [];
  const replacement = text ? [text] : field.value ? [parseChord("Backspace", IS_MAC)] : [];
  if (!field.prefersPaste || !text) return sendKeys(action, frame, field, [...selectAll, ...replacement], { prepare });
  await sendKeys(action, frame, field, selectAll, { prepare, moreToCome: true });
  if (!(await callPage(tab, frame, "offerPaste", text))) await sendKeys(action, frame, field, replacement);
}
