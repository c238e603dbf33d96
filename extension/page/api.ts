import { BridgeError } from "../../src/protocol/errors";
import type { NodeKey } from "../shared/marks";
import { secretFieldError } from "../shared/secret-field";
import type { Point } from "../shared/target";
import { beginAction, endAction, holdPress, type Settled, settle } from "./activity";
import type { ActionKind } from "./aftermath";
import { aim, aimThroughFrame, frameTransform, refuseDisabled, refuseUnusable } from "./aim";
import { followInput, inputWentToCanvas } from "./canvases";
import { beginCapture, coverFrame, endCapture, layout, revisit, watchChanges } from "./capture";
import { chosenIn, leafThrough } from "./choices";
import { copySelection, offerPaste, refuseFocusedSecret } from "./clipboard";
import { describe, isDisabled } from "./controls";
import { giveWay } from "./diversions";
import { allElements, boxesOf, closest, elementAt, focusedElement, nextFrame, nextMutation } from "./dom";
import { hasEdits } from "./edits";
import {
  fieldAt,
  focusField,
  inspectField,
  isClickableOption,
  pick,
  readField,
  refuseUnlessTextBox,
  selectOptions,
} from "./fields";
import { addPiece, beginUpload, dropFiles, endFile, fetchFiles, fillInput, refuseUnfitInput } from "./files";
import { endGuard, guardKeys, guardPress, inputsArrived, installGuard, renewGuard, takesInput } from "./guard";
import { labelsThroughFrame, placeLabels } from "./labels";
import { looksUnfinished } from "./loading";
import { locate, nearMisses, visibleFrames } from "./locate";
import { forgetMemos } from "./memo";
import { elementOf, keyOf } from "./nodes";
import { highlight, listTexts } from "./overlay";
import { pdfAddress } from "./read/files";
import { read } from "./read/read";
import { followPress, switchedClasses } from "./restyling";
import { roleOf } from "./roles";
import { inMiddle, mainScroller, scrollBy, type Turn } from "./scrolling";
import { filledSecrets, isSecret } from "./secrets";
import { linkAddresses, view, viewRest } from "./view";
import { summarizePerformance } from "./vitals";

export interface Box extends Point {
  width: number;
  height: number;
}

function pickerAround(element: Element): Element | null {
  return isClickableOption(element) ? null : element.closest("select,input[type=color]");
}

function boundsOf(key: NodeKey): Box {
  const boxes = boxesOf(refuseUnusable(elementOf(key), false));
  const [x, y] = [Math.min(...boxes.map(({ left }) => left)), Math.min(...boxes.map(({ top }) => top))];
  return {
    x,
    y,
    width: Math.max(...boxes.map(({ right }) => right)) - x,
    height: Math.max(...boxes.map(({ bottom }) => bottom)) - y,
  };
}

/** Everything that the worker can ask of a document. Arguments and results cross as JSON. */
export const api = {
  view,
  viewRest,
  linkAddresses,
  nextMutation,
  nextFrame,
  title: (): string => document.title,

  locate,
  nearMisses,
  describe: (key: NodeKey): string => describe(elementOf(key)),
  refuseGone: (key: NodeKey): void => void elementOf(key),
  refuseHidden: (key: NodeKey): void => void refuseUnusable(elementOf(key), false),
  refuseDisabled: (key: NodeKey): void => refuseDisabled(elementOf(key)),
  /** What is at a point. For a frame, also where that point is inside it. */
  at({ x, y }: Point): { key: NodeKey; inner?: Point } {
    const element = elementAt(x, y);
    if (!element) throw new BridgeError("not_found", "That point is outside the page. Take a new bb_screenshot.");
    const inner = roleOf(element) === "iframe" ? frameTransform(element).inverse().transformPoint({ x, y }) : undefined;
    return { key: keyOf(element), inner: inner && { x: inner.x, y: inner.y } };
  },
  visibleFrames,
  /** The focused element if it is a frame, into which the focus goes on. */
  focusedFrame(): NodeKey | undefined {
    // Keys are about to come here, and the page may have written this document afresh.
    installGuard();
    const focused = focusedElement();
    return focused && roleOf(focused) === "iframe" ? keyOf(focused) : undefined;
  },
  hasFocusedElement: (): boolean =>
    (focusedElement() ?? document.body) !== document.body || Boolean(document.body?.isContentEditable),
  /** Whether this is, or is an option of, a control whose picker is a window of Chrome's own that no input reaches. */
  partOfPicker(key: NodeKey): "picker" | "option" | undefined {
    const picker = pickerAround(elementOf(key));
    return picker ? (picker === elementOf(key) ? "picker" : "option") : undefined;
  },

  aim: (key: NodeKey, mustBeEnabled: boolean, reveal?: number): Promise<Point> =>
    aim(pickerAround(elementOf(key)) ?? elementOf(key), mustBeEnabled, reveal),
  aimThroughFrame: (key: NodeKey, point: Point): Promise<Point> => aimThroughFrame(elementOf(key), point),
  boundsOf,
  boundsIfShown(key: NodeKey): Box | undefined {
    try {
      return boundsOf(key);
    } catch {
      return undefined;
    }
  },
  /** Where a point of a child frame lies here, whatever covers it. */
  throughFrame(key: NodeKey, point: Point): Point {
    const { x, y } = frameTransform(elementOf(key)).transformPoint(point);
    return { x, y };
  },
  async reveal(key: NodeKey, block: ScrollLogicalPosition): Promise<void> {
    refuseUnusable(elementOf(key), false).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    await nextFrame();
  },
  /** The frame that a scroll is meant for: the target itself, or the one in the middle of a page that cannot scroll. */
  frameToScroll(key: NodeKey | undefined): NodeKey | undefined {
    const element = key ? elementOf(key) : !mainScroller("y") && inMiddle();
    return element && roleOf(element) === "iframe" ? keyOf(element) : undefined;
  },
  scrollBy: (key: NodeKey | undefined, amount: string): Promise<string | Turn> =>
    scrollBy(key ? elementOf(key) : undefined, amount),
  viewport: () => ({ width: innerWidth, height: innerHeight, scrollX, scrollY, pixelRatio: devicePixelRatio }),

  looksUnfinished,
  giveWay,
  beginAction(clipboard: string): Promise<void> {
    followInput();
    followPress();
    return beginAction(clipboard);
  },
  inputWentToCanvas,
  switchedClasses,
  async settle(ms: number, kind: ActionKind, shown?: { size?: number }): Promise<Settled> {
    const settled = await settle(ms, kind);
    forgetMemos();
    return shown && !settled.pending.length ? { ...settled, view: await view(shown) } : settled;
  },
  endAction,
  holdPress,
  guardPress: (key: NodeKey): void => guardPress(elementOf(key)),
  guardKeys: (only: NodeKey | undefined, closed: boolean): void =>
    guardKeys(only ? elementOf(only) : undefined, closed),
  inputsArrived,
  takesInput,
  renewGuard,
  endGuard,
  highlight: (key: NodeKey): void => highlight(elementOf(key)),

  inspectField: (key: NodeKey, value: string) => inspectField(elementOf(key), value),
  refuseUnlessTextBox: (key: NodeKey): void => refuseUnlessTextBox(elementOf(key)),
  readField: (key: NodeKey): string => readField(elementOf(key)),
  leafThrough: (key: NodeKey, fromStart: boolean): Promise<boolean> => leafThrough(elementOf(key), fromStart),
  chosenIn: (key: NodeKey): string[] => chosenIn(elementOf(key)),
  focusField: (key: NodeKey, selectAll: boolean): void => focusField(elementOf(key), selectAll),
  pick: (key: NodeKey, value: string): string => pick(elementOf(key), value),
  chooseOption(key: NodeKey, adding: boolean): void {
    const option = elementOf(key) as HTMLOptionElement;
    const select = option.closest("select") as HTMLSelectElement;
    if (isDisabled(option)) throw new BridgeError("not_actionable", `${describe(option)} is disabled.`);
    selectOptions(select, adding && select.multiple ? [...select.selectedOptions, option] : [option]);
  },
  copySelection,
  offerPaste,

  beginUpload,
  refuseUnfitInput,
  addPiece,
  fetchFiles,
  endFile,
  fillInput,
  dropFiles,
  summarizePerformance,
  hasEdits,
  listTexts,

  refuseFocusedSecret,
  refuseSecretAt(key: NodeKey): void {
    const secret = closest(fieldAt(elementOf(key)) ?? elementOf(key), isSecret);
    if (secret) throw secretFieldError(describe(secret));
  },
  /** A filled secret field, wherever it is hidden. */
  filledSecret(): string | undefined {
    allElements();
    return filledSecrets().map(describe)[0];
  },

  pdfAddress,
  read,

  layout,
  watchChanges,
  beginCapture,
  coverFrame,
  endCapture,
  revisit,
  placeLabels,
  labelsThroughFrame,
};

export type PageApi = typeof api;
