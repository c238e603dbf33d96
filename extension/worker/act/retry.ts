import { hasCode } from "../../../src/protocol/errors";
import { race, sleep } from "../../../src/protocol/waiting";
import { DocumentGone } from "../tab/page-script";
import type { Tab } from "../tab/tab";

/** How long an action waits for its element to become usable. */
const USABLE_MS = 2000;
const PAUSES_MS = [0, 16, 16, 32, 50];

/**
 * The one retry loop. It tries again while the page may yet become ready, which is safe because an attempt
 * that fails with one of these codes has sent no input that the page saw.
 */
export async function retry<T>(
  tab: Tab,
  attempt: (turn: number) => Promise<T>,
  { ms = USABLE_MS, byRef = false } = {},
): Promise<T> {
  const giveUp = performance.now() + ms;
  for (let turn = 0; ; turn++) {
    // On a busy page, an attempt that ends late may still have looked early.
    const isLast = performance.now() > giveUp;
    try {
      return await attempt(turn);
    } catch (error) {
      const replaced = !byRef && (error instanceof DocumentGone || hasCode(error, "stale_ref"));
      if (!(replaced || hasCode(error, "not_found", "not_actionable", "covered")) || isLast) throw error;
      await race(sleep(PAUSES_MS[turn] ?? 50), tab.signal);
    }
  }
}
