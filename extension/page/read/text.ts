import { type Copy, isBlockTag, isCell } from "../../shared/copy";
import { BULLET } from "../markers";
import { Flow } from "./flow";

const PARAGRAPH = /^(p|h\d|pre|table)$/;

function numbered(marker: string, text: string): string {
  return text && `${marker} ${text}`;
}

/** A cell may say all that it has to with a picture of a tick. */
function namesOfImages({ tag, attributes: { alt }, children }: Copy): string[] {
  if (tag === "img") return alt ? [alt] : [];
  return children.flatMap((child) => (typeof child === "string" ? [] : namesOfImages(child)));
}

function writeChildren(flow: Flow, { tag, children }: Copy, inCode: boolean): void {
  const verbatim = inCode || tag === "pre";
  let cells = 0;
  for (const child of children) {
    if (typeof child === "string") verbatim ? flow.add(child) : flow.write(child);
    else if (child.tag === "br") verbatim ? flow.add("\n") : flow.newLine();
    else if (isCell(child)) {
      if (cells++) flow.tab();
      flow.add(flowOf(child, verbatim).indented || namesOfImages(child).join(" "));
    } else {
      const breaks = !isBlockTag(child.tag) ? 0 : PARAGRAPH.test(child.tag) && !verbatim ? 2 : 1;
      flow.break(breaks);
      const marker = child.attributes["data-marker"];
      if (marker && marker !== BULLET && !verbatim) flow.add(numbered(marker, textOf(child)));
      else writeChildren(flow, child, verbatim);
      flow.break(breaks);
    }
  }
}

function flowOf(copy: Copy, inCode: boolean): Flow {
  const flow = new Flow();
  writeChildren(flow, copy, inCode);
  return flow;
}

/** The text as it is laid out: a line for each block, and tabs between cells. */
export function textOf(copy: Copy, inCode = false): string {
  return flowOf(copy, inCode).text;
}
