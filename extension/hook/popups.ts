import { HOOK_EVENTS, type Opening, PASSING_NAME } from "../shared/hook";
import { afterPage } from "./after-page";
import { acting } from "./causes";
import { apply, emit, method, onMessage, wrap } from "./natives";

/**
 * A popup's first request would leave before the debugger is there to check it. So where there are site rules, a popup
 * opens blank and this page stands still until it is guarded. This does not defend itself against the page, which has
 * other ways to make a request.
 */

const { open } = window;
const attribute = method(Element.prototype, "getAttribute");
const NO_OPENER = /\bno(opener|referrer)\b/i;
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

/** Gives the name of a guarded window that stands for `target`, or undefined if Chrome opens none. */
function openGuarded(target: string, opening: Opening, features?: string): string | undefined {
  const name = /^(_blank|)$/i.test(target) ? `${PASSING_NAME}${Math.random()}` : target;
  const popup: Window | null = apply(open, window, ["", name, features]);
  if (popup && isNew(popup)) emit(HOOK_EVENTS.opening, `${new URLSearchParams({ ...opening })}`);
  return popup ? name : undefined;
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

function tieOf(rel: string, target?: string): Opening["tie"] {
  if (/\bnoreferrer\b/i.test(rel)) return "noreferrer";
  return NO_OPENER.test(rel) || (target === "_blank" && !/\bopener\b/i.test(rel)) ? "noopener" : "opener";
}

/** Only from this page does the request get this page as its referrer. */
function follow(href: string, target: string, referrerPolicy: string): void {
  Object.assign(document.createElement("a"), { href, target, referrerPolicy }).click();
}

function guardOpen(native: typeof open, self: unknown, args: unknown[]): Window | null {
  const [typed = "", target = "", features = ""] = args.map((value) => `${value ?? ""}`);
  const address = !isThisTab(target) && ruledAddress(typed);
  if (!address) return apply(native, self, args);
  const tie = tieOf(features);
  // The worker opens a tab that needs no opener, if it is there to be asked.
  if (tie !== "opener" && !emit(HOOK_EVENTS.opened, address)) return null;
  const name = openGuarded(target, { address, tie }, features.replace(new RegExp(NO_OPENER, "gi"), ""));
  if (!name) return null;
  if (tie === "opener") return apply(open, window, [typed, name]);
  follow(address, name, tie === "noreferrer" ? "no-referrer" : "");
  return null;
}

function guardLink(event: MouseEvent, path: EventTarget[]): void {
  const link = path.find((node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement);
  if (!link?.href || (link.hasAttribute("download") && link.origin === window.origin)) return;
  const target = event.ctrlKey || event.metaKey || event.shiftKey ? "_blank" : otherWindow(attribute(link, "target"));
  const address = target && ruledAddress(link.href);
  const name = address && openGuarded(target, { address, tie: tieOf(link.rel, target) });
  if (!name || (name === target && !NO_OPENER.test(link.rel))) return;
  event.preventDefault();
  follow(address, name, link.relList.contains("noreferrer") ? "no-referrer" : link.referrerPolicy);
}

/** Points the form at a guarded window, until the returned function is called. */
function guardForm(form: HTMLFormElement, submitter: HTMLElement | null): (() => void) | undefined {
  const setting = (name: string): string | null => submitter?.getAttribute(`form${name}`) ?? attribute(form, name);
  const target = otherWindow(setting("target"));
  const address = target && setting("method") !== "dialog" && ruledAddress(setting("action") || document.URL);
  const name = address && openGuarded(target, { address, tie: tieOf(attribute(form, "rel") ?? "", target) });
  if (!name || name === target) return undefined;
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
