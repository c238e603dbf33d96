import { apply, listen, wrap } from "./natives";
import { onShadowRoot } from "./shadows";

/** Gets the last word on an event: after the page's listeners and before its default action, wherever it stops. */

type Handler = (event: never, path: EventTarget[]) => void;

const lastWords = new WeakMap<Event, (() => void)[]>();

function follow(event: Event, handle: Handler): void {
  // Later on, the path leaves out what is inside a closed shadow root.
  const path = event.composedPath();
  const end = event.bubbles ? path.at(-1) : path[0];
  const over = new AbortController();
  const { signal } = over;
  const finish = (): void => {
    if (!signal.aborted && event.eventPhase !== Event.NONE && !event.defaultPrevented) handle(event as never, path);
    over.abort();
  };
  for (const node of path)
    for (const capture of [true, false]) {
      const isLast = (): boolean => event.cancelBubble || (node === end && !capture);
      node.addEventListener(event.type, (seen) => seen === event && isLast() && finish(), { capture, signal });
    }
  lastWords.set(event, [...(lastWords.get(event) ?? []), finish]);
}

/** Has each type's handler called for its events, unless the page cancels them. */
export function afterPage(handlers: Record<string, Handler>): void {
  const begin = (event: Event): void => {
    const handle = handlers[event.type];
    if (handle) follow(event, handle);
  };
  const watch = (root: EventTarget): void => {
    for (const type in handlers) listen(root, type, begin);
  };
  watch(window);
  onShadowRoot(watch);
  // A link that a script makes only to click it is in no document.
  for (const name of ["click", "dispatchEvent"])
    wrap(HTMLAnchorElement.prototype, name, (native, self, args) => {
      watch(self);
      return apply(native, self, args);
    });
  // No listener of ours comes after these stops, but a microtask does.
  for (const name of ["stopPropagation", "stopImmediatePropagation"])
    wrap(Event.prototype, name, (native, self: Event, args) => {
      const isFinal =
        name !== "stopPropagation" || (self.currentTarget === window && self.eventPhase === Event.CAPTURING_PHASE);
      if (isFinal) for (const finish of lastWords.get(self) ?? []) queueMicrotask(finish);
      return apply(native, self, args);
    });
}
