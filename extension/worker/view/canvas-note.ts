import { ON_CANVAS } from "../../shared/marks";
import type { OwnedTab } from "../ownership";
import type { Frame } from "../tab/frames";
import { callPage } from "../tab/page-script";

/** "Nothing changed" would mislead where the input in these frames went to a canvas. */
export async function noteCanvas(tab: OwnedTab, frames: Iterable<Frame>): Promise<void> {
  if (!tab.baseline?.lines.some((line) => line.includes(ON_CANVAS))) return;
  const answers = [...frames].map((frame) => callPage(tab, frame, "inputWentToCanvas").catch(() => false));
  if ((await Promise.all(answers)).includes(true))
    tab.conversation.tell(tab, "canvas", "its drawing may have changed; take a bb_screenshot");
}
