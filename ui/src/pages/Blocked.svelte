<!-- The server is not running: why, and what to do. -->
<script lang="ts">
  import Lock from "@lucide/svelte/icons/lock-keyhole";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Unplug from "@lucide/svelte/icons/unplug";
  import Empty from "../components/Empty.svelte";
  import LogButtons from "../components/LogButtons.svelte";
  import { ask } from "../lib/ask";
  import type { Error as Fault, ErrorCode } from "../lib/contract";

  const { fault }: { fault: Fault } = $props();

  const SCREENS: Partial<Record<ErrorCode, { icon: typeof Lock; title: string; advice: string }>> =
    {
      keychain: {
        icon: Lock,
        title: "The keychain is locked",
        advice: "Your sources and tokens are safe in it. Unlock it, then try again.",
      },
      "port-in-use": {
        icon: Unplug,
        title: "The port is in use",
        advice: "Close the program that holds it, or move Functray to another port.",
      },
      "already-running": {
        icon: Unplug,
        title: "Functray is running in a terminal",
        advice: "Stop functray serve, then try again.",
      },
    };
  const { icon, title, advice } = $derived(
    SCREENS[fault.code] ?? {
      icon: TriangleAlert,
      title: "Functray cannot start",
      advice: "Put right what it says below, then try again.",
    },
  );

  let port = $state<number | null>(null);

  function retry(event: Event): void {
    event.preventDefault();
    // A process that once failed to reach the keychain does not try again.
    if (fault.code === "keychain") ask("restart");
    else ask("start", { port });
  }
</script>

<Empty {icon} {title} text={advice}>
  <form class="row" onsubmit={retry}>
    {#if fault.code === "port-in-use"}
      <input
        type="number"
        min="1"
        max="65535"
        aria-label="Another port"
        placeholder="Another port"
        bind:value={port}
      />
    {/if}
    <button class="primary">{port ? "Use this port" : "Try again"}</button>
    <button type="button" onclick={() => ask("quit")}>Quit</button>
  </form>
  <p class="note muted small">{fault.message}</p>
  <LogButtons />
</Empty>

<style>
  p {
    width: 100%;
    margin-top: 12px;
  }
  input {
    width: 130px;
  }
</style>
