import { DEADLINE, HOOK_EVENTS, INK, QUICK_TICK, UPKEEP } from "../shared/hook";
import { isPointerCursor } from "./clickable";
import { closest, focusedElement } from "./dom";
import { tell, type Work } from "./hook-channel";
import { isIndicator } from "./indicators";
import { animatedElement, animatedProperties, runningAnimations } from "./motion";
import { CONTROL_SELECTOR, isControl, roleOf } from "./roles";
import { sight } from "./sight";
import { isUsable } from "./stand-in";

const PRESS_EVENTS = /^(pointer|mouse)(down|up)$/;
/** A loop of frames that has changed nothing for this long only keeps watch. */
const IDLE_FRAMES_MS = 90;
const INK_CHANGES = 8;
const TELLING_ATTRIBUTES = /^(aria-|open$|hidden$)/;

function isRound(element: Element | null, side?: string | null): boolean {
  const style = element && getComputedStyle(element, side);
  return (
    style !== null && (/^(50|100)%$/.test(style.borderRadius) || style.backgroundImage.startsWith("radial-gradient"))
  );
}

/** The ink that spreads in a pressed button, or a tint that fades in over it. */
function isRipple(animation: Animation): boolean {
  const target = animatedElement(animation);
  if (!target || target.textContent || !isPointerCursor(getComputedStyle(target).cursor)) return false;
  const isTint = !target.firstElementChild && animatedProperties(animation).every((name) => name === "opacity");
  const side = (animation.effect as KeyframeEffect).pseudoElement;
  return isTint || isRound(target, side) || isRound(target.firstElementChild);
}

/** A spinner is round too, but turns for ever. */
function isSpreading(node: Node): boolean {
  const animations = node instanceof Element && !node.textContent ? node.getAnimations({ subtree: true }) : [];
  const isInk = (animation: Animation): boolean =>
    isRipple(animation) && animation.effect?.getTiming().iterations === 1;
  return animations.length > 0 && animations.every(isInk);
}

/** What it moves has no text, and no control that a view still lacks. */
function revealsNothing(animation: Animation): boolean {
  const target = animatedElement(animation);
  if (!target || target.textContent?.trim()) return false;
  return [target, ...target.querySelectorAll(CONTROL_SELECTOR)]
    .filter(isControl)
    .every((control) => isUsable(control, roleOf(control), sight(control)));
}

/** Whether a change is more than a ripple could make. */
function saysSomething({ type, attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
  if (attributeName) return TELLING_ATTRIBUTES.test(attributeName);
  return type === "characterData" || [...addedNodes, ...removedNodes].some((node) => node.textContent?.trim());
}

/**
 * What widgets go on doing for their own sake: ripples and the timers that clear them away, sliding indicators, icons
 * that follow the pointer, and the watch that a popup keeps on the focus or its place. Until the page has answered the action in
 * some other way, any of them might lead to its result.
 */
export class Chores {
  changedAt = 0;
  private answered = false;
  private animated = false;
  private readonly added = new WeakSet<Node>();
  private readonly ripples = new Set<Animation>();
  private readonly ornaments = new Set<Animation>();
  private hovering: Animation[] = [];

  /** What already moves at the press of a page that no script has changed is a style sheet's answer to the pointer. */
  notePress(): void {
    if (this.changedAt || this.answered) return;
    this.hovering = runningAnimations().filter((animation) => animation instanceof CSSTransition);
  }

  noteInput(): void {
    this.answered = true;
  }

  noteChanges(records: MutationRecord[]): void {
    this.answered ||= records.some(saysSomething);
    this.changedAt = performance.now();
    for (const { addedNodes } of records) for (const node of addedNodes) this.added.add(node);
    if (records.length <= INK_CHANGES && records.every((record) => this.drawsInk(record))) tell(HOOK_EVENTS.ink);
  }

  private drawsInk({ type, target, addedNodes }: MutationRecord): boolean {
    const nodes = type === "childList" ? [...addedNodes] : [target];
    const isNew = (node: Node): boolean =>
      node instanceof Element && closest(node, (around) => this.added.has(around)) !== undefined;
    return nodes.length > 0 && nodes.every((node) => isNew(node) && isSpreading(node));
  }

  /** The focus is in an overlay that the action added, or in a control whose popup is open. */
  private isInPopup(): boolean {
    const focused = focusedElement();
    if (focused?.matches('[aria-expanded="true"]:is([aria-haspopup],[role=combobox])')) return true;
    return closest(focused, (around) => this.added.has(around)) !== undefined;
  }

  noteAnimation(animation: Animation): void {
    this.animated = true;
    if (isRipple(animation)) this.ripples.add(animation);
    else if (isIndicator(animation) || (this.hovering.includes(animation) && revealsNothing(animation)))
      this.ornaments.add(animation);
  }

  hasAnimation(animation: Animation): boolean {
    return this.answered && (this.ripples.has(animation) || this.ornaments.has(animation));
  }

  /** `asked` is a moment no later than the one at which the work had its `age`. */
  hasWork({ kind, label, age }: Work, asked: number): boolean {
    // A caret that moves changes only styles.
    if (label === UPKEEP) return this.answered || this.changedAt > 0;
    if (!this.answered) return false;
    // The animation itself is waited for.
    if (label === DEADLINE) return this.animated;
    // A ripple's timers are set by the press and the release, and those of the button's own work by the click.
    if (kind === "timer") return label === INK || (this.ripples.size > 0 && PRESS_EVENTS.test(label));
    const idleMs = asked - age - this.changedAt;
    return label === QUICK_TICK && idleMs > (kind === "frame" ? IDLE_FRAMES_MS : 1) && this.isInPopup();
  }
}
