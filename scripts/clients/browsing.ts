import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OFFLINE_FLAGS } from "../../src/cli/demo/demo";
import { messageOf } from "../../src/protocol/errors";
import { TOOLS } from "../../src/tools";
import { INSTRUCTIONS } from "../../src/tools/instructions";
import { Site } from "../../test/harness/site";
import { eventually, readUntil } from "../../test/harness/wait";
import { check } from "./check";
import { CLIENTS, type Client } from "./clients";
import { bb, home } from "./home";
import { Session, stringsIn } from "./session";

const ROWS = Array.from({ length: 1500 }, (_, row) => `Row ${row} of the ledger`);
const LEDGER = ROWS.map((row) => `<p>${row} <a href="/">Open</a> <button>Pay</button>`).join("");
const FORM = `<input aria-label="Name" id="who"><button onclick="record(who.value); this.after('Thanks')">Send</button>`;

async function hasTab({ origin }: Site): Promise<boolean> {
  const [port] = readFileSync(join(home, ".browser-bridge/profiles/work/DevToolsActivePort"), "utf8").split("\n");
  return (await (await fetch(`http://127.0.0.1:${port}/json/list`)).text()).includes(`${origin}/`);
}

/** Binds, and opens a page that nothing is typed in, so that its tab closes with the conversation. */
async function begin(session: Session, site: Site): Promise<string> {
  await session.call("bb_select_browser", { label: "work" });
  await session.call("bb_confirm_browser");
  const view = await session.call("bb_navigate", { url: site.page(LEDGER) });
  if (!(await hasTab(site))) throw new Error(`It opened no tab: ${view}`);
  return view;
}

/** A part of a view and all that follow it, in the largest replies. */
async function readOn(session: Session, part: string): Promise<string> {
  const cursor = /cursor=(\w+)/.exec(part)?.[1];
  return cursor ? part + (await readOn(session, await session.call("bb_snapshot", { cursor, max: 100_000 }))) : part;
}

async function checkTask(client: Client, site: Site): Promise<void> {
  const { name, lookUp } = client;
  using session = new Session(client);
  if (lookUp) await session.say(lookUp);
  const told = stringsIn(await session.request()).normalize("NFKC");
  const cut = [INSTRUCTIONS, ...Object.values(TOOLS).map(({ description }) => description)]
    .flatMap((text) => text.normalize("NFKC").split("\n"))
    .filter((line) => !told.includes(line));
  check(`${name} shows the model all descriptions and instructions`, cut.join("\n"), !cut.length);

  const view = await readOn(session, await begin(session, site));
  check(`${name} passes on a long view whole`, view, Bun.deepEquals(view.match(/Row \d+ of the ledger/g), ROWS));
  check(`${name} passes on a screenshot`, await session.call("bb_screenshot"), /\/9j\/[\w+/]{1000}/);
  check(`${name} passes on an error`, await session.call("bb_snapshot", { target: '"Absent"' }), /not_found: /);

  const steps = [
    { do: "navigate", value: site.page(FORM) },
    { do: "fill", target: 'textbox "Name"', value: "Zoë 😀" },
    { do: "click", target: 'button "Send"' },
  ];
  const reply = await session.call("bb_act", { steps });
  check(`${name} submits a form`, reply, reply.includes("Thanks") && Bun.deepEquals(site.take(), ["Zoë 😀"]));
  const unanswered = await session.call("bb_handoff", { reason: "Sign in" });
  check(`${name} waits out a handoff's 40 s`, unanswered, /approval_pending: /);
}

const ENDINGS: Record<string, (session: Session) => unknown> = {
  finishes: (session) => session.say(),
  "is interrupted": (session) => session.signal("SIGINT"),
  "is killed": (session) => session.signal("SIGKILL"),
};

async function checkEndings(client: Client, site: Site): Promise<void> {
  for (const [ending, end] of Object.entries(ENDINGS)) {
    using session = new Session(client);
    await begin(session, site);
    await end(session);
    const closed = await eventually(async () => !(await hasTab(site))).catch(() => false);
    check(`${client.name} leaves no tab when it ${ending}`, "", closed);
  }
}

/** Has every client drive one real browser, all at once. */
export async function checkBrowsing(): Promise<void> {
  const options = ["--headless", "--allow", "bind", "--", ...OFFLINE_FLAGS, "--remote-debugging-port=0"];
  const { PATH, BB_CHROME } = process.env;
  await using browser = Bun.spawn([bb, "launch", "work", ...options], { env: { HOME: home, PATH, BB_CHROME } });
  await readUntil(browser.stdout, /^ready/m);
  await Promise.all(
    CLIENTS.map(async (client) => {
      const site = new Site();
      try {
        await checkEndings(client, site);
        await checkTask(client, site);
      } catch (error) {
        check(`${client.name} runs`, messageOf(error), false);
      }
      site.stop();
    }),
  );
}
