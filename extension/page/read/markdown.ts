import { type Copy, isBlockTag } from "../../shared/copy";
import { Flow } from "./flow";
import { gridOf, inItsTable } from "./tables";
import { textOf } from "./text";

const EMPHASIS = new Map(Object.entries({ b: "**", strong: "**", i: "*", em: "*", del: "~~", s: "~~" }));

/** Only what would change the meaning is escaped: `snake_case` and `[1]` cost a reader tokens for nothing. */
function escaped(text: string, startsLine = false): string {
  const inline = text.replace(/[*`]|\\(?=[^\w\s])|\](?=\()/g, "\\$&");
  return startsLine ? inline.replace(/^(?=#{1,6} |[-+] |>|~~~)|(?<=^\d+)(?=\. )/, "\\") : inline;
}

function joinLines(text: string, joint: string): string {
  return text.includes("\n") ? text.replace(/\n\s*/g, joint) : text;
}

function linked(text: string, address: string): string {
  // A bracket without its partner would end the link early.
  const paired = text.replace(/\\.|\[(?:\\.|[^[\]\\])*\]|[[\]]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  // A reply would take `[Note: …` for one of its own notes, and escape the link away.
  const name = paired
    .replace(/^([a-z ]+(?=: )|more):/i, "$1\\:")
    .replace(/^e(?=\d)/i, (letter) => `&#${letter.charCodeAt(0)};`);
  return `[${name}](${address.replace(/[()]/g, "\\$&").replaceAll(" ", "%20")})`;
}

/** A card keeps its headings and paragraphs, and the first of them carries the address. */
function link(text: string, address: string): string {
  const [, marker = "", first = "", rest = ""] = /^(#+ |- )?([^\n]*)(.*)$/s.exec(text) ?? [];
  return text && marker + linked(first, address) + rest;
}

function fenceFor(code: string, least: number): string {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

function codeBlock(pre: Copy, parent: Copy): string {
  const code = textOf(pre).replace(/\n$/, "");
  const first = pre.children.find((child) => typeof child !== "string");
  const classes = [pre, first, parent].map((copy) => copy?.attributes.class).join(" ");
  const language = /\b(?:lang(?:uage)?|highlight(?:-source)?)-([\w+#]+)/.exec(classes)?.[1] ?? "";
  const fence = fenceFor(code, 3);
  return code.trim() && `${fence}${language}\n${code}\n${fence}`;
}

function inlineCode(text: string): string {
  const [fence, pad] = [fenceFor(text, 1), /^`|`$/.test(text) ? " " : ""];
  return fence + pad + text + pad + fence;
}

function cellText(cell: Copy | undefined): string {
  return cell ? joinLines(inside(cell).indented.replace(/^#+ /gm, ""), "<br>").replaceAll("|", "\\|") : "";
}

function table(copy: Copy): string {
  const grid = gridOf(copy);
  if (!grid) return inside(copy).text;
  const [head = [], ...body] = grid.rows.map((row) => row.map(cellText));
  const columns = Array.from({ length: body.reduce((most, { length }) => Math.max(most, length), head.length) });
  const rows = [columns.map((_, at) => head[at]), columns.map(() => "---"), ...body.filter((row) => row.some(Boolean))];
  return `${inside(grid.rest).text}\n\n${rows.map((row) => `| ${row.join(" | ")} |`).join("\n")}`.trimStart();
}

function listItem(item: Copy, marker: string): string {
  // Markdown has no bullet such as "1.2" or "Step 3:".
  const [bullet, number] = /^(-|-?[\p{L}\d]+\.)$/u.test(marker) ? [`${marker} `, ""] : ["- ", `${escaped(marker)} `];
  const text = inside(item)
    .text.replace(/\n\n(?=- |[1ai]\. )/i, "\n")
    .replace(/\n(?=.)/g, `\n${" ".repeat(bullet.length)}`);
  return text && bullet + number + text;
}

/** Undefined for a block that has no marks of its own. */
function block(copy: Copy, parent: Copy): string | undefined {
  const { tag } = copy;
  if (tag === "hr") return "---";
  if (tag === "pre") return codeBlock(copy, parent);
  if (tag === "table") return table(copy);
  if (tag === "blockquote") return inside(copy).text.replace(/^(?=.)|(?<=\n)/gm, "> ");
  if (!/^h\d$/.test(tag)) return undefined;
  const text = joinLines(inside(copy).text, " ");
  return text && `${"#".repeat(Number(tag[1]))} ${text}`;
}

function image({ attributes: { src, alt = "" } }: Copy): string {
  return src ? `!${linked(escaped(alt), src)}` : escaped(alt);
}

/** An inline element, given the Markdown of what it holds. */
function inline(copy: Copy, text: string, inCode: boolean): string {
  const { tag, attributes } = copy;
  if (tag === "img") return image(copy);
  if (attributes.href) return link(text || escaped(attributes["aria-label"] ?? ""), attributes.href);
  // Marks cannot reach over lines, and mean nothing in code.
  if (!text || inCode || text.includes("\n")) return text;
  if (tag === "code") return inlineCode(text);
  if (tag === "sup") return /^[\w+−-]+$/.test(text) ? `^${text}` : text;
  const mark = EMPHASIS.get(tag) ?? "";
  return mark + text + mark;
}

function writeChildren(flow: Flow, parent: Copy, inCode: boolean): void {
  let number = Number.parseInt(parent.attributes.start ?? "1", 10) - 1 || 0;
  for (const child of parent.children) {
    if (typeof child === "string") flow.write(child, inCode ? undefined : escaped);
    else if (child.tag === "br") flow.newLine();
    else if (child.tag === "span") writeChildren(flow, child, inCode);
    else if (!isBlockTag(child.tag)) {
      const inner = inside(child, inCode || child.tag === "code" || child.tag === "math");
      flow.adopt(inner, inline(child, inner.text, inCode));
    } else {
      const isItem = child.tag === "li";
      if (isItem) number = Number(child.attributes.value ?? number + 1);
      // An ordered list without markers mostly draws its numbers by other means.
      const marker = child.attributes["data-marker"] || (parent.tag === "ol" ? `${number}.` : "-");
      const text = isItem ? listItem(child, marker) : block(child, parent);
      flow.break(isItem ? 1 : 2);
      if (text === undefined) writeChildren(flow, child, false);
      else flow.add(text);
      flow.break(isItem ? 1 : 2);
    }
  }
}

function inside(copy: Copy, inCode = false): Flow {
  const flow = new Flow();
  writeChildren(flow, copy, inCode);
  return flow;
}

export function markdownOf(copy: Copy): string {
  return inside(inItsTable(copy)).text;
}
