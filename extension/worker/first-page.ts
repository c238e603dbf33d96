import { CALL_MS } from "../../src/protocol/limits";
import { sleep, within } from "../../src/protocol/waiting";
import type { Tab } from "./tab/tab";

export const ARRIVAL_MS = 5000;

/** The debugger may have come too late to hear how far the page has loaded, so the page is asked. */
const PARSED = `new Promise((done) => document.readyState === "loading" ? document.addEventListener("readystatechange", () => done()) : done())`;

async function arrive(tab: Tab): Promise<void> {
  const giveUp = performance.now() + ARRIVAL_MS;
  const left = (): number => giveUp - performance.now();
  const { session, changes } = tab;
  if (session.attached) {
    await changes.until(() => tab.url.startsWith("http") || !session.attached, left(), tab.signal);
  } else {
    // Attaching while a popup's first navigation commits can crash the process that it shares with its opener.
    while (left() > 0 && !(await chrome.tabs.get(tab.record.id)).url?.startsWith("http")) await sleep(5);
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
