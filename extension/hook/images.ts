import { attributeEvents, type Cause, currentCause, finish, isLoading, isOurs, start } from "./causes";
import { afterThisScript, apply, inheritsFrom, isElsewhere, method, once, wrap } from "./natives";

const loadHandlerOf = method(HTMLElement.prototype, "onload");
const isConnected = method(Node.prototype, "isConnected");
const addressOf = method(HTMLImageElement.prototype, "src");
const loadingOf = method(HTMLImageElement.prototype, "loading");
const add = method(WeakSet.prototype, "add");
const has = method(WeakSet.prototype, "has");
const IMAGE = HTMLImageElement.prototype;

const listenedTo = new WeakSet<object>();

export function noteLoadListener(target: unknown): void {
  if (inheritsFrom(target, IMAGE)) add(listenedTo, target);
}

/** Frameworks listen to every image that they put in the page, so there only a handler shows that a script waits. */
function isWaitedOn(image: HTMLImageElement): boolean {
  return loadingOf(image) !== "lazy" && (loadHandlerOf(image) || (has(listenedTo, image) && !isConnected(image)));
}

function awaitImage(image: HTMLImageElement, cause: Cause): void {
  const address: string = addressOf(image);
  // An image from another site may be a beacon, which gets little patience.
  const id = isElsewhere(address) ? start(cause, "reply") : start(cause, "request", address);
  attributeEvents(image, cause);
  once(image, "load", () => finish(id));
  once(image, "error", () => finish(id));
}

/** Waits for an image that an action's script loads in order to go on, as a gallery does before it shows one. */
export function trackImages(): void {
  const descriptor = Object.getOwnPropertyDescriptor(IMAGE, "src") as PropertyDescriptor;
  wrap(descriptor, "set", (native, image, args) => {
    apply(native, image, args);
    const cause = currentCause();
    // The handler is often set after the address.
    if (isOurs(cause) && !isLoading()) afterThisScript(() => isWaitedOn(image) && awaitImage(image, cause));
  });
  Object.defineProperty(IMAGE, "src", descriptor);
}
