import { FRAME_LINE, ON_CANVAS } from "../shared/marks";
import { isDrawingSurface, isLowerLayer } from "./canvases";
import { invitesClicks, isPointerCursor } from "./clickable";
import { bracket, writeClickable, writeControl } from "./controls";
import type { Draft } from "./draft";
import { areasOf } from "./image-maps";
import type { Level } from "./level";
import { givenName, nameOf } from "./names";

const MEDIA = new Set(["canvas", "video", "audio"]);
const LEAST_MEDIA_PX = 40;

function writeImage(draft: Draft, element: Element, parent: Level | undefined): void {
  const name = nameOf(element, "img");
  const pointed = isPointerCursor(getComputedStyle(element).cursor) && !parent?.pointer;
  if (pointed || parent?.delegates || invitesClicks(element)) {
    draft.add(` ${writeClickable(element, name)} `, name.length + 14);
    draft.controls++;
  } else if (name) draft.add(`![${name}]`, name.length);
  for (const area of areasOf(element)) {
    draft.add(` ${writeControl(area, "link", nameOf(area, "link"))} `, 10);
    draft.controls++;
  }
}

/** Writes a frame, an image or the like, and says whether the element was one, whose children are then no content. */
export function writeEmbedded(draft: Draft, element: Element, role: string, parent: Level | undefined): boolean {
  const tag = element.localName;
  if (role === "iframe") {
    if (element.clientWidth <= 1 || element.clientHeight <= 1) return true;
    draft.add(`\n${bracket(element, role, nameOf(element, role))}${FRAME_LINE}\n`, 20);
    draft.controls++;
  } else if (tag === "embed" || (element instanceof HTMLObjectElement && element.contentWindow)) {
    if (element.clientWidth > LEAST_MEDIA_PX)
      draft.add(` ${bracket(element, "embed", nameOf(element, tag), " read it with bb_read")} `, 32);
  } else if (MEDIA.has(tag)) {
    const state = isDrawingSurface(element) ? ON_CANVAS : "";
    if (element.clientWidth > LEAST_MEDIA_PX && !isLowerLayer(element))
      draft.add(` ${bracket(element, tag, nameOf(element, tag), state)} `, 12);
  } else if (role === "progressbar" || role === "meter") {
    const value = element.getAttribute("aria-valuenow") ?? element.getAttribute("value");
    draft.add(` ${bracket(element, role, nameOf(element, role), value ? ` ="${Number(value)}"` : "")} `, 16);
    return tag === "progress" || tag === "meter";
  } else if (tag === "img" || (role === "img" && givenName(element))) {
    if (parent?.spokenFor === undefined) writeImage(draft, element, parent);
  } else return false;
  return true;
}
