import { CALL_MS } from "../../src/protocol/limits";
import { within } from "../../src/protocol/waiting";
import type { PageCall } from "../page/main";
import type { Conversation } from "./conversation";
import { checkOwned } from "./ownership";
import { siteRules } from "./permissions";
import { callPage } from "./tab/page-script";
import type { Tab } from "./tab/tab";
import { frameRefusal } from "./urls";

/** A page with a dialog open runs no script. */
const SCRIPT_MS = 500;

/** Runs inside the page, so it can use nothing from around it. */
function endAgentWork(): void {
  const { bb } = globalThis as { bb?: { call?(calls: PageCall[], id: string): unknown } };
  for (const method of ["endGuard", "endAction"] as const) bb?.call?.([[method, []]], `${Math.random()}`);
}

/** Leaves a tab to the person: their input, clipboard and file chooser work, and no debugger watches. */
export async function stepAside({ record, session }: Tab): Promise<void> {
  const target = { tabId: record.id, allFrames: true };
  const ended = chrome.scripting.executeScript({ target, func: endAgentWork, injectImmediately: true }).catch(() => {});
  await Promise.all([session.detach(), within(ended, SCRIPT_MS)]);
}

/** Attaches again without waiting for a call, as until then no site rule holds and nothing is logged. */
export function stepBackIn(conversation: Conversation): void {
  for (const tab of conversation.tabs.values()) {
    const attach = async (): Promise<void> => {
      const { url = "", discarded } = (await checkOwned(tab)).state;
      if (url && !discarded && !frameRefusal(url, siteRules(conversation))) await tab.wake();
    };
    if (!tab.session.attached) tab.enqueue(AbortSignal.timeout(CALL_MS), attach).catch(() => {});
  }
}

/** From here on, what the page copies or opens may be the person's doing. */
export function endActions(tab: Tab): void {
  for (const frame of tab.frames.all.values()) if (frame.scriptWorld) callPage(tab, frame, "endAction").catch(() => {});
}
