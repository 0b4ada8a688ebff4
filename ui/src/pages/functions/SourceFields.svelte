<script lang="ts">
  import Field from "../../components/Field.svelte";
  import { ask } from "../../lib/ask";
  import type { Source } from "../../lib/contract";
  import { Live } from "../../lib/live.svelte";
  import { pickFile } from "../../lib/pick";
  import SourceList from "./SourceList.svelte";

  let { source = $bindable() }: { source: Source } = $props();

  const found = new Live([], () => ask("interpreters", { near: source.path }));
  const isListed = $derived(
    !source.python || found.value?.some(({ path }) => path === source.python),
  );

  const hasFiles = $derived(source.kind === "module" || !/\.(m|py|json)$/i.test(source.path));

  async function browse(): Promise<void> {
    source.python = (await pickFile()) ?? source.python;
  }
</script>

<div class="columns">
  <Field label="Set" aside="starts each id">
    <input
      placeholder={source.kind === "module" ? "The module's name" : "The folder's name"}
      bind:value={() => source.set, (set) => (source.set = set || null)}
    />
  </Field>
  <Field label="Category" aside="for rules">
    <input
      placeholder="general"
      bind:value={() => source.category, (name) => (source.category = name || null)}
    />
  </Field>
  <Field label="Workers" aside="calls at once">
    <input type="number" min="1" max="64" placeholder="Auto" bind:value={source.workers} />
  </Field>
</div>
{#if source.kind !== "scripts" && source.kind !== "module" && !/\.py$/i.test(source.path)}
  <Field label="Language" aside="of its .m files">
    <select bind:value={source.language}>
      <option value={null}>As the files show</option>
      <option value="matlab">MATLAB</option>
      <option value="octave">Octave</option>
    </select>
  </Field>
{/if}
{#if !/\.m$/i.test(source.path)}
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
{/if}
{#if hasFiles && source.kind !== "extension-file"}
  <div class="columns">
    <SourceList
      label="Include"
      aside="a glob a line"
      empty="Every file"
      bind:items={source.include}
    />
    <SourceList
      label="Exclude"
      aside="can still be called"
      empty="No file"
      bind:items={source.exclude}
    />
  </div>
{/if}
<SourceList
  label="Dependencies"
  aside="a folder a line, on the path but not served"
  empty="None"
  bind:items={source.dependencies}
/>
{#if source.kind === "functions" || source.kind === "module"}
  <label class="check">
    <input type="checkbox" bind:checked={source.classes} /> Serve classes and their methods
  </label>
{/if}
