import { allElements, childrenOf, isPlainlyVisible, lineage, parentOf } from "./dom";
import { memo } from "./memo";

/**
 * Text in the colour of its background. Wrongly hiding text is the worse mistake, so every doubt counts as visible,
 * and the costly checks run only for text that has failed the cheap ones.
 */

const OPAQUE = /^rgb\((\d+), (\d+), (\d+)\)$/;
const NO_COLOR = "rgba(0, 0, 0, 0)";
const WHITE = "rgb(255, 255, 255)";
/** By how much, of 255, two colours differ in their most different channel. */
const ALIKE = 6;
const DISTINCT = 120;
const STRIP_PX = 2000;

/** With any other value, more than the two colours decides what is seen. */
const PLAIN = Object.entries({
  "background-image": "none",
  "background-clip": "border-box",
  "border-image-source": "none",
  "box-shadow": "none",
  "text-shadow": "none",
  "-webkit-text-stroke-width": "0px",
  "mix-blend-mode": "normal",
  filter: "none",
  "backdrop-filter": "none",
  "clip-path": "none",
  "mask-image": "none",
});

/** NaN unless both are opaque sRGB. */
function distance(one: string, other: string): number {
  const [first, second] = [OPAQUE.exec(one), OPAQUE.exec(other)];
  return Math.max(...[1, 2, 3].map((channel) => Math.abs(Number(first?.[channel]) - Number(second?.[channel]))));
}

/** The nearest element that has a background colour. With none, the page is white, unless it is dark or a frame. */
const backdropOf = memo((element: Element): { element: Element; color: string } => {
  const { backgroundColor, colorScheme } = getComputedStyle(element);
  if (backgroundColor !== NO_COLOR) return { element, color: backgroundColor };
  const parent = parentOf(element);
  if (parent) return backdropOf(parent);
  const mayBeDark = colorScheme.includes("dark") || document.querySelector("meta[name=color-scheme][content*=dark]");
  return { element, color: window === top && !mayBeDark ? WHITE : NO_COLOR };
});

const page = document;
/** By colour, whether it is that of the page's own background. */
const likePage = memo((_: Document) => new Map<string, boolean>());

function isLikePage(color: string): boolean {
  const known = likePage(page);
  const alike = known.get(color) ?? distance(color, backdropOf(page.body ?? page.documentElement).color) <= ALIKE;
  known.set(color, alike);
  return alike;
}

const holdsReadableText = memo((parent: Element): boolean => {
  const backdrop = backdropOf(parent);
  const isReadable = (element: Element): boolean =>
    childrenOf(element).some((child) => child instanceof Text && /\S/.test(child.data)) &&
    isPlainlyVisible(element) &&
    backdropOf(element).color === backdrop.color &&
    distance(getComputedStyle(element).color, backdrop.color) > DISTINCT;
  return isReadable(parent) || childrenOf(parent).some((child) => child instanceof Element && isReadable(child));
});

/** White text on white may be waiting for a picture that loads on scrolling. Not so a bare line among readable ones. */
function isAmidReadableText(element: Element): boolean {
  const parent = parentOf(element);
  if (!parent) return false;
  const { display, fontSize } = getComputedStyle(element);
  if (display === "inline") return holdsReadableText(parent) || isAmidReadableText(parent);
  const content = new Range();
  content.selectNodeContents(element);
  const room = element.getBoundingClientRect().height - content.getBoundingClientRect().height;
  return room < Number.parseFloat(fontSize) && holdsReadableText(parent);
}

const isPlain = memo((element: Element): boolean => {
  const style = getComputedStyle(element);
  const inFlow = style.position === "static" || style.position === "relative";
  return (
    inFlow &&
    PLAIN.every(([name, value]) => style.getPropertyValue(name) === value) &&
    ["::first-line", "::first-letter"].every((part) => getComputedStyle(element, part).color === style.color) &&
    !element.getAnimations().length
  );
});

function overlap(one: DOMRect, other: DOMRect): boolean {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

/** Where a positioned `::before` or `::after` could be drawn: within its own size of the box that it is placed in. */
function reachOf(element: Element, part: string): DOMRect[] {
  const { content, position, width, height } = getComputedStyle(element, part);
  if (content === "none" || position === "static") return [];
  const placedIn = getComputedStyle(element).position === "static" && (element as HTMLElement).offsetParent;
  const around = position === "fixed" ? document.documentElement : placedIn || element;
  const box = around.getBoundingClientRect();
  const [across, down] = [Number.parseFloat(width) || 0, Number.parseFloat(height) || 0];
  return [new DOMRect(box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down)];
}

function paints(element: Element): boolean {
  if (!(element instanceof HTMLElement) || element.matches("img,video,canvas,iframe,embed,object")) return true;
  const { backgroundColor, backgroundImage, borderWidth, boxShadow } = getComputedStyle(element);
  return backgroundColor !== NO_COLOR || backgroundImage !== "none" || borderWidth !== "0px" || boxShadow !== "none";
}

/** What paints, by the strips of the page that it reaches into, so that a text is compared only with its neighbours. */
const paintersByStrip = memo((_: Document) => {
  const strips = new Map<number, { element: Element; box: DOMRect }[]>();
  for (const element of allElements().filter(paints)) {
    const box = element.getBoundingClientRect();
    for (const strip of stripsOf(box))
      strips
        .set(strip, strips.get(strip) ?? [])
        .get(strip)
        ?.push({ element, box });
  }
  return strips;
});

function* stripsOf({ top, bottom }: DOMRect): Generator<number> {
  for (let strip = Math.floor(top / STRIP_PX); strip * STRIP_PX < bottom; strip++) yield strip;
}

/** Whether nothing but `backdrop` can be drawn behind the element. */
function liesOn(element: Element, backdrop: Element): boolean {
  const box = element.getBoundingClientRect();
  const around = new Set(lineage(element));
  const { left, top, right, bottom } = backdrop.getBoundingClientRect();
  const isInside = box.left >= left && box.top >= top && box.right <= right && box.bottom <= bottom;
  if (!isInside && !backdrop.matches("html,body")) return false;
  const decor = [...around].flatMap(decorOf).concat(decorInside(parentOf(element) ?? element));
  const painters = stripsOf(box).flatMap((strip) => paintersByStrip(document).get(strip) ?? []);
  return (
    !decor.some((reach) => overlap(reach, box)) &&
    !painters.some((other) => overlap(other.box, box) && !around.has(other.element))
  );
}

const decorOf = memo((element: Element) => [...reachOf(element, "::before"), ...reachOf(element, "::after")]);
const decorInside = memo((parent: Element) =>
  childrenOf(parent).flatMap((child) => (child instanceof Element ? decorOf(child) : [])),
);

/** `color` is that of the element's text. */
export function isCamouflaged(element: Element, color: string): boolean {
  // Finding every text's background would slow a large view by a sixth.
  if (!isLikePage(color) && !element.hasAttribute("style")) return false;
  const backdrop = backdropOf(element);
  if (!(distance(color, backdrop.color) <= ALIKE) || !(element instanceof HTMLElement)) return false;
  if (!isAmidReadableText(element)) return false;
  for (const around of lineage(element)) {
    if (!isPlain(around)) return false;
    if (around === backdrop.element) break;
  }
  return liesOn(element, backdrop.element);
}
