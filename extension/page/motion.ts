import { closest, forEveryRoot, lineage, nextFrame, roots } from "./dom";
import { isOutOfFlow } from "./styles";

/** While a tab is idle it is drawn only about once a second, so a script that moves something shows that rarely. */
const RECENT_MS = 1200;
/** A script that moves something on a timer may leave it in place for several frames. */
const REST_MS = 100;

const PAINT_ONLY =
  /color|shadow|outline|background|border.*radius|fill|stroke|filter|decoration|^(offset|computedOffset|easing|composite)$/i;
const MOVES_OTHERS = /height|width|margin|padding|flex|grid/i;

const restyledAt = new WeakMap<Node, number>();

export function watchMotion(): void {
  const observer = new MutationObserver((records) => {
    const now = performance.now();
    for (const { target } of records) restyledAt.set(target, now);
  });
  forEveryRoot((root) => observer.observe(root, { subtree: true, attributeFilter: ["style"] }));
}

export function runningAnimations(): Animation[] {
  return roots().flatMap((root) => root.getAnimations().filter(({ playState }) => playState === "running"));
}

export function animatedElement({ effect }: Animation): Element | null {
  return (effect as KeyframeEffect | null)?.target ?? null;
}

/** What an animation changes, apart from colours and the like, which alter nothing in a view. */
export function animatedProperties({ effect }: Animation): string[] {
  const frames = (effect as KeyframeEffect | null)?.getKeyframes() ?? [];
  return frames.flatMap(Object.keys).filter((property) => !PAINT_ONLY.test(property));
}

/** Whether an animation can move the element that `chain` leads up from. */
function canMove(animation: Animation, chain: Element[]): boolean {
  const properties = animatedProperties(animation).filter((property) => property !== "opacity");
  const { target, pseudoElement } = animation.effect as KeyframeEffect;
  if (!target || !properties.length || (pseudoElement && isOutOfFlow(getComputedStyle(target, pseudoElement))))
    return false;
  if (chain.includes(target)) return true;
  // What changes its size pushes only its neighbours in the same flow.
  const shared = closest(target, (around) => chain.includes(around) || isOutOfFlow(getComputedStyle(around)));
  return properties.some((property) => MOVES_OTHERS.test(property)) && chain.includes(shared as Element);
}

function sinceRestyled(chain: Element[]): number {
  return (
    performance.now() -
    chain.reduce((last, element) => Math.max(last, restyledAt.get(element) ?? -RECENT_MS), -RECENT_MS)
  );
}

/** Costs no time unless something is, has just been, or is `suspected` of moving the element. */
export async function isStill(element: Element, suspected = false): Promise<boolean> {
  const chain = [...lineage(element)];
  const animated = runningAnimations().some((animation) => canMove(animation, chain));
  if (!animated && !suspected && sinceRestyled(chain) >= RECENT_MS) return true;
  const centre = (): string => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return `${(x + width / 2).toFixed(1)} ${(y + height / 2).toFixed(1)}`;
  };
  const first = centre();
  const started = performance.now();
  for (
    let frames = 0;
    frames < 2 || ((suspected || sinceRestyled(chain) < REST_MS) && performance.now() - started < REST_MS);
    frames++
  ) {
    await nextFrame();
    if (centre() !== first) return false;
  }
  return true;
}
