import { QUICK_TICK } from "../shared/hook";
import { isPointerCursor } from "./clickable";
import { closest, focusedElement } from "./dom";
import type { Work } from "./hook-channel";
import { animatedElement, animatedProperties } from "./motion";

const PRESS_EVENTS = /^(pointer|mouse)(down|up)$/;
const TELLING_ATTRIBUTES = /^(aria-|open$|hidden$)/;

function isRound(element: Element | null): boolean {
  return element !== null && getComputedStyle(element).borderRadius === "50%";
}

/** The ink that spreads in a pressed button, or a tint that fades in over it. */
function isRipple(animation: Animation): boolean {
  const target = animatedElement(animation);
  if (!target || target.textContent || !isPointerCursor(getComputedStyle(target).cursor)) return false;
  const isTint = !target.firstElementChild && animatedProperties(animation).every((name) => name === "opacity");
  return isTint || isRound(target) || isRound(target.firstElementChild);
}

/** Whether a change is more than a ripple could make. */
function saysSomething({ type, attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
  if (attributeName) return TELLING_ATTRIBUTES.test(attributeName);
  return type === "characterData" || [...addedNodes, ...removedNodes].some((node) => node.textContent?.trim());
}

/**
 * What widgets go on doing for their own sake: ripples, the timers that clear them away, and the watch that a dialog
 * keeps on the focus. Until the page has answered the action in some other way, any of them might lead to its result.
 */
export class Chores {
  private answered = false;
  private changedAt = 0;
  private readonly added = new WeakSet<Node>();
  private readonly ripples = new Set<Animation>();

  noteInput(): void {
    this.answered = true;
  }

  noteChanges(records: MutationRecord[]): void {
    this.answered ||= records.some(saysSomething);
    this.changedAt = performance.now();
    for (const { addedNodes } of records) for (const node of addedNodes) this.added.add(node);
  }

  noteAnimation(animation: Animation): void {
    if (isRipple(animation)) this.ripples.add(animation);
  }

  hasAnimation(animation: Animation): boolean {
    return this.answered && this.ripples.has(animation);
  }

  hasWork({ kind, label, age }: Work): boolean {
    if (!this.answered) return false;
    // A ripple's timers are set by the press and the release, and those of the button's own work by the click.
    if (kind === "timer") return this.ripples.size > 0 && PRESS_EVENTS.test(label);
    const isIdle = kind === "interval" && label === QUICK_TICK && this.changedAt < performance.now() - age - 1;
    return isIdle && closest(focusedElement(), (around) => this.added.has(around)) !== undefined;
  }
}
