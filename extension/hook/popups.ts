import { HOOK_EVENTS, type Opening, PASSING_NAME } from "../shared/hook";
import { asksForNewTab, fullAddress, isNameless, isThisTab, linkOutOfTab, otherWindow, tieOf } from "../shared/links";
import { standStill } from "../shared/stand-still";
import { afterPage } from "./after-page";
import { acting } from "./causes";
import { apply, emit, listen, method, onMessage, wrap } from "./natives";
import { leaveToWorker, readFeatures, wrapOpen } from "./window-open";

/**
 * A popup's first request would leave before the debugger is there to check it. So where there are site rules, a popup
 * opens blank and this page stands still until it is guarded. This does not defend itself against the page, which has
 * other ways to make a request.
 */

const { open } = window;
const { requestSubmit } = HTMLFormElement.prototype;
const attribute = method(Element.prototype, "getAttribute");
const met = new WeakSet<Window>();
/** The click or key that is being handled, if it asks for a new tab. */
let modified: MouseEvent | KeyboardEvent | undefined;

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

/** A link or a form can be pointed at a window only by its name. */
function nameFor(target: string): string {
  return isNameless(target) ? `${PASSING_NAME}${Math.random()}` : target;
}

function guard(popup: Window | null, opening: Opening): Window | null {
  const query = `${new URLSearchParams({ ...opening })}`;
  // Early in a load there is no page script yet.
  if (popup && isNew(popup) && emit(HOOK_EVENTS.opening, query)) standStill(query);
  return popup;
}

/** The address in full, if the site rules have a say in where it leads just now. */
function ruledAddress(typed: string): string | undefined {
  const address = typed ? fullAddress(typed) : "about:blank";
  return address && /^(https?|about):/.test(address) && (acting() || emit(HOOK_EVENTS.guarding)) ? address : undefined;
}

/** Gives the window of that name. A new one is blank and guarded. */
function openGuarded(name: string, opening: Opening, features?: string): Window | null {
  return guard(apply(open, window, ["", name, features]), opening);
}

/** Opens a guarded window and sends it on. Only a link of this page can set the policy for its referrer. */
function openAndSend(target: string, opening: Opening, referrerPolicy: string, features?: string): Window | null {
  const href = opening.address;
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
  const { tie, others } = readFeatures(features);
  if (leaveToWorker({ address, tie })) return null;
  // Loading the blank page a second time would wipe what the opener goes on to put there.
  if (address === "about:blank") return guard(apply(native, self, args), { address, tie });
  const popup = openAndSend(target, { address, tie }, tie === "noreferrer" ? "no-referrer" : "", others);
  return tie === "opener" ? popup : null;
}

function soon(task: () => void): void {
  void scheduler.postTask(task, { priority: "user-blocking" });
}

/** Sets or removes an attribute, until the returned function is called. */
function override(element: Element, name: string, value: string | null): () => void {
  const before: string | null = attribute(element, name);
  const set = (to: string | null): void =>
    to === null ? element.removeAttribute(name) : element.setAttribute(name, to);
  set(value);
  return () => attribute(element, name) === value && set(before);
}

function guardLink(event: MouseEvent, path: EventTarget[]): void {
  const link = linkOutOfTab(event, path);
  if (!link || !ruledAddress(link.address)) return;
  const { anchor, target, referrerPolicy, ...opening } = link;
  // Chrome itself follows such a link into the window that has its name.
  if (!isNameless(target) && opening.tie === "opener") openGuarded(target, opening);
  else if (openAndSend(target, opening, referrerPolicy)) {
    if (event.cancelable) event.preventDefault();
    else soon(override(anchor, "href", null));
  }
}

/** Points the form at a guarded window, until the returned function is called. */
function guardForm(form: HTMLFormElement, submitter: HTMLElement | null, forced?: string): (() => void) | undefined {
  const setting = (name: string): string | null => submitter?.getAttribute(`form${name}`) ?? attribute(form, name);
  const target = forced ?? otherWindow(setting("target"));
  const address = target && setting("method") !== "dialog" && ruledAddress(setting("action") || document.URL);
  if (!address) return undefined;
  const name = nameFor(target);
  const popup = openGuarded(name, { address, tie: tieOf(attribute(form, "rel"), target) });
  if (!popup || name === target) return undefined;
  return submitter?.hasAttribute("formtarget")
    ? override(submitter, "formtarget", name)
    : override(form, "target", name);
}

function noteModifiers(input: MouseEvent | KeyboardEvent): void {
  modified = asksForNewTab(input) ? input : undefined;
  if (modified)
    soon(() => {
      modified = undefined;
    });
}

/** A script that submits the form as a capital is typed, or as a box is checked, keeps it in its tab. */
function isSentToNewTab(submitter: HTMLElement | null): boolean {
  return modified !== undefined && (submitter !== null || ("key" in modified && modified.key === "Enter"));
}

/** The page has heard of this submission already. */
function submitQuietly(form: HTMLFormElement, submitter: HTMLElement | null): void {
  const root = form.getRootNode();
  const hush = (event: Event): void => event.stopImmediatePropagation();
  root.addEventListener("submit", hush, true);
  apply(requestSubmit, form, [submitter]);
  root.removeEventListener("submit", hush, true);
}

function guardSubmission(event: SubmitEvent, [form]: EventTarget[]): void {
  const { isTrusted, submitter } = event;
  if (!isTrusted || !(form instanceof HTMLFormElement)) return;
  const isModified = isSentToNewTab(submitter);
  const restore = guardForm(form, submitter, isModified ? "_blank" : undefined);
  if (!restore) return;
  // Chrome would open a window of its own for the modifier, whatever the form's target.
  if (isModified) {
    event.preventDefault();
    soon(() => submitQuietly(form, submitter));
  }
  soon(restore);
}

export function holdPopups(): void {
  let holding = false;
  onMessage(HOOK_EVENTS.ruled, () => {
    if (holding) return;
    holding = true;
    wrapOpen(guardOpen);
    wrap(HTMLFormElement.prototype, "submit", (native, self, args) => {
      const restore = guardForm(self, null);
      apply(native, self, args);
      restore?.();
    });
    for (const type of ["click", "keypress"]) listen(window, type, noteModifiers);
    afterPage({ click: guardLink, submit: guardSubmission });
  });
}
