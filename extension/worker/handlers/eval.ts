import { BridgeError, hasCode } from "../../../src/protocol/errors";
import { shorten } from "../../../src/protocol/text";
import { escapeText, withoutUnseen } from "../../shared/escape";
import { Action } from "../act/action";
import { settle } from "../act/settle";
import { askToAnswer } from "../dialogs";
import type { OwnedTab } from "../ownership";
import { confine } from "../script/confine";
import { writeOutline } from "../script/outline";
import { RESULT_CHARACTERS, runScript } from "../script/run";
import { endActions } from "../step-aside";
import { callPage, DocumentGone, ifStillThere, together } from "../tab/page-script";
import type { Tab } from "../tab/tab";
import { frameBar, requireUsable } from "../view/look";
import type { Handler } from "./types";

const ERROR_LENGTH = 2000;

/** The tab, and those that a script can reach through openers and popups: they hold a document of its origin. */
function withinReach(tab: Tab): Tab[] {
  // A blank document has the origin of its maker.
  const origins = [URL.parse(tab.url)?.origin, "null", undefined];
  const reaches = (other: Tab): boolean =>
    other.frames.all.values().some(({ url }) => origins.includes(URL.parse(url)?.origin));
  return tab.family.filter((other) => other === tab || reaches(other));
}

/** Names a secret field that holds something, in any frame, seen or hidden. */
async function filledSecret(tab: Tab): Promise<string | undefined> {
  const fields = withinReach(tab).flatMap((home) =>
    [...home.frames.all.values()]
      .filter((frame) => !frame.failure && !home.frames.lineage(frame).some(({ url }) => url.startsWith("chrome")))
      .map(async (frame) => {
        const field = await ifStillThere(callPage(home, frame, "filledSecret"));
        const where = home === tab ? "" : ` in tab ${home.number}`;
        return field && (frameBar(home, frame) ? "A secret field in a frame" : field) + where;
      }),
  );
  return (await Promise.all(fields)).find(Boolean);
}

/** What the script left behind, such as a dialog, is told beside its result and does not replace it. */
async function awaitEffects(action: Action): Promise<void> {
  const { tab } = action;
  try {
    await settle(action);
    if (tab.inFront) endActions(tab);
  } catch (error) {
    const { dialog } = tab.health;
    if (dialog) tab.conversation.tell(tab, "dialog", askToAnswer(dialog));
    else if (!hasCode(error, "page_unresponsive", "page_crashed", "interrupted", "timeout")) throw error;
  }
}

async function prepare(tab: OwnedTab, action: Action): Promise<string> {
  const { main } = tab.frames;
  const world = main.mainWorld;
  const [field] = await together(() => Promise.all([filledSecret(tab), action.begin(main)]));
  if (field) {
    throw new BridgeError(
      "secret_field",
      `${field} is filled, and a script could read it. Use the other tools until the person has sent or cleared it.`,
    );
  }
  await confine(tab);
  requireUsable(tab, main);
  if (!world || world !== main.mainWorld) throw new DocumentGone();
  return world;
}

export const evaluate: Handler<"bb_eval"> = async ({ code }, { tab, conversation }) => {
  if (!code?.trim()) throw new BridgeError("invalid_arguments", "code: is required, unless there is a cursor.");
  const action = new Action(tab, "value");
  const world = await prepare(tab, action);
  const { known } = conversation.secrets;
  const { outline, threw, cut } = await runScript(tab, world, code);
  const [field] = await Promise.all([filledSecret(tab), threw || awaitEffects(action)]);
  // A field may have been filled and emptied again, but not without its value having been noted.
  if (field || conversation.secrets.known !== known) {
    throw new BridgeError("secret_field", "A secret field was filled while the script ran, so its result is withheld.");
  }
  const text = escapeText(withoutUnseen(writeOutline(outline)));
  if (threw) throw new BridgeError("script_error", shorten(text, ERROR_LENGTH));
  if (cut) conversation.tell(undefined, "cut", `the result goes on past ${RESULT_CHARACTERS} characters`);
  if (text === "undefined" && /;\s*\S/.test(code) && !/\breturn\b/.test(code))
    conversation.tell(undefined, "no return", "statements give a result only with return");
  return { body: { lines: text.split("\n"), tab: tab.number } };
};
