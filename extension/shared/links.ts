import type { Opening } from "./hook";

/** Where a link or a form leads, for the hook and the page script alike. */

type Anchor = HTMLAnchorElement | HTMLAreaElement | SVGAElement;

export interface Link extends Opening {
  anchor: Anchor;
  /** The name of its window, which may be a new one. */
  target: string;
  /** As HTML spells it, or empty for the default. */
  referrerPolicy: string;
}

export function isThisTab(target: string): boolean {
  return /^_(self|parent|top)$/i.test(target);
}

export function isNameless(target: string): boolean {
  return /^(_blank|)$/i.test(target);
}

export function fullAddress(typed: string): string | undefined {
  return URL.canParse(typed, document.baseURI) ? new URL(typed, document.baseURI).href : undefined;
}

/** The name of the window that a link or form with this `target` leads to, unless that is this tab. */
export function otherWindow(own: string | null): string | undefined {
  const target = own || document.querySelector<HTMLBaseElement>("base[target]")?.target;
  return target && !isThisTab(target) ? target : undefined;
}

export function asksForNewTab(input: MouseEvent | KeyboardEvent): boolean {
  return input.ctrlKey || input.metaKey || input.shiftKey || ("button" in input && input.button === 1);
}

export function tieOf(rel: string | null, target: string): Opening["tie"] {
  const words = rel?.toLowerCase().split(/\s+/) ?? [];
  if (words.includes("noreferrer")) return "noreferrer";
  return words.includes("noopener") || (isNameless(target) && !words.includes("opener")) ? "noopener" : "opener";
}

function hrefOf(node: EventTarget): string {
  if (node instanceof SVGAElement) return node.href.baseVal;
  return node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement ? node.href : "";
}

function isAnchor(node: EventTarget): node is Anchor {
  return hrefOf(node) !== "";
}

function keepsClick(node: EventTarget): boolean {
  if (node instanceof HTMLLabelElement) return node.control !== null;
  return node instanceof HTMLInputElement && (node.type === "checkbox" || node.type === "radio");
}

/** The link that this click follows out of its tab. Chrome follows none in an editor, or around a check box. */
export function linkOutOfTab(click: MouseEvent, path: EventTarget[]): Link | undefined {
  const anchor = path.find((node) => isAnchor(node) || keepsClick(node));
  if (!anchor || !isAnchor(anchor) || (anchor instanceof HTMLElement && anchor.isContentEditable)) return undefined;
  const target = asksForNewTab(click) ? "_blank" : otherWindow(anchor.getAttribute("target"));
  const address = target && fullAddress(hrefOf(anchor));
  if (!address || (anchor.hasAttribute("download") && new URL(address).origin === window.origin)) return undefined;
  const tie = tieOf(anchor.getAttribute("rel"), target);
  const ownPolicy = anchor instanceof HTMLElement ? anchor.referrerPolicy : "";
  return { anchor, address, target, tie, referrerPolicy: tie === "noreferrer" ? "no-referrer" : ownPolicy };
}
