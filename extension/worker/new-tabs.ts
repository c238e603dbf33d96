import { dismiss } from "./ownership";
import type { Tab } from "./tab/tab";
import { announceTab } from "./view/tab-line";

/** What the agent hears of a tab that a page has opened. One that never shows a page is closed and goes untold. */

const CLOSING_MS = 3000;

const announced = new WeakSet<Tab>();
const withdrawn = new WeakSet<Tab>();
const onTheirWay = new WeakSet<Tab>();

function openerOf({ conversation, record }: Tab): Tab | undefined {
  return conversation.tabs.get(record.opener ?? 0);
}

function isInUse({ baseline, conversation, number }: Tab): boolean {
  return baseline !== undefined || conversation.record.currentTab === number;
}

/** Makes the step in `source` wait, for at most `ms`, until the returned function is called. */
export function expectNewTab(source: Tab, ms: number): () => void {
  return source.expect("a new tab", ms);
}

export function announce(tab: Tab, url: string): void {
  announced.add(tab);
  announceTab(tab, url);
}

/** Chrome may have closed it first. */
async function withdraw(tab: Tab): Promise<void> {
  const { conversation, number } = tab;
  const [opened, gone] = [`[new tab: tab=${number} `, `[tab gone: tab=${number} `];
  const isKnown = announced.has(tab) && !conversation.news.count(opened);
  const opener = openerOf(tab);
  const done = opener && expectNewTab(opener, CLOSING_MS);
  withdrawn.add(tab);
  conversation.untell(opened);
  if (isKnown) conversation.tell(undefined, "tab gone", `tab=${number} was closed`);
  await dismiss(tab, true);
  if (!isKnown) conversation.untell(gone);
  done?.();
}

export function withdrawIf(isDownload: Promise<boolean> | undefined, tab: Tab): void {
  void isDownload?.then((is) => (is && !isInUse(tab) ? withdraw(tab) : undefined));
}

export function isWithdrawn(tab: Tab): boolean {
  return withdrawn.has(tab);
}

/** For a tab that is still blank, and whose first request will be checked. */
export function markOnItsWay(tab: Tab): void {
  onTheirWay.add(tab);
  const stop = tab.session.on("Page.frameNavigated", ({ frame }) => {
    if (frame.parentId) return;
    onTheirWay.delete(tab);
    stop();
  });
}

/** Whether the tab has yet to show a first page, and the agent has not turned to it. */
export function isOnItsWay(tab: Tab): boolean {
  return onTheirWay.has(tab) && !isInUse(tab);
}

export function tellRefused(source: Tab, refusal: string): void {
  source.conversation.tell(source, "blocked", `the page tried to open a tab. ${refusal}`);
}

/** Call only once the request has been failed: letting go of the tab would let it through. */
export function refuseFirstPage(tab: Tab, refusal: string): void {
  tellRefused(openerOf(tab) ?? tab, refusal);
  void withdraw(tab);
}
