import { CELL_END, clean, KEPT_SPACE, withoutUnseen } from "../shared/escape";
import { holdsLikeItems, invitesClicks, isPointerCursor } from "./clickable";
import { writeClickable, writeControl } from "./controls";
import { lineage, parentOf, shadowOf } from "./dom";
import { Draft } from "./draft";
import { drawnCells } from "./drawn-tables";
import { writeEmbedded } from "./embedded";
import { endDrawnRow, FOLD_SIZE, fold, leadItem } from "./fold";
import { type Formula, formulaAt } from "./formulas";
import { Gaps } from "./gaps";
import { isIndentedCode } from "./indentation";
import { isBlock, isCell, isRow, type Level } from "./level";
import { Markers } from "./markers";
import { givenName, nameOf, textOf } from "./names";
import { caption, decorate, enclose } from "./openings";
import { childrenInOrder } from "./order";
import { CONTROL_SELECTOR, isCheckRole, isControlRole, isEditor, isFieldRole, isNativeField, roleOf } from "./roles";
import { type Sight, showsText, sight, sightOf, UNDRAWN } from "./sight";
import { Slices } from "./slices";
import { blanksBefore } from "./spans";
import { isNowhere, isUsable } from "./stand-in";
import { styleOf } from "./style-cache";
import { isOutOfFlow } from "./styles";

export interface Span {
  root: Element;
  from?: Element;
  /** The walk stops just before this element. */
  until?: Element;
  /** Lists every option of a long select. */
  allOptions?: boolean;
}

/** An area is written with its image. */
const SKIPPED = new Set([...UNDRAWN, "area"]);

/** Writes the rendered tree as view lines, in reading order. It can stop part way and go on later. */
export class Walk {
  private readonly draft = new Draft();
  /** The innermost element that the walk is inside. */
  private level: Level | undefined;
  private readonly gaps = new Gaps();
  private readonly markers = new Markers();
  private readonly aboveStart: Set<Element>;
  private readonly aboveEnd: Set<Element>;

  constructor(private readonly span: Span) {
    this.aboveStart = new Set(span.from ? lineage(parentOf(span.from)) : []);
    this.aboveEnd = new Set(span.until ? lineage(parentOf(span.until)) : []);
    this.enter(span.root);
  }

  get done(): boolean {
    return !this.level;
  }

  /** False once the page has removed something that the walk stopped inside or before. */
  get intact(): boolean {
    for (let { level } = this; level; level = level.parent) {
      if (!level.element.isConnected || level.children[level.next]?.isConnected === false) return false;
    }
    return true;
  }

  /** The next lines: all that remain, or a little over `size` characters of them. */
  async lines(size = Number.POSITIVE_INFINITY): Promise<string[]> {
    const goal = this.draft.size + size;
    const slices = new Slices();
    while (this.level && !(this.draft.size > goal && this.canStop(this.level))) {
      this.step(this.level);
      if (slices.isOver()) await slices.pause();
    }
    this.leadOpenItems();
    return this.draft.takeLines();
  }

  /** At the end of a line that no open element can still fold. */
  private canStop(level: Level): boolean {
    if (level.rowStart !== undefined) return false;
    return this.draft.atLineStart && (level.split || this.draft.size - level.size > FOLD_SIZE);
  }

  private step(level: Level): void {
    const node = level.children[level.next];
    const column = node ? level.cells?.get(node) : 0;
    if (level.rowStart !== undefined && column === 0) {
      endDrawnRow(this.draft, level);
      return;
    }
    if (column) this.draft.add(CELL_END);
    else if (node && column === 0) level.rowStart = this.draft.position;
    level.next++;
    if (!node) this.exit(level);
    else if (node === this.span.until) this.stop();
    else if (node instanceof Text) this.text(node, level);
    else if (node instanceof Element) this.enter(node);
  }

  private stop(): void {
    this.leadOpenItems();
    this.level = undefined;
  }

  private leadOpenItems(): void {
    for (let { level } = this; level; level = level.parent) leadItem(this.draft, level, this.markerOf(level));
  }

  /** Only an item whose start is in this walk has one. */
  private markerOf({ element, style, display, role }: Level): string {
    const isItem = display === "list-item" || role === "listitem";
    if ((!isItem && role !== "heading") || this.aboveStart.has(element)) return "";
    return isItem ? this.markers.of(element, style, display) : this.markers.counters.before(element);
  }

  private text(node: Text, level: Level): void {
    const { data } = node;
    if (level.sight !== "shown" || level.spokenFor !== undefined) return;
    const code = level.code || isIndentedCode(data, level.style);
    if (!code && !/\S/.test(data)) {
      this.draft.space();
      return;
    }
    if (!showsText(level)) return;
    const keepsLines = code || (data.includes("\n") && level.style.whiteSpaceCollapse !== "collapse");
    const text = keepsLines ? keepLayout(data, code) : clean(data);
    const gap = this.gaps.before(node, !code && this.draft.endsInWord);
    this.draft.add(gap + text, text.length);
  }

  private enter(element: Element): void {
    const { draft, level: parent } = this;
    const tag = element.localName;
    if (SKIPPED.has(tag)) return;
    const style = styleOf(element);
    const computed = style.display;
    const seen = parent ? sightOf(element, style, computed, parent.sight) : sight(element);
    if (seen === "gone" && tag !== "input") return;
    // Text that is put away for screen readers does not break the line that it stands in.
    const display = seen === "clipped" && (parent?.sight === seen || isOutOfFlow(style)) ? "inline" : computed;
    const formula = formulaAt(element, tag, display, seen);
    if (formula) {
      this.formula(formula);
      return;
    }
    const role = roleOf(element);
    const resumed = this.aboveStart.has(element);
    this.separate(tag === "br" ? "block" : display);

    let spokenFor = parent?.spokenFor;
    if (isControlRole(role) && !resumed) {
      const name = this.control(element, role, seen);
      if (!mayHoldControls(element, role)) {
        this.separate(display);
        return;
      }
      if (role !== "listbox") spokenFor = name ?? spokenFor;
    } else if (tag === "input" || tag === "br" || (seen === "shown" && writeEmbedded(draft, element, role, parent)))
      return;
    else if (tag === "label") spokenFor ??= nameTakenFrom(element as HTMLLabelElement);

    const pointer = isPointerCursor(style.cursor);
    const eligible = spokenFor === undefined && seen === "shown" && tag !== "body" && tag !== "html";
    const pointed = eligible && pointer && (!parent?.pointer || parent.delegates);
    const children = childrenInOrder(element, display);
    const delegates =
      eligible &&
      children.length > 1 &&
      !isControlRole(role) &&
      holdsLikeItems(element) &&
      (pointed || invitesClicks(element));
    const level: Level = {
      element,
      parent,
      style,
      role,
      display,
      sight: seen,
      children,
      next: resumed
        ? children.findIndex((child) => child === this.span.from || this.aboveStart.has(child as Element))
        : 0,
      spokenFor,
      code: tag === "pre" || (parent?.code ?? false),
      pointer,
      pointed: pointed && !delegates,
      delegates,
      position: 0,
      size: draft.size,
      controls: draft.controls,
      split: resumed || this.aboveEnd.has(element) || tag === "body" || tag === "html",
      suffix: "",
      closing: "",
      columns: undefined,
      cells: eligible ? drawnCells(element, display, children) : undefined,
      rowStart: undefined,
      depth: (parent?.depth ?? 0) + (role === "listitem" ? 1 : 0),
      showsText: undefined,
    };
    if (parent && (tag === "td" || tag === "th") && isRow(parent))
      draft.add(CELL_END.repeat(blanksBefore(element as HTMLTableCellElement, parent)));
    if (seen === "shown" && display !== "inline") enclose(draft, level, resumed);
    if (eligible && !resumed && (role === "group" || role === "radiogroup")) caption(draft, element);
    level.position = draft.position;
    // This stays in front of a container that proves too long to become one control.
    draft.add(level.pointed && !resumed ? `${writeClickable(element, "", false)} ` : "");
    if (eligible) decorate(draft, level);
    this.level = level;
  }

  private formula({ text, display }: Formula): void {
    this.separate(display);
    if (this.level?.spokenFor === undefined) this.draft.add(text, text.length);
    this.separate(display);
  }

  /** Writes a control, and returns its name. One that only repeats the control around it is left out. */
  private control(element: Element, role: string, seen: Sight): string | undefined {
    if (!isUsable(element, role, seen)) return undefined;
    const name = nameOf(element, role);
    if (!name && role === "link" && isNowhere(element)) return undefined;
    if (!isFieldRole(role) && name === this.level?.spokenFor) {
      const around = this.controlAround();
      if (around && (!isNativeField(element) || (isCheckRole(role) && isCheckRole(around.role)))) return name;
    }
    if (isFieldRole(role)) this.draft.dropCaption(name);
    const written = writeControl(element, role, name, this.span.allOptions);
    this.draft.add(role === "link" ? written : ` ${written} `, role === "link" ? name.length + 6 : written.length - 12);
    this.draft.controls++;
    return name;
  }

  private controlAround(): Level | undefined {
    for (let { level } = this; level; level = level.parent) if (isControlRole(level.role)) return level;
    return undefined;
  }

  private exit(level: Level): void {
    const { parent } = level;
    this.level = parent;
    if (level.suffix) this.draft.append(level.suffix, level.position);
    const marker = this.markerOf(level);
    fold(this.draft, level, marker);
    leadItem(this.draft, level, marker);
    if (level.closing) this.draft.add(level.closing);
    const order = level.role === "columnheader" && level.sight === "shown" && level.element.ariaSort;
    if (order === "ascending" || order === "descending") this.draft.add(` (sorted ${order})`, 18);
    if (isCell(level) && (isRow(parent) || isRow(parent?.parent) || isRow(parent?.parent?.parent)))
      this.draft.add(CELL_END);
    this.separate(level.display);
  }

  /** What comes between an element and its neighbours. */
  private separate(display: string): void {
    if (display === "inline" || display === "contents") return;
    if (isBlock(display)) this.draft.break();
    else this.draft.space();
  }
}

function mayHoldControls(element: Element, role: string): boolean {
  if (isNativeField(element) || isEditor(element)) return false;
  if (role === "listbox" || shadowOf(element)) return true;
  return element.firstElementChild !== null && element.querySelector(CONTROL_SELECTOR) !== null;
}

/** The name of a label's control, if the view shows that control under the label's text. */
function nameTakenFrom(label: HTMLLabelElement): string | undefined {
  const { control } = label;
  if (!control || (control.matches("[aria-label],[aria-labelledby]") && givenName(control) !== textOf(label)))
    return undefined;
  const role = roleOf(control);
  return isControlRole(role) && isUsable(control, role, sight(control)) ? nameOf(control, role) : undefined;
}

function keepLayout(data: string, spacesToo: boolean): string {
  const text = withoutUnseen(data).replace(/\r\n?|[\v\f\u2028\u2029]/g, "\n");
  return spacesToo ? text.replaceAll("\t", "  ").replace(/[^\S\n]/g, KEPT_SPACE) : text.replace(/[^\S\n]+/g, " ");
}
