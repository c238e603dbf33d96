/**
 * Control characters that carry structure inside view lines. Page text is cleaned of all of them first,
 * so a page cannot write one.
 */

/** Names a DOM node across processes: its document's random key, a dot, and its number there. */
export type NodeKey = string;

/** Stands for a node until the worker gives it a ref. Only nodes that an agent is shown use up a ref. */
export function mark(key: NodeKey): string {
  return `\u0001${key}\u0002`;
}
export const MARKS = /\u0001([^\u0002]*)\u0002/g;

/** Ends the line of an iframe, whose own lines the worker puts after it. */
export const FRAME_LINE = "\u0007";

export function documentOf(key: NodeKey): string {
  return key.slice(0, key.indexOf("."));
}

export function firstKey(line: string): NodeKey {
  return line.slice(line.indexOf("\u0001") + 1, line.indexOf("\u0002"));
}

/** Ends the brackets of a large canvas. */
export const ON_CANVAS = " see it with bb_screenshot";
