/** Our own brackets, until `finishLine` has escaped the page's. */
export const OPEN = "\u0003";
export const CLOSE = "\u0004";
/** A space that is not collapsed. */
export const KEPT_SPACE = "\u0005";
/** Stands on both sides of text that is struck out. */
export const STRUCK = "~~";
/** Written after each cell, until its row is folded. */
export const CELL_END = "\u0006";
/** Starts a heading, a table's row or a fence of ours. The page's own text may start with "#" or "|" too. */
export const BLOCK = "\u0008";

/** Control characters, and the invisible ones that can hide or reorder text. */
const UNSEEN =
  /[\u0000-\u0008\u000e-\u001f\u007f-\u009f\u00ad\u200b\u202a-\u202e\u2060-\u2069\ufeff]|\udb40[\udc00-\udc7f]/g;

export function withoutUnseen(text: string): string {
  return text.replace(UNSEEN, "");
}

/** Page text on one line, with nothing invisible. */
export function clean(text: string): string {
  return withoutUnseen(text).replace(/\s{2,}|[^\S ]/g, " ");
}

const FORGERY = /\[(?=\s*e\d|[a-z ]+: |more:)|\](?=\(\s*e\d)|<(?=\s*\/?\s*(?:page|changes))|\\(?=\u0003)/gi;

/** A bracket of the page's that is still open where one of ours opens, and would seem to be that link's. */
const LEFT_OPEN = /\[(?=[^[\]\u0003\u0004]*\u0003)/g;

function entity(character: string): string {
  return character === "<" ? "&lt;" : `&#${character.charCodeAt(0)};`;
}

/** Writes as an entity each character that would start a control, a link, a note or a tag. The rest stays as it is. */
export function escapeText(text: string): string {
  return text.replace(FORGERY, entity);
}

export function linkText(name: string): string {
  if (!/[[\]<\\]|^e\d|^more:/i.test(name)) return name;
  // After our own bracket, the start of a name could itself pass for a control or a note.
  const text = escapeText(name).replace(/^(e(?=\d)|m(?=ore:))/i, entity);
  return text.replace(/[[\]\\]/g, "\\$&");
}

/** Escapes a line as a whole, because a page can spread a forgery over several nodes. */
export function finishLine(raw: string): string {
  // The end of a cell is left behind where a row was too long to fold.
  const line = raw.replace(/[ \u0006\u0008]{2,}|[\u0006\u0008]/g, " ").trim();
  if (!/[[\]<\u0003\u0005]/.test(line)) return line;
  return escapeText(line.replaceAll(KEPT_SPACE, " "))
    .replace(LEFT_OPEN, "\\[")
    .replaceAll(OPEN, "[")
    .replaceAll(CLOSE, "]")
    .trimEnd();
}

/** A line as a person reads it: links as their names, and no refs. */
export function plainText(line: string): string {
  return line
    .replace(/\[((?:\\.|[^[\]\\])*)\]\(\u0001[^\u0002]*\u0002\)/g, "$1")
    .replace(/\u0001[^\u0002]*\u0002 /g, "")
    .replace(/\\([[\]\\|"])/g, "$1");
}
