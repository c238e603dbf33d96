import { Browser } from "../../../test/harness/browser";
import type { Sandbox } from "../../../test/harness/peers";
import { sandbox } from "../drivers/peers";
import { stack } from "../stack";

const FLAGS = ["--headless", "--no-first-run", "--remote-debugging-port=0", "--window-size=1280,900"];

/** A browser with Chrome's defaults. */
export function launchIn({ browser, cwd, env }: Sandbox, ...flags: string[]): Browser {
  const command = [browser, ...FLAGS, ...flags, `--user-data-dir=${cwd}`, "about:blank"];
  const launched = new Browser(cwd, Bun.spawn(command, { env, stderr: "ignore" }));
  stack.browsers.push(launched);
  return launched;
}

let plain: Browser | undefined;

/** A browser with no extension and no tool. */
export function plainBrowser(): Browser {
  plain ??= launchIn(sandbox());
  return plain;
}
