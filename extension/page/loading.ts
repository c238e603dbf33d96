import { roots } from "./dom";
import type { Work } from "./hook-channel";

/** Signs that a document is not yet, or not for long, what the agent came for. */

const BUSY = `[aria-busy="true"],[role=progressbar]:not([aria-valuenow]),[class*=skeleton i],[class*=spinner i]`;
/** A page with more elements than this has its content. */
const SHELL_ELEMENTS = 500;
/** A later refresh is a reload, or leaves time to read. */
const PROMPT_MS = 1000;
/** A refresh that leads to a download leaves the page in place. */
const REFRESH_MS = 2000;

function isDrawn(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

function isInSight(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return top < innerHeight && bottom > Math.max(top, 0) && isDrawn(element);
}

export function isPartOfBusySign(element: Element): boolean {
  return element.closest(BUSY) !== null && isDrawn(element);
}

/** A page that has drawn nothing yet, or says that it is loading. */
export function looksUnfinished(): boolean {
  if (!document.body) return false;
  if ([...document.querySelectorAll(BUSY)].some(isInSight)) return true;
  if (document.getElementsByTagName("*")[SHELL_ELEMENTS]) return false;
  const text = document.body.innerText.trim();
  if (text) return /^\W*(loading|please wait|redirecting)\b.{0,30}$/im.test(text);
  return roots().length === 1 && !document.querySelector("input,button,canvas,img,iframe");
}

/** A `meta` element that is about to lead to another page is a timer that no script has set. */
export function pendingRefresh(): Work | undefined {
  const content = document.head?.querySelector('meta[http-equiv="refresh" i]')?.getAttribute("content") ?? "";
  const chain = 1000 * Number(/^\s*(\d+)[\d.]*\s*[;,]\s*\S/.exec(content)?.[1]);
  return chain <= PROMPT_MS && performance.now() < chain + REFRESH_MS
    ? { kind: "timer", chain, age: 0, label: "" }
    : undefined;
}
