import { BridgeError } from "../../../src/protocol/errors";
import { quote, shorten } from "../../../src/protocol/text";

/** Key names as agents write them, turned into what Chrome expects of a US keyboard. */

export interface Key {
  key: string;
  code: string;
  windowsVirtualKeyCode: number;
  text?: string;
}

export interface Chord {
  held: Key[];
  modifiers: number;
  key: Key;
  /** On macOS the system, not the page, turns keys into editing commands, so they must be sent along. */
  commands: string[];
  clipboard?: "copy" | "cut" | "paste";
}

const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8];
export const MODIFIER_BITS: Record<string, number> = { Alt: ALT, Control: CONTROL, Meta: META, Shift: SHIFT };

const KEY_CODES: Record<string, number> = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Escape: 27, PageUp: 33, PageDown: 34 },
  ...{ End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Insert: 45, Delete: 46, Meta: 91 },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const NAMES = new Map([
  ...Object.keys(KEY_CODES).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({
    ctrl: "Control",
    cmd: "Meta",
    command: "Meta",
    option: "Alt",
    return: "Enter",
    esc: "Escape",
    del: "Delete",
  }),
  ...Object.entries({
    up: "ArrowUp",
    down: "ArrowDown",
    left: "ArrowLeft",
    right: "ArrowRight",
    space: " ",
    plus: "+",
  }),
]);

/** Each key's character, its shifted character, its code and its key code. */
const CHARACTER_KEYS: [string, string, string, number][] = [
  ...[..."abcdefghijklmnopqrstuvwxyz"].map((letter, at): [string, string, string, number] => [
    letter,
    letter.toUpperCase(),
    `Key${letter.toUpperCase()}`,
    65 + at,
  ]),
  ...[...")!@#$%^&*("].map((shifted, digit): [string, string, string, number] => [
    `${digit}`,
    shifted,
    `Digit${digit}`,
    48 + digit,
  ]),
  [" ", " ", "Space", 32],
  [";", ":", "Semicolon", 186],
  ["=", "+", "Equal", 187],
  [",", "<", "Comma", 188],
  ["-", "_", "Minus", 189],
  [".", ">", "Period", 190],
  ["/", "?", "Slash", 191],
  ["`", "~", "Backquote", 192],
  ["[", "{", "BracketLeft", 219],
  ["\\", "|", "Backslash", 220],
  ["]", "}", "BracketRight", 221],
  ["'", '"', "Quote", 222],
];

const MAC_COMMANDS: Record<string, string> = {
  "Meta+a": "selectAll",
  "Meta+z": "undo",
  "Meta+Shift+z": "redo",
  "Meta+y": "redo",
  "Meta+Backspace": "deleteToBeginningOfLine",
  "Alt+Backspace": "deleteWordBackward",
  "Alt+Delete": "deleteWordForward",
};
const MAC_MOVES: Record<string, string> = {
  "Meta+ArrowLeft": "moveToLeftEndOfLine",
  "Meta+ArrowRight": "moveToRightEndOfLine",
  "Meta+ArrowUp": "moveToBeginningOfDocument",
  "Meta+ArrowDown": "moveToEndOfDocument",
  "Alt+ArrowLeft": "moveWordLeft",
  "Alt+ArrowRight": "moveWordRight",
};

function keyNamed(name: string, shifted: boolean): Key {
  const keyCode = Object.hasOwn(KEY_CODES, name) ? KEY_CODES[name] : undefined;
  if (keyCode)
    return {
      key: name,
      code: name in MODIFIER_BITS ? `${name}Left` : name,
      windowsVirtualKeyCode: keyCode,
      text: name === "Enter" ? "\r" : undefined,
    };
  const [, upper = name, code = "", windowsVirtualKeyCode = 0] =
    CHARACTER_KEYS.find((row) => row[0] === name || row[1] === name) ?? [];
  return { key: shifted ? upper : name, code, windowsVirtualKeyCode, text: shifted ? upper : name };
}

function canonical(part: string, mac: boolean): string {
  if (/^(mod|controlormeta)$/i.test(part)) return mac ? "Meta" : "Control";
  const name = NAMES.get(part.toLowerCase()) ?? /^(?:Key|Digit)(.)$/.exec(part)?.[1]?.toLowerCase() ?? part;
  if (Object.hasOwn(KEY_CODES, name) || [...name].length === 1) return name;
  throw new BridgeError(
    "invalid_arguments",
    `value: ${quote(shorten(part, 30))} is not a key. Write one key or chord, such as Enter or Control+a; for text, use type.`,
  );
}

function bitsOf(names: string[]): number {
  const unknown = names.find((name) => !(name in MODIFIER_BITS));
  if (unknown)
    throw new BridgeError(
      "invalid_arguments",
      `value: ${quote(unknown)} is not a modifier. Use Shift, Control, Alt or Meta.`,
    );
  return names.reduce((bits, name) => bits | (MODIFIER_BITS[name] ?? 0), 0);
}

export function parseModifiers(text: string, mac: boolean): number {
  return bitsOf(
    text
      .split(/[+,\s]+/)
      .filter(Boolean)
      .map((part) => canonical(part, mac)),
  );
}

function clipboardUse(name: string, modifiers: number): Chord["clipboard"] {
  const command = modifiers & (CONTROL | META);
  if (name === "Insert") return modifiers & SHIFT ? "paste" : command ? "copy" : undefined;
  if (name === "Delete") return modifiers === SHIFT ? "cut" : undefined;
  if (command && name === "v") return "paste";
  // With a further modifier, these are shortcuts of the page's own.
  return command && command === modifiers ? ({ c: "copy", x: "cut" } as const)[name] : undefined;
}

export function parseChord(text: string, mac: boolean): Chord {
  const parts = text === " " ? [text] : text.trim().split(/\s*\+\s*(?!$)/);
  let held = parts.map((part) => canonical(part, mac));
  let name = held.pop() ?? "";
  if (held.some((modifier) => modifier !== "Shift") && name.length === 1) name = name.toLowerCase();
  // An agent cannot know the system, and means the same by Control+a and Meta+a.
  if (/^[azy]$/.test(name))
    held = held.map((modifier) => (modifier === "Control" || modifier === "Meta" ? canonical("mod", mac) : modifier));
  const modifiers = bitsOf(held);
  const key = keyNamed(name, Boolean(modifiers & SHIFT));
  const spelled = (names: string[]): string => [...names.toSorted(), name].join("+");
  const move = MAC_MOVES[spelled(held.filter((modifier) => modifier !== "Shift"))];
  const command = MAC_COMMANDS[spelled(held)] ?? (move && modifiers & SHIFT ? `${move}AndModifySelection` : move);
  return {
    held: held.map((modifier) => keyNamed(modifier, false)),
    modifiers,
    key: modifiers & ~SHIFT ? { ...key, text: undefined } : key,
    commands: mac && command ? [command] : [],
    clipboard: clipboardUse(name, modifiers),
  };
}

/** The keystroke that types one character. */
export function chordFor(character: string): Chord {
  const name = { "\n": "Enter", "\t": "Tab" }[character] ?? character;
  const shifted = CHARACTER_KEYS.some(([plain, upper]) => upper === name && plain !== name);
  return { held: [], modifiers: shifted ? SHIFT : 0, key: keyNamed(name, false), commands: [] };
}
