import type { Frame } from "../tab/frames";
import { callPage, ifStillThere } from "../tab/page-script";
import { Detached } from "../tab/session";
import type { Tab } from "../tab/tab";

/**
 * Sends inputs under a guard, each exactly once. Another extension's frame can throw the debugger out while they are
 * on their way, and then the guard in the page says how many arrived. With `atOnce`, none waits for the one before.
 */
export async function deliver(
  tab: Tab,
  frame: Frame,
  inputs: (() => Promise<unknown>)[],
  atOnce = false,
): Promise<void> {
  const { document } = frame;
  for (let next = 0; next < inputs.length;) {
    const batch = inputs.slice(next, atOnce ? undefined : next + 1);
    try {
      await Promise.all(batch.map((send) => send()));
      next += batch.length;
    } catch (error) {
      if (!(error instanceof Detached)) throw error;
      // Input that was already in the page's queue has been handled by the next frame.
      await ifStillThere(callPage(tab, frame, "nextFrame"));
      const arrived = await ifStillThere(callPage(tab, frame, "inputsArrived"));
      // The input has led to another page, which must not get it again.
      if (arrived === undefined || frame.document !== document) return;
      next = Math.max(next, arrived);
    }
  }
}
