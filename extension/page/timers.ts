/** On a site whose JavaScript the person has blocked, Chrome runs no timer of ours either. It does run posted tasks. */
export function replaceTimers(): void {
  const pending = new Set<number>();
  let last = 0;
  // The page's own world keeps its timers.
  Object.assign(globalThis, {
    setTimeout(callback: (...args: unknown[]) => void, ms = 0, ...args: unknown[]): number {
      const timer = ++last;
      pending.add(timer);
      void scheduler.postTask(() => pending.delete(timer) && callback(...args), { delay: Math.max(0, ms | 0) });
      return timer;
    },
    clearTimeout: (timer: number): void => void pending.delete(timer),
  });
}
