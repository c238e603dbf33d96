import { tabWithId } from "../ownership";
import type { Tab } from "../tab/tab";

/** Which of a tab's renderer processes also serve a tab that is not its conversation's. */

export interface Sharing {
  /** The process of the tab's own page does. */
  page: boolean;
  /** The sites of the frames whose processes do. */
  sites: Set<string>;
}

/** A frame, or a frame's next document, which has no process yet. */
export interface Placed {
  tabId: number;
  frameId: number;
  url: string;
  processId?: number;
}

/** Wider than Chrome's site under a suffix such as co.uk, which errs on the side of the other tab. */
export function siteOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.split(".").slice(-2).join(".") : "";
}

export async function allFrames(): Promise<Placed[]> {
  const framesOf = async ({ id: tabId = -1 }: chrome.tabs.Tab): Promise<Placed[]> => {
    const frames = await chrome.webNavigation.getAllFrames({ tabId }).catch(() => null);
    return (frames ?? []).map((frame) => ({ ...frame, tabId }));
  };
  return (await Promise.all((await chrome.tabs.query({ discarded: false })).map(framesOf))).flat();
}

/** Chrome puts a frame into any process that already has its site. */
function meet(one: Placed, other: Placed): boolean {
  if (one.processId !== undefined && other.processId !== undefined) return one.processId === other.processId;
  return siteOf(one.url) === siteOf(other.url);
}

/** `openers` has the opener of each new tab that may not be its conversation's yet. */
export function sharingOf(tab: Tab, frames: Placed[], openers: Map<number, Tab>): Sharing {
  const isForeign = ({ tabId }: Placed): boolean =>
    (tabWithId(tabId) ?? openers.get(tabId))?.conversation !== tab.conversation;
  const foreign = frames.filter(isForeign);
  const shared = frames.filter((own) => own.tabId === tab.record.id && foreign.some((other) => meet(own, other)));
  return { page: shared.some(({ frameId }) => frameId === 0), sites: new Set(shared.map(({ url }) => siteOf(url))) };
}
