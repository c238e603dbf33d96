import { BridgeError, hasCode } from "../../../src/protocol/errors";
import { quote } from "../../../src/protocol/text";
import type { View } from "../../page/view";
import { escapeText } from "../../shared/escape";
import { FRAME_LINE, firstKey } from "../../shared/marks";
import type { Conversation } from "../conversation";
import type { OwnedTab } from "../ownership";
import { siteRules, unapprovedSite } from "../permissions";
import type { Frame } from "../tab/frames";
import { callPage, DocumentGone, despiteNavigation, frameInside, type PageNode } from "../tab/page-script";
import type { Tab } from "../tab/tab";
import { frameRefusal } from "../urls";
import type { Listing } from "./cursors";
import { shownTitle, shownUrl } from "./tab-line";

/** Puts the views of a tab's frames together into one. */

export const FRAME_END = "[end: iframe]";
const MAX_FRAME_DEPTH = 10;
const UNREADABLE = ["url_blocked", "navigation_failed", "not_actionable", "not_found", "too_large"] as const;

/** Why the conversation may not use a document at `url`, if that is so. */
export function addressBar(conversation: Conversation, url: string): string | undefined {
  const host = unapprovedSite(conversation, url);
  return (
    frameRefusal(url, siteRules(conversation)) ??
    (host && `The person has not approved ${host}. Opening it in a tab asks them.`)
  );
}

/** Why a frame may be neither read nor acted in, if that is so. */
export function frameBar(tab: Tab, frame: Frame): string | undefined {
  return tab.frames
    .lineage(frame)
    .map(({ url }) => addressBar(tab.conversation, url))
    .find(Boolean);
}

/** Throws unless the frame holds a page that the conversation may use. */
export function requireUsable(tab: Tab, frame: Frame): void {
  const bar = frameBar(tab, frame);
  if (bar) throw new BridgeError("url_blocked", bar);
  if (frame.failure)
    throw new BridgeError("navigation_failed", `${quote(shownUrl(frame.url))} did not load: ${frame.failure}.`);
}

/** What `linesOf` gives for the frame that an element holds, or a line that says why it gives nothing. */
export async function linesInside(
  tab: OwnedTab,
  owner: PageNode,
  linesOf: (frame: Frame) => Promise<string[]>,
): Promise<string[]> {
  try {
    const frame = await frameInside(tab, owner);
    return frame && tab.frames.lineage(frame).length <= MAX_FRAME_DEPTH ? await linesOf(frame) : [];
  } catch (error) {
    if (error instanceof DocumentGone) return ["[not shown: it is loading]"];
    if (hasCode(error, ...UNREADABLE)) return [`[not shown: ${escapeText(error.message)}]`];
    if (hasCode(error, "page_unresponsive") && !tab.health.obstacle()) return ["[not shown: it is not responding]"];
    throw error;
  }
}

/** Gives an inner frame's own text. */
type FrameTexts = (frame: Frame) => Promise<string>;

function frameTexts(tab: OwnedTab, allOptions = false): FrameTexts {
  return async (frame) => {
    requireUsable(tab, frame);
    const { text } = await callPage(tab, frame, "view", { allOptions });
    requireUsable(tab, frame);
    return text;
  };
}

/** The frames that earlier views came to are asked at once, and so are walked while the page around them is. */
function askedAhead(tab: OwnedTab, textOf: FrameTexts): FrameTexts {
  const met = tab.frames.all.values().filter(({ owner, scriptWorld }) => owner && scriptWorld);
  const asked = new Map(met.map((frame) => [frame, textOf(frame)]));
  for (const text of asked.values()) text.catch(() => {});
  return (frame) => asked.get(frame) ?? textOf(frame);
}

/** A frame's lines, with those of each frame inside it in their place. */
async function withFrames(tab: OwnedTab, frame: Frame, text: string, textOf: FrameTexts): Promise<string[]> {
  const lines = text ? text.split("\n") : [];
  if (!text.includes(FRAME_LINE)) return lines;
  const expanded = lines.map(async (line) => {
    if (!line.endsWith(FRAME_LINE)) return line;
    const key = firstKey(line.slice(line.lastIndexOf("\u0001")));
    const inner = await linesInside(tab, { frame, key }, async (inside) =>
      withFrames(tab, inside, await textOf(inside), textOf),
    );
    return [line.slice(0, -1), ...inner, FRAME_END];
  });
  return (await Promise.all(expanded)).flat();
}

/** The address is checked before and after, since the page can navigate in between. `ready` saves asking again. */
function viewOf(
  tab: OwnedTab,
  frame: Frame,
  options: { size?: number; target?: string; allOptions?: boolean },
  ready?: View,
): Promise<View> {
  const look = async (): Promise<View> => {
    requireUsable(tab, frame);
    const view = ready ?? (await callPage(tab, frame, "view", options));
    requireUsable(tab, frame);
    return view;
  };
  return options.target ? look() : despiteNavigation(tab, frame, look);
}

export function pageListing(tab: Tab, title: string, lines: string[]): Listing {
  const open = `<page tab=${tab.number} url=${quote(shownUrl(tab.url))} title=${quote(shownTitle(title))}>`;
  return { open, close: "</page>", lines, tab: tab.number };
}

export interface WholeView {
  title: string;
  document: string;
  url: string;
  lines: string[];
}

export async function wholeView(tab: OwnedTab, allOptions = false, ready?: View): Promise<WholeView> {
  const { main } = tab.frames;
  const viewing = viewOf(tab, main, { allOptions }, ready?.rest ? undefined : ready);
  const textOf = askedAhead(tab, frameTexts(tab, allOptions));
  const { title, text } = await viewing;
  return { title, document: main.document ?? "", url: tab.url, lines: await withFrames(tab, main, text, textOf) };
}

/** The view for a reply of `bytes`. Of a long page, no more is walked than the reply needs. */
export async function firstView(tab: OwnedTab, bytes: number, target?: PageNode, ready?: View): Promise<Listing> {
  const frame = target?.frame ?? tab.frames.main;
  const viewing = viewOf(tab, frame, { size: bytes, target: target?.key }, ready);
  const textOf = target ? frameTexts(tab) : askedAhead(tab, frameTexts(tab));
  const { title, text, rest, start, outline } = await viewing;
  const lines = await withFrames(tab, frame, text, textOf);
  const document = frame.document ?? "";
  if (!target) tab.baseline = rest ? undefined : { document, url: tab.url, lines: [...lines] };
  const listing = pageListing(tab, frame.parentId ? await callPage(tab, tab.frames.main, "title") : title, lines);
  if (start)
    tab.conversation.tell(
      undefined,
      "start",
      `at the ${start === "dialog" ? "open dialog" : "viewport"}; the top of the page comes last`,
    );
  if (!rest) return listing;
  const fetchRest = async (): Promise<string[]> => {
    await tab.wake();
    if (frame.document !== document)
      throw new BridgeError("stale_cursor", "The tab has left that page. Take a new bb_snapshot.");
    requireUsable(tab, frame);
    return withFrames(tab, frame, await callPage(tab, frame, "viewRest", rest), frameTexts(tab));
  };
  return { ...listing, outline, rest: fetchRest };
}
