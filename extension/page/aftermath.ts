import { HOOK_EVENTS } from "../shared/hook";
import { BusySigns } from "./busy-signs";
import { Chores } from "./chores";
import { focusedElement, roots } from "./dom";
import { isDressing } from "./dressing";
import { Endings } from "./endings";
import { tell } from "./hook-channel";
import { isPartOfBusySign } from "./loading";
import { animatedElement, animatedProperties, runningAnimations } from "./motion";

const ANIMATION_MS = 1500;
/** An animation older than this when we look was not set off by the work that has just ended. */
const FRESH_MS = 60;
/** Chrome answers these with events of its own, a task or a frame later, unless they are cancelled. */
const ECHOING_EVENTS = ["submit", "beforetoggle"];

/** A script's result is its value, so it need not show on the page. */
export type ActionKind = "input" | "passing text" | "script";

/** What an action sets off that no script schedules, and the hook therefore cannot see: animations and frames. */
export class Aftermath {
  readonly began = performance.now();
  readonly chores = new Chores();
  private readonly busySigns = new BusySigns();
  /** Counted from the first look after an input, which a busy page may put off for long. */
  private animationsDue: number | undefined;
  private readonly address = location.href;
  private readonly alreadyAnimated = new Set(runningAnimations().map(animatedElement));
  private readonly started = new Set<Animation>();
  private readonly focusedBefore = focusedElement();
  private readonly touched = new WeakSet<Node>();
  private looked = false;
  private changed = false;
  private nodesChanged = false;
  private echoes = false;
  private readonly announced: Event[] = [];
  private readonly watching = new AbortController();
  readonly endings = new Endings(this.watching.signal);
  private readonly observer = new MutationObserver((records) => {
    this.changed = true;
    this.chores.noteChanges(records);
    this.busySigns.noteChanges(records);
    for (const { type, target, attributeName } of records) {
      this.nodesChanged ||= type === "childList";
      this.echoes ||= attributeName === "open";
      if (attributeName) this.touched.add(target);
    }
  });

  constructor() {
    const options = { capture: true, signal: this.watching.signal };
    for (const root of roots()) {
      this.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    }
    const noteInput = (): void => {
      this.changed = true;
      this.chores.noteInput();
    };
    addEventListener("input", noteInput, options);
    addEventListener("pointerdown", () => this.chores.notePress(), { ...options, once: true });
    for (const type of ECHOING_EVENTS) addEventListener(type, (event) => this.announced.push(event), options);
    // A short one may come and go before the first look.
    this.endings.followAll(() => !this.looked);
  }

  /**
   * A frame takes up to 16 ms, so it is waited for only where the result may depend on it, or none has shown yet.
   * Text that is entered in passing leaves the frame to the step that follows, unless nodes came or went, or a
   * message about it may be on its way.
   */
  needsFrame(kind: ActionKind): boolean {
    const echoes = this.echoes || this.announced.some(({ defaultPrevented }) => !defaultPrevented);
    if (echoes || this.endings.areDue() || location.href !== this.address) return true;
    if (kind === "passing text" && !this.nodesChanged) return !tell(HOOK_EVENTS.messages, { cancelable: true });
    return (!this.changed && kind !== "script") || window.length > 0 || !tell(HOOK_EVENTS.unseen, { cancelable: true });
  }

  /** The finite animations that the action set off and that are still running. */
  animations(): Animation[] {
    this.animationsDue ??= performance.now() + ANIMATION_MS;
    const left = this.animationsDue - performance.now();
    const running = runningAnimations();
    const focused = [this.focusedBefore, focusedElement()];
    for (const animation of running) {
      const elapsed = Number(animation.currentTime);
      const endsInTime = Number(animation.effect?.getComputedTiming().endTime) - elapsed <= left;
      const isOurs = (!this.looked || elapsed < FRESH_MS) && !this.alreadyAnimated.has(animatedElement(animation));
      if (!endsInTime || !isOurs || !animatedProperties(animation).length) continue;
      this.chores.noteAnimation(animation);
      this.endings.follow(animation);
      if (!isDressing(animation, focused, this.touched)) this.started.add(animation);
    }
    this.looked = true;
    return running.filter((animation) => this.started.has(animation) && !this.chores.hasAnimation(animation));
  }

  /** Whether the page says that it is busy, or a spinner turns, as was not so before the action. */
  looksBusy(): boolean {
    if (this.busySigns.areShown()) return true;
    return runningAnimations()
      .map(animatedElement)
      .some((element) => element && !this.alreadyAnimated.has(element) && isPartOfBusySign(element));
  }

  /** More input follows. Returns what watches for its effects: a new one, if all before it has settled. */
  resumed(): Aftermath {
    if (this.watching.signal.aborted) return new Aftermath();
    this.animationsDue = undefined;
    return this;
  }

  stopWatching(): void {
    this.observer.disconnect();
    this.watching.abort();
  }
}
