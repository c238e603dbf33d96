import { CALL_MS } from "../../src/protocol/limits";
import { sleep, within } from "../../src/protocol/waiting";
import { claimDownload, SERVER_MS } from "./inspect/downloads";
import { expectNewTab } from "./new-tabs";
import { tabWithId } from "./ownership";
import type { Tab } from "./tab/tab";

/** What comes of the first request of a tab that a page has opened. */

export const ARRIVAL_MS = 5000;
/** How long the opener's step waits for the server, in case the answer is a file. A page would be waited for next anyway. */
const ANSWER_MS = 3000;
/** A request that is called off has become a download by this time, or else its answer was empty. */
const DOWNLOAD_MS = 1500;

/** The debugger may have come too late to hear how far the page has loaded, so the page is asked. */
const PARSED = `new Promise((done) => document.readyState === "loading" ? document.addEventListener("readystatechange", () => done()) : done())`;

const leftEmpty = new WeakSet<Tab>();

/** Whether the tab's first request brought no page, as when the answer is a 204. */
export function cameToNothing(tab: Tab): boolean {
  return leftEmpty.has(tab);
}

async function noteIfEmpty(id: number): Promise<void> {
  await sleep(DOWNLOAD_MS);
  const tab = tabWithId(id);
  // A script may have sent it elsewhere instead.
  if (!tab || (await chrome.tabs.get(id)).pendingUrl) return;
  leftEmpty.add(tab);
  tab.changes.notify();
}

async function arrive(tab: Tab): Promise<void> {
  const giveUp = performance.now() + ARRIVAL_MS;
  const left = (): number => giveUp - performance.now();
  const { session, changes } = tab;
  if (session.attached) {
    await changes.until(
      () => tab.url.startsWith("http") || !session.attached || cameToNothing(tab),
      left(),
      tab.signal,
    );
  } else {
    // Attaching while a popup's first navigation commits can crash the process that it shares with its opener.
    while (left() > 0 && !cameToNothing(tab) && !(await chrome.tabs.get(tab.record.id)).url?.startsWith("http"))
      await sleep(5);
  }
  await tab.wake();
  if (tab.url.startsWith("http"))
    await within(tab.send("Runtime.evaluate", { expression: PARSED, awaitPromise: true }), left());
}

/** Attaches to a tab that a page has opened. Calls to it wait until there is something to see at `destination`. */
export function awaitFirstPage(tab: Tab, destination: string): void {
  const work = destination.startsWith("http") ? () => arrive(tab) : () => tab.wake();
  tab.enqueue(AbortSignal.timeout(CALL_MS), work).catch(() => {});
}

/** Says whether the tab that `source` has just opened at `url` turns out to be a download, which is then `source`'s. */
export function turnsIntoDownload(source: Tab, opened: number, url: string): Promise<boolean> {
  const { onCommitted, onErrorOccurred } = chrome.webNavigation;
  const { promise, resolve } = Promise.withResolvers<boolean>();
  let stopWaiting = expectNewTab(source, ANSWER_MS);
  const committed = ({ tabId, url: shown }: { tabId: number; url: string }): void => {
    if (tabId === opened && shown !== "about:blank") resolve(false);
  };
  const failed = ({ tabId, error }: { tabId: number; error: string }): void => {
    if (tabId !== opened) return;
    if (error !== "net::ERR_ABORTED") resolve(false);
    else {
      const stopEarlier = stopWaiting;
      stopWaiting = expectNewTab(source, DOWNLOAD_MS);
      stopEarlier();
      noteIfEmpty(opened).catch(() => {});
    }
  };
  const unclaim = claimDownload(source, url, () => resolve(true));
  const timer = setTimeout(resolve, SERVER_MS, false);
  onCommitted.addListener(committed);
  onErrorOccurred.addListener(failed);
  // The page may have come already.
  chrome.tabs.get(opened).then(
    ({ url, pendingUrl }) => url?.startsWith("http") && !pendingUrl && resolve(false),
    () => {},
  );
  void promise.then(() => {
    unclaim();
    clearTimeout(timer);
    onCommitted.removeListener(committed);
    onErrorOccurred.removeListener(failed);
    // Whoever closes a tab that was for a download has by then made the step wait for that.
    setTimeout(stopWaiting);
  });
  return promise;
}
