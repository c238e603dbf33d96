import { blank, type Copy, isBlockTag } from "../../shared/copy";
import { clean, withoutUnseen } from "../../shared/escape";
import { checkedState, shownValue } from "../controls";
import { builtIn, childrenOf, closest } from "../dom";
import { type Cells, drawnCells, widthOf } from "../drawn-tables";
import { type Formula, formulaAt } from "../formulas";
import { Gaps } from "../gaps";
import { generatedAround } from "../generated";
import { isIndentedCode } from "../indentation";
import { isBlock } from "../level";
import { Markers } from "../markers";
import { givenName, nameOf } from "../names";
import { markOf } from "../nodes";
import { childrenInOrder } from "../order";
import { headingLevel, isControl, isEditor, isNativeField, roleOf } from "../roles";
import { filledSecrets, isSecret } from "../secrets";
import { type Sight, showsText, sight, sightOf, type TextHolder, UNDRAWN } from "../sight";
import { signOf } from "../signs";
import { Slices } from "../slices";
import { styleOf } from "../style-cache";
import type { Span } from "../walk";
import { hideSplitSecrets } from "./split-secrets";

/** Copies what a person can see of the page: shadow roots flattened, addresses absolute, no secret. */

export interface Extent extends Span {
  /** Keeps the page's own tags, where otherwise they are chosen by how each element is drawn. */
  sameTags?: boolean;
  /** Leaves out the page's attributes, of which addresses are costly to work out. */
  onlyText?: boolean;
  range?: Range;
}

interface Level extends TextHolder {
  sight: Sight;
  children: Node[];
  next: number;
  copy: Copy;
  verbatim: boolean;
  isBadge: boolean;
  /** Of an element that draws rows, and the table that they go into. */
  cells: Cells | undefined;
  table: Copy | undefined;
  /** How much had been told where its content began. */
  told: number;
}

const CHILDLESS = new Set("canvas video audio img iframe frame object embed".split(" "));
const FRAMES = new Set(["iframe", "frame", "object", "embed"]);
const INLINE_TAGS = new Set("a b br code del em i img s strong sub sup".split(" "));
const ROLE_TAGS = new Map(
  Object.entries({
    table: "table",
    grid: "table",
    row: "tr",
    cell: "td",
    gridcell: "td",
    columnheader: "th",
    rowheader: "th",
  }),
);
const KEPT_ATTRIBUTES =
  /^(id|class|role|aria-label|alt|title|name|type|for|placeholder|lang|dir|colspan|rowspan|start|reversed|datetime|rel|itemprop|data-testid|disabled)$/;
/** Deeper elements become siblings, since whatever reads the copy recurses. */
const MOST_DEPTH = 100;

function tagFor(element: Element, display: string): string {
  const tag = builtIn(element, "localName");
  const role = roleOf(element);
  if (role === "heading") return `h${headingLevel(element)}`;
  if (tag === "tt" || tag === "kbd" || tag === "samp") return "code";
  if (tag === "pre" || tag === "li" || INLINE_TAGS.has(tag)) return tag;
  return ROLE_TAGS.get(role) ?? (!isBlock(display) ? "span" : isBlockTag(tag) ? tag : "div");
}

/** An address that can be followed. A `data:` address may be megabytes long. */
function followable(address: unknown): string | undefined {
  return typeof address === "string" && !/^(javascript|data|blob):|^$/i.test(address) ? address : undefined;
}

function attributesOf(element: Element): Copy["attributes"] {
  const attributes: Copy["attributes"] = {};
  for (const name of builtIn(element, "getAttributeNames").call(element)) {
    if (KEPT_ATTRIBUTES.test(name)) attributes[name] = clean(element.getAttribute(name) ?? "");
  }
  const href = element instanceof HTMLAnchorElement && followable(element.href);
  if (href) attributes.href = href;
  const src = element instanceof HTMLImageElement && followable(element.currentSrc || element.src);
  if (src && (element.alt || element.width > 100)) attributes.src = src;
  if (element instanceof HTMLLIElement && element.value) attributes.value = `${element.value}`;
  return attributes;
}

function addLines(text: string, { children }: Copy): void {
  for (const [index, line] of text.split("\n").entries()) {
    if (index) children.push(blank("br"));
    children.push(line.replace(/^ +/, (indent) => "\u00a0".repeat(indent.length)));
  }
}

function fill(copy: Copy, value: string): void {
  if (copy.tag !== "input") addLines(value, copy);
  else if (value === "[x]") copy.attributes.checked = "";
  else if (value && value !== "[ ]") copy.attributes.value = value;
}

function fieldText(field: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement): string {
  if (field.type === "checkbox" || field.type === "radio") return checkedState(field) === "true" ? "[x]" : "[ ]";
  return withoutUnseen(/^(submit|button|reset)$/.test(field.type) ? field.value : shownValue(field, roleOf(field)));
}

class Copier {
  private readonly stack: Level[] = [];
  /** False until the walk comes to where the extent starts. */
  private started: boolean;
  /** Counts the texts, fields, images and the like, to find the elements that hold none. */
  private told = 0;
  private readonly gaps = new Gaps();
  private readonly markers = new Markers();
  /** The last table of drawn rows, which takes more rows as long as nothing else has been told. */
  private drawn: { table: Copy; width: number; told: number } | undefined;

  constructor(private readonly extent: Extent) {
    this.started = !extent.from;
  }

  async run(): Promise<Copy> {
    const { root, until, range } = this.extent;
    const top = blank("div");
    // Slots can come before the field whose secret they draw.
    filledSecrets();
    this.enter(root, top, undefined);
    const slices = new Slices();
    for (let level = this.stack.at(-1); level; level = this.stack.at(-1)) {
      const node = level.children[level.next++];
      if (!node) this.exit(level);
      else if (node === until) break;
      else if (range && !isSelected(node, range)) continue;
      else if (node instanceof Text) this.text(node, level);
      else if (node instanceof Element) this.enter(node, this.placeFor(node, level), level);
      if (slices.isOver()) await slices.pause();
    }
    hideSplitSecrets(top);
    return top;
  }

  private placeFor(element: Element, level: Level): Copy {
    const column = level.cells?.get(element);
    if (column === undefined || !level.table) return (this.stack[MOST_DEPTH] ?? level).copy;
    if (!column) level.table.children.push(blank("tr"));
    const cell = blank("td");
    (level.table.children.at(-1) as Copy).children.push(cell);
    return cell;
  }

  private tableIn(copy: Copy, cells: Cells): Copy {
    const width = widthOf(cells);
    if (this.drawn?.told === this.told && this.drawn.width === width) return this.drawn.table;
    this.drawn = { table: blank("table"), width, told: -1 };
    copy.children.push(this.drawn.table);
    return this.drawn.table;
  }

  private text(node: Text, level: Level): void {
    if (!this.started || level.sight !== "shown") return;
    const { range } = this.extent;
    const [start, end] = [node === range?.startContainer, node === range?.endContainer];
    const text = withoutUnseen(node.data.slice(start ? range?.startOffset : 0, end ? range?.endOffset : undefined));
    if (/\S/.test(text)) {
      if (!showsText(level)) return;
      this.told++;
    }
    const keepsMarkup = level.verbatim || this.extent.sameTags || level.copy.tag === "sup";
    const gap = this.gaps.before(node, !keepsMarkup);
    if (gap) level.copy.children.push(gap);
    if (level.verbatim) level.copy.children.push(text);
    else if (isIndentedCode(text, level.style)) addLines(text.replaceAll("\t", "  "), level.copy);
    else if (text.includes("\n") && level.style.whiteSpaceCollapse !== "collapse") addLines(text, level.copy);
    else level.copy.children.push(text.replace(/[ \t\r\n]{2,}|[\t\r\n]/g, " "));
  }

  private enter(element: Element, into: Copy, parent: Level | undefined): void {
    const tag = builtIn(element, "localName");
    if (UNDRAWN.has(tag)) return;
    const style = styleOf(element);
    const { display } = style;
    const seen = parent ? sightOf(element, style, display, parent.sight) : sight(element);
    this.started ||= element === this.extent.from;
    const leaf = CHILDLESS.has(tag) || isNativeField(element);
    if (seen === "gone" || (leaf && seen !== "shown")) return;
    if (display !== "inline") this.gaps.reset();
    const formula = this.started && !this.extent.sameTags && formulaAt(element, tag, display, seen);
    if (formula) {
      this.formula(formula, into);
      return;
    }
    const wanted = this.started && seen === "shown";
    // The parts of a badge are blocks to Chrome, and words of a sentence to a reader.
    const copy = wanted ? this.add(element, parent?.isBadge ? "inline-block" : display, into) : into;
    if (leaf ? !wanted : isEditor(element) && isSecret(element)) return;
    if (FRAMES.has(tag)) copy.children.push(element.clientWidth > 1 && element.clientHeight > 1 ? markOf(element) : "");
    else if (isNativeField(element) && !isSecret(element)) fill(copy, fieldText(element));
    if (leaf) {
      this.told++;
      return;
    }
    const verbatim = tag === "pre" || (parent?.verbatim ?? false);
    const generated = wanted && !this.extent.range && generatedAround(element);
    const children = generated
      ? [new Text(generated[0]), ...childrenOf(element), new Text(generated[1])]
      : childrenInOrder(element, display);
    const isBadge = display === "inline-flex" && style.flexDirection === "row";
    const isPlain = wanted && !this.extent.sameTags && !this.extent.range && this.stack.length < MOST_DEPTH;
    const cells = isPlain ? drawnCells(element, display, children) : undefined;
    const table = cells && this.tableIn(copy, cells);
    const { told } = this;
    this.stack.push({ element, style, sight: seen, children, next: 0, copy, verbatim, isBadge, cells, table, told });
  }

  private exit(level: Level): void {
    this.stack.pop();
    if (this.drawn && level.table === this.drawn.table) this.drawn.told = this.told;
    if (level.told < this.told || !this.started || this.extent.sameTags) return;
    const parent = this.stack.at(-1);
    const role = roleOf(level.element);
    const isCell = /^t[dh]$/.test(ROLE_TAGS.get(role) ?? "") || (parent?.cells?.has(level.element) ?? false);
    const sign =
      (role === "img" && level.sight === "shown" && givenName(level.element)) || signOf(level, parent, isCell);
    // An icon in a control is only a part of that.
    if (!sign || closest(level.element, isControl)) return;
    // Inside an icon's `i` it would pass for emphasis.
    (isCell ? level : (parent ?? level)).copy.children.push(` ${sign} `);
    this.told++;
  }

  private formula({ text, display }: Formula, into: Copy): void {
    const copy = blank("math", [text]);
    into.children.push(isBlock(display) ? blank("div", [copy]) : copy);
    this.told++;
  }

  private add(element: Element, display: string, into: Copy): Copy {
    const own = builtIn(element, "localName");
    if (own === "slot" || own === "html" || own === "body") return into;
    const { sameTags, onlyText } = this.extent;
    const tag = FRAMES.has(own) ? "iframe" : sameTags && /^[a-z][\w-]*$/.test(own) ? own : tagFor(element, display);
    // It would change nothing, and large pages are mostly made of these.
    if (tag === "span" && display === "inline" && !sameTags && !element.hasAttributes()) return into;
    const copy: Copy = { tag, attributes: onlyText ? {} : attributesOf(element), children: [] };
    if (tag === "li" && !sameTags) copy.attributes["data-marker"] = this.markers.of(element, styleOf(element), display);
    const number = /^h\d$/.test(tag) && !sameTags && this.markers.counters.before(element);
    if (number) copy.children.push(`${number} `);
    if (tag === "img" && !sameTags) copy.attributes.alt ||= nameOf(element, "img");
    if (tag === "a" && !element.textContent?.trim()) copy.attributes["aria-label"] = givenName(element);
    if (sameTags || isBlockTag(tag) || display === "inline" || display === "contents") into.children.push(copy);
    else if (isBlock(display)) into.children.push(blank("div", [copy]));
    else into.children.push(" ", copy, " ");
    return copy;
  }
}

/** A range does not reach into shadow roots, so what is inside one goes with its host. */
function isSelected(node: Node, range: Range): boolean {
  return node.getRootNode() !== range.commonAncestorContainer.getRootNode() || range.intersectsNode(node);
}

export function copyOf(extent: Extent): Promise<Copy> {
  return new Copier(extent).run();
}
