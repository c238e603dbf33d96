import { MAX_REPLY_BYTES } from "./limits";
import { shorten } from "./text";

/** The MCP clients that `bun run check:clients` runs, by the name that they give. */
const KNOWN = new Map([
  ["claude-code", "Claude Code"],
  ["codex-mcp-client", "Codex"],
  ["gemini-cli-mcp-client", "Gemini CLI"],
  ["opencode", "opencode"],
]);

/**
 * Each of them cuts a reply of 40,000 to 50,000 bytes, and some keep its cursor, which then skips what was cut.
 * The rest is room for the escapes of a reply that Codex prints as JSON.
 */
const KNOWN_CLIENT_BYTES = 32_000;

const NAME_LENGTH = 60;

/** What a client says of itself as it connects. */
export interface ClientInfo {
  name?: string;
  title?: string;
}

/** What a person is shown in prompts, on the tab group and in recordings. */
export function nameOfClient({ name = "", title }: ClientInfo = {}): string {
  return shorten(KNOWN.get(name) || title || name || "An MCP client", NAME_LENGTH);
}

/** The most that `max` may raise a reply to, if it is to reach the model whole. */
export function replyLimitOf({ name = "" }: ClientInfo = {}): number {
  return KNOWN.has(name) ? KNOWN_CLIENT_BYTES : MAX_REPLY_BYTES;
}

/** Gemini CLI adds a field to every tool's schema, to order its own calls, and then passes it on. */
export function toolArguments({ wait_for_previous: _, ...args }: Record<string, unknown> = {}): object {
  return args;
}
