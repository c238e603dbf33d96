import { shorten } from "../../../src/protocol/text";
import { Changes } from "../../../src/protocol/waiting";
import type { Conversation } from "../conversation";
import { maskUrl } from "../credentials";
import type { Tab } from "../tab/tab";
import { describe, holdUp, type Item } from "./download-state";
import { Recent } from "./recent";

/**
 * Chrome's downloads name no tab, and a tab's events name no file, so the two are paired by address.
 * A download that no owned tab claims is the person's, and is never shown.
 */

interface Claim {
  tab: Tab;
  url: string;
  until: number;
  /** Called once the download is known to exist. */
  paired?: () => void;
}

const KEPT = 200;
/** The two sides of one download are heard of within this, in either order. */
const PAIRING_MS = 2000;
export const SERVER_MS = 30_000;
/** How long a step waits for a download to begin, and to end. */
const BEGIN_MS = 3000;
const END_MS = 4000;
/** Chrome's own check of a file has this long, before the file counts as waiting for the person. */
const CHECK_MS = 3000;
/** Chrome shortens long `data:` addresses. */
const URL_COMPARED = 1000;
const LABEL = "a download";

let claims: Claim[] = [];
let unclaimed: { item: Item; at: number }[] = [];
const owned = new WeakMap<Conversation, Recent<number>>();
/** The downloads under way, with what ends their step's wait. */
const running = new Map<number, { tab: Tab; done: () => void }>();
const expected = new WeakMap<Tab, () => void>();
const progress = new Changes();

async function find(id: number): Promise<Item | undefined> {
  return (await chrome.downloads.search({ id }))[0];
}

async function announceIfEnded(id: number): Promise<void> {
  const item = await find(id);
  const download = running.get(id);
  if (!download || item?.state === "in_progress") return;
  running.delete(id);
  if (item) download.tab.conversation.tell(undefined, "download", describe(item));
  download.done();
  progress.notify();
}

function take({ tab, paired }: Claim, { id }: Item): void {
  const ids = owned.get(tab.conversation) ?? new Recent<number>(KEPT);
  owned.set(tab.conversation, ids);
  ids.add(id);
  const stopWaiting = tab.expect(LABEL, END_MS);
  const done = (): void => {
    tab.conversation.untell(`[downloading: number ${count} `);
    stopWaiting();
  };
  const count = ids.dropped + ids.items.length;
  tab.conversation.tell(undefined, "downloading", `number ${count} has not ended; bb_inspect "downloads" waits for it`);
  running.set(id, { tab, done });
  expected.get(tab)?.();
  paired?.();
  void announceIfEnded(id);
}

function isFor({ url }: Claim, item: Item): boolean {
  return [item.finalUrl, item.url].some((address) => address.slice(0, URL_COMPARED) === url.slice(0, URL_COMPARED));
}

function pair(): void {
  const now = performance.now();
  claims = claims.filter(({ until }) => now < until);
  unclaimed = unclaimed.filter(({ item, at }) => {
    if (now - at > PAIRING_MS) return false;
    const [claim, ...same] = claims.filter((candidate) => isFor(candidate, item));
    if (!claim) return true;
    // A new tab's download is claimed both by that tab and by the one that opened it.
    const twin = same.find(({ paired }) => Boolean(paired) !== Boolean(claim.paired));
    claims = claims.filter((other) => other !== claim && other !== twin);
    take(twin?.paired ? twin : claim, item);
    return false;
  });
}

/** Makes the tab's step wait for a download that seems to be coming. */
export function expectDownload(tab: Tab): void {
  expected.get(tab)?.();
  expected.set(tab, tab.expect(LABEL, BEGIN_MS));
}

/** Makes a download from `url` the tab's, though another tab asks for it, until the returned function is called. */
export function claimDownload(tab: Tab, url: string, paired: () => void): () => void {
  const claim = { tab, url, until: performance.now() + SERVER_MS, paired };
  claims.push(claim);
  queueMicrotask(pair);
  return () => {
    claims = claims.filter((other) => other !== claim);
    progress.notify();
  };
}

export function watchDownloads(tab: Tab): void {
  const { session } = tab;
  let answered: string | undefined;
  session.on("Page.downloadWillBegin", ({ url }) => {
    answered = undefined;
    expectDownload(tab);
    claims.push({ tab, url, until: performance.now() + PAIRING_MS });
    pair();
  });
  session.on("Network.responseReceived", ({ type, requestId, response: { status } }) => {
    if (type === "Document") answered = status === 200 ? requestId : undefined;
  });
  // A navigation that is called off though its server said yes is turning into a download.
  session.on("Network.loadingFailed", ({ requestId, errorText }) => {
    if (requestId === answered && errorText === "net::ERR_ABORTED" && tab.frames.main.phase !== "navigating")
      expectDownload(tab);
  });
}

export function followDownloads(): void {
  chrome.downloads.onCreated.addListener((item) => {
    // Chrome also announces its whole history when it starts.
    if (Date.now() - Date.parse(item.startTime) > SERVER_MS) return;
    unclaimed.push({ item, at: performance.now() });
    pair();
  });
  chrome.downloads.onChanged.addListener(({ id, state }) => state && running.has(id) && void announceIfEnded(id));
}

/** Returns once each of the downloads has ended or waits for the person, or after `ms`. */
async function awaitDownloads(ids: number[], ms: number, signal: AbortSignal): Promise<void> {
  const underWay = (): number[] => ids.filter((id) => running.has(id));
  for (let left = ms; left > 0; left -= CHECK_MS) {
    const items = await Promise.all(underWay().map(find));
    if (await progress.until(() => !underWay().length, CHECK_MS, signal)) return;
    if (items.every((item) => item && holdUp(item))) return;
  }
}

/** The conversation's downloads, after waiting up to `ms` for those under way. */
export async function listDownloads(
  conversation: Conversation,
  ms: number,
  signal: AbortSignal,
): Promise<Recent<string>> {
  // A new tab whose server has yet to answer may be a download too.
  const isUndecided = ({ tab, paired }: Claim): boolean => tab.conversation === conversation && paired !== undefined;
  await progress.until(() => !claims.some(isUndecided), BEGIN_MS, signal);
  const { items: ids = [], dropped = 0 } = owned.get(conversation) ?? {};
  await awaitDownloads(ids, ms, signal);
  const lines = Object.assign(new Recent<string>(KEPT), { dropped });
  for (const item of await Promise.all(ids.map(find)))
    if (item) lines.add(`${describe(item)} from ${shorten(maskUrl(item.url, conversation.secrets), 200)}`);
  return lines;
}
