import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Driver, type Step } from "./driver";
import { peerFile, sandbox, VIEWPORT } from "./peers";

const VIEW = ["snapshot", "--compact"];

/** The native executable itself, without the Node wrapper that npm puts before it. */
export class AgentBrowser extends Driver {
  protected readonly command = peerFile(`@agent-browser/cli-linux-${process.arch}-gnu/bin/agent-browser`);
  protected readonly place: { cwd: string; env: Record<string, string> };
  private started = false;

  constructor() {
    super();
    const { browser, cwd, env } = sandbox();
    this.place = { cwd, env: { ...env, AGENT_BROWSER_EXECUTABLE_PATH: browser, AGENT_BROWSER_SOCKET_DIR: cwd } };
  }

  override async start(): Promise<void> {
    this.started = true;
    await this.shell(["set", "viewport", ...VIEWPORT.split("x")]);
    await super.start();
  }

  override async stop(): Promise<void> {
    await super.stop();
    if (this.started) await this.shell(["close"]);
  }

  override pids(): number[] {
    return [...super.pids(), Number(readFileSync(join(this.place.cwd, "default.pid"), "utf8"))];
  }

  private async shell(words: string[]): Promise<string> {
    const { stdout, stderr, exited } = Bun.spawn([this.command, ...words], { ...this.place, stderr: "pipe" });
    const [reply, problem] = await Promise.all([new Response(stdout).text(), new Response(stderr).text()]);
    this.note(words.join(" "), reply);
    if (await exited) throw new Error(problem || reply);
    return reply;
  }

  /** Several commands are one call. */
  run(...commands: string[][]): Promise<string> {
    const lines = commands.map((words) => words.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" "));
    return this.shell(commands.length > 1 ? ["batch", "--bail", ...lines] : commands.flat());
  }

  navigate(url: string): Promise<string> {
    return this.run(["open", url]);
  }

  override async open(url: string): Promise<string> {
    return this.learn(await this.run(["open", url], [...VIEW, "--delta", "--full"]));
  }

  async view(): Promise<string> {
    return this.learn(await this.run(VIEW));
  }

  async act(...steps: Step[]): Promise<string> {
    const commands = steps.flatMap((step) => {
      const [verb, ...value] = step.do === "click" ? ["click"] : ["fill", step.value ?? ""];
      const ref = this.ref(step, /ref=(\w+)/);
      return [
        ref ? [verb, `@${ref}`, ...value] : ["find", "role", step.role, verb, ...value, "--name", step.name, "--exact"],
        ...(step.do === "submit" ? [["press", "Enter"]] : []),
        ...(step.loads ? [["wait", "--text", step.loads]] : []),
      ];
    });
    const whole = steps.some(({ loads }) => loads);
    return this.learn(await this.run(...commands, whole ? VIEW : [...VIEW, "--delta"]), { whole });
  }

  async screenshot(): Promise<Buffer> {
    const path = join(this.place.cwd, "shot.jpg");
    await this.run(["screenshot", path, "--screenshot-format", "jpeg"]);
    return readFileSync(path);
  }
}

export class AgentBrowserMcp extends AgentBrowser {
  constructor() {
    super();
    this.server = { command: this.command, args: ["mcp"], ...this.place };
  }

  /** `batch` is not among the default tools. */
  override start(): Promise<void> {
    this.server?.args?.push("--tools", "core,debug");
    return super.start();
  }

  /** The reply is JSON, with the views as strings in it. */
  override async run(...commands: string[][]): Promise<string> {
    const reply = await this.call("agent_browser_batch", { commands, bail: true, omitCommand: true });
    return reply.replaceAll('\\"', '"').replaceAll("\\n", "\n");
  }

  override navigate(url: string): Promise<string> {
    return this.call("agent_browser_open", { url });
  }

  override async view(): Promise<string> {
    return this.learn(await this.call("agent_browser_snapshot", { interactive: false, compact: true }));
  }

  override screenshot(): Promise<Buffer> {
    return this.image("agent_browser_screenshot", { format: "jpeg" });
  }
}
