import { basename } from "node:path";

/** One executable with four names. Each loads only its own code, to start quickly. */
function load(name: string): Promise<{ main(): unknown }> {
  switch (name) {
    case "bb-mcp":
      return import("./mcp/main");
    case "bb-hub":
      return import("./hub/main");
    case "bb-native-host":
      return import("./host/main");
    default:
      return import("./cli/main");
  }
}

/**
 * There is a bb-mcp for each conversation and it computes little, so it stays in the interpreter. The compilers would
 * take 10 MB, to save a tenth of a millisecond a call.
 */
const JIT_POLICY = { never: 1_000_000, normal: 1 };

const name = basename(process.argv0);
void load(name).then(({ main }) => {
  Bun.unsafe.setJITPolicy(name === "bb-mcp" ? JIT_POLICY.never : JIT_POLICY.normal);
  return main();
});
