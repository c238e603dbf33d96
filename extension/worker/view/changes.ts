import { REPLY_BYTES } from "../../../src/protocol/limits";
import { quote, shorten } from "../../../src/protocol/text";
import type { View } from "../../page/view";
import { plainText } from "../../shared/escape";
import type { OwnedTab } from "../ownership";
import type { Frame } from "../tab/frames";
import type { Listing } from "./cursors";
import { diffLines, writeHunks } from "./diff";
import { firstView, pageListing, wholeView } from "./look";
import { shownUrl } from "./tab-line";
import { noteWordlessEffects } from "./wordless";

export const NOTHING_CHANGED = "nothing changed";

/** What an action has already seen of the page: its lines part way, its main frame at the end, and the frames of its input. */
export interface Sightings {
  glimpse?: string[];
  view?: View;
  frames?: Set<Frame>;
}

/** Makes sure that there is a view to tell an action's changes against. */
export async function takeBaseline(tab: OwnedTab): Promise<void> {
  const { document } = tab.frames.main;
  if (!tab.baseline || tab.baseline.document !== document) tab.baseline = await wholeView(tab);
}

function sizeOf(lines: string[]): number {
  return lines.reduce((size, line) => size + line.length, 0);
}

/** What has changed since the baseline, or the view itself where that is the better account. */
export async function changesSince(
  tab: OwnedTab,
  { glimpse, view, frames }: Sightings,
): Promise<Listing | typeof NOTHING_CHANGED> {
  const before = tab.baseline;
  if (!before || before.document !== tab.frames.main.document) return firstView(tab, REPLY_BYTES, undefined, view);
  const after = await wholeView(tab, false, view);
  tab.baseline = after;
  const hunks = diffLines(before.lines, after.lines);
  const lines = writeHunks(hunks);
  const moved = after.url !== before.url;
  const mostlyNew = sizeOf(lines) > sizeOf(after.lines) && (moved || sizeOf(lines) > REPLY_BYTES / 4);
  if (after.document !== before.document || mostlyNew) return pageListing(tab, after.title, [...after.lines]);
  if (moved) tab.conversation.tell(tab, "url", quote(shownUrl(after.url)));
  if (lines.length) return { open: "<changes>", close: "</changes>", lines, tab: tab.number };
  const fleeting = diffLines(before.lines, glimpse ?? before.lines).flatMap(({ added }) => added);
  if (fleeting.length) tab.conversation.tell(tab, "shown briefly", quote(shorten(plainText(fleeting.join(" ")), 200)));
  await Promise.all([...(frames ?? [])].map((frame) => noteWordlessEffects(tab, frame)));
  return NOTHING_CHANGED;
}
