import { quote, shorten } from "../../../src/protocol/text";
import { clean, escapeText } from "../../shared/escape";
import { maskUrl } from "../credentials";
import type { Tab } from "../tab/tab";

const URL_LENGTH = 300;
const TITLE_LENGTH = 120;

/** An address as replies show it. A tab that has had no page yet has none. */
export function shownUrl(url: string): string {
  return shorten(maskUrl(url || "about:blank"), URL_LENGTH);
}

/** Chrome gives a page without a title its address. */
export function shownTitle(title: string): string {
  return shorten(maskUrl(clean(title).trim()), TITLE_LENGTH);
}

export function tabLine(tab: Tab, title: string, url: string): string {
  return `tab=${tab.number} ${quote(shownTitle(title))} ${escapeText(shownUrl(url))}`;
}

export function announceTab(tab: Tab, url: string): void {
  tab.conversation.tell(undefined, "new tab", `tab=${tab.number} ${escapeText(shownUrl(url))}`);
}
