import { BridgeError } from "../../../src/protocol/errors";
import { tabWithId } from "../ownership";
import type { SessionId } from "../tab/session";
import type { Tab } from "../tab/tab";
import type { Emulation } from "./settings";
import { allFrames, type Placed, type Sharing, sharingOf, siteOf } from "./sharing";

/**
 * Chrome keeps a time zone, an `Intl` locale and a CPU rate for a whole renderer process. They are given only to a
 * process that serves this conversation alone, and taken from it for as long as it serves another tab.
 */

type Wide = Pick<Emulation, "locale" | "timezone" | "cpu">;
type Navigation = Pick<Placed, "tabId" | "frameId" | "url">;

const WHAT = "the time zone, Intl locale and CPU rate";
const WHY = "shares its process with a tab outside this conversation";

/** The attached tabs that have such settings, with what each of their connections has been given. */
const followed = new Map<Tab, { given: Map<SessionId, Wide>; sharing: Sharing }>();
/** Frames on their way to a document. Its first script must not find the settings there. */
const arriving = new Map<string, Navigation>();
const openers = new Map<number, Tab>();

function hasWide({ locale, timezone, cpu }: Emulation = {}): boolean {
  return Boolean(locale || timezone || cpu);
}

function isShared({ frames }: Tab, { page, sites }: Sharing, sessionId: SessionId): boolean {
  if (!sessionId) return page;
  const known = [...frames.all.values()].filter((frame) => frame.sessionId === sessionId && siteOf(frame.url));
  return known.length ? known.some(({ url }) => sites.has(siteOf(url))) : sites.size > 0;
}

function give(tab: Tab, sessionId: SessionId): Promise<unknown> {
  const { session, record } = tab;
  const state = followed.get(tab);
  if (!state) return Promise.resolve();
  const had = state.given.get(sessionId) ?? {};
  const { locale, timezone, cpu }: Wide = isShared(tab, state.sharing, sessionId) ? {} : (record.emulation ?? {});
  state.given.set(sessionId, { locale, timezone, cpu });
  return Promise.all([
    locale !== had.locale && session.send("Emulation.setLocaleOverride", { locale }, sessionId),
    timezone !== had.timezone &&
      session.send("Emulation.setTimezoneOverride", { timezoneId: timezone ?? "" }, sessionId),
    cpu !== had.cpu && session.send("Emulation.setCPUThrottlingRate", { rate: cpu ?? 1 }, sessionId),
  ]);
}

function tellOfChange(tab: Tab, before: Sharing, { page, sites }: Sharing): void {
  const { conversation } = tab;
  if (page !== before.page)
    conversation.tell(tab, "emulation", `${WHAT} ${page ? `are off while the page ${WHY}` : "are on again"}`);
  for (const site of page ? [] : sites.difference(before.sites))
    conversation.tell(tab, "emulation", `${WHAT} are off in a frame of ${site}, which ${WHY}`);
}

/** Gives the outcome for the tab's own connection. A frame may refuse what its process has through another. */
function update(tab: Tab, sharing: Sharing): Promise<unknown> {
  const state = followed.get(tab) ?? { given: new Map(), sharing: { page: false, sites: new Set<string>() } };
  if (hasWide(tab.record.emulation)) tellOfChange(tab, state.sharing, sharing);
  followed.set(tab, { ...state, sharing });
  for (const sessionId of tab.session.targets) if (sessionId) give(tab, sessionId).catch(() => {});
  return give(tab, undefined);
}

async function survey(): Promise<(tab: Tab) => Sharing> {
  const frames = [...arriving.values(), ...(await allFrames())];
  return (tab) => sharingOf(tab, frames, openers);
}

let isReviewDue = false;

/** A page that loads many frames asks for many reviews, and one after the last will do. */
function review(): void {
  if (isReviewDue || !followed.size) return;
  isReviewDue = true;
  void navigator.locks.request("emulation", async () => {
    isReviewDue = false;
    const sharing = await survey();
    for (const tab of followed.keys()) update(tab, sharing(tab)).catch(() => {});
  });
}

function onSetOut({ tabId, frameId, url }: Navigation): void {
  if (!frameId || !siteOf(url)) return;
  arriving.set(`${tabId} ${frameId}`, { tabId, frameId, url });
  review();
}

function onEnded({ tabId, frameId }: Navigation): void {
  arriving.delete(`${tabId} ${frameId}`);
  review();
}

function onOpened({ tabId, sourceTabId }: chrome.webNavigation.WebNavigationSourceCallbackDetails): void {
  const source = tabWithId(sourceTabId);
  if (source) openers.set(tabId, source);
}

function onClosed(tabId: number): void {
  for (const [key, frame] of arriving) if (frame.tabId === tabId) arriving.delete(key);
  review();
}

/** Other tabs are listened to only while there is something to keep from them. */
function listen(change: "addListener" | "removeListener"): void {
  const { onBeforeNavigate, onCommitted, onErrorOccurred, onCreatedNavigationTarget } = chrome.webNavigation;
  onBeforeNavigate[change](onSetOut);
  onCommitted[change](onEnded);
  onErrorOccurred[change](onEnded);
  onCreatedNavigationTarget[change](onOpened);
  chrome.tabs.onRemoved[change](onClosed);
}

function unfollow(tab: Tab): void {
  followed.delete(tab);
  if (followed.size) return;
  listen("removeListener");
  arriving.clear();
  openers.clear();
}

export async function refuseIfShared(tab: Tab, asked: Emulation): Promise<void> {
  if (!hasWide(asked) || !(await survey())(tab).page) return;
  throw new BridgeError(
    "not_actionable",
    `This page ${WHY}, which ${WHAT} would reach too. Nothing was changed. Try it in a new tab.`,
  );
}

/** Brings the tab's processes into line with its settings. */
export async function applyProcessWide(tab: Tab): Promise<void> {
  if (!hasWide(tab.record.emulation) && !followed.has(tab)) return;
  // The page's answer is awaited outside the lock: it may be frozen.
  const [applied] = await navigator.locks.request("emulation", async () => {
    const sharing = (await survey())(tab);
    listen("addListener");
    return [tab.session.attached && update(tab, sharing)];
  });
  // A frame may have come before we listened.
  review();
  await applied;
  if (!hasWide(tab.record.emulation) || !tab.session.attached) unfollow(tab);
}

export function keepProcessWide(tab: Tab): void {
  const { session } = tab;
  // A refused override must not keep the debugger out of the tab.
  session.prepare((sessionId) => [(sessionId ? give(tab, sessionId) : applyProcessWide(tab)).catch(() => {})]);
  session.on("Page.frameNavigated", () => followed.has(tab) && review());
  // The tab may have been handed back, and share a process with one that stays.
  session.detachments.watch(() => {
    openers.delete(session.tabId);
    unfollow(tab);
    review();
  });
}
