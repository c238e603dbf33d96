import type { Command } from "commander";
import { BridgeError } from "../protocol/errors";
import { normalizeLabel } from "../protocol/labels";
import { REJOIN_MS } from "../protocol/limits";
import { sleep } from "../protocol/waiting";
import { parseFlags, SETTINGS } from "../recording/config";
import { askHub } from "../system/ask-hub";
import { dialOrStartHub } from "../system/socket";
import { browsersOf, type HubStatus, hubStatus } from "./hub";
import { requireRecording, warnOfConfig } from "./recordings";
import { printable } from "./terminal";

type Browser = HubStatus["peers"][number];

export function addView(program: Command): void {
  program
    .command("view")
    .description("open the viewer in a running profile, to watch agents or replay a recording")
    .argument("[id]", "a recording to replay")
    .option("--profile <label>", "the profile, if several are running")
    .option("--live-fps <n>", SETTINGS.liveFps.about)
    .hook("preAction", warnOfConfig)
    .action(view);
}

/** After `bb stop`, browsers are waiting for a hub, and need a moment to find the new one. */
async function runningBrowsers(): Promise<Browser[]> {
  const status = await hubStatus();
  if (status) return browsersOf(status);
  return askHub(await dialOrStartHub(), async (hub) => {
    await sleep(REJOIN_MS);
    return browsersOf(await hub.request("status", undefined));
  });
}

function chooseBrowser(browsers: Browser[], label: string | undefined): Browser {
  const [only, another] = browsers.filter((browser) => label === undefined || browser.label === label);
  if (another) {
    const labels = browsers.flatMap((browser) => browser.label ?? []).join(", ");
    throw new BridgeError("ambiguous", `Several profiles are running. Choose one with --profile: ${labels}.`);
  }
  if (only) return only;
  const cause = label === undefined ? "No profile is running" : `The profile "${label}" is not running`;
  throw new BridgeError("browser_not_running", `${cause}. Open it, or use \`bb recordings export\`, which needs none.`);
}

/** Only its own profile can show a recording, under whatever label that has now. */
function chooseOwner(browsers: Browser[], owner: { id: string; label: string }, label: string | undefined): Browser {
  const running = browsers.find(({ profile }) => profile === owner.id);
  const ownLabel = running?.label ?? owner.label;
  if (label !== undefined && label !== ownLabel) {
    const cause = `That recording belongs to the profile "${printable(ownLabel)}", and no other can show it`;
    throw new BridgeError("invalid_arguments", `${cause}. Leave out --profile, or use \`bb recordings export\`.`);
  }
  return running ?? chooseBrowser([], ownLabel);
}

async function view(typed: string | undefined, options: { profile?: string; liveFps?: string }): Promise<void> {
  const { liveFps: fps } = parseFlags((setting) => (setting === "liveFps" ? options.liveFps : undefined));
  const recording = typed === undefined ? undefined : requireRecording(typed);
  if (recording && !recording.meta.profile && recording.meta.server === undefined)
    throw new BridgeError("not_found", "That conversation never used a profile. `bb recordings show` prints it.");
  const browsers = await runningBrowsers();
  const owner = recording?.meta.profile;
  const label = options.profile === undefined ? undefined : normalizeLabel(options.profile);
  const browser = owner ? chooseOwner(browsers, owner, label) : chooseBrowser(browsers, label);
  await askHub(await dialOrStartHub(), (hub) =>
    hub.request("view", { id: recording?.id, fps }, { to: browser.profile }),
  );
  console.log(`The viewer is open in ${printable(browser.label ? `"${browser.label}"` : browser.client)}.`);
}
