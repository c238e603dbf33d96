import { BridgeError } from "../../src/protocol/errors";
import { clean, STRUCK } from "../shared/escape";
import type { NodeKey } from "../shared/marks";
import type { Query } from "../shared/target";
import { isChoiceOf } from "./choices";
import { describe, describeInContext } from "./controls";
import { allElements, builtIn, closest, contains, parentOf, roots, shadowOf } from "./dom";
import { givenName, nameOf, textOf } from "./names";
import { addAlias, keyOf } from "./nodes";
import { isControl, isControlRole, isEditor, isNativeField, roleOf } from "./roles";
import { refuseProbing } from "./secrets";
import { isSliver, sight } from "./sight";
import { isUsable } from "./stand-in";
import { isModal, openDialog } from "./view";

export interface Located {
  /** Lower is better. Across frames, only the best rank counts. */
  rank: number;
  count: number;
  /** The first few matches. `text` is only written where there may be several. */
  matches: { key: NodeKey; text: string }[];
  /** The frames in which to look too. */
  frames: NodeKey[];
}

const LISTED = 8;
const NO_MATCH = 99;
const TYPOGRAPHIC = /[^ -~]|"/;
/** The view sets "Inbox" and its badge apart where the markup does not. Numbers stay apart. */
const INNER_SPACE = /(?<!\d) | (?!\d)/g;
const WITHOUT_TEXT = new Set(["script", "style", "title", "head", "noscript", "template", "optgroup"]);
const FRAME_TAGS = new Set(["iframe", "frame", "object"]);
const SAME_ROLES = [
  ["textbox", "searchbox", "combobox", "spinbutton"],
  ["checkbox", "switch"],
  ["cell", "gridcell", "columnheader", "rowheader"],
  ["dialog", "alertdialog"],
];

/** Case, typography, a strike, and the colon or star after a caption, are not worth a failed call. */
function loosely(text: string): string {
  const plain = TYPOGRAPHIC.test(text)
    ? text
        .normalize("NFKC")
        .replace(/[‘’“”„"]/g, "'")
        .replace(/[‐-―−]/g, "-")
    : text;
  return plain
    .toLowerCase()
    .replaceAll(STRUCK, "")
    .replace(/[\s:*]+$/, "")
    .replace(INNER_SPACE, "");
}

/** A name to look for. */
interface Wanted {
  exact: string;
  loose: string;
}

function likeness(text: string, { exact, loose }: Wanted): number {
  return text === exact ? 0 : loosely(text) === loose ? 1 : NO_MATCH;
}

function isPresent(element: Element): boolean {
  const select = element instanceof HTMLOptionElement && element.closest("select");
  if (select) return isPresent(select);
  const role = roleOf(element);
  return isControlRole(role) ? isUsable(element, role, sight(element)) : sight(element) === "shown";
}

function rankByRole(element: Element, role: string, name: Wanted): number {
  const actual = roleOf(element) || (role === "region" ? role : "");
  const similar = SAME_ROLES.some((roles) => roles.includes(role) && roles.includes(actual));
  if (actual !== role && !similar) return NO_MATCH;
  return likeness(nameOf(element, actual), name) + (actual === role ? 0 : 2);
}

/** A control's name counts for more than other text: "Sign in" means the button, not the heading. */
function rankByText(element: Element, name: Wanted, holdsText: boolean): number {
  const role = roleOf(element);
  if (isControlRole(role)) {
    const rank = Math.min(
      likeness(nameOf(element, role), name),
      holdsText ? likeness(textOf(element), name) : NO_MATCH,
    );
    return rank + (element instanceof HTMLOptionElement ? 4 : 0);
  }
  const labelled = element.hasAttribute("aria-label") || element.hasAttribute("alt") || element.hasAttribute("title");
  const byLabel = labelled ? likeness(nameOf(element, role), name) + 4 : NO_MATCH;
  if (!holdsText || WITHOUT_TEXT.has(element.localName)) return byLabel;
  if (element instanceof SVGElement && element.querySelector(":scope > title"))
    return likeness(textOf(element), name) + 2;
  const own = [...builtIn(element, "childNodes")].flatMap((child) =>
    child instanceof Text ? clean(child.data).trim() : [],
  );
  // Reading a large element's text would cost a walk of everything in it.
  const small = element.childElementCount < 12 && (element.textContent?.length ?? 0) < 4 * name.exact.length + 400;
  const texts = small ? [clean((element as HTMLElement).innerText ?? element.textContent).trim(), ...own] : own;
  return Math.min(byLabel, ...texts.map((text) => likeness(text, name) + 2));
}

/** The elements that could show `name`: the near ancestors of each piece of text that is part of it. */
function textHolders({ exact, loose: wanted }: Wanted): Set<Element> {
  const holders = new Set<Element>();
  for (const root of roots()) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      const data = (text as Text).data.trim();
      if (!data || data.length > 4 * exact.length + 400) continue;
      const piece = loosely(clean(data));
      if (!piece || !wanted.startsWith(piece)) continue;
      let holder = text.parentElement ?? parentOf(text);
      for (let up = 0; holder && up < 4 && !isNativeField(holder); up++, holder = parentOf(holder)) {
        holders.add(holder);
        if (holder instanceof SVGTitleElement) continue;
        if (piece === wanted && !shadowOf(holder) && !closest(holder, isControl)) break;
      }
    }
  }
  return holders;
}

function rankAll(query: Query, elements: Element[]): Map<Element, number> {
  if (query.kind === "css") {
    refuseProbing(query.selector);
    try {
      return new Map(
        roots()
          .flatMap((root) => [...root.querySelectorAll(query.selector)])
          .map((element) => [element, 0]),
      );
    } catch {
      throw new BridgeError("invalid_arguments", "target: that is not a valid CSS selector.");
    }
  }
  const exact = clean(query.name).trim();
  const name = { exact, loose: loosely(exact) };
  const role = query.role === "clickable" || query.role === "text" || query.choiceOf ? undefined : query.role;
  const holders = role ? undefined : textHolders(name);
  const ranks = new Map<Element, number>();
  for (const element of elements) {
    const rank = role ? rankByRole(element, role, name) : rankByText(element, name, holders?.has(element) ?? false);
    if (rank < NO_MATCH && !(query.role === "clickable" && isControl(element))) ranks.set(element, rank);
  }
  return ranks;
}

export function visibleFrames(elements = allElements()): NodeKey[] {
  const frames = elements.filter((element) => FRAME_TAGS.has(element.localName) && roleOf(element) === "iframe");
  return frames.filter((frame) => sight(frame) === "shown" && !isSliver(frame)).map(keyOf);
}

/**
 * Never a partial match: "Delete" must not find "Delete all" while the right button is still on its way.
 * A match that can have no rival, here or in a frame, takes the `alias`.
 */
export function locate(query: Query, hiddenToo = false, alias?: NodeKey): Located {
  const elements = allElements();
  const ranks = rankAll(query, elements);
  const isOffered = (element: Element): boolean =>
    query.kind === "css" || !query.choiceOf || isChoiceOf(query.choiceOf, element, query.role ?? "");
  let found = [...ranks.keys()].filter((element) => isPresent(element) && isOffered(element));
  // A selector that names only hidden elements gets the reason why they cannot be used.
  if (!found.length && (hiddenToo || query.kind === "css"))
    found = [...ranks.keys()].slice(0, hiddenToo ? undefined : 1);
  const dialog = found.length > 1 ? openDialog() : undefined;
  const reachable = found.filter((element) =>
    dialog && isModal(dialog) ? contains(dialog, element) : !element.closest('[inert],[aria-hidden="true"]'),
  );
  if (reachable.length && query.kind !== "css") found = reachable;
  const rank = found.reduce((best, element) => Math.min(best, ranks.get(element) ?? NO_MATCH), NO_MATCH);
  found = found.filter((element) => ranks.get(element) === rank);
  if (query.kind !== "css" && found.length > 1) {
    const wrappers = new Set(
      found.flatMap((element) => closest(parentOf(element), (above) => ranks.get(above) === rank) ?? []),
    );
    found = found.filter((element) => !wrappers.has(element));
  }
  const frames = visibleFrames(elements);
  const [first] = found;
  const unrivalled = found.length === 1 && !frames.length && window === top;
  if (first && alias && unrivalled) addAlias(alias, first);
  const matches = found.slice(0, LISTED).map((element) => ({
    key: keyOf(element),
    text: unrivalled ? "" : describeInContext(element),
  }));
  return { rank: first && isPresent(first) ? rank : NO_MATCH, count: found.length, matches, frames };
}

/** Controls whose names are close to `name`, for an error to suggest. */
export function nearMisses(name: string): string[] {
  const wanted = loosely(clean(name).trim());
  const close = (element: Element): boolean => {
    const role = roleOf(element);
    const actual = loosely(
      isControlRole(role)
        ? nameOf(element, role)
        : givenName(element) || (element.firstElementChild || isEditor(element) ? "" : textOf(element)),
    );
    return actual.length > 1 && (actual.includes(wanted) || (isControlRole(role) && wanted.includes(actual)));
  };
  const near = allElements()
    .values()
    .filter((element) => close(element) && isPresent(element));
  return [...new Set(near.take(5).map((element) => describe(closest(element, isControl) ?? element)))];
}
