import type { AgentBrowser } from "../drivers/agent-browser";
import type { Bare } from "../drivers/bare";
import type { Bridge } from "../drivers/bridge";
import type { DevTools } from "../drivers/devtools";
import type { Args, Driver } from "../drivers/driver";
import { type Page, watched } from "../pages";
import { BRIEF, check, HALF, nonce, type Row, shows, type Target } from "../row";
import type { Tool } from "../tools";

/** What a run has to work with. `word` is new for each row and tool. */
export interface Scene<D = Driver> {
  driver: D;
  page: Page;
  size: number;
  word: string;
}
export type Way<D> = (scene: Scene<D>) => Promise<string>;
interface Drivers {
  bb: Bridge;
  "pw-tuned": Driver;
  cdm: DevTools;
  "ab-cli": AgentBrowser;
  bare: Bare;
}

/** One job on a small and a large input. */
export interface Job {
  id: string;
  /** `#` stands for the size's name. */
  title: string;
  sizes?: Record<string, number>;
  html?(size: number, word: string): string;
  /** Once, when the page has loaded. */
  setUp?(scene: Scene): Promise<unknown>;
  /** Before each run. */
  reset?(scene: Scene): Promise<unknown>;
  ways: { [Name in keyof Drivers]?: Way<Drivers[Name]> };
  /** By default, the reply must show the word. */
  check?(reply: string, scene: Scene): unknown;
  target?: Target;
}

export function rowsOf(job: Job): Row[] {
  const ways: Partial<Record<Tool, unknown>> = { ...job.ways, ...(job.ways.bare && { "bare-ext": job.ways.bare }) };
  const tools = Object.keys(ways) as Tool[];
  return Object.entries(job.sizes ?? { "": 0 }).map(([name, size], index, all) => ({
    id: `tool-${job.id}${all.length > 1 ? ["-small", "-large"][index] : ""}`,
    title: job.title.replace("#", name),
    tools,
    effort: BRIEF,
    target: job.target ?? (tools.length > 1 ? HALF : undefined),
    async prepare(driver, tool) {
      const word = nonce();
      const scene = { driver, size, word, page: watched(job.html?.(size, word) ?? "") };
      const way = ways[tool] as Way<Driver>;
      await driver.navigate(scene.page.url);
      await job.setUp?.(scene);
      return async (timed) => {
        await job.reset?.(scene);
        const reply = await timed(() => way(scene));
        await (job.check ? job.check(reply, scene) : shows(reply, word));
      };
    },
  }));
}

export function call(tool: string, args?: Args): Way<Driver> {
  return ({ driver }) => driver.call(tool, args);
}

export function command(...words: string[]): Way<AgentBrowser> {
  return ({ driver }) => driver.run(words);
}

/** An image or a file, given as its content or by the path in a reply. */
export function filled(reply: string): void {
  const path = /^Saved \d+ bytes to (.*)/.exec(reply)?.[1];
  check((path ? Bun.file(path).size : reply.length) > 500, "the file is empty");
}
