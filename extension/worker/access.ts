import { BridgeError } from "../../src/protocol/errors";
import { cameToNothing } from "./first-page";
import type { OwnedTab } from "./ownership";
import { requireSite } from "./permissions";
import { REQUESTED_MS } from "./tab/frames";
import { requireUsable } from "./view/look";

const OPENING_MS = 5000;

/** Returns once the tab shows a page that the conversation may use, with the debugger attached. */
export async function requirePage(tab: OwnedTab): Promise<void> {
  if (!tab.session.attached) {
    // Checked before attaching: Chrome would let the debugger into files and into the extension's own pages.
    const { url, pendingUrl, discarded } = await chrome.tabs.get(tab.record.id).catch(() => {
      throw new BridgeError("tab_not_owned", `Tab ${tab.number} has been closed.`);
    });
    if (discarded) {
      throw new BridgeError("page_crashed", 'Chrome discarded this tab to save memory. Use bb_navigate with "reload".');
    }
    await requireSite(tab.conversation, url || pendingUrl || "about:blank", tab.signal);
  }
  await tab.wake();
  const obstacle = tab.health.obstacle();
  if (obstacle) throw obstacle;
  // A tab that a page has just opened has no address until its first navigation commits.
  const { main } = tab.frames;
  // One that was asked for long ago was cut off before it was sent.
  const isLoading = (): boolean =>
    main.phase !== "idle" && (main.phase !== "requested" || performance.now() - main.phaseSince < REQUESTED_MS);
  const isOpening = (): boolean =>
    !main.url || main.url === ":" ? !cameToNothing(tab) : main.url === "about:blank" && isLoading();
  if (isOpening()) await tab.changes.until(() => !isOpening() && main.phase !== "parsing", OPENING_MS, tab.signal);
  await requireSite(tab.conversation, tab.url || "about:blank", tab.signal);
  requireUsable(tab, tab.frames.main);
}

/** The logs matter most when the page has failed, frozen or crashed, so they need no page once they are running. */
export async function requireLogs(tab: OwnedTab): Promise<void> {
  if (!tab.session.attached) await requirePage(tab);
}
