import { asBridgeError, BridgeError, hasCode } from "../../../src/protocol/errors";
import { REPLY_BYTES } from "../../../src/protocol/limits";
import type { Step } from "../../../src/tools/page";
import { requirePage } from "../access";
import { Action } from "../act/action";
import { untilInputArrives } from "../act/first-input";
import { settle } from "../act/settle";
import { type Perform, plan } from "../act/steps";
import { askToAnswer } from "../dialogs";
import type { OwnedTab } from "../ownership";
import { noteNextAction } from "../recording/camera";
import { changesSince, NOTHING_CHANGED, type Sightings, takeBaseline } from "../view/changes";
import { firstView } from "../view/look";
import type { Handler, Output } from "./types";

/** After these the page can still be looked at, and the agent should see where the batch left it. */
const PAGE_INTACT = [
  "not_found",
  "ambiguous",
  "covered",
  "not_actionable",
  "stale_ref",
  "secret_field",
  "timeout",
  "invalid_arguments",
  "url_blocked",
] as const;

/** Steps of several inputs, of which those after a dialog are never sent. */
const ENTERING = new Set<Step["do"] | undefined>(["fill", "type"]);

/** What an action led to: a dialog, a closed tab, a new page's view, or the changes. */
async function outcome(tab: OwnedTab, sightings: Sightings = {}): Promise<Output> {
  try {
    await requirePage(tab);
    const body = await changesSince(tab, sightings);
    const { status = 0 } = tab.frames.main;
    if (status >= 400 && typeof body !== "string" && body.close === "</page>")
      tab.conversation.tell(tab, "status", `HTTP ${status}`);
    return { body };
  } catch (error) {
    return interruptedBy(tab, error);
  }
}

/** A dialog, or the tab closing itself, is an action's result and no failure. */
async function interruptedBy(tab: OwnedTab, error: unknown): Promise<Output> {
  const { dialog } = tab.health;
  if (dialog && hasCode(error, "dialog_open")) return { body: `[dialog: ${askToAnswer(dialog)}]` };
  const exists = (): Promise<boolean> => chrome.tabs.get(tab.record.id).then(Boolean, () => false);
  if (tab.signal.aborted || !hasCode(error, "interrupted", "tab_not_owned") || (await exists())) throw error;
  return { body: "The tab has closed." };
}

/** Runs one action, such as an upload, and replies with what it led to. */
export async function performAndShow(tab: OwnedTab, perform: Perform): Promise<Output> {
  await takeBaseline(tab);
  await untilInputArrives(tab);
  const action = new Action(tab, "view");
  try {
    await perform(action);
    await settle(action);
  } catch (error) {
    if (action.began === undefined) throw error;
    return interruptedBy(tab, error);
  }
  return outcome(tab, action);
}

function cutShort(): BridgeError {
  return new BridgeError(
    "interrupted",
    "The call ran out of time after this step's input was sent. Look at the page before repeating it.",
  );
}

function inStep(error: unknown, index: number, steps: Step[]): BridgeError {
  const { code, message } = asBridgeError(error);
  const done = index === 0 ? "" : index === 1 ? "; step 1 was done" : `; steps 1 to ${index} were done`;
  return new BridgeError(code, `Step ${index + 1} of ${steps.length} (${steps[index]?.do}${done}): ${message}`);
}

async function runSteps(tab: OwnedTab, steps: Step[], planned: Perform[], explain: typeof inStep): Promise<Output> {
  let sightings: Sightings = {};
  let acted = false;
  for (const [index, perform] of planned.entries()) {
    if (index) await noteNextAction(tab);
    const action = new Action(tab, index === steps.length - 1 ? "view" : "step");
    try {
      if (steps[index]?.do !== "navigate") {
        await requirePage(tab);
        if (index === 0) await takeBaseline(tab);
        if (steps[index]?.do !== "wait") await untilInputArrives(tab);
      }
      await perform(action);
    } catch (error) {
      const began = action.began !== undefined;
      const result = began ? await interruptedBy(tab, error).catch(() => undefined) : undefined;
      if (result && tab.health.dialog && ENTERING.has(steps[index]?.do))
        tab.conversation.tell(
          tab,
          "cut short",
          `the dialog may have come before step ${index + 1} entered all its value`,
        );
      if (result && index === steps.length - 1) return result;
      const failure = result
        ? explain(
            new BridgeError(tab.health.dialog ? "dialog_open" : "tab_not_owned", "It was not run."),
            index + 1,
            steps,
          )
        : explain(began && tab.signal.aborted && hasCode(error, "timeout") ? cutShort() : error, index, steps);
      const worthShowing =
        (acted || began || steps[index]?.do === "wait") &&
        hasCode(error, ...PAGE_INTACT) &&
        tab.frames.main.phase !== "navigating";
      const shown = result ?? (worthShowing ? await outcome(tab).catch(() => undefined) : undefined);
      return { failure, body: shown?.body === NOTHING_CHANGED ? undefined : shown?.body };
    }
    acted = true;
    const frames = action.frames.size ? action.frames : sightings.frames;
    sightings = { glimpse: action.glimpse ?? sightings.glimpse, view: action.view, frames };
  }
  return outcome(tab, sightings);
}

export const act: Handler<"bb_act"> = async ({ steps }, { tab }) => {
  const planned = steps.map((step, index) => {
    try {
      return plan(step);
    } catch (error) {
      throw new BridgeError(
        asBridgeError(error).code,
        `steps.${index}.${asBridgeError(error).message} No step was run.`,
      );
    }
  });
  const output = await runSteps(tab, steps, planned, inStep);
  // Scrolling a long page changes no line of it, but it is done to see what is there.
  const long = (tab.baseline?.lines.join().length ?? 0) > REPLY_BYTES;
  return output.body === NOTHING_CHANGED && steps.at(-1)?.do === "scroll" && long
    ? { body: await firstView(tab, REPLY_BYTES) }
    : output;
};

export const navigate: Handler<"bb_navigate"> = ({ url }, { tab }) => {
  const step = { do: "navigate", value: url } as const;
  return runSteps(tab, [step], [plan(step)], asBridgeError);
};

export const dialog: Handler<"bb_dialog"> = async ({ accept, text }, { tab }) => {
  const open = tab.health.dialog;
  if (!open) throw new BridgeError("not_found", `No dialog is open in tab ${tab.number}.`);
  const action = new Action(tab);
  action.began = performance.now();
  action.frames.add(tab.frames.main);
  if (open.type === "beforeunload" && accept) tab.frames.expectNavigation();
  await tab.session.send("Page.handleJavaScriptDialog", { accept, promptText: text ?? open.defaultPrompt });
  await tab.changes.until(() => tab.health.dialog !== open, 1000, tab.signal);
  try {
    await settle(action);
  } catch (error) {
    return interruptedBy(tab, error);
  }
  return outcome(tab);
};
