import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { race, sleep } from "../../protocol/waiting";
import { siblingExecutable } from "../../system/paths";
import { untilSignalled } from "../../system/signals";
import { hasDisplay, thisMachine } from "../machine";
import { type OwnClient, startClient } from "../own-client";
import { openShop, PASSWORD, type Shop } from "./shop";

const LABEL = "demo";
/** Time for a person who is watching to follow. */
const WATCH_MS = 1500;

/** The demo's browser reaches neither the network nor the person's keychain. */
export const OFFLINE_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--password-store=basic",
  "--use-mock-keychain",
];

export function addDemo(program: Command): void {
  program
    .command("demo")
    .description("watch an MCP client fill in a form, in a throwaway browser")
    .option("--headless", "show no window, even where there is a display")
    .action(({ headless }: { headless?: boolean }) => demo(!headless && hasDisplay(thisMachine)));
}

async function demo(headed: boolean): Promise<void> {
  const interruption = new AbortController();
  void untilSignalled().then(() => interruption.abort(new Error("Interrupted.")));
  await using cleanUp = new AsyncDisposableStack();
  const home = mkdtempSync(join(tmpdir(), "bb-demo-"));
  cleanUp.defer(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const env = { ...process.env, BB_HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, XDG_DATA_HOME: home };
  cleanUp.defer(() => void Bun.spawnSync([siblingExecutable("bb"), "stop"], { env }));
  const shop = openShop();
  cleanUp.defer(shop.stop);

  console.log(`Starting a ${headed ? "" : "headless "}browser with a temporary profile.`);
  const options = ["--allow", "bind", ...(headed ? [] : ["--headless"])];
  const launcher = Bun.spawn([siblingExecutable("bb"), "launch", LABEL, ...options, "--", ...OFFLINE_FLAGS], { env });
  cleanUp.defer(async () => {
    launcher.kill();
    await launcher.exited;
  });
  const { done } = await race(launcher.stdout.getReader().read(), interruption.signal);
  if (done) throw new Error("The demo's browser did not start.");

  const client = await startClient("bb demo", siblingExecutable("bb-mcp"), { BB_HOME: home });
  cleanUp.defer(client.close);
  await race(placeOrder(client, shop, headed), interruption.signal);
}

async function placeOrder(client: OwnClient, shop: Shop, headed: boolean): Promise<void> {
  const replies: string[] = [];
  async function call(tool: string, args?: Record<string, unknown>): Promise<string> {
    console.log(`\n> ${tool} ${args ? JSON.stringify(args) : ""}`.trimEnd());
    const started = performance.now();
    const reply = await client.call(tool, args);
    console.log(`${reply}\n(${Math.round(performance.now() - started)} ms)`);
    replies.push(reply);
    return reply;
  }

  await call("bb_list_browsers");
  await call("bb_select_browser", { label: LABEL });
  await call("bb_confirm_browser");
  await call("bb_navigate", { url: shop.url });
  if (headed) await call("bb_tabs", { action: "show" }).then(() => sleep(WATCH_MS));
  const outcome = await call("bb_act", {
    steps: [
      { do: "fill", target: 'textbox "Deliver to"', value: "Room 12" },
      { do: "fill", target: 'combobox "Item"', value: "Coffee" },
      { do: "fill", target: 'spinbutton "Quantity"', value: "3" },
      { do: "fill", target: 'checkbox "Urgent"', value: "true" },
      { do: "click", target: 'button "Place order"' },
    ],
  });
  if (headed) await sleep(2 * WATCH_MS);

  const [order, repeat] = shop.orders;
  const wanted = { room: "Room 12", item: "Coffee", quantity: "3", urgent: "on" };
  const checks: [string, boolean][] = [
    ["the server got the order once, as it was entered", !repeat && Bun.deepEquals(order?.fields, wanted)],
    ["the same reply brought back the order's number", outcome.includes(`Order ${order?.number} `)],
    ["no reply showed the password", !replies.join().includes(PASSWORD)],
  ];
  console.log();
  for (const [claim, holds] of checks) console.log(`${holds ? "ok    " : "FAILED"} ${claim}`);
  if (!checks.every(([, holds]) => holds)) throw new Error("The demo failed.");
  console.log("\nThe demo passed.");
}
