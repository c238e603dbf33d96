import { isPlainlyVisible } from "./dom";

/** Without the dots or a count of seconds, such a word may be the state of an order. */
const BUSY_WORDS =
  /^\W*(loading|please wait|processing|running|working|generating|thinking|saving|sending|searching)\b.{0,20}(…|\.\.\.|\ds)$/i;

function saysBusy(element: Element): boolean {
  const ownText = [...element.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
  return element.ariaBusy === "true" || BUSY_WORDS.test(ownText.trim() || (element.ariaLabel ?? ""));
}

function changedElements({ target, attributeName, addedNodes }: MutationRecord): Element[] {
  if (attributeName) return attributeName === "aria-busy" ? [target as Element] : [];
  const added = [...addedNodes].flatMap((node) =>
    node instanceof Element ? [node, ...node.querySelectorAll("*")] : [],
  );
  const holder = target instanceof Element ? target : target.parentElement;
  return holder ? [holder, ...added] : added;
}

/** What an action has put on the page to say that its result is still to come. */
export class BusySigns {
  private readonly unread: MutationRecord[][] = [];
  private readonly found = new Set<Element>();

  /** Few actions leave a connection open, so the changes are read only when asked about. */
  noteChanges(records: MutationRecord[]): void {
    this.unread.push(records);
  }

  areShown(): boolean {
    for (const element of new Set(this.unread.splice(0).flat().flatMap(changedElements))) {
      if (saysBusy(element)) this.found.add(element);
    }
    return this.found.values().some((sign) => saysBusy(sign) && isPlainlyVisible(sign));
  }
}
