import { join } from "node:path";
import * as z from "zod/mini";
import { RESOURCE_TEMPLATES, RESOURCES } from "../src/mcp/resources";
import { ERROR_CODES } from "../src/protocol/errors";
import { TOOLS } from "../src/tools";
import type { Tool } from "../src/tools/define";
import { INSTRUCTIONS } from "../src/tools/instructions";

type Schema = z.core.JSONSchema.JSONSchema;

export const TOOL_DOCS_PATH = join(import.meta.dir, "../docs/tools.md");

function code(text: unknown): string {
  return `\`${text}\``;
}

function count(number: number): string {
  return number.toLocaleString("en-US");
}

function limitOf({ minimum, maximum, maxLength, maxItems }: Schema): string {
  if (maxLength) return `${count(maxLength)} characters`;
  if (maxItems) return `${count(maxItems)} items`;
  if (minimum === undefined) return "";
  return maximum && maximum < Number.MAX_SAFE_INTEGER ? `${count(minimum)} to ${count(maximum)}` : `from ${minimum}`;
}

function argumentRows({ properties = {}, required = [] }: Schema, prefix = ""): string[] {
  return Object.entries(properties as Record<string, Schema>).flatMap(([name, schema]) => {
    const items = schema.items as Schema | undefined;
    const type = schema.enum?.map(code).join(", ") ?? (items ? `list of ${items.type}s` : schema.type);
    const cells = [
      code(prefix + name) + (required.includes(name) ? " (required)" : ""),
      type + (schema.description ? `. ${schema.description}` : ""),
      limitOf(schema),
    ];
    return [`| ${cells.join(" | ")} |`, ...(items ? argumentRows(items, `${name}[].`) : [])];
  });
}

function section(name: string, { description, input, needs, readOnly, harmless }: Tool): string {
  const rows = argumentRows(z.toJSONSchema(input));
  const effect = readOnly ? "Read-only" : harmless ? "Not destructive" : "May be destructive";
  return [
    `## ${name}`,
    description.replaceAll("\n", "\\\n"),
    `${effect}.${needs?.permission ? ` Permission: ${code(needs.permission)}.` : ""}`,
    rows.length ? ["| Argument | Type | Limit |", "|---|---|---|", ...rows].join("\n") : "No arguments.",
  ].join("\n\n");
}

export function toolDocs(): string {
  const resources = [...RESOURCES, ...RESOURCE_TEMPLATES].map(
    (resource) => `| ${code("uri" in resource ? resource.uri : resource.uriTemplate)} | ${resource.description} |`,
  );
  return `${[
    "# Tools",
    "Generated from `src/tools` by `bun run docs`. The descriptions are the ones that a model gets.",
    Object.keys(TOOLS)
      .map((name) => `[${name}](#${name})`)
      .join(" · "),
    "`tab` defaults to the current tab, and a ref implies its own. `target` is as in `bb_act`. `cursor` continues a reply that ended in `[more: cursor=…]`, and `max` sets a reply's size in bytes (10,000 by default). [Some clients](install.md#what-each-client-does) get less than the largest `max`.",
    ...Object.entries<Tool>(TOOLS).map(([name, tool]) => section(name, tool)),
    "## Resources",
    ["| Address | Holds |", "|---|---|", ...resources].join("\n"),
    "## Error codes",
    `A failure has \`isError\` set and starts with one of: ${ERROR_CODES.map(code).join(", ")}.`,
    "## Server instructions",
    `\`\`\`text\n${INSTRUCTIONS}\n\`\`\``,
  ].join("\n\n")}\n`;
}

if (import.meta.main) await Bun.write(TOOL_DOCS_PATH, toolDocs());
