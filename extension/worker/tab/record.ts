import type { Emulation } from "../emulation/settings";

/** What is stored of a tab, so that a new worker can go on with it. */
export interface TabRecord {
  id: number;
  /** What the agent calls it. */
  number: number;
  /** The person gave it, so it is never closed. */
  adopted?: boolean;
  /** How the person kept it, which joining the group undid. */
  former?: { pinned: boolean; groupId: number };
  /** Its page holds something that the agent typed. */
  typed?: boolean;
  /** The person has looked at it. */
  seen?: boolean;
  /** It has a window of its own, and so cannot be in the group. */
  popup?: boolean;
  opener?: number;
  emulation?: Emulation;
  /** bb_eval has run in its page. Undefined until it has run in any. */
  scripted?: boolean;
}

/** Closing such a tab could lose something of the person's. */
export function holdsWork({ adopted, typed, seen }: TabRecord): boolean {
  return Boolean(adopted || typed || seen);
}
