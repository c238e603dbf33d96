export const PEER_TOOLS = ["pw", "pw-tuned", "cdm", "ab-mcp", "ab-cli"] as const;
export const BARE_TOOLS = ["bare", "bare-ext"] as const;
export const TOOLS = ["bb", ...PEER_TOOLS, ...BARE_TOOLS] as const;
export type Tool = (typeof TOOLS)[number];
