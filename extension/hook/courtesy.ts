import { HOOK_EVENTS } from "../shared/hook";
import { acting } from "./causes";
import { type Anything, apply, chain, emit, includes, method, onMessage, toLowerCase, wrap } from "./natives";
import { leaveToWorker, readFeatures, wrapOpen } from "./window-open";

const resolved = Promise.resolve.bind(Promise);
const detailOf = method(CustomEvent.prototype, "detail");

/** What the page copies or reads during an agent's action goes to the conversation's clipboard, not the person's. */
export function keepClipboardPrivate(): void {
  let held = "";
  let scripted = false;
  onMessage(HOOK_EVENTS.scripted, () => {
    scripted = true;
  });
  onMessage(HOOK_EVENTS.clipboard, (event) => {
    held = detailOf(event);
  });
  const copy = (text: Anything): void => {
    held = `${text}`;
    emit(HOOK_EVENTS.copied, held);
  };
  const divert = (name: string, instead: (argument: Anything) => unknown): void =>
    wrap(window.Clipboard?.prototype, name, (native, self, args) =>
      scripted || acting() ? chain(resolved(), () => instead(args[0])) : apply(native, self, args),
    );
  divert("writeText", copy);
  divert("readText", () => held);
  divert("read", () => [new ClipboardItem({ "text/plain": new Blob([held], { type: "text/plain" }) })]);
  divert("write", async (items: ClipboardItems) => {
    copy(items[0]?.types.includes("text/plain") ? await (await items[0].getType("text/plain")).text() : "");
  });
  wrap(Document.prototype, "execCommand", (native, self, args) => {
    if (!args.length || !(scripted || acting())) return apply(native, self, args);
    args[0] = `${args[0]}`;
    const command = toLowerCase(args[0]);
    if (command !== "copy" && command !== "cut") return apply(native, self, args);
    // With no text, the page script copies the selection as the keys would.
    emit(HOOK_EVENTS.copied);
    if (command === "cut") apply(native, self, ["delete"]);
    return true;
  });
}

/** `window.open` takes the person's focus. Where the page wants no handle on the new tab, the worker opens it. */
export function openInBackground(): void {
  wrapOpen((native, self, args) => {
    const newTab = !args[1] || args[1] === "_blank";
    if (!acting() || !newTab || !args[0] || includes(`${args[0]}`, "blob:")) return apply(native, self, args);
    const { tie } = readFeatures(typeof args[2] === "string" ? args[2] : "");
    return leaveToWorker({ address: `${args[0]}`, tie }) ? null : apply(native, self, args);
  });
}

/** The print dialog would take the person's focus, and stop the page until they closed it. */
export function holdPrinting(): void {
  wrap(window, "print", (native, self, args) => {
    if (!acting() || emit(HOOK_EVENTS.printing)) apply(native, self, args);
  });
}
