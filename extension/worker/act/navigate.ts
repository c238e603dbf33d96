import { BridgeError, hasCode, messageOf } from "../../../src/protocol/errors";
import { changeId, checkOwned, createBlank, editTabs, inPassing, join, type OwnedTab } from "../ownership";
import { requireSite, siteRules } from "../permissions";
import { endActions } from "../step-aside";
import { callPage, ifStillThere } from "../tab/page-script";
import { holdsWork } from "../tab/record";
import { despiteDetachment } from "../tab/session";
import { completeUrl, urlRefusal } from "../urls";
import { frameBar } from "../view/look";
import type { Action } from "./action";

const HISTORY_STEPS: Record<string, number> = { back: -1, forward: 1, reload: 0 };

/** The address that a navigation's value names, or undefined for a step in the history. */
export function addressIn(value: string): string | undefined {
  return Object.hasOwn(HISTORY_STEPS, value.trim().toLowerCase()) ? undefined : completeUrl(value);
}

/** Puts a blank tab, under the same number, in the place of one that cannot be navigated. */
async function replace(tab: OwnedTab, discarded: boolean): Promise<void> {
  const { conversation, record } = tab;
  const old = record.id;
  // A page that is only busy may yet come back, with what it holds.
  const kept = record.adopted || (!discarded && !tab.health.crashed && holdsWork(record));
  const { id, windowId } = await createBlank(conversation);
  await tab.session.detach();
  await join(conversation, id, windowId);
  changeId(tab, id);
  conversation.note(tab, { adopted: false, typed: false, seen: false, popup: false });
  await inPassing(old, () => editTabs(() => chrome.tabs.ungroup(old))).catch(() => {});
  if (kept) conversation.tell(tab, "replaced", "the old page could not be left, and stays open for the person");
  else await editTabs(() => chrome.tabs.remove(old)).catch(() => {});
}

/** Chrome keeps the debugger out of its own pages, and we keep it out of files and the extension's. */
function isOffLimits(address: string): boolean {
  return Boolean(address && urlRefusal(address, { blocked: [], only: [] }));
}

/** Says whether the tab can be navigated where it is. A frozen page never lets go of its tab. */
async function isNavigable(tab: OwnedTab, address: string): Promise<boolean> {
  if (isOffLimits(address)) return false;
  try {
    await tab.wake();
    const { main } = tab.frames;
    if (main.phase === "navigating") await tab.send("Page.stopLoading", undefined).catch(() => {});
    const runsScripts = main.url.startsWith("http") && !main.failure && !frameBar(tab, main);
    await (runsScripts ? ifStillThere(callPage(tab, main, "giveWay")) : tab.watch(() => tab.session.ping()));
    return true;
  } catch (error) {
    if (hasCode(error, "page_unresponsive", "page_crashed")) return false;
    throw error;
  }
}

async function historyEntry(tab: OwnedTab, step: number): Promise<{ id: number; url: string }> {
  const { entries, currentIndex } = await tab.session.send("Page.getNavigationHistory", undefined);
  const entry = entries[currentIndex + step];
  // Every tab that we open starts blank, which is no page to go back to.
  if (entry && !(step < 0 && currentIndex === 1 && entry.url === "about:blank")) return entry;
  throw new BridgeError("not_found", `This tab has no page to go ${step < 0 ? "back" : "forward"} to.`);
}

export async function navigate(action: Action, value: string): Promise<void> {
  const { tab } = action;
  const { conversation } = tab;
  const step = HISTORY_STEPS[value.trim().toLowerCase()];
  let url = addressIn(value);
  if (url) await requireSite(conversation, url, tab.signal);
  const { state } = await checkOwned(tab);
  if (step && isOffLimits(state.url ?? "")) await requireSite(conversation, state.url ?? "", tab.signal);
  const entry = step ? await tab.wake().then(() => historyEntry(tab, step)) : undefined;
  const destination = url ?? entry?.url ?? state.url ?? "";
  if (!url) await requireSite(conversation, destination, tab.signal);
  if (state.discarded || !(await isNavigable(tab, state.url ?? ""))) {
    await replace(tab, state.discarded);
    await tab.wake();
    url = destination;
  }
  const { main } = tab.frames;
  // A change of fragment or route stays in this document, whose work is then the action's.
  const mayStay = (entry || url?.includes("#")) && !main.failure && !frameBar(tab, main);
  if (mayStay) await ifStillThere(action.begin(main));
  else if (tab.inFront) endActions(tab);
  tab.awaited.clear();
  action.began = performance.now();
  tab.baseline = undefined;
  tab.frames.expectNavigation();
  try {
    if (url) await despiteDetachment(tab.send("Page.navigate", { url }));
    else if (entry) await despiteDetachment(tab.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
    else await despiteDetachment(tab.send("Page.reload", {}));
  } catch (error) {
    if (error instanceof BridgeError) throw error;
    throw new BridgeError(
      "navigation_failed",
      urlRefusal(destination, siteRules(conversation)) ?? `Chrome refused: ${messageOf(error)}`,
    );
  }
}
