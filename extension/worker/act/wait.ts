import { BridgeError, hasCode } from "../../../src/protocol/errors";
import { quote, shorten } from "../../../src/protocol/text";
import type { Target } from "../../shared/target";
import type { OwnedTab } from "../ownership";
import { callPage, ifStillThere } from "../tab/page-script";
import { searchable } from "../view/find";
import { firstView, wholeView } from "../view/look";
import { onTarget, resolve } from "./targets";

const WAIT_MS = 15_000;
/** Changes inside frames, and those of style alone, raise no mutation in the main document. */
const RECHECK_MS = 100;
const QUIET_MS = 500;

function timedOut(what: string): BridgeError {
  return new BridgeError("timeout", `After ${WAIT_MS / 1000} s, ${what}. Wait again if it may just be slow.`);
}

async function linesIn(tab: OwnedTab, target: Target | undefined): Promise<string[]> {
  if (!target) return (await wholeView(tab)).lines;
  try {
    return (await firstView(tab, Number.MAX_SAFE_INTEGER, await resolve(tab, target))).lines;
  } catch (error) {
    if (hasCode(error, "not_found") || (target.kind !== "ref" && hasCode(error, "stale_ref"))) return [];
    throw error;
  }
}

async function waitForText(tab: OwnedTab, target: Target | undefined, value: string): Promise<void> {
  const gone = value.startsWith("!");
  const text = value.slice(gone ? 1 : 0);
  const wanted = searchable(text.replace(/^"(.+)"$/, "$1")).trim();
  for (const giveUp = performance.now() + WAIT_MS; ;) {
    // The roles and states of controls are our words, not the page's.
    const lines = (await linesIn(tab, target)).map((line) =>
      line.replace(
        /\[\u0001[^\u0002]*\u0002 \w+ ("(?:\\.|[^"\\])*")((?:"(?:\\.|[^"\\])*"|[^"\]])*)\]/g,
        (_, name: string, state: string) =>
          [name, ...(state.match(/(?<= =|text=)"(?:\\.|[^"\\])*"/g) ?? [])].map((part) => part.slice(1, -1)).join(" "),
      ),
    );
    if (lines.map(searchable).join(" ").includes(wanted) !== gone) return;
    if (performance.now() > giveUp)
      throw timedOut(`${quote(shorten(text, 100))} ${gone ? "is still there" : "has not appeared"}`);
    await ifStillThere(callPage(tab, tab.frames.main, "nextMutation", RECHECK_MS));
  }
}

async function waitForQuiet(tab: OwnedTab): Promise<void> {
  for (const giveUp = performance.now() + WAIT_MS; performance.now() < giveUp;) {
    const { open, lastAt } = tab.traffic;
    const quietFor = open.size ? 0 : performance.now() - lastAt;
    if (quietFor >= QUIET_MS) return;
    await tab.changes.until(() => false, Math.min(QUIET_MS - quietFor, RECHECK_MS), tab.signal);
  }
  throw timedOut("the network is still busy");
}

export async function wait(tab: OwnedTab, target: Target | undefined, value: string | undefined): Promise<void> {
  if (value === "idle") return waitForQuiet(tab);
  if (value) return waitForText(tab, target, value);
  if (!target) return;
  try {
    // Several matches are no fault here: the first of them has appeared.
    await onTarget(tab, target, ({ frame, key }) => callPage(tab, frame, "refuseHidden", key), { ms: WAIT_MS });
  } catch (error) {
    if (hasCode(error, "not_found", "not_actionable")) throw timedOut(`the target has not appeared (${error.message})`);
    if (!hasCode(error, "ambiguous")) throw error;
  }
}
