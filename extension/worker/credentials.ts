import { decodeBase64 } from "../shared/base64";
import { MASK, type Redactor } from "../shared/redactor";
import { CARD_WORDS, isCardNumber, namesSecret, words } from "../shared/secret-words";
import { textIn } from "./decoding";
import { SAID_OF_PASSWORDS } from "./password-prose";

/** Hides credentials in traffic and logs by what they are called or look like, where no secret field has shown them. */

const CREDENTIAL_NAMES =
  /secret|credential|cookie|authori[sz]ation|[cx]srf|sess(ion)? ?(id|key)|(api|access|private|subscription|functions|signing) ?key|saml ?re|token( \w+)?$|^(x )?(auth|sid|session|jwt|bearer|sig|pan|nonce)$|(signature|assertion|verifier|auth|exp(iry|iration)? ?(month|year))$/;
const HARMLESS_NAMES = /(page|continuation|sync|next) ?token|token (type|count|endpoint)|^access control|policy$/;
/** These name a credential only when the value looks like one: `code=US` and `key=name` are none. */
const VAGUE_NAMES = /^(code|key|ticket)$/;
const RANDOM_VALUE = /^(\d{6,8}|(?=.*\d)[\w%./+~=-]{16,})$/;

const JUDGED_KEPT = 5000;

const SHAPES = new RegExp(
  [
    String.raw`(?<=\b(?:Bearer|Basic) )(?=[\w.~+/-]*[\d=._-]|[a-zA-Z]{20})[\w.~+/-]{8,}=*`,
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
    String.raw`(?<=://)[^\s/?#@:"]{0,200}:[^\s/?#@"]{1,200}(?=@)`,
    String.raw`\b(?:[sr]k[_-](?:live|test|proj|ant)|gh[pousr]_|github_pat_|xox[abprs]-|glpat-|AKIA)[\w-]{16,}`,
  ].join("|"),
  "g",
);
const CARD_LIKE = /(?:(?<=%[\dA-F]{2})|(?<![\w.%-]))(?:\d{19}|\d{4}(?:(?:[ +-]|%20)?\d){10,12})(?![\w-]|\.\d)/g;
/** In either alphabet, perhaps escaped for an address. The parts of a JWT are left for `SHAPES`. */
const BASE64 = /(?<![\w+.%-])(?:[A-Za-z\d+/]{12,}|[\w-]{12,})(?:%2[BF][A-Za-z\d]*)*(?![\w+-]|\.\w)(?:=|%3D){0,2}/g;
/** A code as a widget with a box for each character keeps it. */
const CHARACTER_LIST = /(?<=\[)\s{0,20}("?)[A-Za-z\d]\1(?:,\s{0,20}\1[A-Za-z\d]\1){3,19}\s{0,20}(?=\])/g;
/** A date that is a secret beside a card's other data, and none on a coupon. */
const EXPIRY =
  /(?<="\w{0,20}exp(?:iry|iration|ires)?(?:_?date)?": ?)(?:"\d\d? ?\/ ?\d{2,4}"|\{(?:\s{0,20}"(?:month|year)": ?"?\d{1,4}"?,?){2}\s{0,20}\})/gi;
const BESIDE = 300;

const NAME = String.raw`[\p{L}_][\p{L}\d_.%$\[\]-]{0,80}`;
/** A value that is still open after this long is no credential, and looking further would take long. */
const UP_TO = "{1,4000}";

/** One way of writing a name and its value. It must end with the value. */
function pair(pattern: string): RegExp {
  return new RegExp(pattern, "gu");
}

/** A key of JSON that is itself inside a JSON string, an attribute or an address. */
const ESCAPED_KEY = String.raw`(?<mark>\\{1,7}"|&quot;|%22)(?<name>[\p{L}_][\p{L}\d_.$\[\]-]{0,80})\k<mark>(?::|%3A)(?:[ +]|%20)?`;

const IN_ADDRESS = [
  pair(String.raw`(?<=^|[?&#;\s"']|\\u0026)(?<name>${NAME})=(?<value>[^&#;?\s"'<>\\]+)`),
  // An address inside a parameter.
  pair(String.raw`(?<=%3F|%26)(?<name>[\w.-]{1,80})%3D(?<value>(?:(?!%26)[^&#\s"'<>\\])${UP_TO})`),
  pair(String.raw`${ESCAPED_KEY}\k<mark>(?<value>(?:(?!\k<mark>).)${UP_TO})`),
  pair(String.raw`${ESCAPED_KEY}(?<value>\d{3,40})`),
];
const UNQUOTED_JSON = pair(
  String.raw`(?<![\p{L}\d_-])(?<name>${NAME})"?: ?(?<value>\d{3,40}(?= ?[,}\n])|\["[^\]]{1,200}\])`,
);
/** Too like ordinary prose for any name but a secret's: "OTP: 4821" is masked and neither "auth: 1200ms" nor "OTP is 6-digit" is. */
const SHORT_IN_LOG = pair(
  String.raw`(?<![\p{L}\d_./-])(?<name>${NAME})(?::| =| is:?) (?!\d[\d+–-]{0,6} ?(?:digits?|char(?:acter)?s?)\b)(?<value>(?=[^\s"'\\<,;(]{0,40}\d)[^\s"'\\<,;()\[\]{}]{3,100})`,
);
/** A month, or a year in short. Under any other name, so small a number is a count. */
const EXPIRY_NUMBER = pair(
  String.raw`(?<![\p{L}\d_-])(?<name>[\w.]{0,40}[eE]xp\w{0,8}(?:[mM]onth|[yY]ear))(?:\\{0,7}"|&quot;)?: ?(?<value>\d{1,2})(?= ?[,}\n])`,
);
/** A word of letters is a password only where it ends the clause and is not what one says about a password. */
const WORD_IN_LOG = new RegExp(
  String.raw`(?<![\p{L}\d_./-])(?<name>pass(?:word|wd|phrase|code)|pwd)(?: is:?| was|:| =) (?!(?:${SAID_OF_PASSWORDS})(?!\p{L}))(?<value>\p{L}{4,64})(?=\.?(?:$|["\r\n]|\\n)|\. |(?<=(?:is|was):? \p{L}+)(?:[,;] | and | for ))`,
  "giu",
);
const IN_TEXT = [
  ...IN_ADDRESS,
  // JSON, an object as the console shows it, an assignment, or an attribute.
  pair(
    String.raw`(?<![\p{L}\d_-])(?<name>(?<=")[\p{L} ]{1,30}(?=")|${NAME})["']? ?[:=]\s{0,20}(?<mark>["'])(?<value>(?:\\.|(?!\k<mark>)[^\\\n])${UP_TO})`,
  ),
  UNQUOTED_JSON,
  EXPIRY_NUMBER,
  // A form's entries, a field's state, and a list of named values.
  pair(String.raw`(?<=\[|\], ?)\["(?<name>${NAME})", ?"(?<value>(?:\\.|[^"\\])${UP_TO})(?="\])`),
  pair(String.raw`"(?<name>${NAME})": ?\{\s{0,20}"value": ?"(?<value>(?:\\.|[^"\\])${UP_TO})`),
  pair(String.raw`"(?:name|key)": ?"(?<name>${NAME})",\s{0,20}"value": ?"(?<value>(?:\\.|[^"\\])${UP_TO})`),
  // A line of a log.
  pair(String.raw`(?<![\p{L}\d_-])(?<name>${NAME}):? (?<value>(?=[\w+/=-]{0,40}\d)[\w+/=-]{12,})`),
  SHORT_IN_LOG,
  WORD_IN_LOG,
  // A part of a multipart form.
  pair(String.raw`; name="(?<name>[^"]{1,80})"\r?\n\r?\n(?<value>[^\r\n]+)`),
  // XML, and HTML's hidden inputs and meta tags.
  pair(String.raw`<(?:\w{1,20}:)?(?<name>${NAME})(?: [^<>]{0,200})?>(?<value>[^<]+)`),
  pair(
    String.raw`\b(?:name|type|autocomplete)=["']?(?<name>${NAME})(?=["'\s])[^<>]{0,300}?\s(?:value|content)=["'](?<value>[^"']+)`,
  ),
];

function decoded(name: string): string {
  return new URLSearchParams(`n=${name}`).get("n") ?? name;
}

function judgeName(name: string): "secret" | "credential" | "vague" | "harmless" {
  const said = words(name).replaceAll(".", " ").trim();
  if (namesSecret(said)) return "secret";
  if (CREDENTIAL_NAMES.test(said) && !HARMLESS_NAMES.test(said)) return "credential";
  return VAGUE_NAMES.test(said) ? "vague" : "harmless";
}

/** A large body repeats a few names many times. */
const judged = new Map<string, ReturnType<typeof judgeName>>();

function kindOf(name: string): ReturnType<typeof judgeName> {
  if (judged.size > JUDGED_KEPT) judged.clear();
  const kind = judged.get(name) ?? judgeName(decoded(name));
  judged.set(name, kind);
  return kind;
}

function isCredential(name: string, value: string, secrets?: Redactor): boolean {
  if (/^(true|false|null)$/.test(value)) return false;
  const kind = kindOf(name);
  return (kind === "vague" ? RANDOM_VALUE.test(value) : kind !== "harmless") || Boolean(secrets?.isFieldName(name));
}

/** Goes first: masking the part of it that can be recognised would leave the rest to be decoded. */
function maskBase64(text: string, secrets?: Redactor): string {
  return text.replace(BASE64, (found) => {
    // Most candidates are names and ids, whereas text in base64 has a capital or more in every few characters.
    if (!/[A-Z].{0,3}[A-Z]/.test(found)) return found;
    const digits = found.replace(/%2B|-/g, "+").replace(/%2F|_/g, "/").replace(/=|%3D/g, "");
    const inside = digits.length % 4 === 1 ? undefined : textIn(decodeBase64(digits));
    return inside && maskText(inside, secrets) !== inside ? MASK : found;
  });
}

function maskPairs(text: string, patterns: RegExp[], secrets?: Redactor): string {
  const maskIn = (masked: string, pattern: RegExp): string =>
    masked.replace(pattern, (found, ...rest) => {
      const { name, value } = rest.at(-1) as { name: string; value: string };
      if (!isCredential(name, value, secrets) || (pattern === SHORT_IN_LOG && kindOf(name) === "credential"))
        return found;
      return (
        found.slice(0, -value.length) + (pattern === UNQUOTED_JSON || pattern === EXPIRY_NUMBER ? `"${MASK}"` : MASK)
      );
    });
  const plain = maskBase64(text, secrets);
  return patterns.reduce(maskIn, secrets?.redact(plain) ?? plain).replace(SHAPES, MASK);
}

function maskExpiry(date: string, at: number, text: string): string {
  const around = text.slice(Math.max(0, at - BESIDE), at + date.length + BESIDE);
  if (!CARD_WORDS.test(words(around)) && !around.match(CARD_LIKE)?.some(isCardNumber)) return date;
  return date.replace(/"?\d[\d /]*"?/g, `"${MASK}"`);
}

/** An address, or a text that may hold one. */
export function maskUrl(url: string, secrets?: Redactor): string {
  return maskPairs(url, IN_ADDRESS, secrets);
}

/** A body, a console message or an error. Mask before shortening: half a pair is not recognised. */
export function maskText(text: string, secrets?: Redactor): string {
  return maskPairs(text.replace(EXPIRY, maskExpiry), IN_TEXT, secrets)
    .replace(CARD_LIKE, (digits) => (isCardNumber(digits.replace(/\+|%20/g, "")) ? MASK : digits))
    .replace(CHARACTER_LIST, (list) => (secrets?.holds(list.replace(/\W/g, "")) ? `"${MASK}"` : list));
}

/** Cookies keep their names and attributes, and `Authorization` its scheme: those are what debugging needs. */
export function maskHeader(name: string, value: string, secrets: Redactor): string {
  if (/^cookie$/i.test(name)) return value.replace(/(^|; ?)([^=;]*=)?[^;]+/g, `$1$2${MASK}`);
  if (/^set-cookie$/i.test(name)) return value.replace(/^([^=;\n]*=)?[^;\n]*/gm, `$1${MASK}`);
  if (/authorization$/i.test(name)) return value.replace(/^([A-Za-z][\w-]{2,19} )?.*/s, `$1${MASK}`);
  return isCredential(name, value, secrets) || /-key$/i.test(name) ? MASK : maskText(value, secrets);
}
