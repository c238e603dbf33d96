import { BLOCK, CLOSE, clean, OPEN, STRUCK } from "../shared/escape";
import { bracket } from "./controls";
import type { Draft } from "./draft";
import { generatedAround } from "./generated";
import type { Level } from "./level";
import { givenName } from "./names";
import { isControlRole } from "./roles";
import { scrollState } from "./scrolling";
import { showsText } from "./sight";
import { isStruck } from "./styles";

/** What a view writes before an element's content, and leaves in its level to be written after. */

const FENCE = `\n${BLOCK}\`\`\`\n`;

/** Opens a dialog, a scrolling area or a code block, whose end is marked too. */
export function enclose(draft: Draft, level: Level, resumed: boolean): void {
  const { element, role, style } = level;
  const scroll = scrollState(element, style);
  const dialog = role === "dialog" || role === "alertdialog";
  if (element.localName === "pre") {
    if (!resumed) draft.add(FENCE);
    level.closing = FENCE;
  } else if ((dialog || scroll) && !isControlRole(role)) {
    const kind = dialog ? role : "region";
    if (!resumed) draft.add(`\n${bracket(element, kind, givenName(element), scroll)}\n`, 16);
    level.closing = `\n${OPEN}end: ${kind}${CLOSE}\n`;
  }
}

/** Fields of the same name, such as two pairs of "Yes" and "No", may be told apart only by their group's label. */
export function caption(draft: Draft, group: Element): void {
  const name = clean(group.getAttribute("aria-label") ?? "").trim();
  if (!name || !group.querySelector("input,select,textarea,[role=radio]") || group.textContent.includes(name)) return;
  draft.dropCaption(name);
  draft.add(`${name} `, name.length);
}

/** Adds what the style alone says, and without which a text would mean something else. */
export function decorate(draft: Draft, level: Level): void {
  const { element, style } = level;
  const generated = generatedAround(element);
  const [before, after] = generated && showsText(level) ? generated : ["", ""];
  const hasText = (): boolean => /\S/.test(element.textContent);
  const struck = isStruck(style) && hasText() ? STRUCK : "";
  const raised = element.localName === "sup" && /^[-−+]?\d+$/.test(element.textContent) ? "^" : "";
  if (struck || raised || before) draft.add(struck + raised + before, before.length);
  level.suffix = after + struck;
}
