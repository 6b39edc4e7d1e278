// A training job, with its progress and a way to cancel it.

import { Problem, json, send } from "../api.js";
import { button, fill, h, pause } from "../dom.js";

const POLL_MS = 300;
const STATUSES = { queued: "Waiting for its turn…", running: "Training…" };

/** Shows the job in `place` while it lasts. Resolves to the card, or to null when cancelled. */
export async function runJob(request, place) {
  const bar = h("progress", { max: 1, "aria-label": "Training progress" });
  const status = h("span.hint", { role: "status" }, "Sending the table…");
  let cancelling = false;
  const cancel = button("Cancel", () => (cancelling = true));
  fill(place, bar, status, cancel);
  cancel.focus();
  try {
    const path = `jobs/${(await json("POST", "train", request)).job}`;
    for (;;) {
      const job = await json("GET", path);
      if (job.status === "failed") throw new Problem(job.error);
      if (!(job.status in STATUSES)) return job.result;
      if (job.progress > 0) bar.value = job.progress; // until then it only shows activity
      status.textContent = cancelling ? "Cancelling…" : STATUSES[job.status];
      if (cancelling) await send("DELETE", path);
      await pause(POLL_MS);
    }
  } finally {
    fill(place);
  }
}
