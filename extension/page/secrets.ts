import { BridgeError } from "../../src/protocol/errors";
import { Redactor, type Secret } from "../shared/redactor";
import {
  BARE_CODE,
  CARD_WORDS,
  CODE_WAS_SENT,
  EXPIRY_WORDS,
  HARMLESS_WORDS,
  isCardNumber,
  namesSecret,
  words,
} from "../shared/secret-words";
import { focusedElement, forEveryRoot, lineage, roots } from "./dom";
import { forgetMemos, memo } from "./memo";
import { givenName, textOf } from "./names";
import { keyOf } from "./nodes";
import { listener, reportSecret } from "./report";
import { isEditor, isNativeField } from "./roles";
import { watchForSlots } from "./slots";
import { drawsDots } from "./styles";

/** The one judge of what is secret. Every reader and every input path asks it. */

const SECRET_AUTOCOMPLETE = /\b(current-password|new-password|one-time-code|cc-(number|csc|exp))/i;
const TEXT_TYPES = new Set(["text", "password", "tel", "number", "month", "search", "email", "url"]);
const NAMED_TYPES = new Set(["text", "tel", "number", "month", "textarea", "select-one"]);
const OFFERS_LIST = "[role=combobox],[aria-autocomplete=list],[aria-autocomplete=both],[type=search]";
const FIELDS = "input,textarea,select,[contenteditable]";
/** The most that one box of a split code or card number holds. */
const PART_LENGTH = 6;
/** Scripts of different versions speak these, so they must not change. A page that forges them only hides its own fields. */
const HEIR_EVENTS = { ask: "bb:which-secret", answer: "bb:secret" };

/** Once secret, always secret: "Show password" changes nothing. */
const known = new WeakSet<Element>();
/** For "Show" buttons that swap in a new field under the same id or name. */
const passwordNames = new Set<string>();
/** What this document's secret fields have held, which the page may repeat elsewhere. */
const redactor = new Redactor();
let reportedTo = listener();

export function valueOfField(element: Element): string {
  return isNativeField(element) ? element.value : ((element as HTMLElement).innerText ?? "").trim();
}

/** A caption that is not tied to its field: the short text just before it. */
function captionBefore(element: Element): string {
  for (const level of lineage(element).take(3)) {
    let before = level.previousSibling;
    while (before && !before.textContent?.trim() && !(before instanceof Element && before.matches(FIELDS))) {
      before = before.previousSibling;
    }
    if (!before) continue;
    if ((before.textContent?.length ?? 0) > 120) return "";
    if (!(before instanceof Element)) return before.textContent ?? "";
    return before.matches(`${FIELDS},a,button`) || before.querySelector(FIELDS) ? "" : textOf(before);
  }
  return "";
}

function purposeOf(element: Element): string {
  const purpose = element.getAttribute("autocomplete") ?? "";
  // Widgets that offer their own list claim to take a new password, which keeps Chrome's list away.
  return purpose === "new-password" && element.matches(OFFERS_LIST) ? "" : purpose;
}

const descriptions = memo((element: Element): string[] => {
  const attributes = ["name", "id", "placeholder", "title", "data-testid", "formcontrolname"];
  const caption = givenName(element) || captionBefore(element);
  return [caption, purposeOf(element), ...attributes.map((name) => element.getAttribute(name))]
    .map(words)
    .filter(Boolean);
});

/** The element's nearest ancestors, for as long as they hold no more than one small form. */
function surroundings(element: Element, levels: number): Element[] {
  const around = lineage(element).drop(1).take(levels);
  return [...around].filter((group) => group.getElementsByTagName("input").length <= 12);
}

function isBesideCard(element: Element): boolean {
  const isCardField = (other: Element): boolean =>
    descriptions(other).some((text) => CARD_WORDS.test(text) && namesSecret(text));
  return surroundings(element, 4).some((group) => [...group.querySelectorAll("input")].some(isCardField));
}

function followsSentCode(element: Element): boolean {
  return surroundings(element, 3).some(
    (group) => (group.textContent?.length ?? 0) < 600 && CODE_WAS_SENT.test(words(textOf(group))),
  );
}

function isNamedSecret(element: Element): boolean {
  const texts = descriptions(element);
  const named = texts.flatMap((text) => namesSecret(text) ?? []);
  // "PIN code" is a postal code where the field's other attributes say so.
  if (texts.some((text) => HARMLESS_WORDS.test(text))) return named.some((word) => !word.startsWith("pin"));
  if (named.length) return true;
  const expiry = texts.filter((text) => EXPIRY_WORDS.test(text));
  // A payment provider puts each field in a frame of its own, where only the format gives the expiry away.
  if (expiry.length)
    return (expiry.length > 1 && expiry.some((text) => /^mm ?\/ ?..$/.test(text))) || isBesideCard(element);
  return texts.some((text) => BARE_CODE.test(text)) && followsSentCode(element);
}

function isCodeBox(element: Element): boolean {
  if (!(element instanceof HTMLInputElement) || !TEXT_TYPES.has(element.type)) return false;
  return (
    element.maxLength === 1 ||
    (element.inputMode === "numeric" &&
      element.type !== "number" &&
      element.maxLength < 0 &&
      element.offsetWidth > 0 &&
      element.offsetWidth <= 1.2 * element.offsetHeight)
  );
}

/** One of a row of single-character boxes, or of several boxes under one secret caption. */
function isPartOfSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return false;
  const box = isCodeBox(element);
  if (!box && !(element.maxLength > 0 && element.maxLength <= PART_LENGTH)) return false;
  for (const group of surroundings(element, 3)) {
    const inputs = [...group.querySelectorAll("input")].filter(({ type }) => TEXT_TYPES.has(type));
    const parts = inputs.filter((other) => (box ? isCodeBox(other) : other.maxLength === element.maxLength));
    if (parts.length < (box ? 4 : 2)) continue;
    const texts = [
      words(givenName(group) || textOf(group).slice(0, 120) || captionBefore(group)),
      ...descriptions(parts[0] ?? element),
    ];
    if (texts.some((text) => HARMLESS_WORDS.test(text))) return false;
    return box || (parts.length === inputs.length && texts.some(namesSecret));
  }
  return false;
}

function looksSecret(element: Element): boolean {
  const type = isNativeField(element) ? element.type : isEditor(element) ? "textarea" : "";
  if (!TEXT_TYPES.has(type) && !NAMED_TYPES.has(type)) return false;
  if (type === "password") {
    rememberPassword(element);
    return true;
  }
  if (SECRET_AUTOCOMPLETE.test(purposeOf(element))) return true;
  if (passwordNames.has(`#${element.id}`) || passwordNames.has(`=${element.getAttribute("name")}`)) return true;
  if (drawsDots(getComputedStyle(element))) return true;
  if (element instanceof HTMLInputElement && isCardNumber(element.value)) return true;
  // "Show" may swap in a field that has nothing in common with the old one but its value.
  if (type === "text" && redactor.holds(valueOfField(element))) return true;
  return NAMED_TYPES.has(type) && (isNamedSecret(element) || isPartOfSecret(element));
}

function rememberPassword(element: Element): void {
  known.add(element);
  if (element.id) passwordNames.add(`#${element.id}`);
  if (element.getAttribute("name")) passwordNames.add(`=${element.getAttribute("name")}`);
}

function learn(secret: Secret): void {
  if (redactor.learn(secret)) reportSecret(secret);
}

/** The boxes of a split code or card number are sent, and shown again, as one. */
function learnJoined(part: Element): void {
  for (const group of surroundings(part, 3)) {
    const parts = [...group.querySelectorAll("input")].filter(
      (other) => other.value.length <= PART_LENGTH && (known.has(other) || looksSecret(other)),
    );
    if (parts.length > 1) {
      learn({ field: keyOf(group), value: parts.map(({ value }) => value).join("") });
      return;
    }
  }
}

export const isSecret = memo((element: Element): boolean => {
  if (!known.has(element) && !looksSecret(element)) return false;
  known.add(element);
  watchForSlots(element);
  const value = valueOfField(element);
  const common = element instanceof HTMLSelectElement;
  learn({ field: keyOf(element), value, name: element.getAttribute("name") ?? undefined, common });
  if (value && value.length <= PART_LENGTH && !common) learnJoined(element);
  return true;
});

function isFilled(field: Element): boolean {
  if (!(field instanceof HTMLSelectElement)) return Boolean(isNativeField(field) ? field.value : field.textContent);
  // A list always has a value. Its first is nobody's choice.
  return field.selectedIndex > 0;
}

const fieldsIn = memo((root: Document | ShadowRoot) => [...root.querySelectorAll(FIELDS)]);

/** The secret fields that hold something, in the document and the shadow roots met so far. */
export function filledSecrets(): Element[] {
  const fields = roots().flatMap(fieldsIn);
  return fields.filter((field) => isFilled(field) && isSecret(field) && valueOfField(field));
}

/** The document's redactor, and with it the worker's, brought up to date with what the fields hold now. */
export function currentRedactor(): Redactor {
  if (reportedTo !== listener()) for (const secret of redactor.known) reportSecret(secret);
  reportedTo = listener();
  filledSecrets();
  return redactor;
}

/** A reload of the extension leaves its old page script running, and only that knows which fields were revealed. */
function inheritSecretFields(root: Document | ShadowRoot): void {
  const inherit = ({ target }: Event): void => rememberPassword(target as Element);
  root.addEventListener(HEIR_EVENTS.answer, inherit, true);
  root.dispatchEvent(new Event(HEIR_EVENTS.ask));
  root.removeEventListener(HEIR_EVENTS.answer, inherit, true);
  root.addEventListener(HEIR_EVENTS.ask, () => {
    for (const field of root.querySelectorAll(FIELDS))
      if (known.has(field)) field.dispatchEvent(new Event(HEIR_EVENTS.answer));
  });
}

export function watchSecrets(): void {
  const observer = new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (oldValue?.toLowerCase() === "password") rememberPassword(target as Element);
    }
  });
  // The page may clear or remove a field, or leave, before we next look.
  const noteField = (event: Event): void => {
    forgetMemos();
    // From outside a closed shadow root, only the focus leads to the field.
    for (const field of [event.composedPath()[0], focusedElement()]) if (field instanceof Element) isSecret(field);
  };
  const noteAll = (): void => {
    forgetMemos();
    currentRedactor();
  };
  forEveryRoot((root) => {
    inheritSecretFields(root);
    observer.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
    root.addEventListener("formdata", noteAll, true);
    root.addEventListener("submit", noteAll, true);
  });
  addEventListener("input", noteField, true);
  addEventListener("focusin", noteField, true);
}

/** Frameworks copy a field's value into its attribute, where selectors could try it out letter by letter. */
export function refuseProbing(selector: string): void {
  if (
    /[\^$*~|]=/.test(selector) &&
    filledSecrets().some((field) => field.getAttribute("value")) &&
    /value|\\/i.test(selector)
  )
    throw new BridgeError("secret_field", "A secret field is filled, so a selector may not match parts of values.");
}
