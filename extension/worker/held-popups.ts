import type { Protocol } from "devtools-protocol";
import { CALL_MS } from "../../src/protocol/limits";
import { within } from "../../src/protocol/waiting";
import { HOOK_EVENTS, PASSING_NAME, STAND_STILL_MS, STAND_STILL_URL } from "../shared/hook";
import { hasSiteRules } from "./permissions";
import { settings } from "./settings";
import type { SessionId } from "./tab/session";
import type { Tab } from "./tab/tab";

/** The worker's side of hook/popups.ts, which stops a page until the site rules hold in its new popup. */

/** A page that stands still for a popup that never comes goes on after this. */
const RELEASE_MS = 2500;
const ANY_ORIGIN = [{ name: "Access-Control-Allow-Origin", value: "*" }];

/** By tab, the connections whose pages have been told to. */
const told = new WeakMap<Tab, Set<SessionId>>();
const standing = new WeakMap<Tab, { opening: URLSearchParams; release(): void }>();
/** By popup, the debugger's attaching, which can end only once the opener goes on. */
const attachments = new WeakMap<Tab, Promise<unknown>>();
const unreferred = new WeakSet<Tab>();

function tellOfRules(tab: Tab, sessionId: SessionId): Promise<unknown>[] {
  if (!hasSiteRules(tab.conversation)) return [];
  told.set(tab, (told.get(tab) ?? new Set()).add(sessionId));
  const script = { source: `performance.dispatchEvent(new Event("${HOOK_EVENTS.ruled}"))`, runImmediately: true };
  return [tab.session.send("Page.addScriptToEvaluateOnNewDocument", script, sessionId)];
}

export function holdPopups(tab: Tab): void {
  const { session } = tab;
  let unwatch: (() => void) | undefined;
  session.prepare((sessionId) => {
    unwatch ??= settings.changes.watch(() => {
      for (const target of session.targets)
        if (!told.get(tab)?.has(target)) void Promise.allSettled(tellOfRules(tab, target));
    });
    return tellOfRules(tab, sessionId);
  });
  session.detachments.watch(() => {
    unwatch?.();
    unwatch = undefined;
    told.get(tab)?.clear();
  });
}

/** Leaves the request that the page stands still for unanswered, until its popup is guarded. */
export function keepStanding(tab: Tab, requestId: string, url: string, sessionId: SessionId): void {
  const opening = new URLSearchParams(url.slice(STAND_STILL_URL.length));
  const release = (): void => {
    clearTimeout(timer);
    if (standing.get(tab)?.release === release) standing.delete(tab);
    tab.session.post("Fetch.fulfillRequest", { requestId, responseCode: 200, responseHeaders: ANY_ORIGIN }, sessionId);
  };
  const timer = setTimeout(release, RELEASE_MS);
  // With no opening, the page only asks whether anyone is there.
  if (opening.size) standing.set(tab, { opening, release });
  else release();
  tab.changes.notify();
}

export function isHolding(source: Tab): boolean {
  return told.has(source);
}

/** Makes the site rules hold in a blank popup, then lets its opener go on. Gives the address that it was opened for. */
export async function guardPopup(source: Tab, popup: Tab): Promise<string | undefined> {
  const { session } = popup;
  const signal = AbortSignal.timeout(CALL_MS);
  const prepared = Promise.withResolvers<void>();
  session.prepare(() => {
    prepared.resolve();
    return [];
  });
  const waking = popup.enqueue(signal, () => popup.wake());
  // Waking may go on to send more commands, which Chrome holds back until the first request has been let through.
  attachments.set(
    popup,
    Promise.race([prepared.promise.then(() => session.attach()), waking]).catch(() => {}),
  );
  await Promise.race([prepared.promise, waking]);
  // Chrome answers this without the page, and after it has taken the commands before it.
  await session.send("Page.getNavigationHistory", undefined);
  await source.changes.until(() => standing.has(source), STAND_STILL_MS, signal);
  const { opening, release } = standing.get(source) ?? {};
  const tie = opening?.get("tie") ?? "opener";
  if (tie === "noreferrer") unreferred.add(popup);
  // This runs once the opener has used the name.
  const expression = `if (name.startsWith("${PASSING_NAME}")) name = ""; if (${tie !== "opener"}) opener = null`;
  session.post("Runtime.evaluate", { expression });
  release?.();
  return opening?.get("address") ?? undefined;
}

/** A held popup's first request can come before its frames are known, and Chrome may crash if it commits by then. */
export async function untilAttached(tab: Tab): Promise<void> {
  const attachment = attachments.get(tab);
  if (attachment) await within(attachment, RELEASE_MS);
}

/** Chrome heeds a form's `noreferrer` only in a window that it opens for that form. Undefined leaves them as they are. */
export function firstHeaders(
  popup: Tab,
  { headers }: Protocol.Network.Request,
): Protocol.Fetch.HeaderEntry[] | undefined {
  if (!unreferred.delete(popup) || !headers.Referer) return undefined;
  return Object.entries({ ...headers, Referer: "" }).map(([name, value]) => ({ name, value }));
}
