<script lang="ts">
  import Field from "../../components/Field.svelte";
  import { ask } from "../../lib/ask";
  import type { Source } from "../../lib/contract";
  import { Live } from "../../lib/live.svelte";
  import { pickFile } from "../../lib/pick";

  let { source = $bindable() }: { source: Source } = $props();

  const found = new Live([], () => ask("interpreters", { near: source.path }));
  const isListed = $derived(
    !source.python || found.value?.some(({ path }) => path === source.python),
  );

  async function browse(): Promise<void> {
    source.python = (await pickFile()) ?? source.python;
  }
</script>

<div class="columns">
  <Field label="Set" aside="starts each id">
    <input
      placeholder="The folder's name"
      bind:value={() => source.set, (set) => (source.set = set || null)}
    />
  </Field>
  <Field label="Category" aside="for rules">
    <input
      placeholder="general"
      bind:value={() => source.category, (name) => (source.category = name || null)}
    />
  </Field>
</div>
{#if source.kind !== "scripts" && !/\.py$/i.test(source.path)}
  <Field label="Language" aside="of its .m files">
    <select bind:value={source.language}>
      <option value={null}>As the files show</option>
      <option value="matlab">MATLAB</option>
      <option value="octave">Octave</option>
    </select>
  </Field>
{/if}
{#if !/\.m$/i.test(source.path)}
  <div class="python">
    <Field label="Python interpreter">
      <span class="row">
        <select class="grow" bind:value={source.python}>
          <option value={null}>Automatic</option>
          {#each found.value ?? [] as { path, label } (path)}<option value={path}>
              {label} ({path})
            </option>{/each}
          {#if !isListed}<option value={source.python}>{source.python}</option>{/if}
        </select>
        <button type="button" onclick={browse}>Other…</button>
      </span>
    </Field>
    <Field label="Workers">
      <input
        type="number"
        min="1"
        placeholder="Auto"
        title="How many Python calls may run at once"
        bind:value={source.workers}
      />
    </Field>
  </div>
{/if}

<style>
  .python {
    display: grid;
    grid-template-columns: 1fr 76px;
    gap: 12px;
  }
</style>
