import { BridgeError } from "../../src/protocol/errors";
import type { Sender } from "../../src/protocol/messages";
import type { Incoming } from "../../src/protocol/peer";
import { Changes } from "../../src/protocol/waiting";
import { Redactor } from "../shared/redactor";
import { News } from "./news";
import { Refs } from "./refs";
import { Stored } from "./stored";
import type { TabRecord } from "./tab/record";
import type { Tab } from "./tab/tab";
import { Cursors } from "./view/cursors";

/** What is stored of a conversation, so that its approval and its tabs outlive the worker and the browser. */
export interface ConversationRecord {
  sender: Sender;
  /** `bound` or `stopped`, permissions, and `site:<host>`. */
  grants: string[];
  usedAt: number;
  paused?: boolean;
  /** The tabs that the person has until they press Done: the one handed over, then its popups. */
  handoff?: { reason: string; tabs: number[] };
  group?: { id: number; title: string; color: `${chrome.tabGroups.Color}` };
  tabs: TabRecord[];
  lastTab: number;
  currentTab?: number;
}

const PAUSED = "The person paused this conversation. Wait until they resume it in the extension's popup.";
const STOPPED = "The person stopped this conversation. Only if they say to go on, call bb_confirm_browser.";

export const records = new Stored<{ byId: Record<string, ConversationRecord> }>("conversations", { byId: {} });

/** The conversations that have called since the worker started, or that had tabs when it did. */
export const conversations = new Map<string, Conversation>();

/** Notified whenever something that the person can see of a conversation changes. */
export const conversationChanges = new Changes();

/** One agent's standing in this profile. */
export class Conversation {
  readonly tabs = new Map<number, Tab>();
  readonly refs = new Refs();
  readonly cursors = new Cursors();
  readonly secrets = new Redactor();
  /** What copy and paste use in place of the person's clipboard. */
  clipboard = "";
  /** The last text that a page copied, which only its origin may read back. */
  lastCopy: { text: string; origin: string } | undefined;
  /** Names it on the extension's pages. */
  readonly key = crypto.randomUUID();
  lastAction: { text: string; at: number } | undefined;
  readonly news = new News();
  private halter = new AbortController();

  constructor(readonly record: ConversationRecord) {
    conversations.set(record.sender.id, this);
  }

  static of(sender: Sender): Conversation {
    const record = records.value.byId[sender.id] ?? { sender, grants: [], usedAt: Date.now(), tabs: [], lastTab: 0 };
    return conversations.get(sender.id) ?? new Conversation(record);
  }

  get sender(): Sender {
    return this.record.sender;
  }

  /** Aborts when the person pauses or stops the conversation. */
  get halted(): AbortSignal {
    return this.halter.signal;
  }

  holds(grant: string): boolean {
    return this.record.grants.includes(grant);
  }

  async grant(grant: string): Promise<void> {
    if (this.holds(grant)) return;
    this.record.grants.push(grant);
    await this.save();
  }

  revoke(grant: string): Promise<void> {
    this.record.grants = this.record.grants.filter((held) => held !== grant);
    return this.save();
  }

  get stopped(): boolean {
    return this.holds("stopped");
  }

  /** Why the person lets nothing run just now, if so. */
  get halt(): BridgeError | undefined {
    if (this.stopped) return new BridgeError("stopped_by_user", STOPPED);
    return this.record.paused ? new BridgeError("stopped_by_user", PAUSED) : undefined;
  }

  refuseIfHalted(): void {
    const { halt } = this;
    if (halt) throw halt;
  }

  /** Ends the calls that are running or queued. */
  interrupt(reason: BridgeError | undefined): void {
    this.halter.abort(reason);
    this.halter = new AbortController();
  }

  isHandedOver({ number }: Tab): boolean {
    return this.record.handoff?.tabs.includes(number) ?? false;
  }

  refuseIfHandedOver(tab: Tab): void {
    if (!this.isHandedOver(tab)) return;
    throw new BridgeError(
      "approval_pending",
      `The person has tab ${tab.number} until they press Done. Call bb_handoff to wait for that.`,
    );
  }

  note(tab: Tab, facts: Partial<TabRecord>): void {
    Object.assign(tab.record, facts);
    void this.save();
  }

  /** Adds a line to the reply of the call that is running in `tab`, or else of the next. Page text in `text` must be quoted. */
  tell(tab: Tab | undefined, kind: string, text: string): void {
    const where = tab && tab.number !== this.record.currentTab ? ` (tab=${tab.number})` : "";
    this.news.add(`[${kind}: ${text}${where}]`, tab?.signal);
  }

  /** Takes back the lines that start so, if they have not been told yet. */
  untell(start: string): void {
    this.news.remove(start);
  }

  countNews(kind: string): number {
    return this.news.count(`[${kind}: `);
  }

  save(): Promise<void> {
    if (conversations.get(this.sender.id) !== this) return Promise.resolve();
    this.record.tabs = [...this.tabs.values()].map(({ record }) => record);
    this.record.usedAt = Date.now();
    conversationChanges.notify();
    return records.update({ byId: { ...records.value.byId, [this.sender.id]: this.record } });
  }
}

export function conversationOf({ from }: Pick<Incoming, "from">): Conversation {
  if (from?.role !== "conversation") throw new BridgeError("denied", "Only a conversation can ask that.");
  return Conversation.of(from);
}
