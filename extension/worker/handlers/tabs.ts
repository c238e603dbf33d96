import { BridgeError } from "../../../src/protocol/errors";
import { within } from "../../../src/protocol/waiting";
import { addressIn } from "../act/navigate";
import type { Conversation } from "../conversation";
import { askToAnswer } from "../dialogs";
import {
  askToClose,
  bringToFront,
  checkOwned,
  dismiss,
  listOwned,
  notOwned,
  type OwnedTab,
  openTab,
} from "../ownership";
import { requireSite, siteRules, unapprovedSite } from "../permissions";
import { frameRefusal } from "../urls";
import { tabLine } from "../view/tab-line";
import { navigate } from "./act";
import type { Call, Handler, Output } from "./types";

const CLOSE_MS = 2000;

/** What is said of a tab in place of its title and address, where the agent may not know them. */
function veilOf(tab: OwnedTab, address: string): string | undefined {
  const { conversation } = tab;
  if (conversation.isHandedOver(tab)) return "with the person";
  if (frameRefusal(address, siteRules(conversation))) return "a page that is off limits";
  return unapprovedSite(conversation, address) && "a site that the person has yet to approve";
}

/** `opened` is marked if a parallel call has made another tab current, or its caller could not tell which it is. */
async function list(conversation: Conversation, opened?: OwnedTab): Promise<Output> {
  const lines = (await listOwned(conversation)).map(({ tab, state: { title = "", url, pendingUrl } }) => {
    const address = url || pendingUrl || "about:blank";
    const veil = veilOf(tab, address);
    const line = veil ? `tab=${tab.number} (${veil})` : tabLine(tab, title, address);
    return (
      line +
      (tab.number === conversation.record.currentTab ? " (current)" : tab === opened ? " (new)" : "") +
      (tab.health.dialog ? " (dialog open)" : "")
    );
  });
  return { body: lines.length ? { lines } : "No tabs yet. bb_navigate opens one." };
}

async function select(conversation: Conversation, number: number | undefined): Promise<void> {
  conversation.record.currentTab = number;
  await conversation.save();
}

async function openNew(url: string | undefined, call: Call): Promise<Output> {
  const { conversation, signal } = call;
  const address = url === undefined ? undefined : addressIn(url);
  if (url !== undefined && !address) throw new BridgeError("invalid_arguments", "url: a new tab needs an address.");
  if (address) await requireSite(conversation, address, signal);
  const tab = await openTab(conversation);
  await select(conversation, tab.number);
  return address ? tab.enqueue(signal, () => navigate({ url: address }, { ...call, tab })) : list(conversation, tab);
}

/** A page with unsaved work asks before it closes. The agent gets that question, and the tab stays until it answers. */
async function close(tab: OwnedTab): Promise<string | undefined> {
  const { conversation, record, health } = tab;
  conversation.refuseIfHandedOver(tab);
  if (record.adopted)
    conversation.tell(undefined, "handed back", `tab=${tab.number} is the person's, so it stays open`);
  else {
    if (tab.session.attached && !health.obstacle()) await askToClose(tab, CLOSE_MS);
    if (health.dialog?.type === "beforeunload") return `[dialog: ${askToAnswer(health.dialog)}]`;
  }
  await within(dismiss(tab, !record.adopted), CLOSE_MS);
  conversation.untell(`[tab gone: tab=${tab.number} `);
  if (conversation.record.currentTab === tab.number) {
    await select(
      conversation,
      conversation.tabs.has(record.opener ?? 0) ? record.opener : [...conversation.tabs.keys()].at(-1),
    );
  }
  return undefined;
}

export const tabs: Handler<"bb_tabs"> = async ({ url, action = url ? "new" : "list", tab: number }, call) => {
  const { conversation } = call;
  if (action === "list") return list(conversation);
  if (action === "new") return openNew(url, call);
  // An address names no tab, and the current one may not be the one that was meant.
  const wanted = number ?? (action === "select" || url ? undefined : conversation.record.currentTab);
  if (wanted === undefined)
    throw new BridgeError("invalid_arguments", `tab: is required for ${action}. bb_tabs lists the numbers.`);
  const known = conversation.tabs.get(wanted);
  if (!known) throw notOwned(wanted);
  const { tab } = await checkOwned(known);
  if (action === "select") await select(conversation, wanted);
  else if (action === "show") {
    await bringToFront(tab.record.id);
  } else {
    const question = await close(tab);
    if (question) return { body: question };
  }
  return list(conversation);
};
