/** A background tab draws frames only while a screencast runs. This one delivers none, yet costs a fifth of a core. */
export const IDLE_SCREENCAST = {
  format: "jpeg",
  quality: 1,
  maxWidth: 16,
  maxHeight: 16,
  everyNthFrame: 1_000_000,
} as const;
