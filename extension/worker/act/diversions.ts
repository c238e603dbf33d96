import { BridgeError } from "../../../src/protocol/errors";
import { quote } from "../../../src/protocol/text";
import type { Diverted, Opened } from "../../page/diversions";
import { awaitFirstPage, turnsIntoDownload } from "../first-page";
import { announce, markOnItsWay, withdrawIf } from "../new-tabs";
import { openTab } from "../ownership";
import { siteRules } from "../permissions";
import type { Tab } from "../tab/tab";
import { urlRefusal } from "../urls";
import { shownUrl } from "../view/tab-line";

/** A policy that tells less than the default is heeded. */
function referrerFor(url: string, source: string, policy: string): string {
  const { origin } = new URL(source);
  if (/^(no-referrer|never)$/.test(policy) || (policy === "same-origin" && new URL(url).origin !== origin)) return "";
  return /^(strict-)?origin$/.test(policy) && origin !== "null" ? origin : source;
}

/** A page may close its own tab only if it is the first there, and "Back" must not lead to our blank one. */
function forgetBlankPage({ session }: Tab): void {
  const stop = session.on("Page.frameNavigated", () => {
    stop();
    session.post("Page.resetNavigationHistory", undefined);
  });
}

async function openInBackground(source: Tab, { url, referrerPolicy }: Opened): Promise<void> {
  const { conversation } = source;
  const refusal = urlRefusal(url, siteRules(conversation));
  if (refusal) throw new BridgeError("url_blocked", `The page tried to open a tab. ${refusal}`);
  const tab = await openTab(conversation, source.number);
  markOnItsWay(tab);
  announce(tab, url);
  withdrawIf(turnsIntoDownload(source, tab.record.id, url), tab);
  const referrer = referrerFor(url, source.url, referrerPolicy || (source.frames.main.referrerPolicy ?? ""));
  await tab.enqueue(source.signal, async () => {
    await tab.wake();
    tab.frames.expectNavigation();
    forgetBlankPage(tab);
    tab.session.post("Page.navigate", { url, referrer, referrerPolicy: "strictOriginWhenCrossOrigin" });
  });
  awaitFirstPage(tab, url);
}

/** Does in the background, or reports, what the page script kept the page from doing in front of the person. */
export async function followDiversions(tab: Tab, { opened, copied, printed, external }: Diverted): Promise<void> {
  const { conversation } = tab;
  conversation.clipboard = copied ?? conversation.clipboard;
  if (copied !== undefined)
    conversation.tell(tab, "copied", "the page copied to this conversation's own clipboard; Control+v pastes it");
  if (printed)
    conversation.tell(tab, "print", "the page asked for the print dialog, which stays closed; bb_save makes a PDF");
  if (external) conversation.tell(tab, "blocked", `${quote(shownUrl(external))} would start another application`);
  for (const page of opened) await openInBackground(tab, page);
}
