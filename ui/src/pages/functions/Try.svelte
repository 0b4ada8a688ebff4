<script lang="ts">
  import Play from "@lucide/svelte/icons/play";
  import Fault from "../../components/Fault.svelte";
  import { argumentsText, fieldsOf, type Reference } from "../../lib/arguments";
  import { ask } from "../../lib/ask";
  import type { FunctionRecord } from "../../lib/contract";
  import { Live } from "../../lib/live.svelte";
  import Argument from "./Argument.svelte";
  import Ending from "./Ending.svelte";
  import { Run } from "./run.svelte";

  const { record, onsuccess }: { record: FunctionRecord; onsuccess?: () => void } = $props();

  const fields = $derived(fieldsOf(record.inputSchema));
  const given = $state<Record<string, string | Reference>>({});
  const valueOf = (name: string) => given[`.${name}`] ?? "";
  const held = new Live(["handles", "engines"], () => ask("held"));
  const own = $derived((held.value ?? []).filter(({ token }) => !token));
  const run = new Run();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    await run.start(
      record.id,
      argumentsText(
        fields,
        fields.map(({ name }) => valueOf(name)),
      ),
    );
    if (run.ending?.failed === false) onsuccess?.();
  }
</script>

<form class="card" aria-label="Try" onsubmit={submit}>
  {#each fields as field (field.name)}
    <Argument
      {field}
      held={own}
      bind:value={() => valueOf(field.name), (value) => (given[`.${field.name}`] = value)}
    />
  {/each}
  <div class="row">
    <button class="primary" disabled={run.busy}><Play size={13} /> Run</button>
    {#if run.busy}
      <button type="button" onclick={() => run.cancel()}>Cancel</button>
      <span class="muted small clip" role="status">{run.progress}</span>
    {:else if !fields.length}
      <span class="muted small">It takes no arguments.</span>
    {/if}
  </div>
</form>
<Fault fault={run.fault} />
{#if run.ending}<Ending ending={run.ending} />{/if}

<style>
  form {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(210px, 1fr));
    gap: 12px;
    background: var(--sunken);
  }
  .row {
    grid-column: 1 / -1;
  }
</style>
