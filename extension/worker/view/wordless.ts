import { quote, shorten } from "../../../src/protocol/text";
import { ON_CANVAS } from "../../shared/marks";
import type { OwnedTab } from "../ownership";
import type { Frame } from "../tab/frames";
import { callPage, together } from "../tab/page-script";

/** "Nothing changed" would mislead where the input in this frame changed only how something looks. */
export async function noteWordlessEffects(tab: OwnedTab, frame: Frame): Promise<void> {
  const showsCanvas = tab.baseline?.lines.some((line) => line.includes(ON_CANVAS));
  const [onCanvas, classes] = await together(() =>
    Promise.all([showsCanvas && callPage(tab, frame, "inputWentToCanvas"), callPage(tab, frame, "switchedClasses")]),
  ).catch(() => []);
  if (onCanvas) tab.conversation.tell(tab, "canvas", "its drawing may have changed; take a bb_screenshot");
  else if (classes)
    tab.conversation.tell(tab, "restyled", `the click switched the classes ${quote(shorten(classes, 80))}`);
}
