import type { Protocol } from "devtools-protocol";
import { watchDialogs } from "../dialogs";
import { keepEmulation } from "../emulation/apply";
import { watchDownloads } from "../inspect/downloads";
import { logsOf } from "../inspect/logs";
import { expectPopups } from "../opened-tabs";
import { hearReports } from "../reports";
import { keepConfinement } from "../script/confine";
import { enforceSiteRules } from "../site-guard";
import { watchScripts } from "./scripts";
import type { Tab } from "./tab";

/** Event streams stay open for ever, so they do not count against a quiet network. */
function countTraffic({ session, traffic, frames }: Tab): void {
  session.on("Network.requestWillBeSent", ({ requestId, type, frameId }) => {
    if (type === "Document" && frameId === frames.main.id) traffic.open.clear();
    // A frame's document ends on another connection than it began on.
    else if (type !== "EventSource" && type !== "Media" && type !== "Document") traffic.open.add(requestId);
    traffic.lastAt = performance.now();
  });
  // No end will be heard of the requests that were open on a connection that has gone.
  session.detachments.watch(() => traffic.open.clear());
  session.on("Target.detachedFromTarget", () => traffic.open.clear());
  const ended = ({ requestId }: { requestId: string }): void => {
    if (traffic.open.delete(requestId)) traffic.lastAt = performance.now();
  };
  session.on("Network.loadingFinished", ended);
  session.on("Network.loadingFailed", ended);
}

/** Takes the file chooser that an upload's click opens. */
export const awaitedChoosers = new WeakMap<Tab, (chooser: Protocol.Page.FileChooserOpenedEvent) => void>();

/** Follows what happens in a tab between and during calls. */
export function watchTab(tab: Tab): void {
  const { session, conversation } = tab;
  enforceSiteRules(tab);
  watchScripts(tab);
  countTraffic(tab);
  hearReports(tab);
  logsOf(tab);
  watchDownloads(tab);
  keepEmulation(tab);
  keepConfinement(tab);
  expectPopups(tab);
  watchDialogs(tab);
  session.on("Page.fileChooserOpened", (chooser) => {
    const awaiting = awaitedChoosers.get(tab);
    if (awaiting) awaiting(chooser);
    else conversation.tell(tab, "chooser", "the page asks for a file; use bb_upload on that target");
  });
  session.on("Page.frameNavigated", ({ frame }) => {
    if (frame.id === tab.frames.main.id && tab.record.typed) conversation.note(tab, { typed: false });
  });
}
