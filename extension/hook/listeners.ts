import { CLICK_EVENTS, HOOK_EVENTS } from "../shared/hook";
import { noteMessageListener, noteUnseenWork } from "./frames";
import { noteListener } from "./housekeeping";
import { noteLoadListener } from "./images";
import { apply, inheritsFrom, method, onMessage, preventDefault, wrap } from "./natives";

const lookUp = method(WeakMap.prototype, "get");
const store = method(WeakMap.prototype, "set");
/** What listens to every kind is a framework's root, which passes events on to what is inside it. */
const EVERY_KIND = 2 ** CLICK_EVENTS.length - 1;
const subjectOf = method(MouseEvent.prototype, "relatedTarget");

/** Notes which elements listen for clicks or the wheel, and tells the page script when it asks. */
export function trackListeners(): void {
  const kindsHeard = new WeakMap<object, number>();
  const wheelHeard = new WeakMap<object, true>();
  const bits = Object.assign(Object.create(null), Object.fromEntries(CLICK_EVENTS.map((type, at) => [type, 2 ** at])));
  const kinds = [HTMLElement, SVGElement].map(({ prototype }) => ({
    prototype,
    handlers: CLICK_EVENTS.map((type) => method(prototype, `on${type}`)),
  }));

  function hasHandler(element: object): boolean {
    const kind = inheritsFrom(element, kinds[0]?.prototype) ? kinds[0] : kinds[1];
    if (!kind || !inheritsFrom(element, kind.prototype)) return false;
    for (let index = 0; index < kind.handlers.length; index++) if (kind.handlers[index]?.(element)) return true;
    return false;
  }

  /** React comes to the double click only after scrolling. */
  function isBecomingRoot(target: unknown): boolean {
    return target !== window && (lookUp(kindsHeard, target) | bits.dblclick) === EVERY_KIND;
  }

  wrap(EventTarget.prototype, "addEventListener", (native, self, args) => {
    apply(native, self, args);
    noteListener(self, args[0]);
    if (args[0] === "message") noteMessageListener(self ?? window);
    if (args[0] === "load") noteLoadListener(self);
    // A component that wants these listens for itself, so they say nothing on a framework's root.
    if ((args[0] === "scroll" || args[0] === "scrollend") && !isBecomingRoot(self)) noteUnseenWork();
    // A passive listener, as on a framework's root, leaves the scrolling to Chrome.
    if (self && (args[0] === "wheel" || args[0] === "mousewheel") && !args[2]?.passive) store(wheelHeard, self, true);
    if (self && typeof args[0] === "string" && bits[args[0]])
      store(kindsHeard, self, lookUp(kindsHeard, self) | bits[args[0]]);
  });
  onMessage(HOOK_EVENTS.listens, (event) =>
    store(kindsHeard, subjectOf(event), lookUp(kindsHeard, subjectOf(event)) | 1),
  );
  onMessage(HOOK_EVENTS.probeWheel, (event) => {
    if (lookUp(wheelHeard, subjectOf(event)) || subjectOf(event).onwheel) preventDefault(event);
  });
  onMessage(HOOK_EVENTS.probe, (event) => {
    const subject = subjectOf(event);
    const heard = lookUp(kindsHeard, subject);
    if (heard !== EVERY_KIND && (heard || hasHandler(subject))) preventDefault(event);
  });
}
