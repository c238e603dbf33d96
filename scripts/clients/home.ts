import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** A temporary HOME with a PATH of its own, in which the clients have no account and call nobody. */

export const scratch = mkdtempSync(join(tmpdir(), "bb-clients-"));
export const home = join(scratch, "home");
export const project = join(home, "project");
export const bb = join(scratch, "dist/bin/bb");
const tools = join(scratch, "tools");

export const env = {
  HOME: home,
  PATH: tools,
  NO_COLOR: "1",
  DISABLE_TELEMETRY: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
};

export const SETTINGS = {
  ".codex/config.toml": `# Mine
check_for_update_on_startup = false

[analytics]
enabled = false # also mine

[features]
plugins = false
apps = false

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`,
  ".gemini/settings.json": `{
  // Mine
  "privacy": { "usageStatisticsEnabled": false },
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false }
}
`,
  ".gemini/trustedFolders.json": JSON.stringify({ [project]: "TRUST_FOLDER" }),
};

/** Installs the latest `packages` in `folder`, and furnishes the HOME. */
export function prepare(folder: string, packages: string[]): void {
  const install = ["npm", "install", "--silent", "--no-audit", "--prefix", folder, ...packages];
  if (!Bun.spawnSync(install, { stderr: "inherit" }).success) throw new Error("npm could not install the clients.");
  cpSync(join(import.meta.dir, "../../dist"), join(scratch, "dist"), { recursive: true });
  for (const path of [tools, join(project, ".git")]) mkdirSync(path, { recursive: true });
  for (const name of ["claude", "codex", "gemini", "opencode", "mcp-inspector"]) {
    symlinkSync(join(folder, "node_modules/.bin", name), join(tools, name));
  }
  for (const name of ["node", "sh"]) symlinkSync(Bun.which(name) ?? "", join(tools, name));
  for (const [name, content] of Object.entries(SETTINGS)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content, { mode: 0o640 });
  }
  for (const name of packages) {
    console.log(name, JSON.parse(readFileSync(join(folder, "node_modules", name, "package.json"), "utf8")).version);
  }
}

export function run(...command: string[]): string {
  const { stdout, stderr } = Bun.spawnSync(command, { env, cwd: project, timeout: 120_000 });
  return `${stdout}${stderr}`;
}
