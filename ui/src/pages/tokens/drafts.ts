import { SvelteMap } from "svelte/reactivity";

/** Rules that were edited and not yet saved, by token id. They outlive the page, and Quit. */
export const ruleDrafts = new SvelteMap<string, string>();
