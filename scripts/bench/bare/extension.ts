import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import product from "../../../extension/manifest.json";
import { decodeFrames, encodeFrame } from "../../../src/system/framing";
import { EXTENSION_ORIGIN } from "../../../test/harness/browser";
import { sandbox } from "../drivers/peers";
import { launchIn } from "./browser";
import type { Order } from "./worker";

export type Ask = (order: Omit<Order, "id">) => Promise<unknown>;

/** Installs the bare extension, and a native host that only joins it to `socket`. Returns the extension's folder. */
async function install(profile: string, socket: string): Promise<string> {
  const [outdir, hosts] = [join(profile, "extension"), join(profile, "NativeMessagingHosts")];
  await Bun.build({ entrypoints: [join(import.meta.dir, "worker.ts")], outdir, format: "iife" });
  const { manifest_version, key, background } = product;
  const permissions = ["debugger", "nativeMessaging"];
  const manifest = { manifest_version, name: "bare", version: "1", key, background, permissions };
  writeFileSync(join(outdir, "manifest.json"), JSON.stringify(manifest));
  mkdirSync(hosts);
  const path = join(hosts, "bare.js");
  const relay = `process.stdin.pipe(require("node:net").connect(${JSON.stringify(socket)})).pipe(process.stdout)`;
  writeFileSync(path, `#!${process.execPath}\n${relay}`, { mode: 0o700 });
  const host = { name: "bare", description: "bare", path, type: "stdio", allowed_origins: [`${EXTENSION_ORIGIN}/`] };
  writeFileSync(join(hosts, "bare.json"), JSON.stringify(host));
  return outdir;
}

/** Starts a browser with the bare extension. */
export async function startExtension(): Promise<Ask> {
  const box = sandbox();
  const path = join(box.cwd, "host.sock");
  const server = createServer().listen(path).unref();
  launchIn(box, `--load-extension=${await install(box.cwd, path)}`);
  const [socket] = await once(server, "connection", { signal: AbortSignal.timeout(30_000) });
  const asked = new Map<number, PromiseWithResolvers<unknown>>();
  const hear = (text: string): void => {
    const { id, result, error } = JSON.parse(text);
    error ? asked.get(id)?.reject(new Error(error)) : asked.get(id)?.resolve(result);
    asked.delete(id);
  };
  socket.on("data", decodeFrames(hear));
  let id = 0;
  return (order) => {
    const answer = Promise.withResolvers();
    asked.set(++id, answer);
    socket.write(encodeFrame(JSON.stringify({ id, ...order })));
    return answer.promise;
  };
}
