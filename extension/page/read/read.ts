import { BridgeError, messageOf } from "../../../src/protocol/errors";
import type { ReadFormat } from "../../../src/tools/reading";
import { withoutUnseen } from "../../shared/escape";
import type { NodeKey } from "../../shared/marks";
import { providedReader, type ReaderName, type Readers } from "../../shared/readers";
import { allElements } from "../dom";
import { elementOf } from "../nodes";
import { spanOf } from "../view";
import { copyOf } from "./copy";
import { fetchPdf, isPdf, sourceText } from "./files";
import { htmlOf } from "./html";
import { markdownOf } from "./markdown";
import { metadata, writeFields } from "./metadata";
import { selected } from "./selection";
import { textOf } from "./text";

export interface Reading {
  title: string;
  /** A frame's mark stands where its own reading belongs. */
  text: string;
  /** An article was asked for, and the whole page is given instead. */
  noArticle?: boolean;
}

/** The bundle that must be loaded before this format can be read, if there is one. */
function missingReader(format: ReadFormat): ReaderName | undefined {
  const name = isPdf() ? "pdf" : format === "article" ? format : undefined;
  return name && !providedReader(name) ? name : undefined;
}

function reader<Name extends ReaderName>(name: Name): Readers[Name] {
  return providedReader(name) as Readers[Name];
}

async function readPdf(format: ReadFormat): Promise<string> {
  if (format === "selection") throw new BridgeError("not_actionable", "Chrome keeps a PDF's selection to itself.");
  const { pages, info } = await reader("pdf")(new Uint8Array(await (await fetchPdf()).arrayBuffer())).catch(
    (error: unknown) => {
      const locked = (error as Error).name === "PasswordException";
      const cause = locked
        ? "it needs a password. Once the person has entered it, use bb_screenshot."
        : messageOf(error);
      throw new BridgeError("not_actionable", `The PDF cannot be read: ${cause}`);
    },
  );
  if (format === "metadata") return writeFields({ ...metadata(), ...info, pages: pages.length });
  if (!pages.some((page) => page.trim()))
    throw new BridgeError("not_found", "The PDF holds no text; it may be a scan. Use bb_screenshot.");
  return pages.map((page, index) => `--- page ${index + 1} of ${pages.length} ---\n${page}`).join("\n\n");
}

async function readSelection(): Promise<string> {
  allElements();
  const selection = selected();
  return typeof selection === "string" ? selection : markdownOf(await copyOf(selection));
}

export async function read(format: ReadFormat, target?: NodeKey): Promise<Reading | { missing: ReaderName }> {
  const missing = missingReader(format);
  if (missing) return { missing };
  const { title, documentElement: root } = document;
  if (isPdf()) return { title, text: withoutUnseen(await readPdf(format)) };
  if (format === "metadata") return { title, text: withoutUnseen(writeFields(metadata())) };
  if (format === "selection") return { title, text: await readSelection() };
  const source = root ? sourceText() : "";
  if (source !== undefined) return { title, text: withoutUnseen(source) };
  const extent = {
    ...(target ? spanOf(elementOf(target)) : { root }),
    sameTags: format === "html",
    onlyText: format === "text",
  };
  const copy = await copyOf(extent);
  if (format === "html") return { title, text: htmlOf(copy) };
  if (format === "text") return { title, text: textOf(copy) };
  if (format === "markdown") return { title, text: markdownOf(copy) };
  const article = reader("article")(copy, title);
  return { title, text: markdownOf(article ?? copy), noArticle: !article };
}
