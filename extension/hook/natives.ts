/** Taken before the page's scripts run. After start-up the hook calls nothing that a page could have replaced. */
export const { apply } = Reflect;
const { construct } = Reflect;
const NativeProxy = Proxy;
const NativeCustomEvent = CustomEvent;
const { addEventListener, dispatchEvent } = EventTarget.prototype;
const channel = performance;

// biome-ignore lint/suspicious/noExplicitAny: the hook passes on whatever the page passes
export type Anything = any;
export type Call = (native: Anything, self: Anything, args: Anything[]) => unknown;

export const now = performance.now.bind(performance);
export const afterThisScript = queueMicrotask.bind(window);

export function method(owner: object, name: string): (self: unknown, ...args: unknown[]) => Anything {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  const native = descriptor?.get ?? descriptor?.value;
  return (self, ...args) => apply(native, self, args);
}

/** A proxy keeps the function's name, length and native-looking source. */
export function wrap(owner: Anything, name: string, call: Call): void {
  if (typeof owner?.[name] !== "function") return;
  owner[name] = new NativeProxy(owner[name], { __proto__: null, apply: call } as ProxyHandler<object>);
}

export function onConstruction(name: string, made: (instance: Anything) => void): void {
  const owner: Anything = window;
  const trap = (native: Anything, args: unknown[], subclass: Anything): object => {
    const instance: object = construct(native, args, subclass);
    made(instance);
    return instance;
  };
  owner[name] = new NativeProxy(owner[name], { __proto__: null, construct: trap } as ProxyHandler<object>);
  owner[name].prototype.constructor = owner[name];
}

export function listen(target: EventTarget, type: string, listener: (event: Anything) => void): void {
  apply(addEventListener, target, [type, listener, true]);
}

const unlisten = method(EventTarget.prototype, "removeEventListener");

export function once(target: EventTarget, type: string, listener: () => void): void {
  listen(target, type, function fire() {
    unlisten(target, type, fire, true);
    listener();
  });
}

export function onMessage(type: string, listener: (event: Anything) => void): void {
  listen(channel, type, listener);
}

/** Returns false if the page script cancelled the event. */
export function emit(type: string, detail?: string, to: EventTarget = channel): boolean {
  const init = { __proto__: null, detail, cancelable: true } as CustomEventInit;
  return apply(dispatchEvent, to, [new NativeCustomEvent(type, init)]);
}

const isBaseOf = method(Object.prototype, "isPrototypeOf");

export function inheritsFrom(value: unknown, prototype: object | undefined): boolean {
  return isBaseOf(prototype, value);
}

const NativeUrl = URL;
const originOf = method(URL.prototype, "origin");

export function isElsewhere(address: string): boolean {
  try {
    return originOf(new NativeUrl(address, location.href)) !== location.origin;
  } catch {
    return true;
  }
}

export const toLowerCase = method(String.prototype, "toLowerCase");
export const includes = method(String.prototype, "includes");
export const chain = method(Promise.prototype, "then");
export const preventDefault = method(Event.prototype, "preventDefault");
