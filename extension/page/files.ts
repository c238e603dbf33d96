import { BridgeError } from "../../src/protocol/errors";
import { decodeBase64 } from "../shared/base64";
import type { NodeKey } from "../shared/marks";
import { describe, isDisabled } from "./controls";
import { allElements, boxesOf, closest, contains, elementAt, nextFrame } from "./dom";
import { elementOf } from "./nodes";
import { isControl } from "./roles";

/** Gives files to a page as a chooser or a drop would. The debugger's own way needs access to the disk. */

let input: HTMLInputElement | undefined;
let pieces: Blob[] = [];
let files: File[] = [];

function isFileInput(element: unknown): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === "file";
}

/** The input that the files will go to. One that opened a chooser need not be in the document. */
export function chooseInput(chosen: HTMLInputElement): void {
  input = chosen;
}

/** How a target takes files: it is or stands for an `input`, it is a `button` to click, or it may be a drop `zone`. */
export function beginUpload(key: NodeKey): "input" | "button" | "zone" {
  const target = elementOf(key);
  const label = closest(target, (above) => above instanceof HTMLLabelElement) as HTMLLabelElement | undefined;
  const inside = isFileInput(target)
    ? []
    : allElements().filter((element) => isFileInput(element) && contains(target, element));
  input = [target, label?.control, inside.length === 1 && inside[0]].find(isFileInput);
  if (input && isDisabled(input)) throw new BridgeError("not_actionable", `${describe(input)} is disabled.`);
  return input ? "input" : closest(target, isControl) ? "button" : "zone";
}

export function refuseUnfitInput(count: number): void {
  if (input?.webkitdirectory)
    throw new BridgeError("invalid_arguments", `${describe(input)} takes a folder, which cannot be uploaded.`);
  if (input && !input.multiple && count > 1)
    throw new BridgeError("invalid_arguments", `paths: ${describe(input)} takes one file, not ${count}.`);
}

/** False where no message can carry a file: in a blank frame, and before Chrome 148. The files then come in pieces. */
export async function fetchFiles(ticket: string): Promise<boolean> {
  const sent: unknown[] = (await globalThis.chrome?.runtime?.sendMessage(ticket)) ?? [];
  pieces = [];
  files = sent.filter((file) => file instanceof File);
  return files.length > 0;
}

export function addPiece(place: number, base64: string): void {
  pieces[place] = new Blob([decodeBase64(base64)]);
}

export function endFile(place: number, name: string, facts: FilePropertyBag): void {
  files[place] = new File(pieces.splice(0), name, facts);
}

function takeFiles(): DataTransfer {
  const transfer = new DataTransfer();
  for (const file of files.splice(0)) transfer.items.add(file);
  return transfer;
}

export function fillInput(): void {
  if (!input) throw new BridgeError("stale_ref", "The page navigated away before it got the files.");
  input.files = takeFiles().files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
  input = undefined;
}

/** Says what took the drop. Many pages take every drop only to keep Chrome from opening the file. */
export async function dropFiles(key: NodeKey, orPage: boolean): Promise<"element" | "page" | "nothing"> {
  const target = elementOf(key);
  const { x = 0, y = 0, width = 0, height = 0 } = boxesOf(target)[0] ?? {};
  const [clientX, clientY] = [x + width / 2, y + height / 2];
  const dataTransfer = takeFiles();
  const send = (type: string, to: Element): "element" | "page" | "nothing" => {
    const init = { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true };
    const event = new DragEvent(type, init);
    let passedBy = false;
    const note = (): void => {
      passedBy = !event.defaultPrevented;
    };
    document.body.addEventListener(type, note);
    to.dispatchEvent(event);
    document.body.removeEventListener(type, note);
    return !event.defaultPrevented ? "nothing" : passedBy ? "page" : "element";
  };
  const hit = elementAt(clientX, clientY);
  const entered = hit && contains(target, hit) ? hit : target;
  send("dragenter", entered);
  await nextFrame();
  // Entering often raises an overlay, which is what takes the drop.
  const top = elementAt(clientX, clientY);
  const over = top && top !== hit ? top : entered;
  if (over !== entered) send("dragenter", over);
  const taker = send("dragover", over);
  const taken = taker === "element" || (taker === "page" && orPage);
  send(taken ? "drop" : "dragleave", over);
  return taken ? taker : "nothing";
}
