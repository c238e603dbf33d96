import { BridgeError } from "../../src/protocol/errors";
import { letters, quote, shorten } from "../../src/protocol/text";
import { clean } from "../shared/escape";
import type { NodeKey } from "../shared/marks";
import { secretFieldError } from "../shared/secret-field";
import { chosenIn } from "./choices";
import { checkedState, describe, editorText, isDisabled, optionLabel, refuse, shownValue } from "./controls";
import { closest, contains, focusedElement, lineage, shadowOf } from "./dom";
import { givenName, referencedBy, textOf } from "./names";
import { keyOf } from "./nodes";
import { isCheckRole, isControl, isEditor, isFieldRole, isNativeField, roleOf } from "./roles";
import { isSecret } from "./secrets";
import { standInFor } from "./stand-in";

/** How a control takes a value: typed, set as its picker would, toggled, stepped by keys, chosen from a list, or typed and chosen several times over. */
export type FieldKind = "text" | "editor" | "picker" | "check" | "slider" | "list" | "tags";

export interface Field {
  key: NodeKey;
  kind: FieldKind;
  role: string;
  description: string;
  value: string;
  /** The options that it shows as picked. */
  chosen: string[];
  /** The target itself is a one-line field that takes typing. */
  isTextBox: boolean;
  /** It offers options for what is typed. */
  suggests: boolean;
  /** A code editor that would indent and close brackets in typed text, and takes pasted text as it is. */
  prefersPaste: boolean;
}

const PICKER_FORMATS: Record<string, string> = {
  date: "a date such as 2027-01-31",
  time: "a time such as 14:30",
  "datetime-local": "a date and time such as 2027-01-31T14:30",
  month: "a month such as 2027-01",
  week: "a week such as 2027-W05",
  color: "a colour such as #336699",
  range: "a number",
};
/** Sign-in forms keep autofill out with a `readonly` that the focus lifts. A select's input asks for no keyboard. */
const READ_ONLY =
  ':is(input,textarea)[readonly]:not([onfocus*="readonly" i]),[aria-readonly="true"],[role=combobox][inputmode=none]';
const CAPTION_LEVELS = 4;
const INNER_FIELDS = "input:not([type=hidden]),textarea,select,[contenteditable],[role]";

function kindOf(element: Element): FieldKind | undefined {
  const role = roleOf(element);
  if (element instanceof HTMLSelectElement) return "picker";
  if (isCheckRole(role) || element.hasAttribute("aria-pressed")) return "check";
  if (element instanceof HTMLInputElement && element.type in PICKER_FORMATS) return "picker";
  if (isNativeField(element))
    return isFieldRole(role) ? (element.localName === "input" ? "text" : "editor") : undefined;
  if (isEditor(element) || (element as { editContext?: unknown }).editContext) return "editor";
  if (role === "slider" || role === "spinbutton") return "slider";
  return role === "combobox" ||
    role === "listbox" ||
    role === "radiogroup" ||
    element.getAttribute("aria-haspopup") === "listbox"
    ? "list"
    : undefined;
}

function fieldsInside(element: Element): Element[] {
  const hosts = [element, ...element.querySelectorAll("*")];
  const scopes = [element, ...hosts.flatMap((host) => shadowOf(host) ?? [])];
  return scopes
    .flatMap((scope) => [...scope.querySelectorAll(INNER_FIELDS)])
    .filter((inner) => kindOf(inner) && (inner.checkVisibility() || standInFor(inner)));
}

/** The field that a target means: itself, its label's control, the editor around it, or the one field inside it. */
export function fieldAt(target: Element): Element | undefined {
  const kind = kindOf(target);
  if (kind && kind !== "list") return target;
  const around =
    closest(target, isEditor) ??
    (closest(target, (above) => above instanceof HTMLLabelElement) as HTMLLabelElement | undefined)?.control;
  if (around && !kind && (kindOf(around) || !shadowOf(around))) return around;
  const inside = fieldsInside(kind ? target : (around ?? target));
  if (kind) return inside.find((inner) => kindOf(inner) === "text") ?? target;
  return inside.length === 1 ? inside[0] : undefined;
}

function fieldLabelledBy(label: Element): Element | undefined {
  // Chrome ties a label only to its own kinds of field.
  const [meant] = label instanceof HTMLLabelElement ? referencedBy(label, "for") : [];
  if (meant && kindOf(meant)) return meant;
  const named = (label.getRootNode() as ParentNode).querySelectorAll("[aria-labelledby]");
  const fields = [...named].filter((field) => kindOf(field) && referencedBy(field, "aria-labelledby").includes(label));
  return fields.length === 1 ? fields[0] : undefined;
}

/** The nameless field that comes next after a caption, with no other field beside the two, nor text unless it is a label. */
function fieldAfter(caption: Element): Element | undefined {
  const pair = lineage(caption)
    .take(CAPTION_LEVELS)
    .find((around) => fieldsInside(around).length);
  const [field, other] = pair ? fieldsInside(pair) : [];
  if (!pair || !field || other || givenName(field) || isControl(caption)) return undefined;
  const follows = caption.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING;
  const [all, own] = [letters(textOf(pair)), letters(textOf(caption))];
  const isItsCaption = caption.closest("label") ? all.startsWith(own) : all === own;
  return follows && isItsCaption ? field : undefined;
}

export function readField(element: Element): string {
  if (isSecret(element)) return "";
  if (kindOf(element) === "check") return checkedState(element);
  if (kindOf(element) === "slider") return element.getAttribute("aria-valuenow") ?? "";
  const value = shownValue(element, isFieldRole(roleOf(element)) ? roleOf(element) : "combobox");
  // A code editor's hidden field holds little or none of the text that is drawn beside it.
  const drawn = kindOf(element) === "editor" && standInFor(element);
  return drawn ? editorText(drawn as HTMLElement).replace(/^\d+$\n?/gm, "") : value;
}

function isTextBox(element: Element): boolean {
  return kindOf(element) === "text" && !element.matches(READ_ONLY);
}

/** Refuses a field that cannot take `value`. */
export function inspectField(target: Element, value: string): Field {
  const element = fieldAt(target) ?? fieldLabelledBy(target) ?? fieldAfter(target) ?? target;
  const kind = kindOf(element);
  if (isSecret(element)) throw secretFieldError(describe(element));
  if (element instanceof HTMLInputElement && element.type === "file")
    throw new BridgeError("invalid_arguments", `${describe(element)} takes files: use bb_upload.`);
  // Typed there, "abc" would empty the field and "1,5" would become 15.
  if (element.matches("input[type=number]") && !Number.isFinite(Number(value)))
    throw new BridgeError("invalid_arguments", `value: ${describe(element)} takes a number, such as 1234.5.`);
  if (!kind) refuse(element, "is not a field. Target the field itself, or click this.");
  const readOnly = element.matches(READ_ONLY);
  const hasOptions = roleOf(element) === "combobox" || (readOnly && element.ariaHasPopup === "listbox");
  const suggests = hasOptions && !(element as HTMLInputElement).list;
  if (readOnly && !suggests) refuse(element, "is read-only. If it opens a picker, click it.");
  const takesTags = suggests && kind === "text" && value.trim().includes("\n");
  return {
    key: keyOf(element),
    kind: readOnly ? "list" : takesTags ? "tags" : kind,
    role: roleOf(element),
    description: describe(element),
    value: readField(element),
    chosen: suggests || kind === "list" ? chosenIn(element) : [],
    isTextBox: isTextBox(target),
    suggests,
    prefersPaste:
      kind === "editor" && !isEditor(element) && (!isNativeField(element) || standInFor(element) !== undefined),
  };
}

/** Most fields are, so the worker makes ready for one before it knows. */
export function refuseUnlessTextBox(element: Element): void {
  if (!isTextBox(element)) throw new BridgeError("not_actionable", "");
}

/** Puts the caret in a field: over all its text, at its end, or where it already is. */
export function focusField(target: Element, selectAll: boolean): void {
  const element = (fieldAt(target) ??
    closest(target, (above) => (above as HTMLElement).tabIndex >= 0 || above.hasAttribute("tabindex")) ??
    target) as HTMLElement;
  const wasFocused = contains(element, focusedElement());
  element.focus({ preventScroll: true });
  if (!contains(element, focusedElement()) && element !== document.body)
    refuse(element, "does not take the keyboard's focus.");
  if (element instanceof HTMLInputElement && selectAll) element.select();
  // An editor that has only just got the focus may not yet answer the keys that select all.
  else if (selectAll && isEditor(element)) getSelection()?.selectAllChildren(element);
  else if (!wasFocused && kindOf(element) && !selectAll) getSelection()?.modify("move", "forward", "documentboundary");
}

function announce(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

function findOption(select: HTMLSelectElement, wanted: string): HTMLOptionElement {
  const options = [...select.options].filter(({ hidden }) => !hidden);
  const label = clean(wanted).trim();
  const option =
    options.find((candidate) => optionLabel(candidate) === label) ??
    options.find(({ value }) => value === wanted) ??
    options.find((candidate) => optionLabel(candidate).toLowerCase() === label.toLowerCase());
  if (option && isDisabled(option)) refuse(select, `has the option ${quote(label)} disabled.`);
  if (option) return option;
  const near = options.filter((candidate) => optionLabel(candidate).toLowerCase().includes(label.toLowerCase()));
  const listed = (near.length ? near : options).slice(0, 10).map((candidate) => quote(optionLabel(candidate)));
  throw new BridgeError(
    "not_found",
    `${describe(select)} has no option ${quote(shorten(label, 80))}. Among its options: ${listed.join(", ")}.`,
  );
}

/** The options of a list box are drawn in the page. Those of a secret one are left to `selectOptions`, which refuses. */
export function isClickableOption(element: Element): boolean {
  const select = element instanceof HTMLOptionElement && element.closest("select");
  return select ? element.getClientRects().length > 0 && !isSecret(select) : false;
}

export function selectOptions(select: HTMLSelectElement, chosen: HTMLOptionElement[]): void {
  if (isSecret(select)) throw secretFieldError(describe(select));
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = chosen.includes(option);
  announce(select);
}

/** Sets a control whose own picker cannot be driven, with the events that it would send. Returns the value meant. */
export function pick(element: Element, value: string): string {
  if (element instanceof HTMLSelectElement) {
    const names = element.multiple ? value.split(/\r?\n/).filter(Boolean) : [value];
    const chosen = names.map((name) => findOption(element, name));
    selectOptions(element, chosen);
    return chosen
      .sort((one, other) => one.index - other.index)
      .map(optionLabel)
      .join("\n");
  }
  const input = element as HTMLInputElement;
  const trial = Object.assign(document.createElement("input"), { type: input.type, value: value.trim() });
  const valid =
    input.type === "range"
      ? value.trim() && Number.isFinite(Number(value))
      : input.type === "color"
        ? /^#[\da-f]{6}$/i.test(value.trim())
        : trial.value || !value;
  if (!valid)
    throw new BridgeError("invalid_arguments", `value: ${describe(input)} takes ${PICKER_FORMATS[input.type]}.`);
  input.focus({ preventScroll: true });
  input.value = value.trim();
  announce(input);
  return input.type === "range" ? String(Number(value)) : trial.value;
}
