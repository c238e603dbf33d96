import { REPLY_BYTES } from "../../../src/protocol/limits";
import type { Settled } from "../../page/activity";
import type { View } from "../../page/view";
import type { OwnedTab } from "../ownership";
import { type Frame, moment } from "../tab/frames";
import { callPage, together } from "../tab/page-script";
import { expectScriptsIfBlank, expectScriptsOf } from "../tab/scripts";
import { unlessBroken } from "./targets";

export const IS_MAC = navigator.platform.startsWith("Mac");

/** A wait this long may outlast a message that shows only briefly, so the page is looked at part way. */
export const GLIMPSE_MS = 400;

/** One question to the frames about what the action started. A frame that is gone gives no answer. */
export interface Round {
  started: number;
  /** `wasBlank` says that a new page still showed nothing then, with scripts on their way. */
  result: Promise<{ answers: (Settled | undefined)[]; wasBlank: boolean }>;
}

/** One action in progress, from its first input until what it started has settled. */
export class Action {
  /** When it first sent input. Until then it has done nothing. */
  began: number | undefined;
  /** The frames whose work it waits for. */
  frames = new Set<Frame>();
  /** The view from part way through a long wait. */
  glimpse: string[] | undefined;
  /** The view of the main frame as the action left it. */
  view: View | undefined;
  /** The first round of settling, where it was begun along with the guard's verdict. */
  firstRound: Round | undefined;

  /** A question to ask right after each round of settling, in the same round trip. */
  afterRound: (() => void) | undefined;

  /** `next` is what follows: another step of its batch, the page as this action leaves it, or a script's value. */
  constructor(
    readonly tab: OwnedTab,
    private readonly next?: "step" | "view" | "value",
  ) {}

  /** Call just before input: work that the page starts from now on is this action's. */
  async begin(frame: Frame): Promise<void> {
    const { tab, began, frames } = this;
    if (began === undefined) tab.awaited.clear();
    const fresh = tab.frames.lineage(frame).filter((around) => !frames.has(around));
    this.began ??= performance.now();
    this.frames = new Set([...frames, ...fresh]);
    expectScriptsOf(tab, this.frames);
    this.view = this.firstRound = undefined;
    try {
      await Promise.all(fresh.map((around) => callPage(tab, around, "beginAction", tab.conversation.clipboard)));
    } catch (error) {
      // A check that was sent along with it has failed, so no input will follow.
      if (!tab.health.dialog) Object.assign(this, { began, frames });
      throw error;
    }
  }

  /** Waits up to `ms` in each frame for what the action started there. */
  round(frames: Frame[], ms: number, inPassing = false): Round {
    const { tab } = this;
    const { main } = tab.frames;
    const size = tab.baseline && tab.baseline.document === main.document ? undefined : REPLY_BYTES;
    // Another frame may still be at work, and change the main one.
    const shown = this.next === "view" && frames.length === 1 && frames[0] === main ? { size } : undefined;
    const kind = this.next === "value" ? "script" : inPassing ? "passing text" : "input";
    const isNewPage = main.phaseSince >= (this.began ?? 0);
    const result = together(async () => {
      const asked = frames.map((frame) => unlessBroken(tab, callPage(tab, frame, "settle", ms, kind, shown)));
      // Before the last question, whose failure would be this one's too.
      const askedIfBlank = isNewPage && expectScriptsIfBlank(tab);
      this.afterRound?.();
      const [answers, wasBlank] = await Promise.all([Promise.all(asked), askedIfBlank]);
      return { answers, wasBlank };
    });
    return { started: moment(), result };
  }

  /** Asks for the verdict on the action's last input, and begins settling in the same round trip. */
  conclude<T>(verdict: () => Promise<T>, wasOnlyText = false): Promise<T> {
    return together(() => {
      const asked = verdict();
      this.firstRound = this.round([...this.frames], GLIMPSE_MS, wasOnlyText && this.next === "step");
      this.firstRound.result.catch(() => {});
      return asked;
    });
  }
}
