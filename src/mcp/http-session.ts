import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import { FRAME_BYTES } from "../protocol/limits";

/** How long a client that has dropped its stream of notifications has to show that it is still there. */
export const HUNG_UP_MS = 30_000;

/** The SDK's transport for one session, which closes itself when it has had nothing to answer for `idleMs`. */
export class HttpSession extends WebStandardStreamableHTTPServerTransport {
  private readonly unanswered = new Set<RequestId>();
  private idle: Timer | undefined;
  private patience: number;

  constructor(
    id: string,
    private readonly idleMs: number,
  ) {
    super({ sessionIdGenerator: () => id, maxRequestBodySize: FRAME_BYTES });
    this.patience = idleMs;
  }

  override async handleRequest(request: Request): Promise<Response> {
    const response = await super.handleRequest(request);
    if (request.method === "GET" && response.ok) {
      this.restartClock(this.idleMs);
      // Claude Code exits without ending its session, and so does any client that is killed.
      request.signal.addEventListener("abort", () => this.restartClock(Math.min(this.idleMs, HUNG_UP_MS)));
    }
    return response;
  }

  /** The SDK's server calls this ahead of its own handler. */
  override onmessage = (message: JSONRPCMessage): void => {
    if ("method" in message && "id" in message) this.unanswered.add(message.id);
    else if ("method" in message && message.method === "notifications/cancelled") {
      // A cancelled request is never answered, so its stream would stay open.
      const id = message.params?.requestId as RequestId;
      this.unanswered.delete(id);
      this.closeSSEStream(id);
    }
    this.restartClock(this.idleMs);
  };

  override send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    if (!("method" in message) && message.id !== undefined) this.unanswered.delete(message.id);
    this.restartClock();
    return super.send(message, options);
  }

  override close(): Promise<void> {
    clearTimeout(this.idle);
    return super.close();
  }

  /** `patience` holds until the client is next heard from. */
  private restartClock(patience = this.patience): void {
    this.patience = patience;
    clearTimeout(this.idle);
    if (!this.unanswered.size) this.idle = setTimeout(() => this.close(), patience).unref();
  }
}
