import { shorten } from "../../src/protocol/text";
import { clean } from "../shared/escape";
import { iconIn } from "./controls";
import { roleOf } from "./roles";

/** What an element without text shows by its shape or colour: a status dot, a row of stars, a tick in a table. */

const LARGEST = { width: 200, height: 64 };
const NAME_SIZE = 80;

/** Beside text, an icon without a name is an ornament. */
function fillsCell(element: Element, cell: Element | undefined): boolean {
  const isLeaf = element.localName === "svg" || !element.firstElementChild;
  return cell !== undefined && isLeaf && !cell.textContent.trim();
}

/** Of a shown element. `cell` is its parent, if that is a cell. */
export function signOf(element: Element, cell: Element | undefined): string {
  const name =
    element.getAttribute("aria-label") ||
    element.getAttribute("title") ||
    (element.localName === "svg" && element.querySelector(":scope > title")?.textContent) ||
    (fillsCell(element, cell) && iconIn(element));
  if (!name || !/^(img|status|)$/.test(roleOf(element))) return "";
  const { width, height } = element.getBoundingClientRect();
  const isIconSized = width > 1 && height > 1 && width <= LARGEST.width && height <= LARGEST.height;
  return isIconSized ? shorten(clean(name).trim(), NAME_SIZE) : "";
}
