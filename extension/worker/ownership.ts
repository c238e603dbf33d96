import { BridgeError, messageOf } from "../../src/protocol/errors";
import { shorten } from "../../src/protocol/text";
import { sleep, within } from "../../src/protocol/waiting";
import { type Conversation, conversations } from "./conversation";
import { leaveHandoff } from "./handoffs";
import { stepAside } from "./step-aside";
import type { TabRecord } from "./tab/record";
import { Tab } from "./tab/tab";
import { watchTab } from "./tab/watch";

/** Which tabs a conversation may touch: those in its group, and the popups that they opened. */

declare const checked: unique symbol;
/** A tab that was found to be its conversation's just now. Only this file makes one. */
export type OwnedTab = Tab & { readonly [checked]: true };

const COLORS = ["blue", "green", "purple", "orange", "cyan", "pink", "yellow", "red"] as const;
const MAX_TABS = 50;

const tabsById = new Map<number, Tab>();
/** Tabs on their way into a group, which Chrome still reports as outside it. */
const joining = new Set<number>();
/** Tabs that are in a group only in passing: on their way out, or just opened beside one of its tabs. */
const passing = new Set<number>();
const groupWork = new WeakMap<Conversation, Promise<unknown>>();

export function tabWithId(id: number): Tab | undefined {
  return tabsById.get(id);
}

export function register(conversation: Conversation, record: TabRecord): Tab {
  const former = tabsById.get(record.id);
  if (former) void disown(former);
  const tab = new Tab(record, conversation);
  watchTab(tab);
  tabsById.set(record.id, tab);
  conversation.tabs.set(record.number, tab);
  return tab;
}

function add(conversation: Conversation, facts: Omit<TabRecord, "number">): Tab {
  const tab = register(conversation, { ...facts, number: ++conversation.record.lastTab });
  const { handoff } = conversation.record;
  if (facts.opener && handoff?.tabs.includes(facts.opener)) handoff.tabs.push(tab.number);
  void conversation.save();
  return tab;
}

function forget(tab: Tab): Promise<void> {
  const { conversation, record } = tab;
  leaveHandoff(tab);
  tabsById.delete(record.id);
  conversation.tabs.delete(record.number);
  conversation.refs.forgetTab(tab);
  return conversation.save();
}

/** Forgets a tab and lets go of it. The tab itself stays as it is. */
export async function disown(tab: Tab): Promise<void> {
  if (tabsById.get(tab.record.id) !== tab) return;
  if (tab.session.attached) void stepAside(tab);
  await Promise.all([forget(tab), tab.release()]);
}

/** Chrome gives a tab a new id when it discards it, and so do we when we replace a frozen one. */
export function changeId(tab: Tab, id: number): void {
  tabsById.delete(tab.record.id);
  tab.session.detached("replaced");
  tab.session.tabId = id;
  tabsById.set(id, tab);
  tab.conversation.note(tab, { id });
}

function belongs(tab: Tab, { groupId }: Pick<chrome.tabs.Tab, "groupId">): boolean {
  return Boolean(tab.record.popup) || joining.has(tab.record.id) || groupId === tab.conversation.record.group?.id;
}

/** Asks Chrome, every time: the person may have dragged the tab out a moment ago. */
export async function checkOwned(tab: Tab): Promise<{ tab: OwnedTab; state: chrome.tabs.Tab }> {
  const state =
    tabsById.get(tab.record.id) === tab ? await chrome.tabs.get(tab.record.id).catch(() => undefined) : undefined;
  if (!state || !belongs(tab, state)) {
    await disown(tab);
    throw notOwned(tab.number);
  }
  tab.inFront = state.active;
  return { tab: tab as OwnedTab, state };
}

export function notOwned(number: number): BridgeError {
  return new BridgeError(
    "tab_not_owned",
    `Tab ${number} is not one of this conversation's tabs. It may have been closed, or taken back by the person. bb_tabs lists yours.`,
  );
}

/** Keeps a tab from being taken for one that the person dragged in, until `work` is done. */
export async function inPassing<T>(id: number, work: () => Promise<T>): Promise<T> {
  passing.add(id);
  try {
    return await work();
  } finally {
    passing.delete(id);
  }
}

/** Follows a tab into or out of a group. One that the person put in stays theirs. */
export async function followGroup(id: number): Promise<void> {
  // Whatever led here may be older than our own last move of the tab.
  const state = await chrome.tabs.get(id).catch(() => undefined);
  const tab = tabsById.get(id);
  if (!state || passing.has(id) || joining.has(id) || (tab && belongs(tab, state))) return;
  if (tab) announceTakenBack(tab);
  const receiver = conversations.values().find(({ record }) => record.group?.id === state.groupId);
  if (receiver) announceGift(add(receiver, { id, adopted: true }));
  else if (tab) await disown(tab);
}

export function announceGift({ conversation, number }: Tab): void {
  conversation.tell(undefined, "new tab", `the person gave you tab=${number}`);
}

export function announceTakenBack({ conversation, number }: Tab): void {
  conversation.tell(undefined, "tab gone", `the person took back tab=${number}`);
}

export async function listOwned(conversation: Conversation): Promise<{ tab: OwnedTab; state: chrome.tabs.Tab }[]> {
  const groupId = conversation.record.group?.id;
  const grouped = groupId === undefined ? [] : await chrome.tabs.query({ groupId });
  await Promise.all(grouped.map(({ id = -1 }) => tabsById.get(id)?.conversation !== conversation && followGroup(id)));
  const checks = await Promise.allSettled([...conversation.tabs.values()].map(checkOwned));
  return checks.flatMap((check) => (check.status === "fulfilled" ? check.value : []));
}

/** Chrome refuses to edit tabs while the person is dragging one. */
export async function editTabs<T>(edit: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await edit();
    } catch (error) {
      if (attempt > 50 || !messageOf(error).includes("cannot be edited right now")) throw error;
      await sleep(100);
    }
  }
}

async function liveGroup({ record }: Conversation): Promise<chrome.tabGroups.TabGroup | undefined> {
  return record.group && chrome.tabGroups.get(record.group.id).catch(() => undefined);
}

async function putInGroup(conversation: Conversation, id: number, windowId: number): Promise<void> {
  const group = await liveGroup(conversation);
  if (group) return void (await editTabs(() => chrome.tabs.group({ tabIds: id, groupId: group.id })));
  const groupId = await editTabs(() => chrome.tabs.group({ tabIds: id, createProperties: { windowId } }));
  const { client, folder, host } = conversation.sender;
  const title = shorten([client, host ?? folder.split("/").at(-1)].filter(Boolean).join(" · "), 40);
  const taken = [...conversations.values()].flatMap(({ record }) => record.group?.color ?? []);
  const color =
    conversation.record.group?.color ??
    COLORS.find((free) => !taken.includes(free)) ??
    COLORS[taken.length % COLORS.length] ??
    "blue";
  conversation.record.group = { id: groupId, title, color };
  await Promise.all([conversation.save(), editTabs(() => chrome.tabGroups.update(groupId, { title, color }))]);
}

/** Moves a tab into the conversation's group, one at a time so that parallel calls make one group. */
export async function join(conversation: Conversation, id: number, windowId: number): Promise<void> {
  joining.add(id);
  const work = (groupWork.get(conversation) ?? Promise.resolve()).then(() => putInGroup(conversation, id, windowId));
  groupWork.set(
    conversation,
    work.catch(() => {}),
  );
  try {
    await work;
  } finally {
    joining.delete(id);
  }
}

/** Makes an existing tab the conversation's. */
export async function claim(
  conversation: Conversation,
  facts: Omit<TabRecord, "number">,
  windowId: number,
): Promise<OwnedTab> {
  const tab = add(conversation, facts);
  if (!facts.popup) await join(conversation, facts.id, windowId);
  return tab as OwnedTab;
}

/** A blank tab in the background, beside the conversation's others if it has any. */
export async function createBlank(conversation: Conversation): Promise<{ id: number; windowId: number }> {
  const lastWindow = (): Promise<chrome.windows.Window | undefined> =>
    chrome.windows.getLastFocused({ windowTypes: ["normal"] }).catch(() => undefined);
  const windowId = (await liveGroup(conversation))?.windowId ?? (await lastWindow())?.id;
  const created =
    windowId === undefined
      ? (await chrome.windows.create({ url: "about:blank", focused: false }))?.tabs?.[0]
      : await editTabs(() => chrome.tabs.create({ url: "about:blank", active: false, windowId }));
  if (created?.id === undefined) throw new BridgeError("interrupted", "Chrome did not open a tab.");
  void chrome.tabs.update(created.id, { autoDiscardable: false }).catch(() => {});
  return { id: created.id, windowId: created.windowId };
}

export async function openTab(conversation: Conversation, opener?: number): Promise<OwnedTab> {
  if (conversation.tabs.size >= MAX_TABS) {
    throw new BridgeError("too_large", `A conversation may have ${MAX_TABS} tabs. Close some with bb_tabs.`);
  }
  const { id, windowId } = await createBlank(conversation);
  try {
    return await claim(conversation, { id, opener }, windowId);
  } catch (error) {
    await chrome.tabs.remove(id).catch(() => {});
    throw new BridgeError("browser_unsupported", `This browser could not put a tab in a group: ${messageOf(error)}`);
  }
}

export async function bringToFront(id: number): Promise<void> {
  const shown = await editTabs(() => chrome.tabs.update(id, { active: true }));
  if (shown) await chrome.windows.update(shown.windowId, { focused: true });
}

/** Closes a tab as the person would. One whose page asks about unsaved work stays, with that dialog open. */
export async function askToClose(tab: OwnedTab, ms: number): Promise<void> {
  const { conversation, session, health, record } = tab;
  const { id, popup } = record;
  // It leaves the group first, as in `dismiss`, but is ours until the page has agreed.
  joining.add(id);
  if (!popup) await editTabs(() => chrome.tabs.ungroup(id)).catch(() => {});
  session.post("Page.close", undefined);
  await tab.changes.until(() => health.dialog || !session.attached, ms);
  try {
    if (!health.dialog) await within(dismiss(tab, true), ms);
    else if (!popup) await join(conversation, id, (await chrome.tabs.get(id)).windowId);
  } finally {
    joining.delete(id);
  }
}

/** Lets go of a tab and takes it out of the group. Ungrouping first keeps Chrome from saving the group. */
export async function dismiss(tab: Tab, close: boolean): Promise<void> {
  const { id, popup, former } = tab.record;
  const state = await chrome.tabs.get(id).catch(() => undefined);
  const ours = state && tabsById.get(id) === tab && belongs(tab, state);
  await inPassing(id, async () => {
    await (ours && close ? forget(tab) : disown(tab));
    if (ours && !popup) await editTabs(() => chrome.tabs.ungroup(id)).catch(() => {});
  });
  if (!ours) return;
  if (close) return tab.close(state).then(() => editTabs(() => chrome.tabs.remove(id)).catch(() => {}));
  await chrome.tabs.update(id, { autoDiscardable: true, pinned: former?.pinned }).catch(() => {});
  if (former && former.groupId >= 0) await chrome.tabs.group({ tabIds: id, groupId: former.groupId }).catch(() => {});
}
