import { isCamouflaged } from "./camouflage";
import { closest, isPlainlyVisible, parentOf } from "./dom";
import { memo } from "./memo";
import { hasRareStyle } from "./rare-styles";
import { CONTROL_SELECTOR } from "./roles";
import { secretSlots } from "./slots";
import { FLATTENED, isIllegible, isOutOfFlow, NO_COLOR } from "./styles";

/**
 * How much of an element a person can see. `invisible` and `clipped` elements may still hold something visible;
 * a `transparent` one can still be pointed at.
 */
export type Sight = "shown" | "transparent" | "invisible" | "clipped" | "gone";

/** Elements whose content is never drawn in their place. Chrome calls those of SVG visible. */
export const UNDRAWN = new Set(
  "script style noscript template head datalist link meta source track defs symbol clipPath mask pattern marker".split(
    " ",
  ),
);

/** Too low to show a line of text. */
const STRIP_PX = 10;
const EMPTY_CLIP = /^rect\([01]px,? [01]px,? [01]px,? [01]px\)/;
const EMPTY_CLIP_PATH = /^(inset\((50%\)|100%)|circle\(0(px|%)[ )]|polygon\((0(px|%),? ?)+\))/;

export function sightOf(
  element: Element,
  style: CSSStyleDeclaration,
  display: string,
  parent: Sight,
  isKnownVisible = false,
): Sight {
  if (display === "none" || parent === "gone") return "gone";
  if (display === "contents") return parent;
  // The top layer is drawn apart from whatever fades or clips its ancestors.
  if (parent !== "shown" && element.matches(":modal,:popover-open")) return sightOf(element, style, display, "shown");
  let faded = false;
  if (!isKnownVisible && !isPlainlyVisible(element)) {
    if (!element.checkVisibility()) return "gone";
    if (style.visibility !== "visible") return parent === "clipped" ? parent : "invisible";
    faded = style.opacity === "0" && !fadesIn(element, style);
  }
  const rare = hasRareStyle(element, style) && !fadesIn(element, style);
  const sight = parent === "transparent" || faded || (rare && isIllegible(style)) ? "transparent" : "shown";
  if (display === "inline") return parent === "clipped" || (rare && isPutAway(element, style)) ? "clipped" : sight;
  if (parent === "clipped" && !(isOutOfFlow(style) && escapesClip(element, style.position))) return parent;
  const { transform } = style;
  const moved = rare || style.position !== "static" || transform !== "none";
  if (FLATTENED.test(transform) || (moved && isPutAway(element, style))) return "clipped";
  return style.overflow !== "visible" && isShut(element) ? "clipped" : sight;
}

/** A box that clips, and has no room for its content. One that is folded away may keep its padding. */
function isShut(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 1 || height <= 1 || (height <= STRIP_PX && element.scrollHeight > 2 * element.clientHeight);
}

/** Content that is fading in now, or will when it is scrolled to. */
function fadesIn(element: Element, style: CSSStyleDeclaration): boolean {
  if (element.getAnimations().some(({ playState }) => playState === "running")) return true;
  const inFlow = style.position === "static" || style.position === "relative";
  // Animation libraries need no transition: they write the start of a fade and a slide into the element.
  const { opacity, transform, willChange } = (element as HTMLElement).style ?? {};
  const isPoised = style.transitionDuration !== "0s" || Boolean(opacity && (transform || willChange));
  return inFlow && isPoised && element.getBoundingClientRect().top > innerHeight;
}

export function isSliver(element: Element): boolean {
  if (element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 1 || height <= 1;
}

function escapesClip(element: Element, position: string): boolean {
  const anchor = (element as HTMLElement).offsetParent;
  return position === "fixed" ? !anchor : !anchor || sight(anchor) !== "clipped";
}

/** Whether an element shows its back, as one side of a card that flips does. */
function facesAway(element: Element): boolean {
  const { transform, rotate } = getComputedStyle(element);
  const isTurned = new DOMMatrix(transform).m33 < 0 !== /^[xy] -?180deg/.test(rotate);
  const parent = parentOf(element);
  return (
    isTurned !== (parent !== null && getComputedStyle(parent).transformStyle === "preserve-3d" && facesAway(parent))
  );
}

/** Moved off the page or clipped to nothing, as text for screen readers and closed drawers are. */
function isPutAway(element: Element, style: CSSStyleDeclaration): boolean {
  if (EMPTY_CLIP_PATH.test(style.clipPath) || (EMPTY_CLIP.test(style.clip) && isOutOfFlow(style))) return true;
  if (style.backfaceVisibility === "hidden" && facesAway(element)) return true;
  const box = element.getBoundingClientRect();
  if (!box.width || !box.height) return /(^| )0( |$)/.test(style.scale);
  // SVG and MathML have no offsets.
  const {
    offsetLeft = Number.parseFloat(style.left),
    offsetTop = Number.parseFloat(style.top),
    offsetParent,
  } = element as HTMLElement;
  if (style.position === "fixed" && !offsetParent) {
    // A closed drawer starts under the scrollbar, which `innerWidth` includes.
    const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
    return box.right <= 0 || box.bottom <= 0 || box.left > clientWidth - 1 || box.top > clientHeight - 1;
  }
  if (style.position === "absolute" && offsetParent && isCutOff(element, box, offsetParent)) return true;
  if (box.right + scrollX > 0 && box.bottom + scrollY > 0) return false;
  // A carousel's track is off the page while the slides that overflow it are not.
  const right = Math.max(box.right, box.left + element.scrollWidth) + scrollX;
  const bottom = Math.max(box.bottom, box.top + element.scrollHeight) + scrollY;
  // Its own offset tells this from a row that an inner scroller has carried out of sight.
  const shiftedLeft =
    offsetLeft < 0 || new DOMMatrix(style.transform).e + (Number.parseFloat(style.translate) || 0) < -innerWidth;
  return (
    (right <= 0 && shiftedLeft && !closest(element, scrollsLeftwards)) ||
    (bottom <= 0 && offsetTop < 0 && !closest(element, scrollsUpwards))
  );
}

/**
 * Placed wholly outside a box that clips it. So are a carousel's slides and the buttons that slide in under the pointer,
 * which a person can reach.
 */
function isCutOff(element: Element, box: DOMRect, frame: Element): boolean {
  const { left, right, top, bottom } = frame.getBoundingClientRect();
  const isBeside = box.left >= right || Math.max(box.right, box.left + element.scrollWidth) <= left;
  const isBeyond = box.top >= bottom || Math.max(box.bottom, box.top + element.scrollHeight) <= top;
  if ((!isBeside && !isBeyond) || frame === document.body || !(element instanceof HTMLElement)) return false;
  const { overflowX, overflowY } = getComputedStyle(frame);
  const isSlide = (other: Element | null): boolean =>
    other?.tagName === element.tagName && isOutOfFlow(getComputedStyle(other));
  if (!/hidden|clip/.test(isBeside ? overflowX : overflowY)) return false;
  if (isSlide(element.previousElementSibling) || isSlide(element.nextElementSibling)) return false;
  return !element.matches(CONTROL_SELECTOR) && !element.querySelector(CONTROL_SELECTOR);
}

/** What starts at the right, as a table in Arabic does, has the rest of its content at negative offsets. */
const scrollsLeftwards = memo((element: Element): boolean => {
  const { direction, flexDirection, writingMode, overflowX } = getComputedStyle(element);
  const isPage = element === document.body;
  const { scrollWidth, clientWidth } = (isPage && document.scrollingElement) || element;
  const scrolls = isPage ? !/hidden|clip/.test(overflowX) : /auto|scroll/.test(overflowX);
  const startsRight = direction === "rtl" || flexDirection === "row-reverse" || writingMode === "vertical-rl";
  return scrolls && startsRight && scrollWidth > clientWidth;
});

/** So has a chat that starts at the bottom. */
const scrollsUpwards = memo((element: Element): boolean => {
  const { flexDirection, overflowY } = getComputedStyle(element);
  return flexDirection === "column-reverse" && /auto|scroll/.test(overflowY);
});

function isPainted({ fill, fillOpacity, stroke }: CSSStyleDeclaration): boolean {
  return (fill !== "none" && fillOpacity !== "0" && !NO_COLOR.test(fill)) || stroke !== "none";
}

/** Whether the text nodes directly inside a shown element are drawn, and may be told. */
export function showsOwnText(element: Element, style: CSSStyleDeclaration): boolean {
  if (secretSlots().has(element)) return false;
  if (element.localName === "details") return (element as HTMLDetailsElement).open;
  const size = Number.parseFloat(style.fontSize);
  // A drawing has a scale and paints of its own.
  if (element instanceof SVGElement) return size !== 0 && isPainted(style);
  if (size < 2 || style.contentVisibility === "hidden" || Number.parseFloat(style.textIndent) < -900) return false;
  // Text without a colour shows only by its outline, or where a background is clipped to it.
  const paints = (around: Element): boolean => getComputedStyle(around).backgroundClip.includes("text");
  const color = style.webkitTextFillColor;
  if (!NO_COLOR.test(color)) return !isCamouflaged(element, color);
  return style.webkitTextStrokeWidth !== "0px" || closest(element, paints) !== undefined;
}

/** An element that a walk is inside. */
export interface TextHolder {
  element: Element;
  style: CSSStyleDeclaration;
  showsText?: boolean;
}

/** `showsOwnText`, asked once, at the element's first words. */
export function showsText(holder: TextHolder): boolean {
  holder.showsText ??= showsOwnText(holder.element, holder.style);
  return holder.showsText;
}

const sights = memo<Document, Map<Element, Sight>>(() => new Map());

/** The sight of any one element, worked out from the root down. */
export function sight(element: Element): Sight {
  const known = sights(document);
  const unknown: Element[] = [];
  let ancestor: Element | null = element;
  for (; ancestor && !known.has(ancestor); ancestor = parentOf(ancestor)) unknown.push(ancestor);
  let current = (ancestor && known.get(ancestor)) ?? "shown";
  // Chrome's answer costs a step for each ancestor. Those of a visible element can differ from it only in `visibility`.
  const leadsToVisible = unknown.length > 1 && isPlainlyVisible(element);
  for (const next of unknown.reverse()) {
    const style = getComputedStyle(next);
    current = sightOf(next, style, style.display, current, leadsToVisible && style.visibility === "visible");
    known.set(next, current);
  }
  return current;
}
