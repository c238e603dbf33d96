import { BridgeError } from "../../../src/protocol/errors";
import type { Settled } from "../../page/activity";
import { blockedNavigations } from "../site-guard";
import { type Frame, REQUESTED_MS } from "../tab/frames";
import { NAVIGATION_MS, stillNavigating } from "../tab/health";
import { despiteDetachment } from "../tab/session";
import type { Tab } from "../tab/tab";
import { frameBar, wholeView } from "../view/look";
import { type Action, GLIMPSE_MS, type Round } from "./action";
import { followDiversions } from "./diversions";

/** Waits for what an action started, and for nothing that was already going on. */

const SETTLE_MS = 5000;
/** How long a frame is waited for in each phase. Late images and trackers should not hold a reply up. */
const MAIN_PHASE_MS = { requested: REQUESTED_MS, navigating: NAVIGATION_MS, parsing: 8000, loading: 1000, idle: 0 };
const CHILD_PHASE_MS = { requested: REQUESTED_MS, navigating: 2000, parsing: 2000, loading: 0, idle: 0 };
const RELAY_MS = 50;
const LATER_MS = 10_000;
/** A page that keeps loading scripts or frames is not waited on for ever. */
const ROUNDS = 6;

function msLeft(frame: Frame, since: number): number {
  if (frame.phaseSince < since) return 0;
  return frame.phaseSince + (frame.parentId ? CHILD_PHASE_MS : MAIN_PHASE_MS)[frame.phase] - performance.now();
}

/** Waits for navigations and other work that the debugger reports. */
async function awaitLoads(tab: Tab, since: number, deadline: () => number): Promise<void> {
  for (;;) {
    await tab.wake();
    const obstacle = tab.health.obstacle();
    if (obstacle) throw obstacle;
    const { main, all } = tab.frames;
    const others = [
      ...all.values().map((frame) => msLeft(frame, since)),
      ...tab.awaited.values().map(({ until }) => until - performance.now()),
    ];
    const left =
      msLeft(main, since) > 0 ? msLeft(main, since) : Math.min(Math.max(0, ...others), deadline() - performance.now());
    if (left <= 0) {
      if (main.phase === "navigating" && main.phaseSince >= since) throw stillNavigating();
      return;
    }
    let changes = 0;
    // Loading makes no round trip that would notice a page that has frozen, so one is made now and then.
    if (!(await tab.changes.until(() => changes++, Math.min(left, 300), tab.signal)) && main.phase !== "navigating") {
      await despiteDetachment(tab.watch(() => tab.session.ping()));
    }
  }
}

export async function settle(action: Action): Promise<void> {
  const { tab, began: since } = action;
  if (since === undefined) return;
  const { main } = tab.frames;
  // A new document gets the full time, however long its server took.
  const deadline = (): number => Math.max(since, Math.min(main.phaseSince, since + NAVIGATION_MS)) + SETTLE_MS;
  const isGlimpsing = (): boolean => !action.glimpse && tab.baseline?.document === main.document;
  const nextRound = async (): Promise<Round> => {
    await awaitLoads(tab, since, deadline);
    const loaded = tab.frames.all.values().filter(({ phaseSince }) => phaseSince >= since);
    const frames = [...new Set([...action.frames, ...loaded])].filter(
      (frame) => tab.frames.all.has(frame.id) && !frame.failure && !frameBar(tab, frame),
    );
    return action.round(frames, Math.min(deadline() - performance.now(), isGlimpsing() ? GLIMPSE_MS : SETTLE_MS));
  };
  let answers: (Settled | undefined)[] = [];
  for (let count = 0; count < ROUNDS; count++) {
    const round = action.firstRound ?? (await nextRound());
    // The first round may have been asked before a navigation that the input began was heard of.
    const started = action.firstRound ? since : round.started;
    action.firstRound = undefined;
    const result = await round.result;
    answers = result.answers;
    for (const answer of answers) if (answer) await followDiversions(tab, answer);
    const pending = answers.some((answer) => answer?.pending.length);
    if (performance.now() >= deadline() && count > 0) break;
    if (pending && isGlimpsing()) action.glimpse = (await wholeView(tab)).lines;
    const moved =
      answers.includes(undefined) ||
      tab.awaited.size ||
      tab.frames.all.values().some((frame) => frame.phaseSince >= started);
    // A frame that took a while may have ended by setting another to work.
    const relayed = answers.length > 1 && performance.now() - round.started > RELAY_MS && count < 2;
    if (pending || moved || relayed || result.wasBlank) continue;
    action.view = answers[0]?.view;
    break;
  }
  reportLeftovers(tab, answers);
}

function reportLeftovers(tab: Tab, answers: (Settled | undefined)[]): void {
  const refusal = blockedNavigations.get(tab);
  blockedNavigations.delete(tab);
  if (refusal) throw new BridgeError("url_blocked", `The page was kept from navigating. ${refusal}`);
  const pending = [
    ...answers.flatMap((answer) => answer?.pending ?? []),
    ...tab.awaited.values().map(({ label }) => label),
  ];
  if (tab.frames.main.phase === "parsing") pending.push("the page's own loading");
  const later = Math.min(...answers.map((answer) => answer?.laterMs ?? Number.POSITIVE_INFINITY));
  if (later <= LATER_MS) pending.push(`a timer of ${Math.round(later / 100) / 10} s`);
  if (pending.length) tab.conversation.tell(tab, "still pending", [...new Set(pending)].slice(0, 5).join(", "));
}
