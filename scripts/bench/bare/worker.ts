import { IDLE_SCREENCAST } from "../../../extension/shared/screencast";
import { Work } from "./work";

/** The least extension that does bare work in background tabs, for a program that reaches it by native messaging. */

export interface Order {
  id: number;
  tabId?: number;
  method: keyof Work | "newTab" | "closeTab";
  args: unknown[];
}

function workIn(tabId: number): Work {
  return new Work({
    send: (method, params) => chrome.debugger.sendCommand({ tabId }, method, { ...params }),
    on(event, listener) {
      const hear = (source: chrome.debugger.Debuggee, method: string, params: unknown): void => {
        if (source.tabId === tabId && method === event) listener(params);
      };
      listeners.add(hear);
      return () => listeners.delete(hear);
    },
  });
}

async function newTab(): Promise<number> {
  const { id: tabId = 0 } = await chrome.tabs.create({ url: "about:blank", active: false });
  await chrome.debugger.attach({ tabId }, "1.3");
  const work = workIn(tabId);
  await work.send("Page.enable");
  // A background tab takes no input and draws no frame without these.
  await work.send("Emulation.setFocusEmulationEnabled", { enabled: true });
  await work.send("Page.startScreencast", IDLE_SCREENCAST);
  return tabId;
}

function perform({ tabId = 0, method, args }: Order): Promise<unknown> {
  if (method === "newTab") return newTab();
  if (method === "closeTab") return chrome.tabs.remove(tabId);
  const work = workIn(tabId);
  return Reflect.apply(work[method], work, args);
}

const listeners = new Set<(source: chrome.debugger.Debuggee, method: string, params: unknown) => void>();
chrome.debugger.onEvent.addListener((...event) => {
  for (const hear of listeners) hear(event[0], event[1], event[2]);
});

const port = chrome.runtime.connectNative("bare");
port.onMessage.addListener((order: Order) =>
  perform(order).then(
    (result) => port.postMessage({ id: order.id, result }),
    (error) => port.postMessage({ id: order.id, error: String(error) }),
  ),
);
