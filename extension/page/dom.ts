import { Changes } from "../../src/protocol/waiting";
import { HOOK_EVENTS } from "../shared/hook";
import { hear } from "./hook-channel";

/** The rendered tree: shadow roots, open or closed, stand in for their hosts' children, and slots for theirs. */

const SHADOW_HOSTS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" "),
);

/** `chrome.dom` is missing in the few documents that an extension cannot script, such as `about:blank`. */
const anyShadowRoot = globalThis.chrome?.dom?.openOrClosedShadowRoot;

const knownRoots = new Set<WeakRef<ShadowRoot>>();
const seenRoots = new WeakSet<ShadowRoot>();
const rootWatchers: ((root: Document | ShadowRoot) => void)[] = [];

function getter<Value>(owner: object, name: string): (this: Node) => Value {
  return Object.getOwnPropertyDescriptor(owner, name)?.get as () => Value;
}

/** `builtIn`, for the properties that a walk reads of every node. */
const firstChild = getter<Node | null>(Node.prototype, "firstChild");
const nextSibling = getter<Node | null>(Node.prototype, "nextSibling");
const localName = getter<string>(Element.prototype, "localName");

/** A form's fields hide its properties of the same name, and "children", "id" or "parentNode" are likely names. */
export function builtIn<Subject extends Node, Key extends keyof Subject>(node: Subject, key: Key): Subject[Key] {
  return node instanceof HTMLFormElement ? Reflect.get(HTMLFormElement.prototype, key, node) : node[key];
}

export function tagOf(element: Element): string {
  return localName.call(element);
}

/** Asking Chrome costs a sixth of an element's walk, so built-in elements that have none are remembered. */
let shadowless = new WeakSet<Element>();

export function watchShadows(): void {
  hear(HOOK_EVENTS.shadow, () => {
    shadowless = new WeakSet();
  });
}

function closedShadowOf(element: HTMLElement, tag: string): ShadowRoot | null {
  if (shadowless.has(element)) return null;
  const root = anyShadowRoot?.(element) ?? null;
  // The parser may yet come to the element's declarative root.
  if (!root && SHADOW_HOSTS.has(tag) && document.readyState !== "loading") shadowless.add(element);
  return root;
}

export function shadowOf(element: Element): ShadowRoot | null {
  const tag = tagOf(element);
  if (!(SHADOW_HOSTS.has(tag) || tag.includes("-")) || !(element instanceof HTMLElement)) return null;
  const root = element.shadowRoot ?? closedShadowOf(element, tag);
  if (root && !seenRoots.has(root)) {
    seenRoots.add(root);
    knownRoots.add(new WeakRef(root));
    for (const watch of rootWatchers) watch(root);
  }
  return root;
}

/** Calls `watch` with the document now, and with each shadow root when it is first met. */
export function forEveryRoot(watch: (root: Document | ShadowRoot) => void): void {
  rootWatchers.push(watch);
  watch(document);
}

/** The document and the shadow roots met so far. */
export function roots(): (Document | ShadowRoot)[] {
  const live: (Document | ShadowRoot)[] = [document];
  for (const known of knownRoots) {
    const root = known.deref();
    if (!root) knownRoots.delete(known);
    else if (root.isConnected) live.push(root);
  }
  return live;
}

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children: Node[] = [];
  for (let child = firstChild.call(shadowOf(element) ?? element); child; child = nextSibling.call(child))
    children.push(child);
  return children;
}

export function hostOf(element: Element): Element | undefined {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root.host : undefined;
}

export function parentOf(node: Node): Element | null {
  const parent = builtIn(node, "parentNode");
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  if (!root) return parent;
  // `assignedSlot` is null under a closed root.
  return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element itself, then its ancestors. */
export function* lineage(element: Element | null): Generator<Element> {
  for (let current = element; current; current = parentOf(current)) yield current;
}

export function closest(element: Element | null, matches: (candidate: Element) => unknown): Element | undefined {
  return lineage(element).find((candidate) => matches(candidate));
}

export function contains(ancestor: Element, element: Element | null): boolean {
  return closest(element, (candidate) => candidate === ancestor) !== undefined;
}

/** Every element of the document and of all its shadow roots. */
export function allElements(): Element[] {
  const elements: Element[] = [];
  const pending: (Document | ShadowRoot)[] = [document];
  for (const root of pending) {
    const found = root.querySelectorAll("*");
    for (let index = 0; index < found.length; index++) {
      const element = found[index] as Element;
      elements.push(element);
      const shadow = shadowOf(element);
      if (shadow) pending.push(shadow);
    }
  }
  return elements;
}

export function elementAt(x: number, y: number): Element | null {
  let element = document.elementFromPoint(x, y);
  for (let root = element && shadowOf(element); root; root = element && shadowOf(element)) {
    const inner = root.elementFromPoint(x, y);
    // Slotted text counts as its host's, though it is drawn in its slot.
    if (inner === element) return slotWithTextAt(root, x, y) ?? element;
    if (!inner) break;
    element = inner;
  }
  return element;
}

function slotWithTextAt(root: ShadowRoot, x: number, y: number): Element | undefined {
  const covers = (node: Node): boolean => textBoxes(node).some((box) => boxHolds(box, x, y));
  return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().some(covers));
}

/** Each live range slows every change to the document, so there is only this one. */
const range = new Range();

export function textBoxes(node: Node): DOMRect[] {
  if (!(node instanceof Text)) return [];
  range.selectNode(node);
  const boxes = [...range.getClientRects()];
  range.setEnd(document, 0);
  return boxes;
}

const PLAINLY_VISIBLE = { opacityProperty: true, visibilityProperty: true };

/** Chrome's own quick answer, which knows of `display`, `visibility` and an opacity of 0. */
export function isPlainlyVisible(element: Element): boolean {
  return element.checkVisibility(PLAINLY_VISIBLE);
}

export function boxHolds(box: DOMRect, x: number, y: number): boolean {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

/** Where the element is drawn. One that has no box of its own is where its content is. */
export function boxesOf(element: Element, depth = 0): DOMRect[] {
  const own = [...element.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  if (own.length || depth > 5) return own;
  return childrenOf(element).flatMap((child) =>
    child instanceof Element ? boxesOf(child, depth + 1) : textBoxes(child),
  );
}

export function focusedElement(): Element | null {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

const mutations = new Changes();

/** Resolves at the next change to the document, or after `ms`. */
export async function nextMutation(ms: number): Promise<void> {
  let changed = false;
  const observer = new MutationObserver(() => {
    changed = true;
    mutations.notify();
  });
  for (const root of roots()) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  await mutations.until(() => changed, ms);
  observer.disconnect();
}

/** Lets the running task end, and those that are already queued run. */
export function nextTask(): Promise<void> {
  return scheduler.postTask(() => {});
}

/** An off-screen frame of another origin is not drawn, so this does not wait for ever. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve(nextTask()));
    setTimeout(resolve, 100);
  });
}
