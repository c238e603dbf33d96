import { within } from "../../src/protocol/waiting";
import type { Call, ModelRequest } from "./apis";
import type { Client } from "./clients";
import { env, project } from "./home";

interface Turn {
  request: ModelRequest;
  answer(response: Response): void;
}

const TURN_MS = 120_000;

/** Every string in a piece of JSON. */
export function stringsIn(value: unknown): string {
  if (typeof value === "string") return value;
  return Object.values(value ?? {})
    .map(stringsIn)
    .join("\n");
}

/** One run of a real client, in which the caller plays the model. */
export class Session implements Disposable {
  readonly process: Bun.Subprocess<"ignore", "ignore", "pipe">;
  private readonly server: Bun.Server<undefined>;
  private turn = Promise.withResolvers<Turn>();
  private replies = 0;

  constructor(private readonly client: Client) {
    this.server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      idleTimeout: 0,
      fetch: (request) => this.serve(request),
    });
    const { origin } = this.server.url;
    this.process = Bun.spawn(client.command(origin), {
      env: { ...env, ...client.env(origin) },
      cwd: project,
      stdio: ["ignore", "ignore", "pipe"],
      detached: true,
    });
    void this.process.stderr.text().then((said) => this.turn.reject(new Error(`It exited: ${said}`)));
    this.turn.promise.catch(() => {});
  }

  /** What the client sent last. */
  async request(): Promise<ModelRequest> {
    return (await this.awaitTurn()).request;
  }

  /** Has the client make a call, or finish. */
  async say(call?: Call): Promise<void> {
    const { answer } = await this.awaitTurn();
    this.turn = Promise.withResolvers();
    this.turn.promise.catch(() => {});
    answer(this.reply(call));
  }

  /** Calls one of our tools, and gives what the model is told of it. */
  async call(tool: string, args: object = {}): Promise<string> {
    await this.say(this.client.call(tool, args));
    return stringsIn(this.client.api.lastResult(await this.request()));
  }

  /** To the whole process group, as a terminal does. */
  signal(name: NodeJS.Signals): void {
    process.kill(-this.process.pid, name);
  }

  [Symbol.dispose](): void {
    if (this.process.exitCode === null && !this.process.signalCode) this.signal("SIGKILL");
    void this.server.stop(true);
  }

  private async awaitTurn(): Promise<Turn> {
    const turn = await within(this.turn.promise, TURN_MS);
    if (!turn) throw new Error("It sent the model nothing more.");
    return turn;
  }

  private async serve(incoming: Request): Promise<Response> {
    if (incoming.method !== "POST") return new Response(null, { status: 404 });
    const request = (await incoming.json()) as ModelRequest;
    if (!this.client.api.isTurn(new URL(incoming.url).pathname, request)) return this.reply();
    return new Promise((answer) => this.turn.resolve({ request, answer }));
  }

  private reply(call?: Call): Response {
    const events = this.client.api
      .events(`id_${++this.replies}`, call)
      .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  }
}
