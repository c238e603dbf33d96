/** As much of each maker's model API as it takes to call a tool and read its result. */

export interface Call {
  name: string;
  input: object | string;
}

/** The parts of a request that are read, from all three APIs. */
export interface ModelRequest {
  tools?: unknown[];
  messages?: { content: string | { type: string }[] }[];
  input?: { type: string }[];
  contents?: unknown[];
}

export interface Api {
  /** Whether this is the agent's own turn, and not a request for a title or a count of tokens. */
  isTurn(path: string, request: ModelRequest): boolean;
  lastResult(request: ModelRequest): unknown;
  /** The events of a reply that makes this call, or else ends the conversation. */
  events(id: string, call?: Call): Record<string, unknown>[];
}

const text = "Done.";

export const anthropic: Api = {
  isTurn: (path, { tools }) => path.endsWith("/messages") && Boolean(tools?.length),
  lastResult: ({ messages = [] }) =>
    messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .findLast(({ type }) => type === "tool_result"),
  events(id, call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: "tool_use", id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return [
      { type: "message_start", message: { id, type: "message", role: "assistant", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const openai: Api = {
  isTurn: (path) => path.endsWith("/responses"),
  lastResult: ({ input }) => input?.findLast(({ type }) => type === "custom_tool_call_output"),
  events(id, call) {
    const item = call
      ? { type: "custom_tool_call", call_id: id, ...call }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
    return [
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

export const google: Api = {
  isTurn: (path) => path.endsWith(":streamGenerateContent"),
  lastResult: ({ contents }) => contents?.at(-1),
  events(_, call) {
    const parts = [call ? { functionCall: { name: call.name, args: call.input } } : { text }];
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  },
};
