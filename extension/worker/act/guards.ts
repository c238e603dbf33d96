import { GUARD_BEAT_MS } from "../../shared/guard";
import type { OwnedTab } from "../ownership";
import type { Frame } from "../tab/frames";
import { callPage } from "../tab/page-script";
import { unlessBroken } from "./targets";

/** Keeps the guards in some frames from lapsing before their input is through. Make it before they are armed. */
export class Guards {
  private renewedAt = performance.now();
  /** Inputs that are sent at once wait for the same renewal, and so keep their order. */
  private overdue: Promise<void> | undefined;

  constructor(
    readonly tab: OwnedTab,
    private readonly frames: () => Iterable<Frame>,
  ) {}

  /** Sends an input under live guards, however long it takes to arrive. */
  async send<T>(input: () => Promise<T>): Promise<T> {
    const beat = setInterval(() => this.renew().catch(() => {}), GUARD_BEAT_MS);
    try {
      if (performance.now() - this.renewedAt > GUARD_BEAT_MS) this.overdue ??= this.renew();
      await this.overdue;
      this.overdue = undefined;
      return await input();
    } finally {
      clearInterval(beat);
    }
  }

  private async renew(): Promise<void> {
    const { tab } = this;
    const asked = performance.now();
    await Promise.all([...this.frames()].map((frame) => unlessBroken(tab, callPage(tab, frame, "renewGuard"))));
    this.renewedAt = asked;
  }
}
