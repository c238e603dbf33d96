import { asBridgeError, BridgeError } from "../protocol/errors";
import { CALL_MS, REPLY_BYTES } from "../protocol/limits";
import type { Issued, Reply } from "../protocol/methods";
import { parse } from "../protocol/parse";
import { byteLength, firstBytes, quote, shorten } from "../protocol/text";
import { type Arguments, type BrowserToolName, TOOLS, type ToolName } from "../tools";
import { Binding } from "./binding";
import { Bridge, type Caller, type CallLimits } from "./bridge";
import { type Answer, Recorder, type RecordingOptions } from "./recorder";
import { saveOffered } from "./saving";

export interface ConversationOptions extends Caller, RecordingOptions {
  prefer?: string;
  /** A larger `max` is lowered to this. */
  replyLimit: number;
}

type Call = { [Name in ToolName]: { name: Name; args: Arguments<Name> } }[ToolName];

const CANCELLED = { code: "cancelled", message: "The client cancelled the call, or left." };

/** One agent's use of one profile. */
export class Conversation {
  private readonly bridge: Bridge;
  private readonly binding: Binding;
  private readonly folder: string;
  private readonly replyLimit: number;
  private readonly recorder: Recorder;
  private readonly issued: Issued = { refs: 0, tabs: 0 };

  constructor({ client, folder, sites, prefer, replyLimit, ...recording }: ConversationOptions) {
    this.bridge = new Bridge({ client, folder, sites });
    this.folder = folder;
    this.replyLimit = replyLimit;
    this.binding = new Binding(this.bridge, prefer);
    this.recorder = new Recorder(this.bridge, { client, folder }, recording);
  }

  /** Never throws: a failure is a reply that starts with its code. */
  async call(name: string, input: unknown, signal: AbortSignal): Promise<Reply> {
    const exchange = { tool: name, args: input, at: Date.now() };
    const reply = await this.answer(name, input, signal);
    this.recorder.record(exchange, reply, this.binding.bound);
    return reply;
  }

  private async answer(name: string, input: unknown, signal: AbortSignal): Promise<Answer> {
    try {
      const call = parseCall(name, input);
      if ("max" in call.args && call.args.max) call.args.max = Math.min(call.args.max, this.replyLimit);
      const reply = await this.run(call, { signal, deadline: Date.now() + CALL_MS });
      return fit(reply, ("max" in call.args && call.args.max) || REPLY_BYTES);
    } catch (thrown) {
      // A cancelled call throws the client's own reason, and its reply goes only to the recording.
      const { code, message } = signal.aborted ? CANCELLED : asBridgeError(thrown);
      return fit({ text: `${code}: ${message}`, isError: true }, REPLY_BYTES);
    }
  }

  end(): void {
    void this.recorder.end(() => {
      this.binding.end();
      this.bridge.close();
    });
  }

  private async run({ name, args }: Call, limits: CallLimits): Promise<Reply> {
    switch (name) {
      case "bb_list_browsers":
        return { text: await this.binding.list(limits) };
      case "bb_select_browser":
        return { text: await this.binding.select(args.label, limits) };
      case "bb_confirm_browser":
        return { text: await this.binding.confirm(limits) };
      case "bb_upload": {
        const { stageFiles } = await import("./upload");
        const profile = await this.binding.require(limits);
        const paths = await stageFiles(args.paths, this.folder, (piece) =>
          this.bridge.ask(profile, "stage", piece, limits),
        );
        return this.runInBrowser(name, { ...args, paths }, limits);
      }
      case "bb_save":
        return saveOffered(await this.runInBrowser(name, args, limits), args.format, async (place) =>
          this.bridge.ask(await this.binding.require(limits), "filePiece", place, limits),
        );
      default:
        return this.runInBrowser(name, args, limits);
    }
  }

  private async runInBrowser(name: BrowserToolName, args: unknown, limits: CallLimits): Promise<Reply> {
    const profile = await this.binding.require(limits);
    const call = { name, args, issued: this.issued, recording: this.recorder.wish };
    const { reply, issued, ...forRecording } = await this.bridge.ask(profile, "tool", call, limits);
    this.issued.refs = Math.max(this.issued.refs, issued.refs);
    this.issued.tabs = Math.max(this.issued.tabs, issued.tabs);
    return { ...reply, ...forRecording };
  }
}

function parseCall(name: string, input: unknown): Call {
  if (!Object.hasOwn(TOOLS, name)) {
    throw new BridgeError("invalid_arguments", `name: there is no tool ${quote(shorten(name, 80))}.`);
  }
  return { name, args: parse(TOOLS[name as ToolName].input, input ?? {}) } as Call;
}

/** The last word on what a client may get: a lone surrogate would break all its later requests. */
function fit(reply: Reply, bytes: number): Reply {
  const text = reply.text.toWellFormed();
  const notice = "\n[cut: the reply was too long]";
  return { ...reply, text: byteLength(text) > bytes ? firstBytes(text, bytes - notice.length) + notice : text };
}
