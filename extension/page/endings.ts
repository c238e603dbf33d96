import { runningAnimations } from "./motion";

/** An animation ends by the clock, but its page hears of that only with the next frame, which a busy page puts off. */
export class Endings {
  private readonly unheard = new Set<Animation>();

  follow(animation: Animation): void {
    if (this.unheard.has(animation)) return;
    this.unheard.add(animation);
    animation.addEventListener("finish", () => this.unheard.delete(animation), { once: true });
  }

  /** Follows those that run in each frame from now on, for as long as `goesOn` says. */
  followAll(goesOn: () => boolean): void {
    requestAnimationFrame(() => {
      if (!goesOn()) return;
      for (const animation of runningAnimations()) this.follow(animation);
      this.followAll(goesOn);
    });
  }

  areDue(): boolean {
    return this.unheard.values().some(({ playState }) => playState === "finished");
  }
}
