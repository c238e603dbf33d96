import * as z from "zod/mini";
import type { Tool } from "./define";
import { TOOLS } from "./index";

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties: Record<string, object>; required?: string[] };
  annotations: { readOnlyHint: true } | { destructiveHint: boolean; openWorldHint?: false };
}

/** Checked on arrival and named in the error. In the list they would cost every conversation tokens. */
const UNLISTED_KEYWORDS = new Set([
  "$schema",
  "additionalProperties",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minimum",
  "maximum",
]);

function annotationsOf({ readOnly, harmless }: Tool): ListedTool["annotations"] {
  if (readOnly) return { readOnlyHint: true };
  // Without both, Codex asks for leave to call a tool whose whole job is to ask the person.
  return harmless ? { destructiveHint: false, openWorldHint: false } : { destructiveHint: true };
}

/** The tool list as clients get it. */
export function listTools(): ListedTool[] {
  return Object.entries<Tool>(TOOLS).map(([name, tool]) => ({
    name,
    description: tool.description,
    inputSchema: JSON.parse(
      JSON.stringify(z.toJSONSchema(tool.input), (key, value) => (UNLISTED_KEYWORDS.has(key) ? undefined : value)),
    ),
    annotations: annotationsOf(tool),
  }));
}
