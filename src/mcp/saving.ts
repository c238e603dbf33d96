import { open, rm } from "node:fs/promises";
import { join } from "node:path";
import { BridgeError, messageOf } from "../protocol/errors";
import type { OfferedFile, Params, Reply } from "../protocol/methods";
import { makePrivateFolder, paths } from "../system/paths";
import { SAVE_FORMATS, type SaveFormat } from "../tools/reading";

type FetchPiece = (place: Params<"filePiece">) => Promise<string>;

/** Such as `example.com-20270102-144634-5f3a9c.pdf`. A page chooses nothing of it but the letters of its host. */
function nameFor(format: SaveFormat, url = ""): string {
  const host = (URL.parse(url)?.hostname ?? "").replace(/^\W+|[^\w.-]/g, "").slice(0, 60) || "page";
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${host}-${time}-${crypto.randomUUID().slice(0, 6)}.${SAVE_FORMATS[format]}`;
}

async function write(path: string, { id, bytes }: OfferedFile, fetchPiece: FetchPiece): Promise<void> {
  makePrivateFolder(paths.output);
  await using file = await open(path, "wx", 0o600);
  try {
    for (let offset = 0; offset < bytes;) {
      const piece = Buffer.from(await fetchPiece({ id, offset }), "base64");
      await file.appendFile(piece);
      offset += piece.length;
    }
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}

/** Writes the file that a reply offers into `output/`, whole or not at all, and has the reply name it. */
export async function saveOffered(
  { file, ...reply }: Reply,
  format: SaveFormat,
  fetchPiece: FetchPiece,
): Promise<Reply> {
  if (!file) return reply;
  const path = join(paths.output, nameFor(format, reply.page?.url));
  await write(path, file, fetchPiece).catch((error: unknown) => {
    if (error instanceof BridgeError) throw error;
    throw new BridgeError("storage_failed", `Could not write to ${paths.output}: ${messageOf(error)}`);
  });
  return { ...reply, text: `Saved ${file.bytes} bytes to ${path}\n${reply.text}`.trimEnd() };
}
