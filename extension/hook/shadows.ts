import { HOOK_EVENTS } from "../shared/hook";
import { apply, emit, wrap } from "./natives";

/** No observer hears of a new shadow root. */
export function trackShadows(): void {
  wrap(Element.prototype, "attachShadow", (native, self, args) => {
    const root = apply(native, self, args);
    emit(HOOK_EVENTS.shadow);
    return root;
  });
}
