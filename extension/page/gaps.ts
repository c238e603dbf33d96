import { textBoxes } from "./dom";

/** Words that only the layout sets apart: badges side by side, or a price's raised cents. */

const GAP_PX = 3;
const RAISED_PX = 3;

/** What to write between two texts. Only those that would run together are measured. */
function gapBetween(first: Text, second: Text): string {
  const seam = first.data.slice(-1) + second.data.charAt(0);
  if (!/^[A-Za-z\d]{2}$/.test(seam) || first.nextSibling === second) return "";
  const [before, after] = [textBoxes(first).at(-1), textBoxes(second)[0]];
  if (!before || !after || after.top >= before.bottom) return "";
  const isRaised = before.bottom - after.bottom > RAISED_PX && after.height < before.height;
  if (isRaised && /\d\d/.test(seam)) return "^";
  return after.left - before.right >= GAP_PX ? " " : "";
}

/** Follows the texts of a walk, to tell the gap before each. */
export class Gaps {
  private last: Text | undefined;

  /** Moves on to `text`. Its gap is measured only if it `matters`. */
  before(text: Text, matters: boolean): string {
    const { last } = this;
    this.last = text;
    return last && matters ? gapBetween(last, text) : "";
  }

  /** The next text is set apart already. */
  reset(): void {
    this.last = undefined;
  }
}
