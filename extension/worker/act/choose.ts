import { BridgeError } from "../../../src/protocol/errors";
import { quote, shorten } from "../../../src/protocol/text";
import type { Query } from "../../shared/target";
import { callPage, type PageNode } from "../tab/page-script";
import type { Action } from "./action";
import { type Filling, read, replaceText, unlessReplaced } from "./field";
import { clickOn, PLAIN_CLICK } from "./mouse";
import { retry } from "./retry";
import { settle } from "./settle";
import { onTarget, search } from "./targets";

/** Picks from lists that the page draws itself. */

/** Leaves the step time to wait for what the choice starts. */
const LEAFING_MS = 3500;

function optionOf({ key, role }: Filling, name: string): Query {
  return { kind: "named", role: role === "radiogroup" ? "radio" : "option", name, choiceOf: key };
}

export async function offers({ tab }: Action, field: Filling, name: string): Promise<boolean> {
  return Boolean((await unlessReplaced(search(tab, optionOf(field, name))))?.length);
}

function chosenIn({ tab }: Action, { frame, key }: Filling): Promise<string[] | undefined> {
  return unlessReplaced(callPage(tab, frame, "chosenIn", key));
}

function differs({ tab }: Action, field: Filling, how: string, name: string): void {
  tab.conversation.tell(tab, "value differs", `${field.description} ${how} ${quote(shorten(name, 80))}`);
}

async function clickOption(action: Action, field: Filling, name: string): Promise<PageNode> {
  const option = await onTarget(action.tab, optionOf(field, name), (found, turn) =>
    clickOn(action, found, PLAIN_CLICK, turn).then(() => found),
  );
  await settle(action);
  return option;
}

async function scrollTo(action: Action, field: Filling, name: string): Promise<void> {
  const giveUp = performance.now() + LEAFING_MS;
  for (let page = 0; performance.now() < giveUp && !(await offers(action, field, name)); page++) {
    if (!(await unlessReplaced(callPage(action.tab, field.frame, "leafThrough", field.key, page === 0)))) return;
  }
}

/** Brings an option up, by typing its name or by opening the list and scrolling it. */
async function bringUp(action: Action, field: Filling, name: string): Promise<void> {
  if (await offers(action, field, name)) return;
  const open = (turn: number): Promise<void> =>
    field.kind === "list" ? clickOn(action, field, PLAIN_CLICK, turn) : replaceText(action, field, name, turn);
  await retry(action.tab, open, { byRef: true });
  await settle(action);
  if (field.kind === "list") await scrollTo(action, field, name);
}

/** Many lists take back an option that is picked a second time. */
export async function pickOffered(action: Action, field: Filling, name: string): Promise<void> {
  await clickOption(action, field, name);
  const now = field.chosen.includes(name) && (await chosenIn(action, field));
  if (!now || now.some((text) => text.includes(name))) return;
  await bringUp(action, field, name);
  await clickOption(action, field, name);
}

/** A list that shows no value of its own, as when it draws chips beside itself, is given the benefit of the doubt. */
async function shows(action: Action, field: Filling, name: string): Promise<boolean> {
  const value = await read(action, field);
  return !value || value !== field.value || value.toLowerCase().includes(name.toLowerCase());
}

/** Leaves the options that are named selected, and no others, as in a native list. */
async function setListbox(action: Action, field: Filling, names: string[]): Promise<void> {
  const among = (list: string[], name: string): boolean => list.some((one) => one.toLowerCase() === name.toLowerCase());
  for (const name of names) if (!among(field.chosen, name)) await clickOption(action, field, name);
  for (const name of field.chosen)
    if (!among(names, name) && (await chosenIn(action, field))?.includes(name)) await clickOption(action, field, name);
  const chosen = (await chosenIn(action, field)) ?? [];
  // One that marks no option at all keeps its state elsewhere.
  if (chosen.length && (chosen.length !== names.length || !names.every((name) => among(chosen, name))))
    differs(action, field, "holds", chosen.join(", "));
}

export async function choose(action: Action, field: Filling, names: string[]): Promise<void> {
  if (field.role === "listbox") return setListbox(action, field, names);
  for (const name of names) {
    if (field.role === "radiogroup") {
      const radio = await clickOption(action, field, name);
      if ((await read(action, radio)) === "false") differs(action, field, "does not show", name);
    } else if (field.value !== name || field.kind === "tags") {
      await bringUp(action, field, name);
      if (field.kind === "tags" && !(await offers(action, field, name)))
        throw new BridgeError("not_found", `${field.description} offers no option ${quote(shorten(name, 80))}.`);
      await pickOffered(action, field, name);
      if (!(await shows(action, field, name))) differs(action, field, "does not show", name);
    }
  }
}
