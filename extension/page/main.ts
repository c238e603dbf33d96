import { asBridgeError, type ErrorCode } from "../../src/protocol/errors";
import { OWN_FIELDS } from "../shared/redactor";
import { watchActivity } from "./activity";
import { api, type PageApi } from "./api";
import { watchSwitches } from "./controls";
import { watchShadows } from "./dom";
import { chooseInput } from "./files";
import { installGuard } from "./guard";
import { forgetMemos } from "./memo";
import { watchMotion } from "./motion";
import { DOCUMENT_KEY, elementOf } from "./nodes";
import { secretsDelivered, watchDownloadLinks } from "./report";
import { currentRedactor, watchSecrets } from "./secrets";
import { replaceTimers } from "./timers";
import { keepResourceTimings } from "./vitals";

export type PageCall = [method: keyof PageApi, args: unknown[]];

/** The values of the calls that succeeded, in order, and the error that stopped the rest. */
export interface PageAnswer {
  document: string;
  values: unknown[];
  error?: { code: ErrorCode; message: string };
}

/** The latest answers. If the debugger is thrown out before one arrives, the worker asks for it again. */
const recent = new Map<string, Promise<PageAnswer>>();
const RECENT_KEPT = 4;

async function run(calls: PageCall[]): Promise<PageAnswer> {
  const values: unknown[] = [];
  try {
    for (const [method, args] of calls) {
      forgetMemos();
      // JSON has no undefined, and optional parameters need it.
      values.push(await (api[method] as (...args: unknown[]) => unknown)(...args.map((arg) => arg ?? undefined)));
    }
    return { document: DOCUMENT_KEY, values };
  } catch (thrown) {
    const { code, message } = asBridgeError(thrown);
    return { document: DOCUMENT_KEY, values, error: { code, message } };
  }
}

/** Looking for secrets costs more than most calls do, and an answer of numbers and keys needs none of it. */
function holdsPageText(value: unknown, name = ""): boolean {
  if (typeof value === "string") return value !== "" && !OWN_FIELDS.has(name) && !value.startsWith(DOCUMENT_KEY);
  return value instanceof Object && Object.entries(value).some(([key, inner]) => holdsPageText(inner, key));
}

/** Every answer leaves through here, so no text that repeats a secret can. */
async function call(calls: PageCall[], id: string): Promise<string> {
  // A reload of the extension cuts this copy off from `chrome`. No answer tells the worker to use a newer one.
  if (globalThis.chrome?.dom && !chrome.runtime?.id) return "";
  const running = recent.get(id) ?? run(calls);
  recent.set(id, running);
  if (recent.size > RECENT_KEPT) recent.delete(recent.keys().next().value as string);
  const answer = await running;
  const redactor = holdsPageText(answer) ? currentRedactor() : undefined;
  await secretsDelivered();
  return JSON.stringify(answer, redactor?.known.length ? redactor.inAnswer : undefined);
}

// An element with the id "bb" would show through as a global, but never as the window's own property.
if (!Object.hasOwn(globalThis, "bb")) {
  Object.defineProperty(globalThis, "bb", { value: { call, chooseInput, elementOf } });
  replaceTimers();
  watchShadows();
  installGuard();
  watchSecrets();
  watchDownloadLinks();
  watchMotion();
  watchSwitches();
  watchActivity();
  keepResourceTimings();
}
