import { HOOK_EVENTS, type Opening, PASSING_NAME } from "../shared/hook";
import { linkFollowedBy } from "../shared/links";
import { afterPage } from "./after-page";
import { acting } from "./causes";
import { apply, emit, method, onMessage, wrap } from "./natives";
import { leaveToWorker, tieOf } from "./ties";

/**
 * A popup's first request would leave before the debugger is there to check it. So where there are site rules, a popup
 * opens blank and this page stands still until it is guarded. This does not defend itself against the page, which has
 * other ways to make a request.
 */

const { open } = window;
const attribute = method(Element.prototype, "getAttribute");
const NO_OPENER = /\bno(opener|referrer)\b/gi;
const met = new WeakSet<Window>();

/** A window that has the hook is guarded already. Only to a sandboxed page is a new one of another origin. */
function isNew(popup: Window): boolean {
  if (met.has(popup) || popup.top !== popup || popup === top) return false;
  met.add(popup);
  try {
    const probe = new Event(HOOK_EVENTS.presence, { cancelable: true });
    return popup.location.href === "about:blank" && popup.performance.dispatchEvent(probe);
  } catch {
    return window.origin === "null";
  }
}

function isNameless(target: string): boolean {
  return /^(_blank|)$/i.test(target);
}

/** A link or a form can be pointed at a window only by its name. */
function nameFor(target: string): string {
  return isNameless(target) ? `${PASSING_NAME}${Math.random()}` : target;
}

function guard(popup: Window | null, opening: Opening): Window | null {
  if (popup && isNew(popup)) emit(HOOK_EVENTS.opening, `${new URLSearchParams({ ...opening })}`);
  return popup;
}

/** The address in full, if the site rules have a say in where it leads just now. */
function ruledAddress(typed: string): string | undefined {
  if (!acting()) return undefined;
  const address = typed
    ? URL.canParse(typed, document.baseURI) && new URL(typed, document.baseURI).href
    : "about:blank";
  return address && /^(https?|about):/.test(address) ? address : undefined;
}

function isThisTab(target: string): boolean {
  return /^_(self|parent|top)$/i.test(target);
}

/** The name of the window that a link or form leads to, if that may be a new one. */
function otherWindow(own: string | null): string | undefined {
  const target = own ?? document.querySelector<HTMLBaseElement>("base[target]")?.target;
  return target && !isThisTab(target) ? target : undefined;
}

/** Gives the window of that name. A new one is blank and guarded. */
function openGuarded(name: string, opening: Opening, features?: string): Window | null {
  return guard(apply(open, window, ["", name, features]), opening);
}

/** Opens a guarded window and sends it on. Only a link of this page can set the policy for its referrer. */
function openAndSend(target: string, opening: Opening, policy: string, features?: string): Window | null {
  const { address: href, tie } = opening;
  const referrerPolicy = tie === "noreferrer" ? "no-referrer" : policy;
  const name = referrerPolicy ? nameFor(target) : target;
  const popup = openGuarded(name, opening, features);
  if (!popup) return null;
  if (referrerPolicy) Object.assign(document.createElement("a"), { href, target: name, referrerPolicy }).click();
  else popup.location.href = href;
  return popup;
}

function guardOpen(native: typeof open, self: unknown, args: unknown[]): Window | null {
  const [typed = "", target = "", features = ""] = args.map((value) => `${value ?? ""}`);
  const address = !isThisTab(target) && ruledAddress(typed);
  if (!address) return apply(native, self, args);
  const tie = tieOf(features);
  if (leaveToWorker({ address, tie })) return null;
  // Loading the blank page a second time would wipe what the opener goes on to put there.
  if (address === "about:blank") return guard(apply(native, self, args), { address, tie });
  const popup = openAndSend(target, { address, tie }, "", features.replace(NO_OPENER, ""));
  return tie === "opener" ? popup : null;
}

function guardLink(event: MouseEvent, path: EventTarget[]): void {
  const link = linkFollowedBy(path);
  if (!link || (link.hasAttribute("download") && link.origin === window.origin)) return;
  const target = event.ctrlKey || event.metaKey || event.shiftKey ? "_blank" : otherWindow(attribute(link, "target"));
  const address = target && ruledAddress(link.href);
  if (!address) return;
  const opening = { address, tie: tieOf(link.rel, target) };
  // Chrome itself follows such a link into the window that has its name.
  if (!isNameless(target) && opening.tie === "opener") openGuarded(target, opening);
  else if (openAndSend(target, opening, link.referrerPolicy)) event.preventDefault();
}

/** Points the form at a guarded window, until the returned function is called. */
function guardForm(form: HTMLFormElement, submitter: HTMLElement | null): (() => void) | undefined {
  const setting = (name: string): string | null => submitter?.getAttribute(`form${name}`) ?? attribute(form, name);
  const target = otherWindow(setting("target"));
  const address = target && setting("method") !== "dialog" && ruledAddress(setting("action") || document.URL);
  if (!address) return undefined;
  const name = nameFor(target);
  const popup = openGuarded(name, { address, tie: tieOf(attribute(form, "rel") ?? "", target) });
  if (!popup || name === target) return undefined;
  const [element, key] = submitter?.hasAttribute("formtarget") ? [submitter, "formtarget"] : [form, "target"];
  const before: string | null = attribute(element, key);
  element.setAttribute(key, name);
  return () => {
    if (attribute(element, key) !== name) return;
    if (before === null) element.removeAttribute(key);
    else element.setAttribute(key, before);
  };
}

function guardSubmission({ isTrusted, submitter }: SubmitEvent, [form]: EventTarget[]): void {
  const restore = isTrusted && form instanceof HTMLFormElement && guardForm(form, submitter);
  if (restore) void scheduler.postTask(restore, { priority: "user-blocking" });
}

export function holdPopups(): void {
  let holding = false;
  onMessage(HOOK_EVENTS.ruled, () => {
    if (holding) return;
    holding = true;
    wrap(window, "open", guardOpen);
    wrap(HTMLFormElement.prototype, "submit", (native, self, args) => {
      const restore = guardForm(self, null);
      apply(native, self, args);
      restore?.();
    });
    afterPage({ click: guardLink, submit: guardSubmission }, acting);
  });
}
