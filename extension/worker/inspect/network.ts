import type { Protocol } from "devtools-protocol";
import { hasCode } from "../../../src/protocol/errors";
import { decodeBase64 } from "../../shared/base64";
import { STAND_STILL_URL } from "../../shared/hook";
import { NETWORK_LIMITS } from "../tab/frames";
import type { SessionId } from "../tab/session";
import type { Tab } from "../tab/tab";
import { Recent } from "./recent";
import { fromUsablePages } from "./usable";

type Headers = Protocol.Network.Headers;

/** One request and its response. Each hop of a redirect is one. */
export interface Exchange {
  number: number;
  requestId: string;
  /** The connection that holds its bodies. */
  sessionId: SessionId;
  frameId?: string;
  page: string;
  type: string;
  request: Pick<Protocol.Network.Request, "method" | "url" | "headers" | "postData" | "hasPostData">;
  response?: Protocol.Network.Response;
  /** The headers as they crossed the wire, cookies included. The page's own process never sees those. */
  sent?: Headers;
  received?: Headers;
  redirected?: boolean;
  /** In seconds: since 1970, then on Chrome's own clock. */
  wallTime: number;
  began: number;
  ended?: number;
  bytes?: number;
  error?: string;
}

export interface Body {
  text: string;
  binary: boolean;
}

const KEPT = 2000;
const EARLY_KEPT = 200;

/** A tab's requests. Events are only filed here: all formatting and masking waits until someone asks. */
export class NetworkLog {
  readonly exchanges = new Recent<Exchange>(KEPT);
  private readonly latest = new Map<string, Exchange>();
  /** Wire headers come from another process, at times before their request is announced. */
  private readonly early = new Map<string, Pick<Exchange, "sent" | "received">>();
  private count = 0;

  constructor(private readonly tab: Tab) {
    const { session } = tab;
    session.on("Network.requestWillBeSent", (event, sessionId) => this.begin(event, sessionId));
    session.on("Network.requestWillBeSentExtraInfo", ({ requestId, headers }) =>
      this.addWire(requestId, "sent", headers),
    );
    session.on("Network.responseReceivedExtraInfo", ({ requestId, headers }) =>
      this.addWire(requestId, "received", headers),
    );
    session.on("Network.responseReceived", ({ requestId, response }) =>
      this.update(requestId, { response: { ...response, securityDetails: undefined } }),
    );
    session.on("Network.loadingFinished", ({ requestId, timestamp, encodedDataLength }, sessionId) =>
      this.update(requestId, { ended: timestamp, bytes: encodedDataLength, sessionId }),
    );
    session.on("Network.loadingFailed", ({ requestId, timestamp, errorText, blockedReason, corsErrorStatus }) => {
      const cause = corsErrorStatus
        ? `CORS ${corsErrorStatus.corsError}`
        : blockedReason && `blocked by ${blockedReason}`;
      this.update(requestId, { ended: timestamp, error: cause || errorText });
    });
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      if (targetInfo.type === "worker") session.post("Network.enable", NETWORK_LIMITS, sessionId);
    });
    this.followSockets();
  }

  /** What pages that the conversation may use have asked for. */
  visible(): Exchange[] {
    return fromUsablePages(this.tab.conversation, this.exchanges.items);
  }

  async requestBody({ request, requestId, sessionId }: Exchange): Promise<string | undefined> {
    if (!request.hasPostData || request.postData !== undefined) return request.postData;
    const kept = await ifKept(this.tab.send("Network.getRequestPostData", { requestId }, sessionId));
    return kept?.base64Encoded ? new TextDecoder().decode(decodeBase64(kept.postData)) : kept?.postData;
  }

  /** Undefined where Chrome has none: it drops bodies when the tab leaves their page. */
  async responseBody({ requestId, sessionId, redirected, ended, error }: Exchange): Promise<Body | undefined> {
    if (redirected || error || ended === undefined) return undefined;
    const kept = await ifKept(this.tab.send("Network.getResponseBody", { requestId }, sessionId));
    return kept && { text: kept.body, binary: kept.base64Encoded };
  }

  private begin(event: Protocol.Network.RequestWillBeSentEvent, sessionId: SessionId): void {
    const { requestId, request, redirectResponse, timestamp, wallTime, frameId, documentURL, type = "Other" } = event;
    if (!request.url.startsWith("http") || request.url.startsWith(STAND_STILL_URL)) return;
    if (redirectResponse) {
      const bytes = redirectResponse.encodedDataLength;
      this.update(requestId, { response: redirectResponse, redirected: true, ended: timestamp, bytes });
    }
    const { method, url, headers, postData, hasPostData } = request;
    this.add({
      ...this.early.get(requestId),
      ...{ requestId, sessionId, frameId, wallTime, began: timestamp, page: documentURL, type: type.toLowerCase() },
      request: { method, url, headers, postData, hasPostData },
    });
    this.early.delete(requestId);
  }

  private add(facts: Omit<Exchange, "number">): void {
    const exchange = { ...facts, number: ++this.count };
    this.latest.set(exchange.requestId, exchange);
    const gone = this.exchanges.add(exchange);
    if (gone && this.latest.get(gone.requestId) === gone) this.latest.delete(gone.requestId);
  }

  private update(requestId: string, facts: Partial<Exchange>): void {
    Object.assign(this.latest.get(requestId) ?? {}, facts);
  }

  /** Each hop of a redirect has the same id, and its headers come in the order of the hops. */
  private addWire(requestId: string, side: "sent" | "received", headers: Headers): void {
    const latest = this.latest.get(requestId);
    const before = latest && this.exchanges.items.slice(-20).find((hop) => hop.requestId === requestId && !hop[side]);
    const hop = before ?? latest;
    if (hop && !hop[side]) hop[side] = headers;
    else this.early.set(requestId, { ...this.early.get(requestId), [side]: headers });
    if (this.early.size > EARLY_KEPT) this.early.delete(this.early.keys().next().value ?? "");
  }

  /** Only a socket's handshake is kept, not its messages. */
  private followSockets(): void {
    const { session } = this.tab;
    session.on("Network.webSocketCreated", ({ requestId, url }, sessionId) => {
      const page = this.tab.frames.all.values().find((frame) => frame.sessionId === sessionId)?.url ?? "";
      const request = { method: "GET", url, headers: {} };
      this.add({ requestId, sessionId, page, request, type: "websocket", wallTime: Date.now() / 1000, began: 0 });
    });
    session.on("Network.webSocketWillSendHandshakeRequest", ({ requestId, timestamp, request }) =>
      this.update(requestId, { began: timestamp, sent: request.headers }),
    );
    session.on("Network.webSocketHandshakeResponseReceived", ({ requestId, timestamp, response }) =>
      this.update(requestId, {
        ended: timestamp,
        response: { mimeType: "", ...response } as Protocol.Network.Response,
      }),
    );
    session.on("Network.webSocketFrameError", ({ requestId, errorMessage }) =>
      this.update(requestId, { error: errorMessage }),
    );
  }
}

/** A page that is frozen or waiting on a dialog cannot hand bodies over, and the rest is still worth telling. */
function ifKept<T>(asking: Promise<T>): Promise<T | undefined> {
  return asking.catch((error: unknown) => {
    if (hasCode(error, "cancelled", "timeout", "stopped_by_user")) throw error;
    return undefined;
  });
}
