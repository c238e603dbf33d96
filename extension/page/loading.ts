import { isPlainlyVisible, roots } from "./dom";
import type { Work } from "./hook-channel";

/** Signs that a document is not yet, or not for long, what the agent came for. */

const BUSY = `[aria-busy="true"],[role=progressbar]:not([aria-valuenow]),[class*=skeleton i],[data-testid*=skeleton i],[class*=spinner i]`;
/** A page with more elements than this has its content. */
const SHELL_ELEMENTS = 500;
/** An application draws these before it has anything to put between them. */
const SURROUND = "header,nav,footer";
/** A later refresh is a reload, or leaves time to read. */
const PROMPT_MS = 1000;
/** A refresh that leads to a download leaves the page in place. */
const REFRESH_MS = 2000;
/** The longest pause between two pieces of a page that a server sends one by one. */
const PIECE_MS = 200;
/** Chrome compiles a module some time after it has arrived, and nothing reports that. */
const COMPILING_MS = 400;

let lastPiece: { at: number; elements: number } | undefined;
let arrivals: PerformanceObserver | undefined;
let lastScript: PerformanceResourceTiming | undefined;

function isInSight(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return top < innerHeight && bottom > Math.max(top, 0) && isPlainlyVisible(element);
}

export function isPartOfBusySign(element: Element): boolean {
  return element.closest(BUSY) !== null && isPlainlyVisible(element);
}

/** A page that has drawn no content yet, or says that it is loading. */
export function looksUnfinished(): boolean {
  if (!document.body) return false;
  if ([...document.querySelectorAll(BUSY)].some(isInSight)) return true;
  if (document.getElementsByTagName("*")[SHELL_ELEMENTS]) return false;
  const text = document.body.innerText;
  if (/^\W*(loading|please wait|redirecting)\b.{0,30}$/im.test(text)) return true;
  const surround = [...document.querySelectorAll<HTMLElement>(SURROUND)];
  if (surround.reduce((rest, { innerText }) => rest.replace(innerText, ""), text).trim()) return false;
  return roots().length === 1 && !document.querySelector(`:is(input,button,canvas,img,iframe):not(:is(${SURROUND}) *)`);
}

/** For a page that has asked for something over a socket: it looks unfinished, or did so and has been growing ever since. */
export function isFillingUp(): boolean {
  const piece = { at: performance.now(), elements: document.getElementsByTagName("*").length };
  if (looksUnfinished() || (lastPiece && piece.elements > lastPiece.elements)) lastPiece = piece;
  else if (lastPiece && piece.at - lastPiece.at > PIECE_MS) lastPiece = undefined;
  return lastPiece !== undefined;
}

function noteArrivals(files: PerformanceEntryList): void {
  for (const file of files as PerformanceResourceTiming[]) {
    const isScript = file.initiatorType === "script" || /\.m?js$/.test(file.name);
    if (isScript && file.responseEnd > (lastScript?.responseEnd ?? 0)) lastScript = file;
  }
}

/** A script that has only just arrived may not have run yet, unless the page has changed since. */
export function freshScript(askedAfter = 0, changedAt = 0): Work | undefined {
  if (!arrivals) {
    arrivals = new PerformanceObserver((list) => noteArrivals(list.getEntries()));
    arrivals.observe({ type: "resource", buffered: true });
  }
  noteArrivals(arrivals.takeRecords());
  if (!lastScript || lastScript.startTime < askedAfter || lastScript.responseEnd < changedAt) return undefined;
  const age = performance.now() - lastScript.responseEnd;
  return age < COMPILING_MS ? { kind: "script", chain: 0, age, label: "" } : undefined;
}

/** A `meta` element that is about to lead to another page is a timer that no script has set. */
export function pendingRefresh(): Work | undefined {
  const content = document.head?.querySelector('meta[http-equiv="refresh" i]')?.getAttribute("content") ?? "";
  const chain = 1000 * Number(/^\s*(\d+)[\d.]*\s*[;,]\s*\S/.exec(content)?.[1]);
  return chain <= PROMPT_MS && performance.now() < chain + REFRESH_MS
    ? { kind: "timer", chain, age: 0, label: "" }
    : undefined;
}
