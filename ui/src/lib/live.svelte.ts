import { SvelteMap } from "svelte/reactivity";
import { faultOf, onNews } from "./ask";
import type { Error as Fault, Event as Topic } from "./contract";

/**
 * `focus` stands for files that nothing watches: they are read again when the user comes back.
 * `clock` is for what changes all the time, and ticks only while a page shows such a thing.
 */
type Cause = Topic | "focus" | "clock";

const changes = new SvelteMap<Cause, number>();

export function changed(cause: Cause): void {
  changes.set(cause, (changes.get(cause) ?? 0) + 1);
}

onNews((news) => news.kind === "changed" && news.topics.forEach(changed));
addEventListener("focus", () => changed("focus"));

/**
 * An answer that is asked for again when a cause occurs, or when state that `load` reads changes.
 * One question is out at a time, so fast typing cannot pile up slow ones.
 */
export class Live<T> {
  value = $state.raw<T>();
  fault = $state.raw<Fault>();

  #retries = $state(0);

  constructor(causes: Cause[], load: () => Promise<T> | undefined) {
    let [waiting, outdated] = [false, false];
    const show = (value?: T, fault?: Fault) => {
      [this.value, this.fault, waiting] = [value, fault, false];
      if (outdated) this.#retries++;
    };
    $effect(() => {
      void [this.#retries, causes.map((cause) => changes.get(cause))];
      [outdated, waiting] = [waiting, true];
      if (!outdated)
        Promise.resolve(load()).then(show, (thrown) => show(undefined, faultOf(thrown)));
    });
  }
}

/** Something that the user set off, with its progress and failure to show beside its button. */
export class Task {
  busy = $state(false);
  fault = $state.raw<Fault>();

  async run(work: () => Promise<unknown>): Promise<void> {
    [this.busy, this.fault] = [true, undefined];
    try {
      await work();
    } catch (thrown) {
      this.fault = faultOf(thrown);
    } finally {
      this.busy = false;
    }
  }
}
