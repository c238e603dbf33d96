/**
 * The hook runs in the page's own world and the page script in an isolated one. They talk by events on
 * `performance`, which both see and which `document.open()` leaves alone. A page can forge these, so they carry
 * nothing that it could not do or know anyway.
 */
export const HOOK_EVENTS = {
  /** To the hook, which cancels the event if it is there. */
  presence: "bb:presence",
  /** To the hook: from now on, work is the action's unless it stems from earlier work. */
  begin: "bb:begin",
  end: "bb:end",
  /** To the hook, which answers at once with one `work` event for each thing under way. */
  list: "bb:list",
  /** To the hook: the callback that has just run drew only a ripple, so its timers get the label `INK`. */
  ink: "bb:ink",
  /** To the hook, which cancels the event if its `relatedTarget` listens for clicks. */
  probe: "bb:probe",
  /** The same for the wheel. */
  probeWheel: "bb:probe-wheel",
  /** To the hook, which answers at once with an `internals` event if its `relatedTarget` has any. */
  probeInternals: "bb:probe-internals",
  /** From the hook: the values of `INTERNAL_ARIA`, each ended by a null character. */
  internals: "bb:internals",
  /** To the hook: `relatedTarget` was listening for clicks before the hook came. */
  listens: "bb:listens",
  /** To the hook, which cancels the event if the page has work that only the next frame will show. */
  unseen: "bb:unseen",
  /** To the hook, which cancels the event if the window listens for messages. */
  messages: "bb:messages",
  /** To the hook: the conversation's clipboard if this origin copied it, or else "". */
  clipboard: "bb:clipboard",
  /** To the hook: an agent's script has run in this page. Nothing takes that back. */
  scripted: "bb:scripted",
  /** To the hook: the conversation has site rules. Nothing takes that back. */
  ruled: "bb:ruled",
  /** From the hook, outside an action: a popup is about to open. Cancelled if that is none of the worker's business. */
  guarding: "bb:guarding",
  /** From the hook: an `Opening` as a query string. The page script cancels it, and returns once the site rules hold in that popup. */
  opening: "bb:opening",
  /** To the hook: the emulated `latitude,longitude`, or "" for none. */
  place: "bb:place",
  /** From the hook: `kind chain age label`. */
  work: "bb:work",
  /** From the hook: some work has ended. */
  progress: "bb:progress",
  /** From the hook: some element has got a shadow root. */
  shadow: "bb:shadow",
  /** From the hook, for the page script to cancel: the page asks for the print dialog. */
  printing: "bb:printing",
  /** From the hook: the page wrote this to the clipboard. */
  copied: "bb:copied",
  /** From the hook: the page opens this address in a tab that needs no opener. Cancelled if the worker will. */
  opened: "bb:opened",
  /** The same for a tab that is to get no referrer either. */
  openedUnreferred: "bb:opened-unreferred",
} as const;

/** What a blank popup has been opened for, and what it may know of the page that opened it. */
export interface Opening {
  address: string;
  tie: "opener" | "noopener" | "noreferrer";
}

/** Starts the name that a popup has only so that a link or form can be aimed at it. */
export const PASSING_NAME = "bb-popup-";

/** The worker answers a request for this. Should it not, Chrome refuses the port and nothing is sent. */
export const STAND_STILL_URL = "https://127.0.0.1:1/bb-popup?";
export const STAND_STILL_MS = 1000;

/** An action that nobody ends, such as a load that no call waited for, ends by itself. */
export const ACTION_MS = 10_000;

/** The label of an interval or a loop of frames that has ticked and soon will again. */
export const QUICK_TICK = "quick-tick";
/** A timer's label is the type of the event that set it, or one of these. */
export const INK = "ink";
export const DEADLINE = "deadline";
export const UPKEEP = "upkeep";

/** The label of a connection that the page has sent on, and not only opened. */
export const ASKED = "asked";

export const INTERNAL_ARIA = [
  "role",
  "ariaChecked",
  "ariaPressed",
  "ariaSelected",
  "ariaExpanded",
  "ariaDisabled",
] as const;

export const CLICK_EVENTS = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"];

/**
 * `reply` is a message that may never be answered; `stream` is one read of a response's body; `connection` is one
 * that the action opened or sent on, and over which more may come until it closes; `script` is one that a new
 * page has fetched and may not have run.
 */
export type WorkKind =
  "timer" | "interval" | "frame" | "request" | "stream" | "reply" | "connection" | "scroll" | "script";
