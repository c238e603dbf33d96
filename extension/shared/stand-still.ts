import { STAND_STILL_MS, STAND_STILL_URL } from "./hook";

/**
 * A page waits for the worker by a synchronous request. The page script makes it where it can, because from that
 * world it passes neither the page's content security policy nor its service worker.
 */

function isAnswered(query: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", STAND_STILL_URL + query, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

/** Stops the page while the worker guards its new popup. */
export function standStill(opening: string): void {
  const giveUp = performance.now() + STAND_STILL_MS;
  // Where a page forbids synchronous requests, the worker cannot say when it is done.
  if (!isAnswered(opening)) while (performance.now() < giveUp);
}

/** Whether the debugger has left, as it does for a handoff, a pause or a tab that is handed back. */
export function isUnwatched(): boolean {
  const { featurePolicy } = document as { featurePolicy?: { allowsFeature(name: string): boolean } };
  return featurePolicy?.allowsFeature("sync-xhr") !== false && !isAnswered("");
}
