import { byteLength } from "./text";

/** Chrome closes the native port on a larger message. */
const NATIVE_BYTES = 1024 * 1024;
/** A UTF-16 unit takes at most 6 bytes of JSON. */
const CHUNK_UNITS = 170_000;

/** The JSON of a message if Chrome takes it whole, or else that of its chunks. */
export function toChunks(json: string): string[] {
  if (byteLength(json) <= NATIVE_BYTES) return [json];
  const chunks: string[] = [];
  for (let start = 0; start < json.length;) {
    let end = start + CHUNK_UNITS;
    // Chrome would replace each half of a split surrogate pair.
    if ((json.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    chunks.push(JSON.stringify({ chunk: json.slice(start, end), last: end >= json.length }));
    start = end;
  }
  return chunks;
}

/** Returns a function that takes what Chrome has parsed, in order, and calls `deliver` with each whole message. */
export function joinChunks(deliver: (message: unknown) => void): (parsed: { chunk?: string; last?: boolean }) => void {
  let held = "";
  return (parsed) => {
    if (parsed.chunk === undefined) return deliver(parsed);
    const json = held + parsed.chunk;
    held = parsed.last ? "" : json;
    if (parsed.last) deliver(JSON.parse(json));
  };
}
