import { BridgeError, messageOf } from "../../../src/protocol/errors";
import { requirePage } from "../access";
import { applyEmulation } from "../emulation/apply";
import { applyProcessWide, refuseIfShared } from "../emulation/process-wide";
import { checked, type Emulation } from "../emulation/settings";
import type { OwnedTab } from "../ownership";
import { callPage, ifStillThere } from "../tab/page-script";
import type { Handler } from "./types";

/** Values that mean "as it really is". */
const USUAL: unknown[] = ["", "online", 1];
const TAKEN = "another of your tabs has set the locale or time zone of a process that both use. Reset it there first.";

function differences(one: Emulation, other: Emulation): (keyof Emulation)[] {
  return (Object.keys({ ...one, ...other }) as (keyof Emulation)[]).filter((name) => one[name] !== other[name]);
}

async function change(tab: OwnedTab, settings: Emulation): Promise<void> {
  const changed = differences(tab.record.emulation ?? {}, settings);
  tab.conversation.note(tab, { emulation: settings });
  for (const sessionId of tab.session.targets)
    if (sessionId) void Promise.allSettled(applyEmulation(tab, changed, sessionId));
  await tab.watch(() => Promise.all([...applyEmulation(tab, changed, undefined), applyProcessWide(tab)]));
}

export const emulate: Handler<"bb_emulate"> = async ({ reset, tab: _, ...typed }, { tab }) => {
  const before = tab.record.emulation ?? {};
  // A new device brings its own screen.
  const kept = reset ? {} : typed.device ? { ...before, viewport: "" } : before;
  const entries = Object.entries({ ...kept, ...typed, ...checked(typed) }).filter(
    ([, value]) => !USUAL.includes(value),
  );
  const settings: Emulation = Object.fromEntries(entries);
  // Going offline leaves an error page, from which there must be a way back.
  await (tab.session.attached && tab.frames.main.failure ? tab.wake() : requirePage(tab));
  await refuseIfShared(tab, Object.fromEntries(entries.filter(([name]) => name in typed)));
  try {
    await change(tab, settings);
  } catch (error) {
    await change(tab, before).catch(() => {});
    if (error instanceof BridgeError) throw error;
    const message = messageOf(error);
    const why = message.includes("already in effect") ? TAKEN : message;
    throw new BridgeError("not_actionable", `Chrome refused, and nothing was changed: ${why}`);
  }
  // Resize and media listeners run in the next frame.
  if (!tab.frames.main.failure) await ifStillThere(callPage(tab, tab.frames.main, "nextFrame"));
  const reload = differences(before, settings).some((name) => name === "device" || name === "locale");
  const state = entries.map(([name, value]) => `${name}=${value}`).join(" ");
  return {
    body: `tab=${tab.number} emulates ${state || "nothing"}${reload ? "\nReload for the server to see it." : ""}`,
  };
};
