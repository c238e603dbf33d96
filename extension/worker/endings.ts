import { BridgeError } from "../../src/protocol/errors";
import type { Incoming } from "../../src/protocol/peer";
import { within } from "../../src/protocol/waiting";
import {
  Conversation,
  type ConversationRecord,
  conversationChanges,
  conversationOf,
  conversations,
  records,
} from "./conversation";
import { promptOfHandoff } from "./handoffs";
import { dismiss, editTabs, listOwned, register } from "./ownership";
import { withdrawPrompts } from "./prompts";
import { stepBackIn } from "./step-aside";
import { holdsWork } from "./tab/record";

/** How conversations end, and how they are taken up again after the worker or the browser has restarted. */

/** How long tabs wait for a conversation: whose connection closed; that a new hub has not seen; that is out of reach. */
const RECONNECT_GRACE_MS = 1000;
const NEW_HUB_GRACE_MS = 5000;
const LONG_GRACE_MS = 120_000;
/** How long an ending waits for cancelled calls to unwind. */
const UNWIND_MS = 5000;
/** An approval whose conversation never said goodbye is useless to anyone else, but need not be kept for ever. */
const APPROVAL_MS = 30 * 24 * 3600_000;
const APPROVALS_KEPT = 200;

const absences = new Map<string, { ms: number; timer: ReturnType<typeof setTimeout> }>();
const endings = new Map<string, Promise<void>>();
const calls = new Set<{ id: string; controller: AbortController; done: Promise<unknown> }>();

/** Runs a conversation's call. Calls and endings never overlap, or a tab that one opens would escape the other. */
export async function whileLive<T>(
  { from, signal }: Incoming,
  work: (conversation: Conversation, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const id = from?.id ?? "";
  while (endings.has(id)) await endings.get(id)?.catch(() => {});
  signal.throwIfAborted();
  const controller = new AbortController();
  signal.addEventListener("abort", () => controller.abort(signal.reason));
  const call = { id, controller, done: work(conversationOf({ from }), controller.signal) };
  calls.add(call);
  return call.done.finally(() => calls.delete(call));
}

export async function stopCalls(id: string): Promise<void> {
  const running = [...calls].filter((call) => call.id === id);
  for (const { controller } of running) controller.abort(new BridgeError("cancelled", "The conversation has ended."));
  await within(Promise.allSettled(running.map(({ done }) => done)), UNWIND_MS);
}

/** Closes the tabs that hold nothing of the person's, and hands the others back. */
export async function releaseTabs(conversation: Conversation): Promise<void> {
  await listOwned(conversation);
  await Promise.all([...conversation.tabs.values()].map((tab) => dismiss(tab, !holdsWork(tab.record))));
  conversation.record.group = conversation.record.currentTab = undefined;
}

/** Without `forget`, the approval stays, in case the conversation was only cut off. */
export function endConversation(id: string, forget: boolean): Promise<void> {
  const ending: Promise<void> = Promise.allSettled([endings.get(id)])
    .then(() => end(id, forget))
    .finally(() => endings.get(id) === ending && endings.delete(id));
  endings.set(id, ending);
  return ending;
}

async function end(id: string, forget: boolean): Promise<void> {
  await stopCalls(id);
  const conversation = conversations.get(id);
  if (conversation) {
    if (forget) conversation.record.grants = [];
    withdrawPrompts(conversation);
    await releaseTabs(conversation);
    await conversation.save();
    conversations.delete(id);
    markPresent(id);
    conversationChanges.notify();
  }
  const kept = Object.entries(records.value.byId)
    .filter(
      ([key, { grants, usedAt }]) =>
        conversations.has(key) || (grants.length && !(forget && key === id) && Date.now() - usedAt < APPROVAL_MS),
    )
    .sort(([, one], [, other]) => other.usedAt - one.usedAt)
    .filter(([key], index) => index < APPROVALS_KEPT || conversations.has(key));
  await records.update({ byId: Object.fromEntries(kept) });
}

function markPresent(id: string): void {
  clearTimeout(absences.get(id)?.timer);
  absences.delete(id);
}

/** Ends a conversation unless it is back in time. One over SSH always gets long. */
function markAbsent(id: string, localMs: number): void {
  const conversation = conversations.get(id);
  const ms = conversation?.sender.host === undefined ? localMs : LONG_GRACE_MS;
  if (!conversation || absences.get(id)?.ms === ms) return;
  markPresent(id);
  absences.set(id, { ms, timer: setTimeout(() => void endConversation(id, false), ms) });
}

/** The hub saw the conversation's connection close. */
export function markGone(id: string): void {
  markAbsent(id, RECONNECT_GRACE_MS);
}

export function markAllUnheard(): void {
  for (const id of conversations.keys()) markAbsent(id, LONG_GRACE_MS);
}

/** An approved conversation is taken up before its next call, so that the popup lists it and Stop all reaches it. */
export function markJoined(id: string): void {
  const record = records.value.byId[id];
  if (record && !conversations.has(id)) void new Conversation(record).save();
  markPresent(id);
}

export function takeAttendance(present: string[]): void {
  for (const id of present) markJoined(id);
  for (const id of conversations.keys()) if (!present.includes(id)) markAbsent(id, NEW_HUB_GRACE_MS);
}

/** Chrome restores groups under new ids after a restart. What they hold may be the person's, so it is only ungrouped. */
async function dissolveRestoredGroup({ title, color }: NonNullable<ConversationRecord["group"]>): Promise<void> {
  const live = new Set(conversations.values().map(({ record }) => record.group?.id));
  for (const group of await chrome.tabGroups.query({ color })) {
    if (group.title !== title || live.has(group.id)) continue;
    const ids = (await chrome.tabs.query({ groupId: group.id })).flatMap(({ id }) => id ?? []);
    await editTabs(() => chrome.tabs.ungroup(ids as [number])).catch(() => {});
  }
}

export async function resumeConversations(): Promise<void> {
  const lost: ConversationRecord[] = [];
  // Tab ids hold for one run of the browser. This storage does too, and so do group ids, which also outlast a reload.
  const { sameRun } = await chrome.storage.session.get("sameRun");
  for (const record of Object.values(records.value.byId)) {
    if (!record.group && !record.tabs.length) continue;
    const group = record.group && (await chrome.tabGroups.get(record.group.id).catch(() => undefined));
    if (!group && !sameRun) lost.push(record);
    else {
      const conversation = new Conversation(record);
      for (const tab of record.tabs) register(conversation, tab);
      if (record.handoff) promptOfHandoff(conversation, record.handoff.reason);
      stepBackIn(conversation);
    }
  }
  for (const record of lost) {
    if (record.group) await dissolveRestoredGroup(record.group);
    Object.assign(record, { group: undefined, handoff: undefined, tabs: [] });
  }
  if (lost.length) await records.update({});
  await chrome.storage.session.set({ sameRun: true });
}
