import { followFocus } from "./focus";
import { leftBlank, onOpened } from "./opened-tabs";
import { changeId, disown, followGroup, inPassing, tabWithId } from "./ownership";
import { endActions } from "./step-aside";
import { injectPageScript } from "./tab/page-script";
import type { Tab } from "./tab/tab";

/** What the person, and pages, do to tabs. */

function onRemoved(id: number): void {
  leftBlank(id);
  const tab = tabWithId(id);
  if (!tab) return;
  const { conversation, record } = tab;
  const back = conversation.record.currentTab === record.number && conversation.tabs.get(record.opener ?? 0);
  if (back) conversation.record.currentTab = back.number;
  conversation.tell(
    undefined,
    "tab gone",
    `tab=${record.number} was closed${back ? `; you are back in tab=${back.number}` : ""}`,
  );
  void disown(tab);
}

function markSeen(tab: Tab): void {
  tab.conversation.note(tab, { seen: true });
  endActions(tab);
}

function onActivated({ tabId }: chrome.tabs.OnActivatedInfo): void {
  const tab = tabWithId(tabId);
  if (tab) tab.inFront = true;
  if (tab && !tab.record.popup) markSeen(tab);
}

/** A popup is claimed only after `restoreFocus`, so the focus that it has from then on is the person's doing. */
async function onFocused(windowId: number): Promise<void> {
  // The window's own `focused` lags behind this event, so it cannot confirm it.
  const [shown] = await chrome.tabs.query({ windowId });
  const tab = tabWithId(shown?.id ?? -1);
  if (tab?.record.popup) markSeen(tab);
}

/** "Show as tab" makes a popup a tab like any other, which is the conversation's only while it is in the group. */
async function onAttached(id: number, { newWindowId }: chrome.tabs.OnAttachedInfo): Promise<void> {
  const tab = tabWithId(id);
  if (!tab?.record.popup || (await chrome.windows.get(newWindowId)).type !== "normal") return;
  tab.conversation.note(tab, { popup: false, seen: true });
  await followGroup(id);
}

export async function followTabs(): Promise<void> {
  chrome.tabs.onUpdated.addListener((id, { groupId }) => groupId !== undefined && void followGroup(id));
  chrome.tabs.onRemoved.addListener(onRemoved);
  chrome.tabs.onActivated.addListener(onActivated);
  chrome.tabs.onAttached.addListener((id, info) => void onAttached(id, info).catch(() => {}));
  chrome.tabs.onReplaced.addListener((added, removed) => {
    const tab = tabWithId(removed);
    if (tab) changeId(tab, added);
  });
  chrome.windows.onFocusChanged.addListener((id) => {
    if (id !== chrome.windows.WINDOW_ID_NONE) onFocused(id).catch(() => {});
  });
  chrome.webNavigation.onCreatedNavigationTarget.addListener((details) => {
    if (tabWithId(details.sourceTabId)) inPassing(details.tabId, () => onOpened(details)).catch(() => {});
  });
  // A navigation that becomes a download is said to have been called off.
  chrome.webNavigation.onErrorOccurred.addListener(({ tabId, frameId, url, error }) => {
    if (!frameId && error === "net::ERR_ABORTED") leftBlank(tabId, url);
  });
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, url }) => {
    if (!frameId && url !== "about:blank") leftBlank(tabId);
    const tab = tabWithId(tabId);
    // Also with no debugger attached, as in a handoff: the page script must see what the person types into secret fields.
    if (tab) void injectPageScript(tab, frameId);
  });
  await followFocus();
}
