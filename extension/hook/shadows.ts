import { HOOK_EVENTS } from "../shared/hook";
import { apply, emit, method, wrap } from "./natives";

const documentOf = method(Node.prototype, "ownerDocument");
const windowOf = method(Document.prototype, "defaultView");

let hear: ((root: ShadowRoot) => void) | undefined;

export function onShadowRoot(listener: typeof hear): void {
  hear = listener;
}

/** No observer hears of a new shadow root. */
export function trackShadows(): void {
  wrap(Element.prototype, "attachShadow", (native, self, args) => {
    const root: ShadowRoot = apply(native, self, args);
    hear?.(root);
    // A page may borrow this method from one of its frames.
    emit(HOOK_EVENTS.shadow, undefined, windowOf(documentOf(self))?.performance);
    return root;
  });
}
