import { BridgeError } from "../../../src/protocol/errors";
import type { Redactor } from "../../shared/redactor";
import { requirePage } from "../access";
import { Action } from "../act/action";
import { navigate } from "../act/navigate";
import { settle } from "../act/settle";
import { unlessBroken } from "../act/targets";
import { maskHeader, maskText } from "../credentials";
import type { OwnedTab } from "../ownership";
import type { Frame } from "../tab/frames";
import { callPage } from "../tab/page-script";
import { frameBar } from "../view/look";
import { logsOf } from "./logs";

/** A trace of the page loading again, in the format of DevTools' Performance panel and Perfetto. */

interface TraceEvent {
  name: string;
  cat: string;
  ph: string;
  pid: number;
  tid: number;
  ts: number;
  args?: { frame?: unknown; data?: { frame?: unknown; frames?: object[] }; beginData?: { frame?: unknown } };
}

/** No screenshots: those would show what the masks hide. */
const CATEGORIES = [
  "devtools.timeline",
  "disabled-by-default-devtools.timeline",
  "disabled-by-default-devtools.timeline.frame",
  "blink.user_timing",
  "loading",
  "v8.execute",
];
const BUFFER_KB = 50_000;
const LOAD_MS = 5000;
const FLUSH_MS = 10_000;

function usableFrames(tab: OwnedTab): Frame[] {
  return [...tab.frames.all.values()].filter((frame) => frame.mainWorld && !frame.failure && !frameBar(tab, frame));
}

async function refuseIfReloadLoses(tab: OwnedTab): Promise<void> {
  const { main } = tab.frames;
  const edits = await Promise.all(
    usableFrames(tab).map((frame) => unlessBroken(tab, callPage(tab, frame, "hasEdits"))),
  );
  const { items } = logsOf(tab).network.exchanges;
  const posted =
    items.findLast(({ type, frameId }) => type === "document" && frameId === main.id)?.request.method === "POST";
  if (!posted && !tab.record.typed && !edits.includes(true)) return;
  throw new BridgeError(
    "not_actionable",
    `A trace reloads the page, which would ${posted ? "submit its form again" : "lose what was entered there"}. Open the address in a new tab and trace that.`,
  );
}

function frameOf({ args }: TraceEvent): string | undefined {
  const frame = args?.data?.frame ?? args?.beginData?.frame ?? args?.frame;
  return typeof frame === "string" && frame ? frame : undefined;
}

/** Chrome traces whole processes, and one may also serve the person's tabs. Of those, only what names our frames is kept. */
function ownEvents(events: TraceEvent[], frames: Set<string>): TraceEvent[] {
  const processesOf = (own: boolean): Set<number> =>
    new Set(events.filter((event) => frameOf(event) && frames.has(frameOf(event) ?? "") === own).map(({ pid }) => pid));
  const [ours, shared] = [processesOf(true), processesOf(false)];
  return events.filter((event) => {
    const frame = frameOf(event);
    if (frame) return frames.has(frame);
    if (event.cat === "__metadata") return /^(process|thread)_name$/.test(event.name);
    return ours.has(event.pid) && (!shared.has(event.pid) || event.name === "RunTask");
  });
}

/** DevTools finds the page by this event, which comes from a process that extensions may not trace. */
function opening(events: TraceEvent[], { id, url }: Frame): TraceEvent {
  const { pid = 0, tid = 0 } = events.findLast((event) => frameOf(event) === id) ?? {};
  const ts = events.reduce((first, event) => (event.ts ? Math.min(first, event.ts) : first), Number.MAX_SAFE_INTEGER);
  const frames = [{ frame: id, url, name: "", processId: pid, isOutermostMainFrame: true, isInPrimaryMainFrame: true }];
  const cat = "disabled-by-default-devtools.timeline";
  return { name: "TracingStartedInBrowser", cat, ph: "I", pid, tid, ts, args: { data: { frames } } };
}

function maskedJson(trace: object, secrets: Redactor): string {
  // A trace repeats a few names many times.
  const masked = new Map<string, string>();
  return JSON.stringify(trace, function (this: { name?: unknown }, key: string, value: unknown) {
    if (typeof value !== "string" || key === "cat" || key === "ph") return value;
    if (key === "value" && typeof this.name === "string") return maskHeader(this.name, value, secrets);
    if (!masked.has(value)) masked.set(value, maskText(value, secrets));
    return masked.get(value);
  });
}

/** Chrome records one trace at a time. */
export function traceOfLoad(tab: OwnedTab): Promise<Blob> {
  return navigator.locks.request("trace", { signal: tab.signal }, () => record(tab));
}

async function record(tab: OwnedTab): Promise<Blob> {
  await refuseIfReloadLoses(tab);
  const { session } = tab;
  const before = usableFrames(tab);
  const batches: TraceEvent[][] = [];
  let ending: { dataLossOccurred: boolean } | undefined;
  const stops = [
    session.on("Tracing.dataCollected", ({ value }) => batches.push(value as TraceEvent[])),
    session.on("Tracing.tracingComplete", (complete) => {
      ending = complete;
      tab.changes.notify();
    }),
  ];
  try {
    const traceConfig = { includedCategories: CATEGORIES, excludedCategories: ["*"], traceBufferSizeInKb: BUFFER_KB };
    await tab.send("Tracing.start", { traceConfig, transferMode: "ReportEvents" }).catch((error: unknown) => {
      throw error instanceof BridgeError
        ? error
        : new BridgeError("not_actionable", "Chrome is recording another trace. Try again.");
    });
    try {
      const action = new Action(tab);
      await navigate(action, "reload");
      await settle(action);
      await tab.changes.until(() => tab.frames.main.phase === "idle", LOAD_MS, tab.signal);
      await requirePage(tab);
      await callPage(tab, tab.frames.main, "nextFrame");
    } finally {
      session.post("Tracing.end", undefined);
    }
    if (!(await tab.changes.until(() => ending, FLUSH_MS, tab.signal)))
      throw new BridgeError("timeout", "Chrome did not hand the trace over. Try again.");
  } finally {
    for (const stop of stops) stop();
  }
  const events = ownEvents(batches.flat(), new Set([...before, ...usableFrames(tab)].map(({ id }) => id)));
  const lost = ending?.dataLossOccurred ? "; the trace's buffer filled, so its end is missing" : "";
  tab.conversation.tell(tab, "trace", `the page was reloaded, so its refs are stale${lost}`);
  return new Blob([
    maskedJson({ traceEvents: [opening(events, tab.frames.main), ...events] }, tab.conversation.secrets),
  ]);
}
