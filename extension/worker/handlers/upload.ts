import type { Protocol } from "devtools-protocol";
import { BridgeError } from "../../../src/protocol/errors";
import { quote, shorten } from "../../../src/protocol/text";
import { encodeBase64 } from "../../shared/base64";
import { parseTarget } from "../../shared/target";
import type { Action } from "../act/action";
import { aimAt } from "../act/aim";
import { markTyped } from "../act/keyboard";
import { clickOn, PLAIN_CLICK } from "../act/mouse";
import { settle } from "../act/settle";
import { type Found, onTarget } from "../act/targets";
import type { OwnedTab } from "../ownership";
import { takeStaged } from "../staging";
import type { Frame } from "../tab/frames";
import { callPage, DocumentGone, together } from "../tab/page-script";
import { awaitedChoosers } from "../tab/watch";
import { requireUsable } from "../view/look";
import { performAndShow } from "./act";
import type { Handler } from "./types";

type Chooser = Protocol.Page.FileChooserOpenedEvent;

const CHOOSER_MS = 500;
const PIECE_BYTES = 500_000;

/** Says whether the page script got the files by message, which hands them over without copying a byte. */
async function offerFiles(tab: OwnedTab, frame: Frame, files: File[]): Promise<boolean> {
  const ticket = crypto.randomUUID();
  const serve = (message: unknown, _: unknown, respond: (files: File[]) => void): void => {
    if (message === ticket) respond(files);
  };
  chrome.runtime.onMessage.addListener(serve);
  return callPage(tab, frame, "fetchFiles", ticket).finally(() => chrome.runtime.onMessage.removeListener(serve));
}

/** The files go only to the document that was chosen for them, even if the frame moves on meanwhile. */
async function sendFiles(tab: OwnedTab, frame: Frame, files: File[]): Promise<void> {
  const { document, scriptWorld } = frame;
  if (await offerFiles(tab, frame, files)) return;
  for (const [index, file] of files.entries()) {
    for (let piece = 0; piece * PIECE_BYTES < file.size; piece++) {
      const base64 = await encodeBase64(file.slice(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES));
      if (frame.scriptWorld !== scriptWorld || frame.document !== document) throw new DocumentGone();
      await callPage(tab, frame, "addPiece", piece, base64);
    }
    await callPage(tab, frame, "endFile", index, file.name, { type: file.type, lastModified: file.lastModified });
  }
}

async function fillInput(action: Action, frame: Frame, files: File[]): Promise<void> {
  const { tab } = action;
  await together(() =>
    Promise.all([callPage(tab, frame, "refuseUnfitInput", files.length), sendFiles(tab, frame, files)]),
  );
  await together(() => Promise.all([action.begin(frame), callPage(tab, frame, "fillInput")]));
}

/** Says whether anything took the files. */
async function drop(action: Action, { frame, key }: Found, files: File[], orPage: boolean): Promise<boolean> {
  const { tab } = action;
  await sendFiles(tab, frame, files);
  await action.begin(frame);
  const taker = await callPage(tab, frame, "dropFiles", key, orPage);
  if (taker === "page")
    tab.conversation.tell(
      tab,
      "dropped",
      "the page as a whole took the drop, and may have ignored it; check the changes",
    );
  return taker !== "nothing";
}

/** Clicks, and returns the frame whose input then asked for files, if one did. */
async function openChooser(action: Action, found: Found): Promise<Frame | undefined> {
  const { tab } = action;
  let opened: Chooser | undefined;
  awaitedChoosers.set(tab, (chooser) => {
    opened = chooser;
    tab.changes.notify();
  });
  try {
    await clickOn(action, found, PLAIN_CLICK, 0);
    if (!opened) await settle(action);
    await tab.changes.until(() => opened, CHOOSER_MS, tab.signal);
  } finally {
    awaitedChoosers.delete(tab);
  }
  const frame = opened && tab.frames.all.get(opened.frameId);
  if (!frame) return undefined;
  requireUsable(tab, frame);
  if (!opened?.backendNodeId)
    throw new BridgeError(
      "not_actionable",
      "The page asks for access to the disk itself, which only the person can give: call bb_handoff.",
    );
  // The next command needs the page script to be there.
  await callPage(tab, frame, "title");
  const node = { backendNodeId: opened.backendNodeId, executionContextId: frame.scriptContext };
  const { objectId = "" } = (await tab.send("DOM.resolveNode", node, frame.sessionId)).object;
  const functionDeclaration = "function () { bb.chooseInput(this) }";
  await tab.send("Runtime.callFunctionOn", { objectId, functionDeclaration }, frame.sessionId);
  tab.session.post("Runtime.releaseObject", { objectId }, frame.sessionId);
  return frame;
}

async function deliver(action: Action, target: string, files: File[]): Promise<void> {
  const { tab } = action;
  const begin = async (found: Found, turn: number): Promise<{ found: Found; kind: string }> => {
    const kind = await callPage(tab, found.frame, "beginUpload", found.key);
    if (kind !== "input") await aimAt(tab, found, true, turn);
    return { found, kind };
  };
  const { found, kind } = await onTarget(tab, parseTarget(target), begin, { eager: true });
  if (kind === "input") return fillInput(action, found.frame, files);
  if (kind === "zone" && (await drop(action, found, files, false))) return;
  const described = await callPage(tab, found.frame, "describe", found.key);
  const asking = await openChooser(action, found);
  if (asking) return fillInput(action, asking, files);
  if (await drop(action, found, files, kind === "zone")) return;
  throw new BridgeError(
    "not_actionable",
    `${described} was clicked, but opened no file chooser and takes no drop. Nothing was uploaded. Look with bb_snapshot: the click may have opened a menu.`,
  );
}

/** bb-mcp has checked and sent the files, and put their ids in the place of their paths. */
export const upload: Handler<"bb_upload"> = ({ target, paths }, { tab, conversation }) => {
  const files = paths.map((id) => takeStaged(conversation, id));
  return performAndShow(tab, async (action) => {
    await deliver(action, target, files);
    markTyped(tab);
    conversation.tell(tab, "uploaded", shorten(files.map(({ name }) => quote(name)).join(", "), 500));
  });
};
