import { basename } from "node:path";
import { type ClientInfo, nameOfClient } from "../protocol/clients";
import { messageOf } from "../protocol/errors";
import { shorten } from "../protocol/text";
import { within } from "../protocol/waiting";
import { capturePage } from "./chrome-port";
import type { Config } from "./config";
import { ForeignNotetaker, pageIn } from "./foreign-notes";
import { type Exchange, fieldsOf, textOf } from "./notes";
import { type Picture, Writer } from "./writer";

export interface ProxyOptions {
  full: boolean;
  chromePort?: number;
  settings: Partial<Config>;
}

const NAME_LENGTH = 60;
const LAST_FRAME_MS = 1500;

/** The JSON-RPC messages in a line, which may be a batch, or no JSON at all. */
function messagesIn(line: string): Record<string, unknown>[] {
  try {
    return [JSON.parse(line)].flat().map(fieldsOf);
  } catch {
    return [];
  }
}

function infoIn(given: unknown): ClientInfo {
  const { name, title } = fieldsOf(given);
  return { name: textOf(name), title: textOf(title) };
}

/** Makes a recording of what an MCP client and another server say to each other. */
export class Overhearer {
  private readonly identity: { client: string; folder: string; server: string };
  private readonly notetaker = new ForeignNotetaker();
  private readonly calls = new Map<unknown, Exchange>();
  private readonly readOnlyTools = new Set<unknown>();
  private readonly warnings = new Set<string>();
  private writer: Writer | undefined;
  /** Settles when every frame asked of the browser so far is in. */
  private frames: Promise<void> | undefined;

  constructor(
    command: string,
    private readonly options: ProxyOptions,
  ) {
    this.identity = { client: nameOfClient(), folder: process.cwd(), server: basename(command) };
  }

  fromClient(line: string): void {
    for (const { id, method, params } of messagesIn(line)) {
      const { name, arguments: args, clientInfo, requestId } = fieldsOf(params);
      if (clientInfo) this.identity.client = nameOfClient(infoIn(clientInfo));
      if (method === "tools/call" && id !== undefined)
        this.calls.set(id, { tool: textOf(name) ?? "", args, at: Date.now() });
      if (method === "notifications/cancelled")
        this.finish(requestId, { text: "cancelled: by the client", isError: true });
    }
  }

  fromServer(line: string): void {
    // The server's own requests have ids too, which may equal the client's.
    for (const { id, result, error } of messagesIn(line).filter(({ method }) => method === undefined)) {
      const { serverInfo, tools, content, isError } = fieldsOf(result);
      this.identity.server = shorten(infoIn(serverInfo).name ?? this.identity.server, NAME_LENGTH);
      for (const { name, annotations } of [tools].flat().map(fieldsOf))
        if (fieldsOf(annotations).readOnlyHint === true) this.readOnlyTools.add(name);
      const blocks = [content].flat().map(fieldsOf);
      const text = textOf(fieldsOf(error).message) ?? blocks.flatMap(({ text }) => textOf(text) ?? []).join("\n");
      const images = blocks.flatMap(({ type, data, mimeType }) =>
        type === "image" && typeof data === "string" && typeof mimeType === "string" ? { data, mimeType } : [],
      );
      this.finish(id, { text, isError: error !== undefined || isError === true, page: pageIn(text) }, images);
    }
  }

  async end(): Promise<void> {
    for (const id of this.calls.keys()) this.finish(id, { text: "interrupted: the server exited", isError: true });
    if (this.frames) await within(this.frames, LAST_FRAME_MS);
    await this.writer?.end();
  }

  private finish(id: unknown, reply: NonNullable<Exchange["reply"]>, images: Picture[] = []): void {
    const call = this.calls.get(id);
    if (!call) return;
    this.calls.delete(id);
    const { full, settings, chromePort } = this.options;
    this.writer ??= new Writer(this.identity, settings, (problem) => this.warn(problem));
    const { writer } = this;
    const step = writer.step(this.notetaker.note({ ...call, reply }, full));
    for (const image of images) writer.frame(step, image);
    if (!chromePort || images.length || (this.readOnlyTools.has(call.tool) && this.frames)) return;
    const frame = capturePage(chromePort, this.notetaker.url, writer.config.frameQuality).then(
      (data) => writer.frame(step, { data, mimeType: "image/jpeg" }),
      (error: unknown) => this.warn(`no frame came from port ${chromePort}: ${messageOf(error)}`),
    );
    this.frames = Promise.all([this.frames, frame]).then(() => {});
  }

  private warn(problem: string): void {
    const kind = problem.split(":")[0] ?? "";
    if (!this.warnings.has(kind)) console.error(`bb record: ${problem}`);
    this.warnings.add(kind);
  }
}
