import "./zod-settings";
import { parseArgs } from "node:util";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { messageOf } from "../protocol/errors";
import { RELEASE } from "../protocol/identity";
import { normalizeLabel } from "../protocol/labels";
import { normalizeSite } from "../protocol/sites";
import { flagOf, loadConfig, parseFlags, RECORDER_SETTINGS, SETTINGS } from "../recording/config";
import { untilSignalled } from "../system/signals";
import { type ServerOptions, serveMcp } from "./server";

const USAGE = `Usage: bb-mcp [options]

The browser-bridge MCP server. An MCP client starts it and talks to it over standard input and output.

Options:
  --prefer <label>  propose this profile
  --site <pattern>  allow only this site (example.com, *.example.com); repeatable
  --record          also record values, replies and a frame for each action
  --version         print the version
  --help            print this help

Options that override config.json:
${RECORDER_SETTINGS.map((setting) => `  --${`${flagOf(setting)} <n>`.padEnd(21)}${SETTINGS[setting].about}`).join("\n")}`;

/** Time for the goodbye to reach the hub, should anything keep the process from ending by itself. */
const EXIT_MS = 500;

function readOptions(): ServerOptions {
  try {
    const { values } = parseArgs({
      options: {
        prefer: { type: "string" },
        site: { type: "string", multiple: true, default: [] },
        record: { type: "boolean" },
        ...Object.fromEntries(RECORDER_SETTINGS.map((setting) => [flagOf(setting), { type: "string" }])),
        version: { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    });
    if (values.help || values.version) {
      console.log(values.help ? USAGE : RELEASE.version);
      process.exit();
    }
    return {
      folder: process.env.CLAUDE_PROJECT_DIR || process.cwd(),
      record: values.record,
      settings: parseFlags((setting) => (values as Record<string, unknown>)[flagOf(setting)]),
      sites: values.site.map(normalizeSite),
      prefer: values.prefer === undefined ? undefined : normalizeLabel(values.prefer),
    };
  } catch (error) {
    console.error(`bb-mcp: ${messageOf(error)}\n\n${USAGE}`);
    process.exit(2);
  }
}

export async function main(): Promise<void> {
  const transport = new StdioServerTransport();
  await serveMcp(transport, readOptions(), () => setTimeout(() => process.exit(), EXIT_MS).unref());
  const { problem } = loadConfig();
  if (problem) console.error(`bb-mcp: ${problem}`);
  const close = (): void => void transport.close();
  process.stdin.on("end", close);
  process.stdout.on("error", close);
  void untilSignalled().then(close);
}
