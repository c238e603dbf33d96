import { sleep, within } from "../../src/protocol/waiting";
import { ARRIVAL_MS, awaitFirstPage, turnsIntoDownload } from "./first-page";
import { restoreFocus } from "./focus";
import { guardPopup, isHolding, untilAttached } from "./held-popups";
import { announce, expectNewTab, isWithdrawn, markOnItsWay, tellRefused, withdrawIf } from "./new-tabs";
import { claim, editTabs, tabWithId } from "./ownership";
import { siteRules } from "./permissions";
import { injectPageScript } from "./tab/page-script";
import type { Tab } from "./tab/tab";
import { frameRefusal } from "./urls";

/** Tabs and popups that a conversation's page opens. */

type Opened = chrome.webNavigation.WebNavigationSourceCallbackDetails;

const POPUP_MS = 3000;
/** The script that opened a popup may go on to show a dialog. */
const SCRIPT_MS = 200;
const WEB = /^(blob:)?https?:/;

/** By tab, what ends a step's wait for each popup that its page has asked for and Chrome has not yet told of. */
const expected = new WeakMap<Tab, (() => void)[]>();
/** By Chrome's id, what is to hear where each blank popup goes. */
const blanks = new Map<number, (url: string) => void>();

export function expectPopups(tab: Tab): void {
  tab.session.on("Page.windowOpen", ({ userGesture }) => {
    if (userGesture) expected.set(tab, [...(expected.get(tab) ?? []), expectNewTab(tab, POPUP_MS)]);
  });
}

/** Says whether the tab turns out to be for a download. Of a blank one that is known once it has been sent on. */
function outcomeOf(source: Tab, tabId: number, url: string): Promise<boolean> {
  if (WEB.test(url)) return turnsIntoDownload(source, tabId, url);
  return new Promise((resolve) => blanks.set(tabId, (address) => resolve(turnsIntoDownload(source, tabId, address))));
}

/** For a popup that may still be blank: it has set out for `url`, or has been closed. */
export function leftBlank(tabId: number, url?: string): void {
  if (url !== undefined && !WEB.test(url)) return;
  if (url) blanks.get(tabId)?.(url);
  blanks.delete(tabId);
}

/** Where the script that opened a blank popup has sent it. */
async function destinationOfBlank(source: Tab, tab: Tab): Promise<string> {
  const isHeld = isHolding(source);
  if (isHeld) markOnItsWay(tab);
  const address = isHeld ? await guardPopup(source, tab) : undefined;
  if (address?.startsWith("http")) return address;
  await (isHeld ? untilAttached(tab) : within(source.session.ping(), SCRIPT_MS));
  const { pendingUrl, url } = await chrome.tabs.get(tab.record.id);
  return [pendingUrl, url].find((known) => known?.startsWith("http")) ?? "about:blank";
}

async function admit(source: Tab, { tabId, url }: Opened): Promise<void> {
  const { conversation } = source;
  const persons = conversation.isHandedOver(source) || conversation.halt !== undefined;
  const refusal = persons ? undefined : frameRefusal(url, siteRules(conversation));
  const outcome = persons || refusal ? undefined : outcomeOf(source, tabId, url);
  let opened = await chrome.tabs.get(tabId);
  // The event can come before the tab has a window.
  for (let attempt = 0; opened.windowId < 0 && attempt < 50; attempt++)
    opened = await sleep(10).then(() => chrome.tabs.get(tabId));
  const popup = (await chrome.windows.get(opened.windowId)).type !== "normal";
  if (!persons) await restoreFocus(source, opened, popup).catch(() => {});
  const seen = persons || source.inFront;
  if (refusal) {
    // The person may have opened it themselves, if they are looking. It is then theirs.
    if (!seen) await editTabs(() => chrome.tabs.remove(tabId));
    return tellRefused(source, refusal);
  }
  const joined = claim(conversation, { id: tabId, popup, seen, opener: source.number }, opened.windowId);
  // Joining fails if Chrome has closed the tab, as it does with one that was opened for a download.
  const claimed = tabWithId(tabId);
  if (claimed) withdrawIf(outcome, claimed);
  const tab = await joined;
  // Its first page may have come before it was ours, and that is where the person signs in.
  if (persons) return void injectPageScript(tab);
  const destination = url && url !== "about:blank" ? url : await destinationOfBlank(source, tab);
  if (isWithdrawn(tab)) return;
  leftBlank(tabId, destination);
  announce(tab, destination);
  awaitFirstPage(tab, destination);
}

/** A tab's `openerTabId` names the person's active tab. This event has the true source. */
export async function onOpened(opened: Opened): Promise<void> {
  const source = tabWithId(opened.sourceTabId);
  if (!source) return;
  const done = expectNewTab(source, ARRIVAL_MS);
  try {
    await admit(source, opened);
  } finally {
    // Not sooner: the page's word of its popup can come after Chrome's.
    for (const stopWaiting of expected.get(source)?.splice(0) ?? []) stopWaiting();
    done();
  }
}
