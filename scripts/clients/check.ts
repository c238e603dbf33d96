import { shorten } from "../../src/protocol/text";

/** Prints whether a claim holds, with the evidence if it does not. */
export function check(claim: string, evidence: string, holds: RegExp | boolean): void {
  const passed = typeof holds === "boolean" ? holds : holds.test(evidence);
  console.log(passed ? `ok     ${claim}` : `FAILED ${claim}\n${shorten(evidence, 2000)}`);
  if (!passed) process.exitCode = 1;
}
