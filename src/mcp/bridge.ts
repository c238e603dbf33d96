import { BridgeError, hasCode } from "../protocol/errors";
import { RELEASE } from "../protocol/identity";
import { REJOIN_MS } from "../protocol/limits";
import type { Method, Params, Profile, Result } from "../protocol/methods";
import { Peer } from "../protocol/peer";
import { Changes, race, sleep, within } from "../protocol/waiting";
import { HubLink } from "../system/hub-link";
import { Route } from "./route";

export interface Caller {
  client: string;
  folder: string;
  sites: string[];
}

/** One tool call's deadline and cancellation. */
export interface CallLimits {
  signal: AbortSignal;
  deadline: number;
}

/** How long a call waits for a hub that keeps hanging up, or for a shared socket that is down. */
const RELINK_MS = 2000;
const RELINK_PAUSE_MS = 50;

const OUTCOME_UNKNOWN =
  "during the call, so its outcome is unknown. It was not sent again: look at the page before repeating it.";

/** One conversation's connection to the hub, and through it to profiles. */
export class Bridge {
  private readonly id = crypto.randomUUID();
  private readonly arrivals = new Changes();
  private joins = 0;
  private readonly route = new Route();
  private readonly link: HubLink;
  private readonly peer = new Peer((message) => this.link.send(message), {
    joined: () => {
      this.joins++;
      this.arrivals.notify();
    },
    left: ({ id }) => this.peer.abandon(new BridgeError("interrupted", `The browser went away ${OUTCOME_UNKNOWN}`), id),
  });

  constructor(caller: Caller) {
    this.link = new HubLink(
      {
        opened: async () => {
          const hello = { role: "conversation", id: this.id, release: RELEASE, pid: process.pid, ...caller } as const;
          await this.peer.request("hello", hello);
        },
        received: (message) => this.peer.receive(message),
        closed: () =>
          this.peer.abandon(
            new BridgeError(
              "interrupted",
              `${this.route.isShared ? "The link to the browser's machine dropped" : "The hub went away"} ${OUTCOME_UNKNOWN}`,
            ),
          ),
      },
      (mayStart) => this.route.dial(mayStart),
    );
  }

  async profiles(limits: CallLimits): Promise<Profile[]> {
    const { signal } = limits;
    for (;;) {
      const joins = this.joins;
      const { profiles, uptime } = await this.persist(limits, () =>
        this.link.open().then(() => this.peer.request("profiles", undefined, { signal })),
      );
      if (uptime > REJOIN_MS || profiles.every(({ running }) => running)) return profiles;
      await this.arrivals.until(() => this.joins > joins, REJOIN_MS - uptime, signal);
    }
  }

  /** Asks a profile. Only a request that the hub could not deliver is ever sent again. */
  async ask<M extends Method>(
    profile: Profile,
    method: M,
    params: Params<M>,
    { signal, deadline }: CallLimits,
  ): Promise<Result<M>> {
    for (let giveUp: number | undefined; ;) {
      await this.persist({ signal, deadline }, () => this.link.open());
      this.route.settle();
      giveUp ??= Date.now() + REJOIN_MS;
      const joins = this.joins;
      try {
        return await this.peer.request(method, params, { to: profile.id, signal, timeout: deadline - Date.now() });
      } catch (error) {
        if (hasCode(error, "timeout"))
          throw new BridgeError("interrupted", `The browser stopped answering ${OUTCOME_UNKNOWN}`);
        if (!hasCode(error, "browser_not_running")) throw error;
        if (await this.arrivals.until(() => this.joins > joins, giveUp - Date.now(), signal)) continue;
        throw new BridgeError(
          "browser_not_running",
          `The profile "${profile.label}" is closed or not connected. Ask the person to open it, then repeat the call.`,
        );
      }
    }
  }

  tell<M extends Method>(profile: Profile, method: M, params: Params<M>): void {
    this.peer.notify(method, params, profile.id);
  }

  reportRecordingProblem(problem: string): void {
    this.peer.notify("recordingProblem", { problem });
  }

  close(): void {
    this.link.close();
  }

  /** Tries an exchange with the hub itself until it holds. It reaches no page, so repeating it is safe. */
  private async persist<T>({ signal, deadline }: CallLimits, exchange: () => Promise<T>): Promise<T> {
    for (const giveUp = Date.now() + RELINK_MS; ; await sleep(RELINK_PAUSE_MS)) {
      signal.throwIfAborted();
      if (this.route.update()) this.link.hangUp();
      try {
        const done = await within(
          race(
            exchange().then((result) => ({ result })),
            signal,
          ),
          deadline - Date.now(),
        );
        if (done) return done.result;
      } catch (error) {
        if (!hasCode(error, "interrupted", "timeout")) throw error;
      }
      if (Date.now() > Math.min(giveUp, deadline)) throw this.route.unreachable();
    }
  }
}
