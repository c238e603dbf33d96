/** A number as a `list-style-type` writes it. */

const LATIN = "abcdefghijklmnopqrstuvwxyz";
const GREEK = "αβγδεζηθικλμνξοπρστυφχψω";
const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };
const LARGEST_ROMAN = 3999;

function lettered(number: number, alphabet: string): string {
  if (!number) return "";
  const { length } = alphabet;
  return lettered(Math.floor((number - 1) / length), alphabet) + alphabet.charAt((number - 1) % length);
}

function roman(number: number): string {
  const largest = Object.entries(ROMAN).find(([, worth]) => worth <= number);
  return largest ? largest[0] + roman(number - largest[1]) : "";
}

/** Digits stand in for any other style, and for a number that the style cannot write. */
export function numeral(number: number, type: string): string {
  const cased = (text: string): string => (type.startsWith("upper") ? text.toUpperCase() : text);
  if (type === "decimal-leading-zero") return `${number}`.padStart(2, "0");
  if (number < 1) return `${number}`;
  if (/^(lower|upper)-(alpha|latin)$/.test(type)) return cased(lettered(number, LATIN));
  if (/^(lower|upper)-roman$/.test(type) && number <= LARGEST_ROMAN) return cased(roman(number));
  return type === "lower-greek" ? lettered(number, GREEK) : `${number}`;
}
