import { nextFrame } from "./dom";
import { runningAnimations } from "./motion";

/** An action whose call was lost must not keep a page drawing. */
const MOST_FRAMES = 100;
/** A frame that is off screen may never be drawn. */
const FRAME_TRIES = 5;

/** An animation ends by the clock, but its page hears of that only with the next frame, which a busy page puts off. */
export class Endings {
  private readonly unheard = new Set<Animation>();

  constructor(private readonly signal: AbortSignal) {}

  follow(animation: Animation): void {
    if (this.unheard.has(animation)) return;
    this.unheard.add(animation);
    animation.addEventListener("finish", () => this.unheard.delete(animation), { once: true, signal: this.signal });
  }

  /** Follows those that run in each frame from now on, for as long as `goesOn` says. */
  followAll(goesOn: () => boolean, framesLeft = MOST_FRAMES): void {
    requestAnimationFrame(() => {
      if (!framesLeft || this.signal.aborted || !goesOn()) return;
      for (const animation of runningAnimations()) this.follow(animation);
      this.followAll(goesOn, framesLeft - 1);
    });
  }

  areDue(): boolean {
    return this.unheard.values().some(({ playState }) => playState === "finished");
  }

  async untilHeard(): Promise<void> {
    for (let tries = 0; tries < FRAME_TRIES && this.areDue(); tries++) await nextFrame();
  }
}
