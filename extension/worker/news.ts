import { byteLength, firstBytes } from "../../src/protocol/text";

const KEPT_BETWEEN_CALLS = 12;
/** Enough for a note from each step of the longest batch. */
const KEPT_OF_A_CALL = 250;
const COUNT_BYTES = 40;

/** A call is known by its signal. */
type Call = AbortSignal;

/** The notes that wait for a reply. Those of a running call wait for its own. */
export class News {
  private notes: { line: string; call?: Call }[] = [];
  /** The running calls, and `undefined` for no call, with how many notes each has lost. */
  private readonly dropped = new Map<Call | undefined, number>([[undefined, 0]]);

  async during<T>(call: Call, work: () => Promise<T>): Promise<T> {
    this.dropped.set(call, 0);
    try {
      return await work();
    } finally {
      this.dropped.delete(call);
      for (const note of this.notes) if (note.call === call) note.call = undefined;
    }
  }

  isRunning(call: Call | undefined): boolean {
    return this.dropped.has(call);
  }

  add(line: string, source: Call | undefined): void {
    const call = this.isRunning(source) ? source : undefined;
    const fellows = this.notes.filter((note) => note.call === call);
    if (fellows.some((note) => note.line === line)) return;
    this.notes.push({ line, call });
    if (fellows.length < (call ? KEPT_OF_A_CALL : KEPT_BETWEEN_CALLS)) return;
    this.notes = this.notes.filter((note) => note !== fellows[0]);
    this.dropped.set(call, (this.dropped.get(call) ?? 0) + 1);
  }

  /** Takes back the lines that start so. */
  remove(start: string): void {
    this.notes = this.notes.filter(({ line }) => !line.startsWith(start));
  }

  count(start: string): number {
    return this.notes.filter(({ line }) => line.startsWith(start)).length;
  }

  /** The notes for a call's reply. Where not all fit in `bytes`, its own have first claim and the rest are counted. */
  take(call: Call, bytes: number, render: (line: string) => string): string {
    const [own, loose] = [call, undefined].map((owner) => this.notes.filter((note) => note.call === owner));
    let dropped = (this.dropped.get(call) ?? 0) + (this.dropped.get(undefined) ?? 0);
    let room = bytes - COUNT_BYTES;
    const shown = new Map<object, string>();
    for (const note of [...(own ?? []), ...(loose ?? [])]) {
      const line = shown.size ? render(note.line) : firstBytes(render(note.line), room - 1);
      const size = byteLength(line) + 1;
      if (size > room) dropped++;
      else {
        shown.set(note, line);
        room -= size;
      }
    }
    const lines = this.notes.flatMap((note) => shown.get(note) ?? []);
    this.notes = this.notes.filter((note) => note.call && note.call !== call);
    for (const owner of [call, undefined]) if (this.isRunning(owner)) this.dropped.set(owner, 0);
    return [...lines, ...(dropped ? [`[notes: ${dropped} more did not fit]`] : [])].join("\n");
  }
}
