import type { Protocol } from "devtools-protocol";
import { BridgeError } from "../../src/protocol/errors";
import { within } from "../../src/protocol/waiting";
import { restoreTab } from "./focus";
import { describeDialog } from "./tab/health";
import type { Tab } from "./tab/tab";

/** A dialog that no call is there to see. */

const ANSWER_MS = 500;

/** A popup and its opener may share a process, and a dialog in one then stops both. */
async function holdIfStopped(relative: Tab, asking: Tab): Promise<void> {
  const ping = relative.session.ping().then(() => true);
  if (await within(ping, ANSWER_MS)) return;
  const { dialog } = asking.health;
  if (!dialog || relative.health.dialog || relative.frames.main.phase === "navigating") return;
  const what = `${describeDialog(dialog)} in tab ${asking.number}`;
  const advice = "Answer it there with bb_dialog, and look at this page before repeating anything.";
  const free = relative.health.hold(new BridgeError("dialog_open", `The page is waiting on ${what}. ${advice}`));
  // A page that is frozen for a reason of its own never answers.
  const unwatch = asking.changes.watch(() => asking.health.dialog !== dialog && free());
  await ping;
  unwatch();
  free();
}

export function askToAnswer(dialog: Protocol.Page.JavascriptDialogOpeningEvent): string {
  return `${describeDialog(dialog)}; answer it with bb_dialog`;
}

/** Chrome brings a page to the front to ask about unsaved work. Once that is answered, the person's tab is put back. */
function returnAfterAsking(tab: Tab): void {
  let cameForward = false;
  tab.session.on("Page.javascriptDialogOpening", ({ type }) => {
    cameForward = type === "beforeunload" && !tab.inFront;
  });
  tab.session.on("Page.javascriptDialogClosed", () => cameForward && restoreTab(tab).catch(() => {}));
}

export function watchDialogs(tab: Tab): void {
  const { session, conversation } = tab;
  returnAfterAsking(tab);
  let told: string | undefined;
  const untell = (): void => {
    if (told) conversation.untell(`[dialog: ${told} (tab=${tab.number})]`);
    told = undefined;
  };
  session.on("Page.javascriptDialogOpening", (dialog) => {
    for (const other of tab.family) if (other !== tab && other.session.attached) void holdIfStopped(other, tab);
    // In the current tab, the next call meets it.
    if (tab.number === conversation.record.currentTab || conversation.news.isRunning(tab.signal)) return;
    told = askToAnswer(dialog);
    conversation.tell(tab, "dialog", told);
  });
  session.on("Page.javascriptDialogClosed", untell);
  session.detachments.watch(untell);
}

/** Only the connection that saw a dialog open can answer it. One in front is left for the person. */
export async function cancelDialog(tab: Tab): Promise<void> {
  const { dialog } = tab.health;
  if (!dialog || (await chrome.tabs.get(tab.record.id)).active) return;
  await tab.session.send("Page.handleJavaScriptDialog", { accept: false });
  tab.conversation.tell(tab, "dialog", `${describeDialog(dialog)} was cancelled by the pause`);
}
