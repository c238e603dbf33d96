import { PROBE_KEY } from "../../shared/probe";
import type { Session } from "./session";

/**
 * A page that believes itself in front goes on animating, so an idle one loses its focus emulation. The focused element
 * must not hear of that, or it would close its menu or validate itself.
 */

/**
 * Keeps the loss of focus from the focused element, and says whether that is enough. Listeners on the window come before
 * ours and do hear. Runs inside the page, so it can use nothing from around it.
 */
function hideBlur(mayHoldTyping: boolean): boolean {
  const held = document.activeElement;
  if (!held) return true;
  // Chrome would commit a field's text with a `change` event, and a frame hears of the loss for itself.
  const holdsNoText = held.matches("body,a,button,summary,[type=checkbox],[type=radio],[type=submit]");
  if (!holdsNoText && (mayHoldTyping || window.length > 0)) return false;
  const restored = new AbortController();
  let lost = false;
  const hide = (event: Event): void => {
    const isHeld = document.activeElement === held;
    lost ||= !document.hasFocus();
    if (lost && isHeld) event.stopImmediatePropagation();
    if (!lost || !isHeld || event.type === (held === document.body ? "focus" : "focusin")) restored.abort();
  };
  for (const type of ["blur", "focusout", "focus", "focusin"])
    addEventListener(type, hide, { capture: true, signal: restored.signal });
  // A tab that the person is using keeps the focus.
  setTimeout(() => lost || restored.abort(), 5000);
  return true;
}

export async function prepareParking(session: Session, uniqueContextId: string, mayHoldTyping: boolean): Promise<void> {
  const expression = `(${hideBlur})(${mayHoldTyping})`;
  const { result } = await session.send("Runtime.evaluate", { expression, uniqueContextId });
  // Any input gives a page a focus that outlasts the emulation, though the page is hidden and draws nothing. The guard
  // swallows the key, but after any capturing listener on the window that was there before it.
  if (!result.value) await session.send("Input.dispatchKeyEvent", { type: "keyUp", code: PROBE_KEY });
}
