<script lang="ts">
  import Activity from "@lucide/svelte/icons/activity";
  import FilePen from "@lucide/svelte/icons/file-pen";
  import Flag from "@lucide/svelte/icons/flag";
  import KeyRound from "@lucide/svelte/icons/key-round";
  import Plug from "@lucide/svelte/icons/plug";
  import Power from "@lucide/svelte/icons/power";
  import Settings from "@lucide/svelte/icons/settings";
  import SquareFunction from "@lucide/svelte/icons/square-function";
  import { ask } from "./lib/ask";
  import type { Overview } from "./lib/contract";
  import { copy } from "./lib/feedback.svelte";
  import { Live } from "./lib/live.svelte";
  import { place } from "./lib/place.svelte";
  import { editing } from "./pages/editor/editing.svelte";
  import { finishTyping } from "./pages/settings/saving";
  import { ruleDrafts } from "./pages/tokens/drafts";

  const { overview, onquit }: { overview: Overview; onquit: () => void } = $props();

  const calls = new Live(["calls"], () => ask("calls"));
  const problems = $derived(
    overview.sources.reduce((sum, source) => sum + source.problems.length, 0),
  );
  const pages = $derived([
    { page: "functions", title: "Functions", icon: SquareFunction, tone: "warn", badge: problems },
    { page: "editor", title: "Editor", icon: FilePen, tone: "warn", badge: editing.unsaved && "•" },
    {
      page: "tokens",
      title: "Tokens",
      icon: KeyRound,
      tone: "warn",
      badge: overview.staleRules.length || (ruleDrafts.size && "•"),
    },
    { page: "connect", title: "Connect", icon: Plug, tone: "", badge: 0 },
    {
      page: "activity",
      title: "Activity",
      icon: Activity,
      tone: "good",
      badge: calls.value?.length,
    },
    { page: "settings", title: "Settings", icon: Settings, tone: "", badge: 0 },
  ] as const);

  function onkeydown({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
    if (!(ctrlKey || metaKey) || altKey || document.querySelector("dialog")) return;
    const wanted = pages[Number(key) - 1];
    if (wanted) finishTyping().then(() => (place.page = wanted.page));
  }
</script>

<svelte:window {onkeydown} />

<nav>
  {#if place.welcoming}
    <button
      class="item"
      aria-current={place.page === "start"}
      onclick={() => (place.page = "start")}
    >
      <Flag size={16} /> <span>Get started</span>
    </button>
  {/if}
  {#each pages as { page, title, icon: Icon, tone, badge } (page)}
    <button class="item" aria-current={place.page === page} onclick={() => (place.page = page)}>
      <Icon size={16} />
      <span class="grow">{title}</span>
      {#if badge}<span class="pill {tone}">{badge}</span>{/if}
    </button>
  {/each}
  <span class="grow"></span>
  <button
    class="item muted small"
    title="Copy the server's address"
    onclick={() => copy(overview.address, "Address")}
  >
    <span class="dot good"></span>
    {overview.address.replace("http://", "")}
  </button>
  <button class="item muted small" onclick={onquit}><Power size={14} /> Quit Functray</button>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 2px;
    width: 156px;
    padding: 11px 8px 8px;
    border-right: 1px solid var(--line);
    background: var(--side);
  }
  button {
    min-height: 30px;
  }
  [aria-current="true"] :global(svg) {
    color: var(--accent);
  }
  .dot {
    margin-inline: 3px;
  }
</style>
