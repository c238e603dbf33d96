import { shorten } from "../../src/protocol/text";
import { clean } from "../shared/escape";
import { iconIn } from "./hints";
import { textOf } from "./names";
import { CONTROL_SELECTOR, roleOf } from "./roles";
import { type Sight, sight } from "./sight";
import { styleOf } from "./style-cache";
import { isOutOfFlow, NO_COLOR } from "./styles";

/** What an element without text shows by its shape or colour: a status dot, a row of stars, a tick in a table. */

const PICTURES = "svg,img";
const INNERMOST = 'svg,:not(:has(*),svg *,[alt=""])';
const NAMED = '[aria-label],[aria-labelledby],[title],[alt]:not([alt=""])';
const LARGEST = { width: 200, height: 64 };
const NAME_SIZE = 80;
const MOST_SHAPES = 20;
const MOST_ICONS = 10;
/** Hidden text that is any longer is no icon's name, and none of it is told. */
const HIDDEN_NAME_SIZE = 40;

function hasIconForm(element: Element): boolean {
  if (!/^(img|status|)$/.test(roleOf(element))) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && width <= LARGEST.width && height <= LARGEST.height;
}

function shownSignOf(element: Element): string {
  const name =
    element.getAttribute("aria-label") ||
    element.getAttribute("title") ||
    (element.localName === "svg" && element.querySelector(":scope > title")?.textContent);
  return name && hasIconForm(element) ? shorten(clean(name).trim(), NAME_SIZE) : "";
}

/** The numbers of this document's nameless icons, by how each is drawn. */
const shapes = new Map<string, number>();

function shapeName(icon: Element): string {
  const { color, backgroundColor, backgroundImage } = styleOf(icon);
  const glyph = getComputedStyle(icon, "::before").content;
  const shape = [icon.innerHTML, icon.getAttribute("src"), glyph, color, backgroundColor, backgroundImage].join();
  if (!shapes.has(shape) && shapes.size < MOST_SHAPES) shapes.set(shape, shapes.size + 1);
  return shapes.has(shape) ? `icon ${shapes.get(shape)}` : "icon";
}

/** Its length is what it tells, so two that are drawn alike need not mean the same. */
function isBar(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 2 * height && !element.matches(PICTURES) && styleOf(element).backgroundImage === "none";
}

/** Beside text, a nameless icon is an ornament. Alone in a cell, a tick must read neither as empty nor as a cross. */
function iconsIn(cell: Element): string {
  if (!cell.firstElementChild || cell.textContent.trim()) return "";
  const names = Iterator.from(cell.querySelectorAll(INNERMOST))
    .filter((icon) => hasIconForm(icon) && !isBar(icon) && sight(icon) === "shown")
    .map((icon) => iconIn(icon) ?? (drawsPicture(icon) ? shapeName(icon) : ""));
  return shorten(clean([...names.filter(Boolean).take(MOST_ICONS)].join(", ")), NAME_SIZE);
}

function drawsPicture(element: Element): boolean {
  if (element.matches(PICTURES) || element.querySelector(PICTURES)) return true;
  const { backgroundImage, backgroundColor } = styleOf(element);
  const hasGlyph = getComputedStyle(element, "::before").content !== "none";
  return hasGlyph || backgroundImage !== "none" || !NO_COLOR.test(backgroundColor);
}

/** Whether a node is an icon that says nothing, apart from the text of `hidden`. */
function isMuteIcon(node: Node | null, hidden: Element): boolean {
  if (!(node instanceof Element) || !hasIconForm(node)) return false;
  if (node.matches(NAMED) || node.querySelector(`${NAMED},${CONTROL_SELECTOR}`)) return false;
  const words = node.textContent.replace(/\p{Co}/gu, "").trim();
  const isMute = words === (node.contains(hidden) ? hidden.textContent.trim() : "");
  return isMute && sight(node) === "shown" && drawsPicture(node);
}

function neighbour(element: Element, side: "previousSibling" | "nextSibling"): Node | null {
  let node = element[side];
  while (node && !(node instanceof Element) && !(node instanceof Text && node.data.trim())) node = node[side];
  return node;
}

/** Its text, if that is put away for screen readers to name an icon at its place. */
function hiddenSignOf(hidden: Element): string {
  if (hidden.firstElementChild || !isOutOfFlow(styleOf(hidden))) return "";
  if (roleOf(hidden) || hidden.matches("label,[aria-live],[aria-hidden=true]")) return "";
  const name = textOf(hidden);
  if (!name || name.length > HIDDEN_NAME_SIZE) return "";
  const [before, after] = [neighbour(hidden, "previousSibling"), neighbour(hidden, "nextSibling")];
  const icons = before || after ? [before, after] : [hidden.parentElement];
  return icons.some((icon) => isMuteIcon(icon, hidden)) ? name : "";
}

interface Seen {
  element: Element;
  sight: Sight;
}

/** Of an element of which a walk has told nothing. */
export function signOf({ element, sight: seen }: Seen, parent: Seen | undefined, isCell: boolean): string {
  if (seen === "shown") return shownSignOf(element) || (isCell ? iconsIn(element) : "");
  return seen === "clipped" && parent?.sight === "shown" ? hiddenSignOf(element) : "";
}
