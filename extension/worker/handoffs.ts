import type { Conversation } from "./conversation";
import { bringToFront, type OwnedTab } from "./ownership";
import { answerPrompt, openPrompts, type Prompt, raise, withdrawPrompts } from "./prompts";
import { stepAside, stepBackIn } from "./step-aside";
import { injectPageScript } from "./tab/page-script";
import type { Tab } from "./tab/tab";

/** The person has a tab to themselves, from `bb_handoff` until their Done. A conversation has one handoff at a time. */

function isHandoff({ question }: Prompt): boolean {
  return question.kind === "handoff";
}

export function handedTab({ record, tabs }: Conversation): Tab | undefined {
  return record.handoff?.tabs.flatMap((number) => tabs.get(number) ?? [])[0];
}

/** The prompt for a handoff that is under way. It is raised again after the worker has restarted. */
export function promptOfHandoff(conversation: Conversation, reason: string): Prompt {
  return raise(conversation, { kind: "handoff", subject: reason }, async ({ answer }) => {
    const [number] = conversation.record.handoff?.tabs ?? [];
    conversation.record.handoff = undefined;
    stepBackIn(conversation);
    if (answer !== "deny") conversation.tell(undefined, "handoff", `the person is done with tab=${number}`);
    await conversation.save();
  });
}

/** Call in the tab's turn, so that no earlier call is still at work there. */
export async function handOver(tab: OwnedTab, reason: string): Promise<void> {
  const { conversation } = tab;
  // A sign-in often goes on in a popup, or returns to the tab that opened it.
  const tabs = [...conversation.tabs.values()].filter(
    (other) =>
      (other.record.popup && other.record.opener === tab.number) ||
      (tab.record.popup && tab.record.opener === other.number),
  );
  conversation.record.handoff = { reason, tabs: [tab, ...tabs].map(({ number }) => number) };
  tab.baseline = undefined;
  conversation.note(tab, { seen: true });
  // The page script notes which fields are secret, before the person can reveal one.
  void injectPageScript(tab);
  await Promise.all([tab, ...tabs].map(stepAside));
  await bringToFront(tab.record.id);
}

/** A Done that no call collected answers a repeat of that call, but not a handoff that comes after other work. */
export function forgetFinishedHandoff(conversation: Conversation): void {
  withdrawPrompts(conversation, (prompt) => isHandoff(prompt) && prompt.answered);
}

/** A handoff ends by itself when the last of its tabs has gone. */
export function leaveHandoff(tab: Tab): void {
  const { conversation } = tab;
  if (!conversation.isHandedOver(tab)) return;
  if (conversation.tabs.values().some((other) => other !== tab && conversation.isHandedOver(other))) return;
  const prompt = openPrompts().find((open) => open.conversation === conversation && isHandoff(open));
  if (prompt) answerPrompt(prompt, { answer: "allow" });
  else conversation.record.handoff = undefined;
}
