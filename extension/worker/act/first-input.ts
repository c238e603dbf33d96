import { race, sleep } from "../../../src/protocol/waiting";
import { PROBE_KEY } from "../../shared/probe";
import { callPage, ifStillThere } from "../tab/page-script";
import { despiteDetachment } from "../tab/session";
import type { Tab } from "../tab/tab";

/** Chrome drops input until a new page has painted some content, or half a second has passed. */
const PAINT_HOLDING_MS = 1000;

const takingInput = new WeakMap<Tab, string | undefined>();

/** Once in each document: releases a key that means nothing, until the page script hears it. */
export async function untilInputArrives(tab: Tab): Promise<void> {
  const { main } = tab.frames;
  if (main.painted || (main.document && takingInput.get(tab) === main.document)) return;
  for (const giveUp = performance.now() + PAINT_HOLDING_MS; performance.now() < giveUp;) {
    // Long after a load there is no doubt.
    if (performance.now() - main.phaseSince > 5 * PAINT_HOLDING_MS) break;
    await despiteDetachment(tab.send("Input.dispatchKeyEvent", { type: "keyUp", code: PROBE_KEY }));
    if (await ifStillThere(callPage(tab, main, "takesInput"))) break;
    await race(sleep(10), tab.signal);
  }
  takingInput.set(tab, main.document);
}
