import { internal } from "./aria";

const FIELD_ROLES = new Set("textbox searchbox combobox listbox slider spinbutton".split(" "));
const CHECK_ROLES = new Set("checkbox radio switch menuitemcheckbox menuitemradio".split(" "));
const PRESS_ROLES = new Set("button link menuitem option tab treeitem".split(" "));

/** A quick test for anything inside an element that may be a control. */
export const CONTROL_SELECTOR = "a[href],button,input,select,textarea,summary,iframe,[role],[contenteditable]";

const INPUT_ROLES: Record<string, string> = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

const TAG_ROLES = new Map(
  Object.entries({
    button: "button",
    dialog: "dialog",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    iframe: "iframe",
    img: "img",
    li: "listitem",
    meter: "meter",
    option: "option",
    progress: "progressbar",
    summary: "button",
    td: "cell",
    textarea: "textbox",
    th: "columnheader",
    tr: "row",
  }),
);

function holdsPage({ contentWindow, type, data }: HTMLObjectElement): boolean {
  return contentWindow !== null && !/pdf\b/i.test(type || data);
}

function nativeRole(element: Element): string {
  const tag = element.localName;
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (tag === "object") return holdsPage(element as HTMLObjectElement) ? "iframe" : "";
  if (tag === "input" && element instanceof HTMLInputElement)
    return INPUT_ROLES[element.type] ?? (element.list ? "combobox" : "textbox");
  if (tag === "select" && element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  return isEditor(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
}

/** Some menus give a role only to the items that run a command. */
function opensSubmenu(item: Element): boolean {
  return item.hasAttribute("aria-haspopup") && item.matches("[role=menu] > [tabindex]");
}

/** The ARIA role, or "" for none. A declared role cannot hide a native control or a frame. */
export function roleOf(element: Element): string {
  const native = nativeRole(element);
  const declared = element.getAttribute("role") ?? internal(element, "role");
  if (!declared) return native === "listitem" && opensSubmenu(element) ? "menuitem" : native;
  if (native === "iframe") return native;
  const role = /[a-z]+/.exec(declared.toLowerCase())?.[0] ?? "";
  if (isControlRole(native) && !isControlRole(role)) return native;
  // A text box cannot hold options: it opens a list of them.
  if (role === "listbox" && native === "textbox") return "combobox";
  // Some widgets give the role both to their input and to the box around it.
  if (role === "combobox" && element.querySelector("input[role=combobox]")) return "";
  return role === "none" || role === "presentation" ? "" : role;
}

/** The root of a rich-text editor. */
export function isEditor(element: Element): element is HTMLElement {
  const declared =
    element.hasAttribute("contenteditable") || (element.localName === "body" && document.designMode === "on");
  if (!declared || !(element as HTMLElement).isContentEditable) return false;
  return element === document.body || !element.parentElement?.isContentEditable;
}

export function isNativeField(element: Element): element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement {
  const tag = element.localName;
  return tag === "input" || tag === "textarea" || tag === "select";
}

export function isControlRole(role: string): boolean {
  return PRESS_ROLES.has(role) || FIELD_ROLES.has(role) || CHECK_ROLES.has(role);
}

/** Holds a value, which is no part of any name. */
export function isFieldRole(role: string): boolean {
  return FIELD_ROLES.has(role);
}

export function isCheckRole(role: string): boolean {
  return CHECK_ROLES.has(role);
}

export function isControl(element: Element): boolean {
  return isControlRole(roleOf(element));
}

export function headingLevel(element: Element): number {
  const level = Number(element.getAttribute("aria-level") ?? /^h(\d)$/.exec(element.localName)?.[1]);
  return level >= 1 && level <= 6 ? Math.floor(level) : 2;
}
