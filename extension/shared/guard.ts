/** How often the worker renews the guards of input that is still on its way. */
export const GUARD_BEAT_MS = 500;
