import type { Tool } from "../tools";
import { AgentBrowser, AgentBrowserMcp } from "./agent-browser";
import { Bare, BareInExtension, BareOverPort } from "./bare";
import { Bridge } from "./bridge";
import { DevTools } from "./devtools";
import type { Driver } from "./driver";
import { Playwright, TunedPlaywright } from "./playwright";

export const DRIVERS = {
  bb: Bridge,
  pw: Playwright,
  "pw-tuned": TunedPlaywright,
  cdm: DevTools,
  "ab-mcp": AgentBrowserMcp,
  "ab-cli": AgentBrowser,
  bare: BareOverPort,
  "bare-ext": BareInExtension,
} satisfies Record<Tool, new () => Driver>;

const running = new Set<Driver>();
const shared = new Map<Tool, Promise<Driver>>();

/** Starts a conversation, which `tidy` ends after the current row. */
export async function begin<D extends Driver>(driver: D): Promise<D> {
  running.add(driver);
  await driver.start();
  return driver;
}

/** The conversation that all rows share, because a peer's comes with a browser. */
export function conversationWith(tool: Tool): Promise<Driver> {
  const driver = shared.get(tool) ?? begin(new DRIVERS[tool]());
  shared.set(tool, driver);
  return driver;
}

export async function end(...drivers: Driver[]): Promise<void> {
  await Promise.allSettled(drivers.filter((driver) => running.delete(driver)).map((driver) => driver.stop()));
}

/** Ends the row's own conversations, and leaves the shared ones on a page that costs nothing. */
export async function tidy(blank: string): Promise<void> {
  const kept = await Promise.all([...shared.values()].map((driver) => driver.catch(() => undefined)));
  await end(...[...running].filter((driver) => !kept.includes(driver)));
  const used = kept.filter((driver) => driver?.transcript.length || driver instanceof Bare);
  await Promise.allSettled(used.map((driver) => driver?.navigate(blank)));
  for (const driver of running) driver.transcript = [];
}

export function endAll(): Promise<void> {
  return end(...running);
}
