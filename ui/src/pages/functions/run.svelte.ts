import { ask, onNews } from "../../lib/ask";
import type { TryResult } from "../../lib/contract";
import { Task } from "../../lib/live.svelte";

let latest = $state.raw({ call: 0, text: "" });
onNews((news) => {
  if (news.kind === "progress") latest = news;
});

/** A call that the user makes from the window. */
export class Run extends Task {
  ending = $state.raw<TryResult>();
  #submitted?: Promise<number>;
  #call = $state<number>();
  progress = $derived(latest.call === this.#call ? latest.text : "Running…");

  start(id: string, json: string): Promise<void> {
    this.ending = this.#call = undefined;
    return this.run(async () => {
      const started = performance.now();
      this.#submitted = ask("submit", { id, json });
      this.#call = await this.#submitted;
      const ending = await ask("wait", { call: this.#call });
      // A short call is over before the wait begins, so only this side can time it.
      this.ending = { ...ending, milliseconds: performance.now() - started };
    });
  }

  async cancel(): Promise<void> {
    if (this.#submitted) await ask("cancel", { call: await this.#submitted });
  }
}
