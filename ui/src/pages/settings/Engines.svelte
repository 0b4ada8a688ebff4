<script lang="ts">
  import { ask } from "../../lib/ask";
  import type { EngineId } from "../../lib/contract";
  import { Live } from "../../lib/live.svelte";
  import { count, fileName } from "../../lib/words";

  const TONES = { stopped: "", starting: "warn", idle: "good", busy: "good" };

  // An engine turns busy and idle with its calls.
  const engines = new Live(["engines", "catalog", "calls"], () => ask("engines"));

  async function restart(id: EngineId): Promise<void> {
    await ask("stop_engine", { id });
    await ask("start_engine", { id });
  }
</script>

<ul class="card stack" aria-label="Engines">
  {#each engines.value ?? [] as { id, name, state, waiting } (JSON.stringify(id))}
    <li class="row">
      <span class="dot {TONES[state]}"></span>
      <span class="clip">{name}{id.kind === "python" ? ` for ${fileName(id.source)}` : ""}</span>
      <span class="grow muted">{state}{waiting ? `, ${count(waiting, "call")} waiting` : ""}</span>
      <button disabled={state === "stopped"} onclick={() => ask("stop_engine", { id })}>
        Stop
      </button>
      <button onclick={() => restart(id)}>
        {state === "stopped" ? "Start" : "Restart"}
      </button>
    </li>
  {/each}
</ul>

<style>
  ul {
    gap: 8px;
    padding-block: 8px;
  }
  button {
    min-width: 64px;
  }
</style>
