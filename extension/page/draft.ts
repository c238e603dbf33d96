import { quote } from "../../src/protocol/text";
import { CLOSE, finishLine, OPEN } from "../shared/escape";

/** How many blank pieces may lie between a caption and its field. */
const CAPTION_REACH = 24;

/** A view being written: pieces of text, in which "\n" breaks a line. A stretch can be rewritten until it is taken. */
export class Draft {
  /** Roughly the characters written so far, never more. */
  size = 0;
  /** How many controls have been written. */
  controls = 0;
  private parts: string[] = [];
  /** How many parts have been taken, so that positions stay valid. */
  private taken = 0;
  private lastLed = -1;

  get position(): number {
    return this.taken + this.parts.length;
  }

  add(text: string, size = 0): void {
    this.parts.push(text);
    this.size += size;
  }

  /** Adds to the last text that was written since `position`, on its line. */
  append(text: string, position: number): void {
    const last = this.parts.findLastIndex((part, at) => part.trim() || at + this.taken <= position);
    this.parts.splice(last + 1, 0, text);
  }

  /** Rewrites the start of the first line since `position`, unless that has been taken. */
  lead(position: number, rewrite: (start: string) => string): void {
    if (this.isTaken(position)) return;
    for (let at = position - this.taken; at < this.parts.length; at++) {
      const part = this.parts[at] ?? "";
      if (!part.trim()) continue;
      this.parts[at] = part.replace(/\S.*/, rewrite);
      this.lastLed = position;
      return;
    }
  }

  isTaken(position: number): boolean {
    return position < this.taken;
  }

  isLedSince(position: number): boolean {
    return this.lastLed > position;
  }

  get atLineStart(): boolean {
    return this.parts[this.parts.length - 1] === "\n";
  }

  get endsInWord(): boolean {
    return /[A-Za-z\d]/.test(this.parts.findLast(Boolean)?.at(-1) ?? "");
  }

  break(): void {
    if (!this.atLineStart) this.parts.push("\n");
  }

  space(): void {
    if (!this.atLineStart) this.parts.push(" ");
  }

  /** The lines written since `position`, unescaped. */
  linesSince(position: number): string[] {
    const text = this.parts.slice(position - this.taken).join("");
    if (!text.includes("\n")) return text.trim() ? [text.trim()] : [];
    return text.split("\n").flatMap((line) => line.trim() || []);
  }

  rewriteSince(position: number, text: string): void {
    this.parts.length = position - this.taken;
    this.parts.push(text);
    this.lastLed = Math.min(this.lastLed, position);
  }

  /** Drops what was just written if it only repeats the name of the field that follows. */
  dropCaption(name: string): void {
    const says = (part: string): boolean => Boolean(part.trim()) && !part.includes('\u0002 clickable ""');
    const at = this.parts.findLastIndex((part, index) => says(part) || index < this.parts.length - CAPTION_REACH);
    const text = this.parts[at]?.trim() ?? "";
    const asClickable = text.endsWith(`\u0002 clickable ${quote(name)}${CLOSE}`) && text.lastIndexOf(OPEN) === 0;
    if (name && (text === name || asClickable)) this.parts[at] = "";
  }

  takeLines(): string[] {
    const lines = this.parts.join("").split("\n");
    this.taken = this.position;
    this.parts = [];
    return lines.map(finishLine).filter(Boolean);
  }
}
