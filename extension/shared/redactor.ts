import { namesSecret } from "./secret-words";

export const MASK = "•••";

export interface Secret {
  /** Tells a field's new value from another field's. */
  field: string;
  value: string;
  /** The name under which a form submits it. */
  name?: string;
  /** Picked from a list, such as an expiry month: it says nothing where it stands alone. */
  common?: boolean;
}

/** From this length a value is hidden even inside a word. A shorter one would blank out unrelated text. */
const ANYWHERE_LENGTH = 6;
const WORD_LENGTH = 4;
const CAPTIONED_LENGTH = 3;
/** Past this length, as in a pasted key, a value is looked for in fewer forms, and in runs without white space. */
const THOROUGH_LENGTH = 1000;
const LONG_RUN = /\S{8,100}/gu;
const MAX_LENGTH = 10_000;
const KEPT = 100;
const KEPT_OF_A_FIELD = 10;
const CAPTION_REACH = 40;

/** The time that a pattern takes to compile grows much faster than its length, so a long value is matched in parts. */
const PART_LENGTH = 24;

const DIGIT_GAP = String.raw`(?:[ -/:-@[-^{-~\xa0]{1,3}|%20)?`;
/** What a view or a reading puts between characters that are drawn one by one: lines, cells, list marks. */
const SLOT_GAP = String.raw`(?:[\s|·*–—-]|\\[n-])`;
const CODE = /^[a-z\d]{4,20}$/i;
const WORD_START = String.raw`(?:(?<=%[\da-f]{2}|\\[nt])|(?<![a-z\d\xc0-\u024f]|\d\.))`;
const WORD_END = String.raw`(?![a-z\d\xc0-\u024f]|\.\d)`;
/** Where a text was shortened, perhaps in the middle of an escape. */
const CUT = String.raw`(?:[%\\][%\w]{0,8})?(?=…)`;
/** Marks, and the words that a view puts round a control. A password may well be "secret". */
const OWN_WORDS = /(\u0001[^\u0002]*\u0002(?: [a-z]+ )?|" secret(?: filled)?(?=[ \]]))/;
/** Fields of a page script's answer that hold our own words. */
export const OWN_FIELDS = new Set(["document", "code", "kind", "outcome"]);
const NODE_KEY = /^[a-z\d]{1,7}\.\d+$/;

/** One character as it is, or as JSON, Markdown, an address or HTML would escape it. */
function spellings(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const percent = [...new TextEncoder().encode(character)].map((byte) => `%(?:25)?0?${byte.toString(16)}`);
  const codes = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const units = codes.map((code) => String.raw`\\\\?u${code}`);
  // As `escape` and forms in Latin-1 write it.
  const legacy = codes.map((code) => `%(?:u${code}${code.startsWith("00") ? `|${code.slice(2)}` : ""})`);
  const itself = /\s/.test(character)
    ? String.raw`[\s+]|\\[nt]`
    : `\\\\{0,3}${codes.map((code) => `\\u${code}`).join("")}`;
  return String.raw`(?:${percent.join("")}|${units.join("")}|${character > "\x7f" ? `${legacy.join("")}|` : ""}&#?\w{2,8};|${itself})`;
}

function spelled(text: string): string {
  return [...text].map(spellings).join("");
}

function base64(text: string): string {
  return btoa(String.fromCharCode(...new TextEncoder().encode(text))).replace(/=+$/, "");
}

/** Patterns for the parts of a value. Shortening a text can leave the start of one before the ellipsis. */
function inParts(characters: string[]): string[] {
  const count = Math.ceil(characters.length / PART_LENGTH);
  const edge = (part: number): number => Math.round((part * characters.length) / count);
  return Array.from({ length: count }, (_, part) =>
    characters
      .slice(edge(part), edge(part + 1))
      .map((character, at) => (at < WORD_LENGTH ? character : `(?:${character}|${CUT})`))
      .join(""),
  );
}

/** A short code needs a gap at every place, or "12-25" would pass for one. */
function inSlots(code: string): string[] {
  const gap = `${SLOT_GAP}{${code.length < ANYWHERE_LENGTH ? 1 : 0},8}`;
  return CODE.test(code) ? [WORD_START + [...code].join(gap) + WORD_END] : [];
}

function patternsOf(secret: Secret): string[] {
  const { value, name, common } = secret;
  if (value.length > THOROUGH_LENGTH) {
    const start = value.slice(0, THOROUGH_LENGTH).replace(/\p{Cs}$/u, "");
    // The last run of a line may be too short to be looked for by itself.
    const runs = [...value.matchAll(LONG_RUN), ...value.matchAll(/\S{8}(?!\S)/gu)].map(([run]) => spelled(run));
    return [...patternsOf({ ...secret, value: start }), ...runs];
  }
  const submitted =
    name && name.length + value.length < 4 * PART_LENGTH
      ? [`(?<=(?:^|[?&])${spelled(name)}=)${spelled(value)}${WORD_END}`]
      : [];
  const digits = /^[\d -]+$/.test(value) ? value.replace(/\D/g, "") : undefined;
  const { length } = digits ?? value;
  if (common || length < WORD_LENGTH || /^20[2-4]\d$/.test(value)) return submitted;
  const slotted = inSlots(digits ?? value);
  if (length < ANYWHERE_LENGTH) return [...submitted, ...slotted, WORD_START + spelled(value) + WORD_END];
  // A view puts a space between parts that are drawn apart.
  const gap = digits ? DIGIT_GAP : " ?";
  const written = [...(digits ?? value)].map((character, at) => (at ? gap : "") + spellings(character));
  // A view collapses white space.
  const collapsed = /\s\s/.test(value) ? [[...value.replace(/\s+/g, " ")].map(spellings)] : [];
  return [...slotted, ...[written, ...collapsed, [...base64(value)].map(spellings)].flatMap(inParts)];
}

/** Holds what secret fields have held, in memory only, and hides it wherever text repeats it. */
export class Redactor {
  private secrets: Secret[] = [];
  private patterns: RegExp[] | undefined;

  get known(): readonly Secret[] {
    return this.secrets;
  }

  /** Says whether this is news. A field's earlier values are kept, but not each keystroke on the way to one. */
  learn(typed: Secret): boolean {
    const secret = { ...typed, value: typed.value.trim().toWellFormed() };
    const { field, value } = secret;
    const earlier = this.secrets.filter((other) => other.field === field).reverse();
    const [last, before] = earlier;
    if (!value || value.length > MAX_LENGTH || last?.value === value) return false;
    const passing =
      last && (value.startsWith(last.value) || (last.value.startsWith(value) && before?.value.startsWith(last.value)));
    const staying = earlier
      .slice(passing ? 1 : 0)
      .filter((other) => other.value !== value)
      .slice(0, KEPT_OF_A_FIELD - 1);
    const others = this.secrets.filter((other) => other.field !== field || staying.includes(other));
    this.restore([...others, secret].slice(-KEPT));
    return true;
  }

  restore(known: Secret[]): void {
    this.secrets = known;
    this.patterns = undefined;
  }

  holds(value: string): boolean {
    return value.length >= WORD_LENGTH && this.secrets.some((secret) => secret.value === value && !secret.common);
  }

  /** Whether a secret field submits under this name. */
  isFieldName(name: string): boolean {
    return this.secrets.some((secret) => secret.name === name);
  }

  redact(text: string): string {
    if (!this.secrets.length) return text;
    // Splitting on a group puts our own words at the odd places.
    return text
      .split(OWN_WORDS)
      .map((part, at) => (at % 2 ? part : this.hideShort(this.hideWhole(part))))
      .join("");
  }

  /** A replacer or reviver for the JSON of a page script's answer. */
  readonly inAnswer = (name: string, value: unknown): unknown =>
    typeof value === "string" && !OWN_FIELDS.has(name) && !(NODE_KEY.test(value) && !this.holds(value))
      ? this.redact(value)
      : value;

  private hideWhole(text: string): string {
    this.patterns ??= [...new Set(this.secrets.flatMap(patternsOf))].map((source) => new RegExp(source, "gi"));
    // All are looked for before any is masked, since secrets can overlap.
    const found = this.patterns.flatMap((pattern) => (text.search(pattern) < 0 ? [] : [...text.matchAll(pattern)]));
    let masked = "";
    let end = 0;
    for (const { index, 0: match } of found.sort((one, other) => one.index - other.index)) {
      if (index > end || !masked) masked += text.slice(end, index) + MASK;
      end = Math.max(end, index + match.length);
    }
    return masked + text.slice(end);
  }

  /** A card's three digits are hidden where they stand alone or after their caption, and not in "123 Main Street". */
  private hideShort(text: string): string {
    const short = this.secrets.filter(({ value, common }) => value.length === CAPTIONED_LENGTH && !common);
    if (!short.some(({ value }) => text.includes(value))) return text;
    const pattern = new RegExp(
      `${WORD_START}(?:${short.map(({ value }) => spelled(value)).join("|")})${WORD_END}`,
      "gi",
    );
    return text.replace(pattern, (found, at: number) => {
      const before = text.slice(Math.max(0, at - CAPTION_REACH), at);
      const alone =
        /(^|[\n"=]|": ?)$/.test(before) && /^($|[\n"&\\,}])/.test(text.slice(at + found.length, at + found.length + 1));
      return alone || namesSecret(before) ? MASK : found;
    });
  }
}
