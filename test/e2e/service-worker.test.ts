import { expect, test } from "bun:test";
import { eventually, useAgent } from "../harness";

const context = useAgent();
const { site } = context;

test("a request that a service worker answers is labelled so", async () => {
  const script = `onactivate = () => clients.claim();
    onfetch = (event) => { if (event.request.url.endsWith("/stored")) event.respondWith(new Response("kept")) };`;
  const worker = site.route(() => new Response(script, { headers: { "content-type": "text/javascript" } }));
  site.route(() => new Response("fresh"), { path: "/served" });
  await context.open(`<script>navigator.serviceWorker.register("${worker}");
    navigator.serviceWorker.oncontrollerchange = async () => {
      for (const path of ["/stored", "/served"]) await (await fetch(path)).text();
    };</script>`);

  const listed = await eventually(async () => {
    const lines = await context.agent.call("bb_inspect", { what: "network" });
    return / 200 .*\/served$/m.test(lines) && lines;
  });

  expect(listed.match(/from a service worker.*/g)).toEqual([expect.stringMatching(/ \/stored$/)]);
  expect(site.requests).not.toContain("127.0.0.1/stored");
});
