import { afterEach, beforeEach, expect, jest, test } from "bun:test";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { HttpSession, HUNG_UP_MS } from "../../src/mcp/http-session";

const IDLE_MS = 10 * HUNG_UP_MS;

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** A session whose client has opened its stream of notifications, and dropped it. */
async function hungUpSession() {
  const server = new Server({ name: "server", version: "1" });
  const session = new HttpSession("id", IDLE_MS);
  await server.connect(session);
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-session-id": "id",
  };
  const send = (init) => session.handleRequest(new Request("http://127.0.0.1/mcp", { headers, ...init }));
  const ask = async (method, params) =>
    (await send({ method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) })).text();
  await ask("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "raw", version: "1" },
  });
  const connection = new AbortController();
  await (await send({ signal: connection.signal })).body.cancel();
  connection.abort();
  const livesAfter = (ms) => {
    jest.advanceTimersByTime(ms);
    return server.transport !== undefined;
  };
  return { send, ask, livesAfter };
}

test("a session ends soon after its client has dropped the stream", async () => {
  const { livesAfter } = await hungUpSession();
  expect([livesAfter(HUNG_UP_MS - 1), livesAfter(1)]).toEqual([true, false]);
});

test.each([
  ["listens again", ({ send }) => send()],
  ["asks something", ({ ask }) => ask("ping")],
])("a client that then %s has the whole idle time", async (_, comeBack) => {
  const session = await hungUpSession();
  await comeBack(session);
  expect([session.livesAfter(IDLE_MS - 1), session.livesAfter(1)]).toEqual([true, false]);
});
