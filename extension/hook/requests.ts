import { ASKED, type WorkKind } from "../shared/hook";
import {
  attributeEvents,
  type Cause,
  currentCause,
  enter,
  finish,
  isLoading,
  isOurs,
  LOAD,
  start,
  UNCAUSED,
} from "./causes";
import {
  type Anything,
  apply,
  chain,
  inheritsFrom,
  isElsewhere,
  listen,
  method,
  now,
  onConstruction,
  once,
  wrap,
} from "./natives";

const REPLY_MS = 600;
const POLLS = 2;

const lookUp = method(WeakMap.prototype, "get");
const store = method(WeakMap.prototype, "set");

/** Carries the cause across a promise. The page gets a derived one, so its unhandled rejections still show. */
function follow(promise: Promise<unknown>, cause: Cause, id: number): Promise<unknown> {
  const settled = (): void => {
    enter(cause);
    finish(id);
  };
  return chain(
    promise,
    (value: unknown) => {
      settled();
      return value;
    },
    (error: unknown) => {
      settled();
      throw error;
    },
  );
}

function trackPromises(owner: object, names: string[], kind: WorkKind): void {
  for (const name of names) {
    wrap(owner, name, (native, self, args) => {
      const cause = currentCause();
      return follow(apply(native, self, args), cause, start(cause, kind));
    });
  }
}

let asked: { action: number; times: Record<string, number> } | undefined;

/** A loop that asks for one address again and again without a pause will never be done. */
function causeOfGet(address: unknown): Cause {
  const cause = currentCause();
  if (typeof address !== "string" || !isOurs(cause)) return cause;
  if (asked?.action !== cause.action) asked = { action: cause.action, times: { __proto__: null } as never };
  const key = `${cause.chain} ${address}`;
  asked.times[key] = (asked.times[key] ?? 0) + 1;
  return asked.times[key] > POLLS ? UNCAUSED : cause;
}

const hrefOf = method(URL.prototype, "href");
const NativeRequest = Request;
const urlOf = method(Request.prototype, "url");

/** Empty where only running the page's own code would tell. */
function addressOf(resource: unknown): string {
  if (typeof resource === "string") return resource;
  try {
    return inheritsFrom(resource, NativeRequest.prototype) ? urlOf(resource) : hrefOf(resource);
  } catch {
    return "";
  }
}

function trackFetch(): void {
  wrap(window, "fetch", (native, self, args) => {
    const cause = args[1]?.body ? currentCause() : causeOfGet(args[0]);
    const promise: Promise<unknown> = apply(native, self, args);
    const address = addressOf(args[0]);
    // An opaque response cannot be read. A beacon goes to another site, whereas a page may keep its own saving alive.
    const unread = isOurs(cause) && (args[1]?.mode === "no-cors" || (args[1]?.keepalive && isElsewhere(address)));
    return follow(promise, cause, unread ? 0 : start(cause, "request", address));
  });
  trackPromises(Response.prototype, ["arrayBuffer", "blob", "bytes", "formData", "json", "text"], "request");
  trackPromises(ReadableStreamDefaultReader.prototype, ["read"], "stream");
}

function trackXhr(): void {
  const addresses = new WeakMap<object, string>();
  wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
    apply(native, self, args);
    store(addresses, self, addressOf(args[1]));
  });
  wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
    const cause = currentCause();
    const id = start(cause, "request", lookUp(addresses, self));
    try {
      attributeEvents(self, cause);
      once(self, "readystatechange", () => enter(cause));
      once(self, "loadend", () => finish(id));
      return apply(native, self, args);
    } catch (error) {
      finish(id);
      throw error;
    }
  });
}

function awaitReply(target: EventTarget, events: string[]): void {
  const cause = currentCause();
  if (!isOurs(cause)) return;
  const id = start(cause, "reply");
  if (target !== window) attributeEvents(target, { action: cause.action, chain: cause.chain, until: now() + REPLY_MS });
  for (let index = 0; index < events.length; index++) once(target, events[index] as string, () => finish(id));
}

/** After the action calls `name`, waits for one of `events` from whatever `source` picks. */
function trackReplies(
  owner: object,
  name: string,
  events: string[],
  source: (self: Anything, result: Anything) => EventTarget,
): void {
  wrap(owner, name, (native, self, args) => {
    const result = apply(native, self, args);
    awaitReply(source(self, result), events);
    return result;
  });
}

/** Frameworks schedule their rendering through a message channel, and the cause must cross it. */
function trackChannels(): void {
  const otherEnd = new WeakMap<object, object>();
  const descriptors = Object.getOwnPropertyDescriptors(MessageChannel.prototype);
  const [port1, port2] = [method(MessageChannel.prototype, "port1"), method(MessageChannel.prototype, "port2")];
  for (const name of ["port1", "port2"] as const) {
    const descriptor = descriptors[name];
    wrap(descriptor, "get", (native, self) => {
      store(otherEnd, port1(self), port2(self));
      store(otherEnd, port2(self), port1(self));
      return apply(native, self, []);
    });
    Object.defineProperty(MessageChannel.prototype, name, descriptor);
  }
  wrap(MessagePort.prototype, "postMessage", (native, self, args) => {
    const result = apply(native, self, args);
    const receiver = lookUp(otherEnd, self);
    if (!receiver) return result;
    const cause = currentCause();
    attributeEvents(receiver, cause);
    const id = start(cause, "frame");
    if (id) once(receiver, "message", () => finish(id));
    return result;
  });
}

function trackConnections(): void {
  const workOfConnection = new WeakMap<object, number>();
  const release = (connection: EventTarget): void => finish(lookUp(workOfConnection, connection));
  const use = (connection: EventTarget, cause: Cause, label = ""): EventTarget => {
    const id = start(cause, "connection", label);
    if (!id) return connection;
    release(connection);
    store(workOfConnection, connection, id);
    return connection;
  };
  const trackOpening = (name: string, first: string, last: string): void =>
    onConstruction(name, (connection) => {
      listen(use(connection, currentCause()), last, () => release(connection));
      // One that a page opens as it loads is mostly for what happens later.
      if (!isLoading()) awaitReply(connection, [first, last]);
    });
  trackOpening("WebSocket", "open", "close");
  trackOpening("EventSource", "message", "error");
  // A new page asks for its content from the socket's own handlers, which have no cause.
  const ask = (socket: WebSocket): EventTarget => use(socket, isLoading() ? LOAD : currentCause(), ASKED);
  trackReplies(WebSocket.prototype, "send", ["message", "close"], ask);
}

export function trackRequests(): void {
  trackFetch();
  trackXhr();
  trackChannels();
  trackConnections();
  trackPromises(Blob.prototype, ["arrayBuffer", "bytes", "text"], "reply");
  trackPromises(HTMLImageElement.prototype, ["decode"], "reply");
  trackPromises(
    window.SubtleCrypto?.prototype,
    ["decrypt", "deriveKey", "digest", "encrypt", "importKey", "sign"],
    "reply",
  );
  for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
    trackReplies(FileReader.prototype, name, ["loadend"], (reader) => reader);
  }
  trackPromises(Scheduler.prototype, ["postTask", "yield"], "reply");
  trackPromises(window.CacheStorage?.prototype, ["keys", "match", "open"], "reply");
  trackPromises(window.Cache?.prototype, ["keys", "match", "put"], "reply");
  trackPromises(window, ["createImageBitmap"], "reply");
  trackPromises(window.LockManager?.prototype, ["request"], "reply");
  trackReplies(Worker.prototype, "postMessage", ["message", "error"], (worker) => worker);
  trackReplies(IDBDatabase.prototype, "transaction", ["complete", "abort"], (_, transaction) => transaction);
  trackReplies(IDBFactory.prototype, "open", ["success", "error"], (_, request) => request);
  for (const name of ["back", "forward", "go"]) trackReplies(History.prototype, name, ["popstate"], () => window);
}
