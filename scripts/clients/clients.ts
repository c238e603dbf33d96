import { TOOLS } from "../../src/tools";
import { type Api, anthropic, type Call, google, openai } from "./apis";

/** A real client, run without a terminal against a model at `url`. */
export interface Client {
  name: string;
  package: string;
  api: Api;
  command(url: string): string[];
  env(url: string): Record<string, string>;
  /** How its model calls one of our tools. */
  call(tool: string, args: object): Call;
  /** How its model asks for the tools' descriptions, if it is not given them. */
  lookUp?: Call;
}

const PROMPT = "Use the browser.";
const KEY = "not-a-key";

function script(source: string): Call {
  return { name: "exec", input: `// @exec: {"yield_time_ms": 60000}\n${source}` };
}

export const CLIENTS: Client[] = [
  {
    name: "Claude Code",
    package: "@anthropic-ai/claude-code",
    api: anthropic,
    command: () => ["claude", "-p", PROMPT, "--allowedTools", "mcp__browser-bridge"],
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY }),
    call: (tool, input) => ({ name: `mcp__browser-bridge__${tool}`, input }),
    lookUp: {
      name: "ToolSearch",
      input: { query: `select:${Object.keys(TOOLS).map((tool) => `mcp__browser-bridge__${tool}`)}` },
    },
  },
  {
    name: "Codex",
    package: "@openai/codex",
    api: openai,
    command: (url) => [
      "codex",
      "exec",
      "--skip-git-repo-check",
      ...[
        "model_provider=scripted",
        `model_providers.scripted={name="scripted",base_url="${url}",env_key="KEY"}`,
        // Only these: binding and reading must pass by their annotations.
        ...["bb_navigate", "bb_act"].map((tool) => `mcp_servers.browser-bridge.tools.${tool}.approval_mode=approve`),
      ].map((setting) => `--config=${setting}`),
      PROMPT,
    ],
    env: () => ({ KEY }),
    call: (tool, args) =>
      script(`const { content } = await tools.mcp__browser_bridge__${tool}(${JSON.stringify(args)});
        for (const block of content) block.type === "image" ? image(block) : text(block.text);`),
    lookUp: script(`for (const tool of ALL_TOOLS) if (tool.name.includes("browser_bridge")) text(tool.description);`),
  },
  {
    name: "Gemini CLI",
    package: "@google/gemini-cli",
    api: google,
    command: () => ["gemini", "--model=gemini-2.5-pro", "--allowed-mcp-server-names=browser-bridge", "-p", PROMPT],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
    call: (tool, args) => ({ name: `mcp_browser-bridge_${tool}`, input: { ...args, wait_for_previous: true } }),
  },
  {
    name: "opencode",
    package: "opencode-ai",
    api: anthropic,
    command: () => ["opencode", "run", "--model=anthropic/scripted", PROMPT],
    env: (url) => ({
      // A model of its own, since its catalogue changes with each release.
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          anthropic: {
            options: { baseURL: url },
            models: { scripted: { attachment: true, modalities: { input: ["text", "image"], output: ["text"] } } },
          },
        },
      }),
      ANTHROPIC_API_KEY: KEY,
      // It would fetch its plugin library at every start.
      npm_config_registry: url,
    }),
    call: (tool, input) => ({ name: `browser-bridge_${tool}`, input }),
  },
];
