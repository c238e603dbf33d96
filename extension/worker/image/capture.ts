import type { Protocol } from "devtools-protocol";
import { BridgeError } from "../../../src/protocol/errors";
import { within } from "../../../src/protocol/waiting";
import type { Tab } from "../tab/tab";

const RENEW_MS = 1500;

/**
 * The one way to a tab's pixels, in base64, given up after `ms`. A background tab that has stopped drawing would keep a
 * capture waiting for ever, so a slow one has the drawing started afresh.
 */
export async function captureScreen(
  tab: Tab,
  params: Protocol.Page.CaptureScreenshotRequest,
  ms = Number.POSITIVE_INFINITY,
): Promise<string> {
  const giveUp = performance.now() + ms;
  const ask = (): Promise<Protocol.Page.CaptureScreenshotResponse> => tab.send("Page.captureScreenshot", params);
  const attempts = [ask()];
  for (let patience = RENEW_MS; ; patience += RENEW_MS) {
    const left = giveUp - performance.now();
    const shot = await within(Promise.race(attempts), Math.min(patience, left));
    if (shot) return shot.data;
    if (left <= patience) throw new BridgeError("timeout", "Chrome did not draw the page in time.");
    await tab.drawing.restart();
    // Chrome resizes the page for a clip, and a second capture meanwhile would take that for the size to restore.
    if (!params.clip) attempts.push(ask());
  }
}
