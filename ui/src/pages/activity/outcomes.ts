import type { JobState, Outcome } from "../../lib/contract";

export const OUTCOMES: Record<Outcome, { label: string; tone: string }> = {
  ok: { label: "Done", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  refused: { label: "Refused", tone: "warn" },
  cancelled: { label: "Cancelled", tone: "" },
  "timed-out": { label: "Timed out", tone: "bad" },
};

/** Those of a job, which include those of a call that has not ended. */
export const STATES: Record<JobState, { label: string; tone: string; hasEnded: boolean }> = {
  queued: { label: "Queued", tone: "", hasEnded: false },
  "awaiting-approval": { label: "Needs approval", tone: "warn", hasEnded: false },
  running: { label: "Running", tone: "good", hasEnded: false },
  done: { ...OUTCOMES.ok, hasEnded: true },
  failed: { ...OUTCOMES.failed, hasEnded: true },
  cancelled: { ...OUTCOMES.cancelled, hasEnded: true },
  interrupted: { label: "Cut off", tone: "warn", hasEnded: true },
};
