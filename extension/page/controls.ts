import { BridgeError } from "../../src/protocol/errors";
import { letters, quote, shorten } from "../../src/protocol/text";
import { CLOSE, clean, finishLine, KEPT_SPACE, linkText, OPEN, withoutUnseen } from "../shared/escape";
import { aria } from "./aria";
import { builtIn, closest, forEveryRoot, hostOf, lineage } from "./dom";
import { hintFor, hintState } from "./hints";
import { memo } from "./memo";
import { givenName, nameOf, textOf } from "./names";
import { markOf } from "./nodes";
import { isCheckRole, isControlRole, isEditor, isFieldRole, isNativeField, roleOf } from "./roles";
import { isSecret, valueOfField } from "./secrets";

const OPTIONS_SHOWN = 8;
const BOUND = /^[\d.:TW-]{1,20}$/;
const STATE_CLASS = /(?:^|\s|\bis-|--)(active|selected|checked|on|disabled)(?=\s|$)/;
const NAMED_TYPES = new Set(["date", "time", "datetime-local", "month", "week", "color", "file"]);

export function isDisabled(element: Element): boolean {
  const isInsideDisabled = (inner: Element | undefined): boolean =>
    inner !== undefined && (inner.closest('[aria-disabled="true"]') !== null || isInsideDisabled(hostOf(inner)));
  return element.matches(":disabled") || isInsideDisabled(element) || aria(element, "ariaDisabled") === "true";
}

/** A switch that is built on a checkbox may cancel its clicks, and keep its state in `aria-checked` alone. */
const keptApart = new WeakSet<Node>();

export function watchSwitches(): void {
  const observer = new MutationObserver((records) => {
    for (const { target } of records) keptApart.add(target);
  });
  forEveryRoot((root) => observer.observe(root, { subtree: true, attributeFilter: ["aria-checked"] }));
}

export function checkedState(element: Element): string {
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio)$/.test(element.type)) {
    return aria(element, "ariaChecked") ?? aria(element, "ariaPressed") ?? "false";
  }
  const declared = keptApart.has(element) && element.role === "switch" && element.getAttribute("aria-checked");
  if (declared) return declared;
  return element.indeterminate ? "mixed" : String(element.checked);
}

const optionsByLabel = memo((select: HTMLSelectElement) => Map.groupBy(select.options, ({ label }) => label));

/** Different options of one name are told apart by their groups. */
export function optionLabel(option: HTMLOptionElement): string {
  const group = option.closest("optgroup");
  const select = group?.closest("select");
  const hasRival =
    select &&
    optionsByLabel(select)
      .get(option.label)
      ?.some(({ value }) => value !== option.value);
  return clean(hasRival ? `${option.label} (${group?.label})` : option.label).trim();
}

/** The text of an editor as it is drawn. Chrome writes a blank line between paragraphs, two for an empty block, and one for an empty editor. */
export function editorText(editor: HTMLElement): string {
  const text = editor.innerText.replaceAll("\u00a0", " ");
  const blankLines =
    (per: number) =>
    (_: string, more: string): string =>
      "\n".repeat(1 + Math.floor(more.length / per));
  if (editor.querySelector("p")) return text.replace(/\n\n(\n*)/g, blankLines(3)).replace(/\n+$/, "");
  const hasEmptyBlock = [...editor.querySelectorAll("div > br:only-child")].some(
    (br) => !br.parentElement?.textContent,
  );
  return (hasEmptyBlock ? text.replace(/\n((?:\n\n)+)/g, blankLines(2)) : text).replace(/\n+$/, "");
}

/** A field's value as the view shows it. Ask `isSecret` first. */
export function shownValue(element: Element, role: string): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join("\n");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map(({ name }) => name).join("\n");
  if (!isFieldRole(role)) return "";
  if (isNativeField(element)) return element.value;
  if (isEditor(element)) return editorText(element);
  if (role === "listbox") return "";
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? textOf(element);
}

function optionsOf(select: HTMLSelectElement, all: boolean): string {
  const options = [...select.options].filter(
    (option) => !option.hidden && !option.closest("option[disabled],optgroup[disabled]"),
  );
  const shown = all || options.length <= OPTIONS_SHOWN + 4 ? options : options.slice(0, OPTIONS_SHOWN);
  const rest = options.length - shown.length;
  return ` options=${shown.map((option) => quote(optionLabel(option))).join(",")}${rest ? ` +${rest} more` : ""}`;
}

function valueState(element: Element, role: string, allOptions: boolean): string {
  if (isSecret(element)) return valueOfField(element) ? " secret filled" : " secret";
  const value = shownValue(element, role);
  let state = value ? ` =${quote(withoutUnseen(value)).replaceAll(" ", KEPT_SPACE)}` : "";
  if (element instanceof HTMLSelectElement)
    state += (element.multiple ? " multiple" : "") + optionsOf(element, allOptions);
  if (element instanceof HTMLInputElement && NAMED_TYPES.has(element.type)) state += ` type=${element.type}`;
  if (role === "slider") {
    const bound = (side: string, usual: number): number =>
      Number(element.getAttribute(side) ?? element.getAttribute(`aria-value${side}`) ?? usual);
    state += ` min=${bound("min", 0)} max=${bound("max", 100)}`;
  } else if (element instanceof HTMLInputElement) {
    for (const side of ["min", "max"] as const) if (BOUND.test(element[side])) state += ` ${side}=${element[side]}`;
  }
  return state;
}

/** Many pages mark the chosen tab, size or day by a class alone. */
function classState(element: Element): string | undefined {
  return STATE_CLASS.exec(element.getAttribute("class") ?? "")?.[1];
}

function isCurrent(element: Element): boolean {
  return (element.ariaCurrent ?? "false") !== "false";
}

function flags(element: Element, role: string): string {
  let state = "";
  const checked = checkedState(element);
  if (checked === "mixed") state += " mixed";
  else if (checked === "true") state += isCheckRole(role) || role === "option" ? " checked" : " pressed";
  const details = element.localName === "summary" && (element.parentElement as HTMLDetailsElement | null);
  const expanded = details ? String(details.open) : aria(element, "ariaExpanded");
  if (expanded === "true") state += " expanded";
  else if (expanded === "false") state += " collapsed";
  if (aria(element, "ariaSelected") === "true") state += " selected";
  if (isCurrent(element)) state += " current";
  const holdsValue = isFieldRole(role) || isCheckRole(role);
  const byClass = !holdsValue && classState(element);
  if (byClass && byClass !== "disabled" && !state && role !== "option") state = ` ${byClass}`;
  if (byClass === "disabled" || isDisabled(element)) state += " disabled";
  if (!holdsValue) return state;
  if (element.hasAttribute("readonly") || element.ariaReadOnly === "true") state += " readonly";
  if (element.hasAttribute("required") || element.ariaRequired === "true") state += " required";
  if (element.matches(":user-invalid") && !isSecret(element)) {
    state += ` invalid=${quote(clean((element as HTMLInputElement).validationMessage))}`;
  } else if (element.ariaInvalid === "true") state += " invalid";
  return state;
}

/** Without it, a tree's files would all seem to be in the last folder. */
function levelState(item: Element, role: string): string {
  if (role !== "treeitem") return "";
  const around = [...lineage(item)].map(roleOf);
  const count = (wanted: string): number =>
    around.slice(0, around.indexOf("tree")).filter((one) => one === wanted).length;
  const level = Number(item.ariaLevel) || Math.max(count("treeitem"), count("group") + 1);
  return level > 1 ? ` level=${level}` : "";
}

function addsTo(name: string, text: string): boolean {
  return letters(text).length > 1 && !letters(name).includes(letters(text));
}

/** Visible text that a label has displaced from the name. */
function displacedText(element: Element, role: string, name: string): string {
  if (isFieldRole(role) || !givenName(element)) return "";
  const text = textOf(element);
  return addsTo(name, text) ? text : "";
}

/** What else says what a control is: text that its name leaves out, or failing any name, its markup. */
function caption(element: Element, role: string, name: string): string {
  if (!name) return role === "listbox" ? "" : hintState(element, name);
  // It often gives the format that the field wants.
  const example = isFieldRole(role) && element.matches(":placeholder-shown") && element.getAttribute("placeholder");
  if (example) return addsTo(name, example) ? ` placeholder=${quote(shorten(clean(example).trim(), 60))}` : "";
  const displaced = displacedText(element, role, name);
  return displaced ? ` text=${quote(displaced)}` : hintState(element, name);
}

export function bracket(element: Element, role: string, name: string, state = ""): string {
  return `${OPEN}${markOf(element)} ${role} ${quote(name)}${state}${CLOSE}`;
}

/** `whole` says that its content is not written after it. */
export function writeClickable(element: Element, name: string, whole = true): string {
  return bracket(
    element,
    "clickable",
    name,
    flags(element, "clickable") + (whole ? caption(element, "clickable", name) : ""),
  );
}

/** Such as a pager's own page, and its "Next" on the last one. */
function linkState(link: Element): string {
  if (link.ariaDisabled === "true") return " (disabled)";
  if (isCurrent(link)) return " (current)";
  const item = link.parentElement;
  const word = classState(link) ?? (item?.localName === "li" && item.firstElementChild === link && classState(item));
  return word ? ` (${word})` : "";
}

export function writeControl(element: Element, role: string, name: string, allOptions = false): string {
  if (role === "link") {
    const more = displacedText(element, role, name) || hintFor(element, name);
    const text = name && more ? `${name}: ${more}` : name || more;
    return `${OPEN}${linkText(text)}${CLOSE}(${markOf(element)})${linkState(element)}`;
  }
  return bracket(
    element,
    role,
    name,
    valueState(element, role, allOptions) +
      flags(element, role) +
      levelState(element, role) +
      caption(element, role, name),
  );
}

/** An element as an error names it. */
export function describe(element: Element): string {
  const role = roleOf(element);
  if (isControlRole(role)) return finishLine(bracket(element, role, shorten(nameOf(element, role), 80)));
  const name = shorten(givenName(element) || (role === "iframe" ? nameOf(element, role) : textOf(element)), 80);
  return finishLine(bracket(element, role || builtIn(element, "localName"), name, hintState(element, name)));
}

/** The same with the text around it, which tells look-alikes apart. */
export function describeInContext(element: Element): string {
  const own = Math.max(element.textContent.trim().length, givenName(element).length);
  const around = closest(element, (ancestor) => (ancestor.textContent?.trim().length ?? 0) > own + 1);
  const context = around && around !== document.body && (around.textContent?.length ?? 0) < 2000 ? textOf(around) : "";
  return describe(element) + (context ? ` in ${quote(shorten(context, 80))}` : "");
}

export function refuse(element: Element, cause: string): never {
  throw new BridgeError("not_actionable", `${describe(element)} ${cause}`);
}
