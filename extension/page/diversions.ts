import { ACTION_MS, HOOK_EVENTS } from "../shared/hook";
import { fullAddress, isNameless, linkOutOfTab } from "../shared/links";
import { isUnwatched, standStill } from "../shared/stand-still";
import { copySelection, mayPageRead, noteCopy } from "./clipboard";
import { hear, tell } from "./hook-channel";
import { post } from "./report";

/** Keeps an action from taking the person's focus or clipboard, and leaves both to a person who uses the page. */

export interface Opened {
  url: string;
  /** As HTML spells it, or empty for the default. */
  referrerPolicy: string;
}

export interface Diverted {
  /** What the worker is to open in background tabs. */
  opened: Opened[];
  copied?: string;
  printed?: boolean;
  /** An address that only another application could open. */
  external?: string;
}

const OPENED_PER_ACTION = 5;
const LEAVING_MS = 3000;

/** Undefined while no call will come for it. Chrome then opens tabs itself, and a copy is reported at once. */
let diverted: Diverted | undefined;
/** Who the page's input comes from. An agent sends none without beginning an action. */
let user: "agent" | "person" | undefined;
/** After this a copy is no action's, and a page must not replace what another has copied. */
let copiesEnd = performance.now() + ACTION_MS;

/** Aborted if the agent acts here after all. */
let leaving: AbortController | undefined;

/** Says whether the worker will open the address. */
function open(address: string, ownPolicy = ""): boolean {
  const referrerPolicy = ownPolicy || (document.querySelector<HTMLMetaElement>("meta[name=referrer]")?.content ?? "");
  const url = fullAddress(address);
  if (url && diverted && diverted.opened.length < OPENED_PER_ACTION) diverted.opened.push({ url, referrerPolicy });
  return diverted !== undefined;
}

function divertNewTab(event: MouseEvent): void {
  const link = event.cancelable && !event.defaultPrevented && linkOutOfTab(event, event.composedPath());
  if (!link || !/^https?:/.test(link.address) || !isNameless(link.target) || link.tie === "opener") return;
  if (open(link.address, link.referrerPolicy)) event.preventDefault();
}

/** Chrome would start the application, or ask the person about it, over whatever they are doing. */
function holdExternal(event: NavigateEvent): void {
  const { url } = event.destination;
  if (!diverted || /^(https?|about|blob|data|javascript):/.test(url)) return;
  diverted.external = url;
  event.preventDefault();
}

/** The agent is leaving this page, and Chrome would let the page's own redirect take that navigation's place. */
export function giveWay(): void {
  const stay = (event: NavigateEvent): void => {
    if (!event.userInitiated && !event.destination.sameDocument && user !== "person") event.preventDefault();
  };
  leaving?.abort();
  leaving = new AbortController();
  const signal = AbortSignal.any([leaving.signal, AbortSignal.timeout(LEAVING_MS)]);
  navigation.addEventListener("navigate", stay, { signal });
}

/** Chrome's own menu would open over whatever the person is doing. */
function suppressMenu(event: Event): void {
  event.preventDefault();
}

/** After bb_eval the hook lets no copy through, since a script could forge its release. So the person's is made here. */
function copyForPerson(text: string | null): void {
  if (!navigator.userActivation.isActive) return;
  if (text === null) document.execCommand("copy");
  else navigator.clipboard.writeText(text).catch(() => {});
}

function copyForAgent(written: string | null): void {
  if (!diverted && performance.now() > copiesEnd) return;
  const text = written ?? copySelection("copy").text;
  noteCopy(text);
  if (diverted) diverted.copied = text;
  else post({ kind: "late copy", text });
}

/** The hook takes every load for an action, also one that the person began. */
function noticePerson({ isTrusted }: Event): void {
  if (!isTrusted || user === "agent") return;
  user = "person";
  diverted = undefined;
  tell(HOOK_EVENTS.end);
}

export function watchDiversions(): void {
  hear(HOOK_EVENTS.printing, (_, event) => {
    if (!diverted) return;
    diverted.printed = true;
    event.preventDefault();
  });
  hear(HOOK_EVENTS.opened, (address, event) => address && open(address) && event.preventDefault());
  hear(
    HOOK_EVENTS.openedUnreferred,
    (address, event) => address && open(address, "no-referrer") && event.preventDefault(),
  );
  hear(HOOK_EVENTS.guarding, (_, event) => {
    if ((user === "person" && navigator.userActivation.isActive) || isUnwatched()) event.preventDefault();
  });
  hear(HOOK_EVENTS.opening, (opening, event) => {
    event.preventDefault();
    standStill(opening ?? "");
  });
  hear(HOOK_EVENTS.copied, (text) => (user === "person" ? copyForPerson(text) : copyForAgent(text)));
  navigation.addEventListener("navigate", holdExternal);
  for (const type of ["pointerdown", "click"]) addEventListener(type, noticePerson, true);
}

export async function startDiverting(clipboard: string): Promise<void> {
  // Added anew each time, to run after the page's own listeners.
  stopDiverting();
  leaving?.abort();
  addEventListener("click", divertNewTab);
  addEventListener("contextmenu", suppressMenu);
  user = "agent";
  collectDiverted();
  tell(HOOK_EVENTS.clipboard, { detail: clipboard && (await mayPageRead(clipboard)) ? clipboard : "" });
}

export function stopDiverting(): void {
  removeEventListener("click", divertNewTab);
  removeEventListener("contextmenu", suppressMenu);
  user = diverted = undefined;
}

/** Call only where `takeDiverted` will follow. */
export function collectDiverted(): void {
  diverted ??= { opened: [] };
}

export function takeDiverted(): Diverted {
  const taken = diverted ?? { opened: [] };
  diverted = undefined;
  copiesEnd = performance.now() + ACTION_MS;
  return taken;
}
