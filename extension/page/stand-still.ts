import { STAND_STILL_MS, STAND_STILL_URL } from "../shared/hook";

/**
 * Stops the page while the worker guards its new popup. The request is made in this world because here it passes
 * neither the page's content security policy nor its service worker.
 */
export function standStill(opening: string | null): void {
  const giveUp = performance.now() + STAND_STILL_MS;
  try {
    const request = new XMLHttpRequest();
    request.open("GET", `${STAND_STILL_URL}${opening}`, false);
    request.send();
  } catch {
    // Where a page forbids synchronous requests, the worker cannot say when it is done.
    while (performance.now() < giveUp);
  }
}
