import type { Protocol } from "devtools-protocol";
import { HOOK_EVENTS } from "../../shared/hook";
import type { SessionId } from "../tab/session";
import type { Tab } from "../tab/tab";
import { keepProcessWide } from "./process-wide";
import { DEVICES, type Emulation, NETWORKS, parseLocation, parseViewport } from "./settings";

/** Overrides last as long as the debugger's connection: handing a tab back undoes them, and attaching redoes them. */

/** By connection, the script that tells each new document its place. */
const placeScripts = new WeakMap<Tab, Map<SessionId, string>>();

/** Runs inside the page, so it can use nothing from around it. */
function tellPlace(event: string, detail: string): void {
  performance.dispatchEvent(new CustomEvent(event, { detail }));
}

/** An extension cannot grant a page the right to ask Chrome for a position, so the hook answers in Chrome's stead. */
async function setPlace(tab: Tab, location: string | undefined, sessionId: SessionId): Promise<void> {
  const { session } = tab;
  const scripts = placeScripts.get(tab);
  const before = scripts?.get(sessionId);
  if (before) session.post("Page.removeScriptToEvaluateOnNewDocument", { identifier: before }, sessionId);
  const place = location ? Object.values(parseLocation(location)).join() : "";
  const source = `(${tellPlace})(${JSON.stringify(HOOK_EVENTS.place)},"${place}")`;
  const added = await session.send(
    "Page.addScriptToEvaluateOnNewDocument",
    { source, runImmediately: true },
    sessionId,
  );
  scripts?.set(sessionId, added.identifier);
}

/** Without these, an override of the language alone would drop the client hints that sites check. */
async function clientHints(device: Emulation["device"]): Promise<Protocol.Emulation.UserAgentMetadata | undefined> {
  if (device && device !== "android") return undefined;
  const { userAgentData } = navigator as Navigator & {
    userAgentData: { getHighEntropyValues(hints: string[]): Promise<Protocol.Emulation.UserAgentMetadata> };
  };
  const own = await userAgentData.getHighEntropyValues([
    "architecture",
    "bitness",
    "fullVersionList",
    "model",
    "platformVersion",
  ]);
  return device
    ? { ...own, platform: "Android", platformVersion: "10.0.0", architecture: "", model: "K", mobile: true }
    : own;
}

async function setIdentity({ session }: Tab, { device, locale }: Emulation, sessionId: SessionId): Promise<void> {
  const { userAgent = locale ? navigator.userAgent : "", platform } = device ? DEVICES[device] : {};
  const acceptLanguage = locale && [...new Set([locale, locale.split("-")[0]])].join();
  const userAgentMetadata = userAgent ? await clientHints(device) : undefined;
  await session.send(
    "Emulation.setUserAgentOverride",
    { userAgent, platform, acceptLanguage, userAgentMetadata },
    sessionId,
  );
}

function setScreen({ session }: Tab, { device, viewport }: Emulation): Promise<unknown> {
  const usual = device && DEVICES[device].screen;
  const screen = viewport ? parseViewport(viewport) : usual;
  if (!screen) return session.send("Emulation.clearDeviceMetricsOverride", undefined);
  const deviceScaleFactor = screen.deviceScaleFactor || (usual?.deviceScaleFactor ?? 0);
  return session.send("Emulation.setDeviceMetricsOverride", { ...screen, deviceScaleFactor, mobile: Boolean(device) });
}

/** Sends the `changed` ones of the tab's settings down one connection, except those that hold for a process. */
export function applyEmulation(tab: Tab, changed: (keyof Emulation)[], sessionId: SessionId): Promise<unknown>[] {
  const { session } = tab;
  const settings = tab.record.emulation ?? {};
  const { device, colorScheme = "", location, network = "online" } = settings;
  const when = (names: (keyof Emulation)[], send: () => Promise<unknown>): Promise<unknown>[] =>
    names.some((name) => changed.includes(name)) ? [send()] : [];
  const features = [{ name: "prefers-color-scheme", value: colorScheme }];
  const touch = { enabled: Boolean(device), maxTouchPoints: 5 };
  return [
    ...when(sessionId ? [] : ["device", "viewport"], () => setScreen(tab, settings)),
    ...when(["device"], () => session.send("Emulation.setTouchEmulationEnabled", touch, sessionId)),
    ...when(["device", "locale"], () => setIdentity(tab, settings, sessionId)),
    ...when(["colorScheme"], () => session.send("Emulation.setEmulatedMedia", { features }, sessionId)),
    ...when(["location"], () => setPlace(tab, location, sessionId)),
    ...when(["network"], () => session.send("Network.emulateNetworkConditions", NETWORKS[network], sessionId)),
  ];
}

export function keepEmulation(tab: Tab): void {
  const { session, record } = tab;
  const scripts = new Map<SessionId, string>();
  placeScripts.set(tab, scripts);
  keepProcessWide(tab);
  session.prepare((sessionId) => {
    const names = Object.keys(record.emulation ?? {}) as (keyof Emulation)[];
    // A refused override must not keep the debugger out of the tab.
    return applyEmulation(tab, names, sessionId).map((sent) => sent.catch(() => {}));
  });
  session.detachments.watch(() => {
    if (!scripts.size) return;
    scripts.clear();
    // The hook outlives the debugger.
    const target = { tabId: session.tabId, allFrames: true };
    chrome.scripting.executeScript({ target, func: tellPlace, args: [HOOK_EVENTS.place, ""] }).catch(() => {});
  });
}
