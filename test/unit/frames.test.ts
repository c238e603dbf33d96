import { expect, test } from "bun:test";
import { EventEmitter } from "node:events";
import { Frames } from "../../extension/worker/tab/frames";
import { Changes } from "../../src/protocol/waiting";

const PAGE = { id: "page", url: "http://app.test/" };
const BLANK = { id: "child", parentId: "page", url: "about:blank" };
const MOVED = { ...BLANK, url: "http://other.test/" };
const OWN = "own";

/** A debugger that is attaching, whose events and answers come in the order that a test gives them. */
function attaching() {
  const events = new EventEmitter();
  const trees = new Map();
  let prepare: (sessionId?: string) => Promise<unknown>[];
  const session = {
    detachments: new Changes(),
    on: (event, listener) => events.on(event, listener),
    prepare: (commands) => {
      prepare = commands;
    },
    send: async (method, _, sessionId) => method === "Page.getFrameTree" && { frameTree: trees.get(sessionId) },
  };
  const frames = new Frames(session as never, new Changes());
  const describes = async (sessionId, frameTree, world) => {
    trees.set(sessionId, frameTree);
    await Promise.all(prepare(sessionId));
    const context = { uniqueId: world, origin: "://", auxData: { frameId: "child", isDefault: true } };
    events.emit("Runtime.executionContextCreated", { context }, sessionId);
  };
  return {
    events,
    child: () => frames.all.get("child"),
    moves: () =>
      events.emit("Target.attachedToTarget", { sessionId: OWN, targetInfo: { type: "iframe", targetId: "child" } }),
    parentAnswers: () => describes(undefined, { frame: PAGE, childFrames: [{ frame: BLANK }] }, "blank"),
    childAnswers: () => describes(OWN, { frame: MOVED }, "moved"),
  };
}

test.each([
  ["parentAnswers", "moves", "childAnswers"],
  ["moves", "parentAnswers", "childAnswers"],
  ["moves", "childAnswers", "parentAnswers"],
])("a frame that moves to its own process is known there after %s, %s, %s", async (...order) => {
  const chrome = attaching();
  for (const step of order) await chrome[step]();

  expect(chrome.child()).toMatchObject({ ...MOVED, sessionId: OWN, mainWorld: "moved" });
});

test.each([
  ["Target.detachedFromTarget", { sessionId: OWN }],
  ["Page.frameAttached", { frameId: "child", parentFrameId: "page" }],
  ["Page.frameNavigated", { frame: BLANK }],
])("its parent's process is believed again after %s", async (event, params) => {
  const chrome = attaching();
  chrome.moves();
  await chrome.childAnswers();
  chrome.events.emit(event, params);
  await chrome.parentAnswers();

  expect(chrome.child()).toMatchObject({ ...BLANK, sessionId: undefined, mainWorld: "blank" });
});
