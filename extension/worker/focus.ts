import type { Tab } from "./tab/tab";

/** The last two active tabs of each window, and the last two focused windows, newest first. */
const activeTabs = new Map<number, number[]>();
let focusedWindows: number[] = [];

function activeBefore({ id, windowId }: chrome.tabs.Tab): number | undefined {
  return activeTabs.get(windowId)?.find((other) => other !== id);
}

/** If the tab is in front, puts back the one that was there before it. */
export async function restoreTab({ record }: Tab): Promise<void> {
  const state = await chrome.tabs.get(record.id);
  const before = activeBefore(state);
  if (state.active && before !== undefined) await chrome.tabs.update(before, { active: true });
}

/** `window.open` brings its tab or window to the front, and no setting stops that. So the person's is put back. */
export async function restoreFocus(source: Tab, opened: chrome.tabs.Tab, popup: boolean): Promise<void> {
  if ((await chrome.tabs.get(source.record.id)).active && !popup) return;
  const tabBefore = activeBefore(opened);
  if (tabBefore === source.record.id || source.inFront) return;
  if (!popup && opened.active && tabBefore !== undefined) await chrome.tabs.update(tabBefore, { active: true });
  const windowBefore = focusedWindows.find((id) => id !== opened.windowId) ?? chrome.windows.WINDOW_ID_NONE;
  if (popup && windowBefore !== chrome.windows.WINDOW_ID_NONE)
    await chrome.windows.update(windowBefore, { focused: true });
}

export async function followFocus(): Promise<void> {
  chrome.tabs.onActivated.addListener(({ tabId, windowId }) => {
    activeTabs.set(windowId, [tabId, ...(activeTabs.get(windowId) ?? [])].slice(0, 2));
  });
  chrome.windows.onFocusChanged.addListener((id) => {
    if (id !== chrome.windows.WINDOW_ID_NONE) focusedWindows = [id, ...focusedWindows].slice(0, 2);
  });
  chrome.windows.onRemoved.addListener((id) => activeTabs.delete(id));
  for (const { id, windowId } of await chrome.tabs.query({ active: true }))
    if (id !== undefined) activeTabs.set(windowId, [id]);
  const focused = await chrome.windows.getLastFocused().catch(() => undefined);
  if (focused?.id !== undefined) focusedWindows = [focused.id];
}
