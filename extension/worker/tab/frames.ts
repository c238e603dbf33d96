import type { Protocol } from "devtools-protocol";
import type { Changes } from "../../../src/protocol/waiting";
import type { NodeKey } from "../../shared/marks";
import type { Session, SessionId } from "./session";

/** The name of the isolated world that we make where the extension's own is not to be had. */
export const SPARE_WORLD = "browser-bridge";

/** What Chrome keeps of bodies for bb_inspect, and how much of a request's body it sends unasked. */
export const NETWORK_LIMITS = {
  maxTotalBufferSize: 50_000_000,
  maxResourceBufferSize: 10_000_000,
  maxPostDataSize: 16_384,
};

/** `requested` is a navigation that the page has asked for and may yet call off. */
export type Phase = "requested" | "navigating" | "parsing" | "loading" | "idle";

export const REQUESTED_MS = 500;

let lastMoment = 0;

/** The time, but never the same twice. Chrome rounds its clock, which then cannot tell what came first. */
export function moment(): number {
  lastMoment = Math.max(performance.now(), lastMoment + 1e-4);
  return lastMoment;
}

export interface Frame {
  id: string;
  parentId?: string;
  sessionId: SessionId;
  /** The connection that Chrome has opened for it, while it has a process of its own. */
  ownSession?: string;
  url: string;
  phase: Phase;
  phaseSince: number;
  /** The unique ids of the page's own execution context, and of the one that holds the page script. */
  mainWorld?: string;
  scriptWorld?: string;
  /** A document that outlives a reload of the extension has a script world from each time. */
  otherWorlds?: Map<string, number>;
  /** The page script's context by its number, for the commands that take no unique id. */
  scriptContext?: number;
  /** The key of the document that last answered. */
  document?: string;
  /** Its iframe element in the parent, once a view or a target has led through it. */
  owner?: NodeKey;
  status?: number;
  /** Its document's `Referrer-Policy` header. */
  referrerPolicy?: string;
  /** Its document has drawn some content. */
  painted?: boolean;
  /** Why the frame shows Chrome's error page. */
  failure?: string;
}

type Answered = Pick<Frame, "status" | "referrerPolicy">;

/** A tab's frames, their execution contexts and how far each has loaded, kept up from the debugger's events. */
export class Frames {
  readonly all = new Map<string, Frame>();
  private mainId = "";
  /** The request of each frame's navigation that is under way. */
  private readonly requests = new Map<string, { requestId: string; error?: string } & Answered>();

  constructor(
    session: Session,
    private readonly changes: Changes,
  ) {
    session.prepare((sessionId) => [
      this.learnFrames(session, sessionId),
      session.send("Runtime.enable", undefined, sessionId),
      session.send("Network.enable", NETWORK_LIMITS, sessionId),
    ]);
    session.detachments.watch(() => {
      for (const frame of this.all.values()) {
        frame.mainWorld = frame.scriptWorld = frame.ownSession = undefined;
        // On attaching again, Chrome repeats the load events that we have missed.
        frame.phase = frame.parentId || frame.phase === "idle" ? "idle" : "parsing";
      }
      this.requests.clear();
    });
    this.followFrames(session);
    this.followContexts(session);
    this.followRequests(session);
    this.followSessions(session);
  }

  get main(): Frame {
    return this.frame(this.mainId);
  }

  /** The frame, then those around it. */
  lineage(frame: Frame): Frame[] {
    const parent = frame.parentId ? this.all.get(frame.parentId) : undefined;
    return parent ? [frame, ...this.lineage(parent)] : [frame];
  }

  /** For a navigation that we start ourselves, of which the first event is still to come. */
  expectNavigation(): void {
    this.enter(this.mainId, "requested");
  }

  private frame(id: string): Frame {
    const frame = this.all.get(id) ?? { id, sessionId: undefined, url: "", phase: "idle", phaseSince: 0 };
    this.all.set(id, frame);
    return frame;
  }

  private enter(id: string, phase: Phase, from?: Phase[]): void {
    const frame = this.all.get(id);
    if (!frame || (from && !from.includes(frame.phase))) return;
    Object.assign(frame, { phase, phaseSince: moment() });
    this.changes.notify();
  }

  private describe(
    { id, parentId, url, urlFragment = "", unreachableUrl }: Protocol.Page.Frame,
    sessionId: SessionId,
  ): Frame {
    if (!parentId && !sessionId) this.mainId = id;
    const frame = Object.assign(this.frame(id), { sessionId, url: unreachableUrl ?? url + urlFragment });
    frame.parentId = parentId ?? frame.parentId;
    frame.failure = unreachableUrl
      ? (this.requests.get(id)?.error ?? frame.failure ?? "it could not be loaded")
      : undefined;
    return frame;
  }

  private learnFrames(session: Session, sessionId: SessionId): Promise<unknown> {
    return Promise.all([
      session.send("Page.enable", {}, sessionId),
      session
        .send("Page.getFrameTree", undefined, sessionId)
        .then(({ frameTree }) => this.addTree(frameTree, sessionId)),
      session.send("Page.setLifecycleEventsEnabled", { enabled: true }, sessionId),
    ]);
  }

  private addTree({ frame, childFrames = [] }: Protocol.Page.FrameTree, sessionId: SessionId): void {
    if (this.hasLeft(frame.id, sessionId)) return;
    this.describe(frame, sessionId);
    for (const child of childFrames) this.addTree(child, sessionId);
  }

  private removeChildren(id: string): void {
    for (const frame of this.all.values()) {
      if (frame.parentId !== id) continue;
      this.all.delete(frame.id);
      this.requests.delete(frame.id);
      this.removeChildren(frame.id);
    }
  }

  /** If we attach just as a frame moves to a process of its own, its parent's may still describe the blank one it had. */
  private hasLeft(id: string, sessionId: SessionId): boolean {
    return (this.all.get(id)?.ownSession ?? sessionId) !== sessionId;
  }

  private followSessions(session: Session): void {
    const arrive = (id: string, sessionId: SessionId): void => {
      if (this.hasLeft(id, sessionId)) this.frame(id).ownSession = undefined;
    };
    session.on("Target.attachedToTarget", ({ targetInfo: { type, targetId }, sessionId }) => {
      if (type === "iframe") this.frame(targetId).ownSession = sessionId;
    });
    session.on("Target.detachedFromTarget", ({ sessionId }) => {
      for (const frame of this.all.values()) if (frame.ownSession === sessionId) frame.ownSession = undefined;
    });
    // It may be back in its parent's process before its own connection is said to have closed.
    session.on("Page.frameAttached", ({ frameId }, sessionId) => arrive(frameId, sessionId));
    session.on("Page.frameNavigated", ({ frame }, sessionId) => arrive(frame.id, sessionId));
  }

  private followFrames(session: Session): void {
    session.on("Page.frameAttached", ({ frameId, parentFrameId }, sessionId) => {
      if (!this.all.get(frameId)?.parentId) Object.assign(this.frame(frameId), { parentId: parentFrameId, sessionId });
    });
    session.on("Page.frameDetached", ({ frameId, reason }) => {
      // A swap moves the frame to another process.
      if (reason === "swap") return;
      this.removeChildren(frameId);
      this.all.delete(frameId);
      this.requests.delete(frameId);
      this.changes.notify();
    });
    session.on("Page.frameNavigated", ({ frame: { id }, frame, type }, sessionId) => {
      const restored = type === "BackForwardCacheRestore";
      if (!restored) this.removeChildren(id);
      const { status, referrerPolicy } = this.requests.get(id) ?? {};
      Object.assign(this.describe(frame, sessionId), { status, referrerPolicy, painted: false });
      this.requests.delete(id);
      this.enter(id, restored ? "idle" : "parsing");
    });
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      this.frame(frameId).url = url;
      if (!this.requests.has(frameId)) this.enter(frameId, "idle", ["requested", "navigating"]);
    });
    session.on("Page.frameRequestedNavigation", ({ frameId, disposition, url }) => {
      if (disposition === "currentTab" && /^(https?|about):/.test(url)) this.enter(frameId, "requested");
    });
    session.on("Page.frameStartedLoading", ({ frameId }) => this.enter(frameId, "navigating", ["requested", "idle"]));
    session.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (this.requests.has(frameId)) return;
      this.enter(frameId, "idle", ["parsing", "loading"]);
      // A page that comes back from the cache stops loading before it is said to have arrived.
      this.enter(frameId, frameId === this.mainId ? "requested" : "idle", ["navigating"]);
    });
    session.on("Page.lifecycleEvent", ({ frameId, name }) => {
      const frame = this.all.get(frameId);
      if (frame && name === "firstContentfulPaint") frame.painted = true;
      if (name === "DOMContentLoaded") this.enter(frameId, "loading", ["parsing"]);
      if (name === "load") this.enter(frameId, "idle", ["parsing", "loading"]);
    });
  }

  private followContexts(session: Session): void {
    session.on("Runtime.executionContextCreated", ({ context: { auxData, id, uniqueId, origin, name } }, sessionId) => {
      if (!auxData?.frameId || this.hasLeft(auxData.frameId, sessionId)) return;
      const frame = this.frame(auxData.frameId);
      if (auxData.isDefault) {
        if (frame.sessionId !== sessionId) frame.scriptWorld = undefined;
        Object.assign(frame, { mainWorld: uniqueId, sessionId });
        // A navigation that commits while the debugger attaches is never announced, and the site rules need its address.
        if (frame.id === this.mainId && origin.startsWith("http") && !frame.url.startsWith(`${origin}/`)) {
          this.learnFrames(session, sessionId).then(
            () => this.changes.notify(),
            () => {},
          );
        }
      } else if (origin === location.origin || name === SPARE_WORLD) {
        frame.scriptWorld ??= uniqueId;
        if (frame.scriptWorld !== uniqueId) frame.otherWorlds = new Map(frame.otherWorlds).set(uniqueId, id);
      }
      if (frame.scriptWorld === uniqueId) frame.scriptContext = id;
      this.changes.notify();
    });
    session.on("Runtime.executionContextDestroyed", ({ executionContextUniqueId: gone }) => {
      for (const frame of this.all.values()) {
        if (frame.mainWorld === gone) frame.mainWorld = undefined;
        if (frame.scriptWorld === gone) frame.scriptWorld = frame.document = undefined;
      }
    });
    const clear = (sessionId: SessionId): void => {
      for (const frame of this.all.values()) {
        if (frame.sessionId === sessionId) frame.mainWorld = frame.scriptWorld = frame.document = undefined;
      }
    };
    session.on("Runtime.executionContextsCleared", (_, sessionId) => clear(sessionId));
    session.on("Target.detachedFromTarget", ({ sessionId }) => clear(sessionId));
  }

  private followRequests(session: Session): void {
    session.on("Network.requestWillBeSent", ({ type, frameId, requestId }) => {
      if (type !== "Document" || !frameId) return;
      this.requests.set(frameId, { requestId });
      this.enter(frameId, "navigating");
    });
    session.on("Network.responseReceived", ({ frameId = "", requestId, response }) => {
      const request = this.requests.get(frameId);
      if (request?.requestId !== requestId) return;
      const [, policy] = Object.entries(response.headers).find(([name]) => /^referrer-policy$/i.test(name)) ?? [];
      // Of several, the last is meant for browsers that know it.
      Object.assign(request, { status: response.status, referrerPolicy: policy?.split(/[,\s]+/).at(-1) });
    });
    session.on("Network.loadingFailed", ({ type, requestId, errorText }) => {
      const [frameId, request] =
        (type === "Document" && [...this.requests].find(([, { requestId: id }]) => id === requestId)) || [];
      if (!frameId || !request) return;
      request.error = request.status && request.status >= 400 ? `HTTP ${request.status}` : errorText;
      // Any other failure goes on to show an error page. This one is a download, an empty reply or a cancellation.
      if (errorText !== "net::ERR_ABORTED") return;
      this.requests.delete(frameId);
      this.enter(frameId, "idle", ["navigating"]);
    });
    // A frame that has moved to a process of its own may have loaded before we hear from it there.
    session.on("Target.attachedToTarget", ({ targetInfo, waitingForDebugger }) => {
      if (waitingForDebugger) return;
      this.requests.delete(targetInfo.targetId);
      this.enter(targetInfo.targetId, "idle");
    });
  }
}
