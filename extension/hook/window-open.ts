import { HOOK_EVENTS, type Opening } from "../shared/hook";
import { apply, type Call, emit, wrap } from "./natives";

/** A name and its value, if it has one, as HTML splits the features of a window. */
const FEATURE = /([^\s=,]+)(?:\s*=[\s=]*([^\s=,]*))?/g;

export function wrapOpen(call: Call): void {
  wrap(window, "open", call);
  // With three arguments it is `window.open` by another name.
  wrap(Document.prototype, "open", (native, self, args) => (args.length > 2 ? call : apply)(native, self, args));
}

/** What the new window may know of this page, and the features that are about something else. */
export function readFeatures(features: string): { tie: Opening["tie"]; others: string } {
  if (!features) return { tie: "opener", others: "" };
  const on: Record<string, boolean> = {};
  const others = features.toLowerCase().replace(FEATURE, (feature, name: string, value = "") => {
    if (name !== "noopener" && name !== "noreferrer") return feature;
    on[name] = /^(yes|true|)$|^[+-]?0*[1-9]/.test(value);
    return "";
  });
  return { tie: on.noreferrer ? "noreferrer" : on.noopener ? "noopener" : "opener", others };
}

/** Says whether the worker will open the address. It does for a tab that needs no opener, if it is there to be asked. */
export function leaveToWorker({ address, tie }: Opening): boolean {
  return tie !== "opener" && !emit(tie === "noreferrer" ? HOOK_EVENTS.openedUnreferred : HOOK_EVENTS.opened, address);
}
