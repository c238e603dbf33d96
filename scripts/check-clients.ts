import { readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkBrowsing } from "./clients/browsing";
import { check } from "./clients/check";
import { CLIENTS } from "./clients/clients";
import { bb, home, prepare, project, run, SETTINGS, scratch } from "./clients/home";

/**
 * Checks the real clients from npm: setup, a task in a browser with a scripted model, init and uninstall.
 * Too slow for CI: run it with `bun run check:clients`. An argument names a folder in which to keep the clients.
 */

function checkSetup(): void {
  const server = join(home, ".browser-bridge/bin/bb-mcp");
  const inspect = (...words: string[]): string => run("mcp-inspector", "--cli", server, "--method", ...words);
  check("setup succeeds", run(bb, "setup", "--yes"), /is installed\./);
  // It starts no server in a folder that nobody has trusted in an interactive session.
  check("Claude Code lists it", run("claude", "mcp", "list"), /browser-bridge: .*bb-mcp/);
  check("Codex lists it", run("codex", "mcp", "list"), /browser-bridge .*bb-mcp.* enabled/);
  check("Gemini CLI connects", run("gemini", "mcp", "list"), /browser-bridge: .*bb-mcp.* Connected/);
  check("Gemini CLI finds the skill", run("gemini", "skills", "list"), /browser-bridge\/SKILL.md/);
  check("the Inspector lists the tools", inspect("tools/list"), /"bb_act"/);
  check("the Inspector calls a tool", inspect("tools/call", "--tool-name", "bb_list_browsers"), /No profile has a/);
  check("the doctor accepts the entries", run(bb, "doctor"), /(ok +clients .*\n){4}/);
  check("a second setup changes nothing", run(bb, "setup", "--yes"), /is up to date\./);
}

function checkInit(): void {
  run(bb, "init", "--prefer", "work");
  for (const client of ["claude", "codex"]) {
    check(`${client} reads what init wrote`, run(client, "mcp", "list"), /--prefer work/);
  }
  check("gemini reads what init wrote", run("gemini", "mcp", "list"), /--prefer work.* Connected/);
  for (const name of [".mcp.json", ".codex", ".gemini", "opencode.json"])
    rmSync(join(project, name), { recursive: true });
}

function checkUninstall(): void {
  check("uninstall succeeds", run(bb, "uninstall", "--yes"), /Uninstalled\./);
  for (const client of ["claude", "codex", "gemini"]) {
    check(`${client} has no server left`, run(client, "mcp", "list"), /No MCP servers/);
  }
  for (const [name, content] of Object.entries(SETTINGS)) {
    const now = readFileSync(join(home, name), "utf8");
    check(`${name} is as it was`, now, now === content && (statSync(join(home, name)).mode & 0o777) === 0o640);
  }
}

try {
  const packages = [...CLIENTS.map((client) => client.package), "@modelcontextprotocol/inspector"];
  prepare(resolve(process.argv[2] ?? join(scratch, "clients")), packages);
  checkSetup();
  await checkBrowsing();
  checkInit();
  checkUninstall();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
