import { BridgeError, messageOf } from "../../../src/protocol/errors";
import { race } from "../../../src/protocol/waiting";
import { decodeBase64 } from "../../shared/base64";
import type { OwnedTab } from "../ownership";
import { callPage } from "../tab/page-script";
import { whileMasked } from "./masked";
import { withoutSecretStrings } from "./pdf-strings";
import { bitmapOf, captureArea, PNG } from "./picture";

/** The whole page as a file, with secrets masked. */

/** A taller capture can exceed the graphics card's largest texture, and then repeats itself. */
const STRIP_PIXELS = 8000;
/** The limits of a canvas. */
const MOST_SIDE = 65_535;
const MOST_PIXELS = 16_384 ** 2;
const READ_BYTES = 4 * 1024 * 1024;

export function pageAsPng(tab: OwnedTab): Promise<Blob> {
  return whileMasked(tab, async (layout) => {
    const { page, density } = layout;
    const [width, height] = [Math.round(page.width * density), Math.round(page.height * density)];
    if (height > MOST_SIDE || width > 2 * STRIP_PIXELS || width * height > MOST_PIXELS) {
      throw new BridgeError("too_large", `The page is ${width}x${height} pixels, too many for a PNG. Save it as pdf.`);
    }
    if (height <= STRIP_PIXELS)
      return new Blob([decodeBase64((await captureArea(tab, layout, page, density, PNG)).data)]);
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d", { willReadFrequently: true });
    // A multiple of 100 CSS pixels is a whole number of device pixels at the usual zooms, so no seam shows.
    const step = Math.floor(STRIP_PIXELS / density / 100) * 100;
    for (let top = 0; top < page.height; top += step) {
      const strip = { ...page, y: page.y + top, height: Math.min(step, page.height - top) };
      const bitmap = await bitmapOf(await captureArea(tab, layout, strip, density, PNG));
      context?.drawImage(bitmap, 0, Math.round(top * density));
      bitmap.close();
    }
    return canvas.convertToBlob();
  });
}

/** Reads and closes a stream of the debugger's. */
async function readStream(tab: OwnedTab, handle: string): Promise<Blob> {
  const parts: BlobPart[] = [];
  try {
    for (let ended = false; !ended;) {
      const { data, base64Encoded, eof } = await tab.send("IO.read", { handle, size: READ_BYTES });
      parts.push(base64Encoded ? decodeBase64(data) : data);
      ended = eof;
    }
    return new Blob(parts);
  } finally {
    tab.session.post("IO.close", { handle });
  }
}

/** Takes a `blob:` address out of the page as a stream, since the redactors would damage a file sent as text. */
async function takeBlob(tab: OwnedTab, address: string): Promise<Blob> {
  const url = JSON.stringify(address);
  const { result } = await tab.send("Runtime.evaluate", {
    expression: `fetch(${url}).then((file) => file.blob()).finally(() => URL.revokeObjectURL(${url}))`,
    uniqueContextId: tab.frames.main.scriptWorld,
    awaitPromise: true,
  });
  const { objectId = "" } = result;
  const { uuid } = await tab.send("IO.resolveBlob", { objectId });
  return readStream(tab, `blob:${uuid}`).finally(() => tab.session.post("Runtime.releaseObject", { objectId }));
}

/** A page answers nothing while it prints, which `tab.send` would take for a freeze. It can still open a dialog. */
async function untilPrinted<T>(tab: OwnedTab, printing: Promise<T>): Promise<T> {
  const stopped = Promise.withResolvers<never>();
  const unwatch = tab.changes.watch(() => tab.health.obstacle() && stopped.reject(tab.health.obstacle()));
  try {
    return await race(Promise.race([printing, stopped.promise]), tab.signal);
  } catch (error) {
    // This names the cause if the tab has closed or crashed.
    await tab.send("Runtime.evaluate", { expression: "0" });
    throw new BridgeError("not_actionable", `Chrome could not print the page: ${messageOf(error)}`);
  } finally {
    unwatch();
  }
}

/** A tab that shows a PDF gives that file: printing it would give a picture of Chrome's viewer. */
export async function pageAsPdf(tab: OwnedTab): Promise<Blob> {
  const original = await callPage(tab, tab.frames.main, "pdfAddress");
  if (original) return takeBlob(tab, original);
  const print = async (): Promise<Blob> => {
    // Tags would carry the fields' values, which no mask covers.
    const options = { printBackground: true, preferCSSPageSize: true, generateTaggedPDF: false };
    const printing = tab.session.send("Page.printToPDF", { ...options, transferMode: "ReturnAsStream" });
    const { stream = "" } = await untilPrinted(tab, printing);
    return readStream(tab, stream);
  };
  return withoutSecretStrings(await whileMasked(tab, print, true), tab.conversation.secrets);
}
