import { spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { messageOf } from "../protocol/errors";
import { within } from "../protocol/waiting";
import { Overhearer, type ProxyOptions } from "./overhearer";

/** `bb record`: bytes, signals and the exit status pass through unchanged. The recording only listens. */

const SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"] as const;
/** A longer message passes through, and is not recorded. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 10;
/** A process that the server left behind may hold its output open. */
const QUIET_MS = 100;
const QUIET_SPELLS = 3;
/** As a shell reports them. */
const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;

function onLines(stream: Readable, deliver: (line: string) => void): void {
  let held: Buffer[] = [];
  let bytes = 0;
  stream.on("data", (chunk: Buffer) => {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      bytes += end - start;
      if (bytes <= MAX_LINE_BYTES) held.push(chunk.subarray(start, end));
      start = end;
      if (newline < 0) break;
      if (bytes <= MAX_LINE_BYTES) deliver(Buffer.concat(held).toString());
      [held, bytes] = [[], 0];
    }
  });
}

/** Resolves once `output` has given all that it had. */
async function drained(output: Readable, closed: Promise<boolean>): Promise<void> {
  // On a busy machine a timer can fire before the pipe has been looked at, so one quiet spell proves nothing.
  let quietSpells = 0;
  output.on("data", () => {
    quietSpells = 0;
  });
  while (quietSpells < QUIET_SPELLS && !(await within(closed, QUIET_MS))) if (!output.isPaused()) quietSpells++;
}

export async function runProxy([command = "", ...args]: string[], options: ProxyOptions): Promise<never> {
  const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const closed = new Promise<boolean>((resolve) => server.stdout.once("close", () => resolve(true)));
  const overhearer = new Overhearer(command, options);
  for (const signal of SIGNALS) process.on(signal, () => server.kill(signal));

  // Listening comes first, so that a step is recorded before its reply leaves.
  onLines(process.stdin, (line) => overhearer.fromClient(line));
  onLines(server.stdout, (line) => overhearer.fromServer(line));
  process.stdin.pipe(server.stdin).on("error", () => {});
  // Not `pipe`, which does not say when the last byte has left.
  let written: Promise<unknown> = Promise.resolve();
  server.stdout.on("data", (chunk: Buffer) => {
    server.stdout.pause();
    const write = new Promise((resolve) => process.stdout.write(chunk, resolve));
    written = Promise.all([written, write]).then(() => server.stdout.resume());
  });
  // A client that stops reading is the server's to notice.
  process.stdout.removeAllListeners("error").on("error", () => server.stdout.destroy());

  const status = await new Promise<number | NodeJS.Signals>((resolve) => {
    server.once("exit", (code, signal) => resolve(signal ?? code ?? 1));
    server.once("error", (error: ErrnoException) => {
      console.error(`bb: the server cannot be started: ${messageOf(error)}`);
      resolve(error.code === "ENOENT" ? NOT_FOUND : NOT_EXECUTABLE);
    });
  });
  await drained(server.stdout, closed);
  await Promise.all([written, overhearer.end()]);
  if (typeof status === "number") process.exit(status);
  process.removeAllListeners(status);
  process.kill(process.pid, status);
  // The runtime ignores a few signals, such as SIGPIPE.
  process.exit(128 + constants.signals[status]);
}
