import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  CallToolRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { nameOfClient, replyLimitOf, toolArguments } from "../protocol/clients";
import { RELEASE } from "../protocol/identity";
import { INSTRUCTIONS } from "../tools/instructions";
import type { ListedTool } from "../tools/listing";
import type { Conversation, ConversationOptions } from "./conversation";
import { RESOURCE_TEMPLATES, RESOURCES, readResource } from "./resources";

/** The tool list, which the build works out so that no start has to. */
declare const BB_TOOLS: string;

export type ServerOptions = Omit<ConversationOptions, "client" | "replyLimit">;

const PROGRESS_MS = 5000;

/** Serves one MCP client. Its conversations end, and then `closed` runs, when the transport closes. */
export async function serveMcp(transport: Transport, options: ServerOptions, closed: () => void): Promise<void> {
  const server = new Server(
    { name: "browser-bridge", version: RELEASE.version },
    { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS },
  );
  const conversations = new Map<string, Conversation>();

  /** Some clients serve several chats from one process, and say which one is calling. */
  async function conversationFor(meta: Record<string, unknown> | undefined): Promise<Conversation> {
    // Clients start every server that they know, and most are never called.
    const { Conversation } = await import("./conversation");
    if (!server.transport) throw new Error("The client has gone.");
    const thread = String(meta?.threadId ?? meta?.["vscode.conversationId"] ?? "");
    const info = server.getClientVersion();
    const conversation =
      conversations.get(thread) ??
      new Conversation({ ...options, client: nameOfClient(info), replyLimit: replyLimitOf(info) });
    conversations.set(thread, conversation);
    return conversation;
  }

  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: RESOURCES }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: RESOURCE_TEMPLATES }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params }, { signal }) => ({
    contents: [await readResource(await conversationFor(params._meta), params.uri, signal)],
  }));
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: JSON.parse(BB_TOOLS) as ListedTool[] }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const conversation = await conversationFor(params._meta);
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++progress };
      sendNotification({ method: "notifications/progress", params: notice }).catch(() => {});
    }, PROGRESS_MS);
    const reply = await conversation.call(params.name, toolArguments(params.arguments), signal);
    clearInterval(heartbeat);
    const images = (reply.images ?? []).map((image) => ({ type: "image", ...image }));
    return { content: [{ type: "text", text: reply.text }, ...images], isError: reply.isError };
  });
  server.onclose = (): void => {
    for (const conversation of conversations.values()) conversation.end();
    closed();
  };
  await server.connect(transport);
}
