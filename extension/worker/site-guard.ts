import { BridgeError, messageOf } from "../../src/protocol/errors";
import { quote } from "../../src/protocol/text";
import { STAND_STILL_URL } from "../shared/hook";
import { firstHeaders, holdPopups, keepStanding, untilAttached } from "./held-popups";
import { isOnItsWay, refuseFirstPage } from "./new-tabs";
import { askForSite, refuseIfBlocked, siteDenied, siteRules, unapprovedSite } from "./permissions";
import { collect } from "./prompts";
import type { SessionId } from "./tab/session";
import type { Tab } from "./tab/tab";
import { urlRefusal } from "./urls";

/** Checks every document's address before it is requested, so that redirects and frames obey the site rules too. */

/** Why the tab's last navigation was stopped, until a step has reported it. */
export const blockedNavigations = new WeakMap<Tab, string>();
const awaitedSites = new WeakMap<Tab, string>();

/** What no step has reported is news, or the next step would fail for it. */
function tellBlocked(tab: Tab): void {
  const refusal = blockedNavigations.get(tab);
  if (blockedNavigations.delete(tab))
    tab.conversation.tell(tab, "blocked", `the page was kept from navigating. ${refusal}`);
}

/** Why the tab's navigation is standing still, if it waits for the person and not for a server. */
export function heldNavigation(tab: Tab): BridgeError | undefined {
  const host = awaitedSites.get(tab);
  if (!host) return undefined;
  return new BridgeError(
    "approval_pending",
    `The tab is on its way to ${host}, and goes on when the person approves that site. Tell them, then call bb_snapshot.`,
  );
}

/** The request is held rather than failed: it may follow a form that must not be sent twice. */
async function awaitApproval(tab: Tab, address: string): Promise<void> {
  const { conversation } = tab;
  const host = unapprovedSite(conversation, address);
  if (!host) return;
  const prompt = askForSite(conversation, host);
  awaitedSites.set(tab, host);
  await Promise.allSettled([prompt.decision]);
  if (awaitedSites.get(tab) === host) awaitedSites.delete(tab);
  if ((await collect(prompt, conversation.halted)).answer === "deny") throw siteDenied(host);
}

/** Once a script has run in the page, every request is checked, and none is left to a service worker. */
export function guardRequests({ session, record }: Tab, sessionId: SessionId): Promise<unknown> {
  const bypass = record.scripted ?? false;
  const patterns = bypass ? [{}] : [{ resourceType: "Document" as const }, { urlPattern: `${STAND_STILL_URL}*` }];
  return Promise.all([
    session.send("Fetch.enable", { patterns }, sessionId),
    record.scripted !== undefined && session.send("Network.setBypassServiceWorker", { bypass }, sessionId),
  ]);
}

function guardResource(tab: Tab, requestId: string, url: string, sessionId: SessionId): void {
  const { session, conversation } = tab;
  if (!/^https?:/.test(url) || !(urlRefusal(url, siteRules(conversation)) || unapprovedSite(conversation, url))) {
    session.post("Fetch.continueRequest", { requestId }, sessionId);
    return;
  }
  const why = "after bb_eval, the site rules hold for all of a page's requests until it is reloaded";
  conversation.tell(tab, "blocked", `a request to ${quote(new URL(url).host)}; ${why}`);
  session.post("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" }, sessionId);
}

export function enforceSiteRules(tab: Tab): void {
  const { session, conversation } = tab;
  session.prepare((sessionId) => [guardRequests(tab, sessionId)]);
  holdPopups(tab);
  tab.turnEnds.watch(() => tellBlocked(tab));
  session.on("Fetch.requestPaused", async ({ requestId, request, frameId, resourceType }, sessionId) => {
    const { url } = request;
    if (url.startsWith(STAND_STILL_URL)) return keepStanding(tab, requestId, url, sessionId);
    if (resourceType !== "Document") return guardResource(tab, requestId, url, sessionId);
    if (!tab.frames.main.id) await untilAttached(tab);
    const inMain = frameId === tab.frames.main.id;
    try {
      if (/^https?:/.test(url)) refuseIfBlocked(conversation, url);
      // A frame of a new site loads, as the page may need it, but is neither shown nor acted in.
      if (inMain) await awaitApproval(tab, url);
      session.post("Fetch.continueRequest", { requestId, headers: firstHeaders(tab, request) }, sessionId);
    } catch (error) {
      const hasPage = inMain && !isOnItsWay(tab);
      if (hasPage) blockedNavigations.set(tab, messageOf(error));
      if (!tab.isInCall) tellBlocked(tab);
      // Aborting leaves the page as it was. A frame shows an error page instead, which says what it was for.
      session.post("Fetch.failRequest", { requestId, errorReason: hasPage ? "Aborted" : "BlockedByClient" }, sessionId);
      if (inMain && !hasPage) refuseFirstPage(tab, messageOf(error));
    }
  });
}
