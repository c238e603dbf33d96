import { type Conversation, conversations } from "./conversation";
import { cancelDialog } from "./dialogs";
import { releaseTabs, stopCalls } from "./endings";
import { withdrawPrompts } from "./prompts";
import { stepAside, stepBackIn } from "./step-aside";
import type { Tab } from "./tab/tab";

/** Pause, Resume and Stop. */

export function boundConversations(): Conversation[] {
  return [...conversations.values()].filter((conversation) => conversation.holds("bound"));
}

async function leave(tab: Tab): Promise<void> {
  if (tab.health.dialog) await cancelDialog(tab).catch(() => {});
  await stepAside(tab);
}

/** The conversation keeps its tabs and its approval, but nothing runs and nothing is watched. */
export async function pause(conversation: Conversation): Promise<void> {
  conversation.record.paused = true;
  conversation.interrupt(conversation.halt);
  await Promise.all([conversation.save(), ...conversation.tabs.values().map(leave)]);
}

export function resume(conversation: Conversation): Promise<void> {
  conversation.record.paused = false;
  stepBackIn(conversation);
  return conversation.save();
}

/** Its tabs go as when it ends, and it needs a new Allow even where the folder is remembered. */
export async function stop(conversation: Conversation): Promise<void> {
  Object.assign(conversation.record, { grants: ["stopped"], paused: false });
  conversation.interrupt(conversation.halt);
  withdrawPrompts(conversation);
  await stopCalls(conversation.sender.id);
  await releaseTabs(conversation);
  await conversation.save();
}

// Chrome's debugging bar speaks for the whole extension, so its Cancel pauses every conversation.
chrome.debugger.onDetach.addListener((_, reason) => {
  if (reason !== "canceled_by_user") return;
  for (const conversation of boundConversations()) if (!conversation.record.paused) void pause(conversation);
});
