import { HOOK_EVENTS, type Opening } from "../shared/hook";
import { emit, includes, toLowerCase } from "./natives";

/** What a new window may know of this page, by a link's `rel` and target or by the features of `window.open`. */
export function tieOf(rel: string, target = ""): Opening["tie"] {
  const has = (word: string): boolean => includes(toLowerCase(rel), word);
  if (has("noreferrer")) return "noreferrer";
  return has("noopener") || (toLowerCase(target) === "_blank" && !has("opener")) ? "noopener" : "opener";
}

/** Says whether the worker will open the address. It does for a tab that needs no opener, if it is there to be asked. */
export function leaveToWorker({ address, tie }: Opening): boolean {
  return tie !== "opener" && !emit(tie === "noreferrer" ? HOOK_EVENTS.openedUnreferred : HOOK_EVENTS.opened, address);
}
