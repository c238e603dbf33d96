import type { Frame } from "./frames";
import { callPage, ifStillThere } from "./page-script";
import type { Tab } from "./tab";

/** Code that a step loads on demand is part of what it started, and the hook cannot see it coming. */

const SCRIPT_MS = 3000;

/** The scripts that each tab is loading, with what ends the wait for those that are waited for. */
const loading = new WeakMap<Tab, Map<string, (() => void) | undefined>>();
/** The frames that each tab's latest step has sent input to or through. */
const framesInUse = new WeakMap<Tab, Set<Frame>>();

export function expectScriptsOf(tab: Tab, frames: Set<Frame>): void {
  framesInUse.set(tab, frames);
}

function originOf(address: string): string | undefined {
  return URL.parse(address)?.origin;
}

export function watchScripts(tab: Tab): void {
  const scripts = new Map<string, (() => void) | undefined>();
  loading.set(tab, scripts);
  /** Where the page and its stylesheets come from. An editor's frame takes its code from there, and an advert's not. */
  const homes = new Set<string | undefined>();
  tab.session.on("Network.requestWillBeSent", ({ requestId, type, frameId = "", request, documentURL }) => {
    const { main, all } = tab.frames;
    const frame = all.get(frameId);
    if (!frame || scripts.has(requestId)) return;
    if (frame === main && type === "Document") {
      scripts.clear();
      homes.clear();
    }
    if (type !== "Script" && type !== "Stylesheet") return;
    const origin = originOf(request.url);
    if (frame === main && type === "Stylesheet") homes.add(origin);
    const isPagesOwn = frame !== main && (origin === originOf(main.url) || homes.has(origin));
    if (frame !== main && !isPagesOwn && !framesInUse.get(tab)?.has(frame)) return;
    // What a new page fetches from elsewhere is mostly trackers.
    const matters = isPagesOwn || frame.phase !== "parsing" || origin === originOf(documentURL);
    scripts.set(requestId, matters ? tab.expect("a script", SCRIPT_MS) : undefined);
  });
  const ended = ({ requestId }: { requestId: string }): void => {
    scripts.get(requestId)?.();
    scripts.delete(requestId);
  };
  tab.session.on("Network.loadingFinished", ended);
  tab.session.on("Network.loadingFailed", ended);
}

/** A page that shows nothing yet may be waiting for any of its scripts. Says whether it was, even for one that has since come. */
export async function expectScriptsIfBlank(tab: Tab): Promise<boolean> {
  const scripts = loading.get(tab) ?? new Map();
  if (!scripts.values().some((done) => !done)) return false;
  if (!(await ifStillThere(callPage(tab, tab.frames.main, "looksUnfinished")))) return false;
  for (const [requestId, done] of scripts) if (!done) scripts.set(requestId, tab.expect("a script", SCRIPT_MS));
  return true;
}
