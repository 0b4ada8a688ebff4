<script lang="ts">
  import { ask } from "../../lib/ask";
  import { Live } from "../../lib/live.svelte";
  import { moment } from "../../lib/words";
  import { STATES } from "./outcomes";

  const calls = new Live(["calls"], () => ask("calls"));
  const rows = $derived((calls.value ?? []).filter((call) => !call.job));
</script>

{#if rows.length}
  <ul aria-label="Live calls">
    {#each rows.slice(0, 50) as call (call.id)}
      {const state = $derived(STATES[call.state.kind])}
      <li class="row">
        <span class="grow">
          <span class="clip">{call.function}</span>
          <span class="clip muted small">{call.agent}, since {moment(call.started)}</span>
        </span>
        <span class="pill {state.tone}">{state.label}</span>
        <button
          class="danger"
          title="If the function does not stop when asked, its engine is restarted."
          onclick={() => ask("stop_call", { call: call.id })}
        >
          Stop
        </button>
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    flex: none;
    max-height: 35%;
    padding: 4px 20px;
    overflow-y: auto;
    border-bottom: 1px solid var(--line);
    background: var(--sunken);
  }
  li {
    padding-block: 4px;
  }
  button {
    min-width: 64px;
  }
</style>
