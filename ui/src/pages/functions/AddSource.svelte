<script lang="ts">
  import { onMount } from "svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Fault from "../../components/Fault.svelte";
  import Field from "../../components/Field.svelte";
  import Segments from "../../components/Segments.svelte";
  import { ask } from "../../lib/ask";
  import type { Source, SourceKind } from "../../lib/contract";
  import { Live, Task } from "../../lib/live.svelte";
  import { place } from "../../lib/place.svelte";
  import { count, fileAndLine, fileName } from "../../lib/words";
  import { KINDS } from "./adding";
  import LeftOut from "./LeftOut.svelte";
  import SourceFields from "./SourceFields.svelte";

  /** With no path, it adds an installed Python module. */
  const { path, onclose }: { path?: string; onclose: () => void } = $props();
  const LISTED = 200;

  let source = $state<Source>();
  const isNamed = $derived(path !== undefined || !!source?.module);
  const preview = new Live([], () =>
    source && isNamed ? ask("preview_source", { source }) : undefined,
  );
  const task = new Task();

  const MODULE: Source = {
    kind: "module",
    path: "",
    module: null,
    set: null,
    category: null,
    python: null,
    workers: null,
    language: null,
    classes: true,
    include: [],
    exclude: [],
    dependencies: [],
  };

  onMount(() =>
    task.run(async () => {
      source = path === undefined ? MODULE : await ask("suggest_source", { path });
    }),
  );

  // Enter adds, once there is something to see. With a module, the user is typing by then.
  let addButton = $state<HTMLElement>();
  let focused = false;
  $effect(() => {
    if (focused || path === undefined || !preview.value) return;
    focused = true;
    addButton?.focus();
  });

  function add(): void {
    task.run(async () => {
      if (!source) return;
      await ask("put_source", { source });
      if (place.page !== "start" && place.page !== "editor") place.page = "functions";
      place.shown = preview.value?.functions[0]?.id ?? source;
      onclose();
    });
  }
</script>

<Dialog
  wide
  title="Add {path === undefined ? 'a Python module' : fileName(path)}"
  {onclose}
  onsubmit={add}
>
  {#if source}
    {#if source.kind === "module"}
      <Field label="Module" aside="as it is imported">
        <input
          placeholder="scipy.signal"
          spellcheck="false"
          onchange={(event) => source && (source.module = event.currentTarget.value.trim() || null)}
        />
      </Field>
    {/if}
    <div class="row wrap">
      {#if source.kind === "functions" || source.kind === "scripts"}
        <Segments
          label="Kind"
          options={{ functions: KINDS.functions.title, scripts: KINDS.scripts.title }}
          value={source.kind}
          onchange={(kind: SourceKind) => source && (source.kind = kind)}
        />
      {/if}
      <p class="muted small">{KINDS[source.kind].serves}</p>
    </div>
    <SourceFields bind:source />
  {/if}
  <Fault fault={task.fault ?? preview.fault} />
  {#if preview.value}
    {const { functions, problems, leftOut } = $derived(preview.value)}
    <h3>{count(functions.length, "function")} would be served</h3>
    {#if functions.length || problems.length}
      <ul class="card">
        {#each problems.slice(0, LISTED) as { file, line, cause, fix }, at (at)}
          <li class="warn toned small">{fileAndLine({ file, line })}: {cause} {fix}</li>
        {/each}
        {#each functions.slice(0, LISTED) as { id, title } (id)}
          <li class="clip"><code>{id}</code> <span class="muted small">{title}</span></li>
        {/each}
        {#if functions.length > LISTED}<li class="muted">
            and {functions.length - LISTED} more
          </li>{/if}
      </ul>
    {/if}
    <LeftOut lines={leftOut} />
  {:else if isNamed && !task.fault && !preview.fault}
    <p class="muted">Reading…</p>
  {/if}
  {#snippet buttons()}
    <button type="button" onclick={onclose}>Cancel</button>
    <button class="primary" bind:this={addButton} disabled={task.busy || !preview.value}>
      Add
    </button>
  {/snippet}
</Dialog>

<style>
  ul {
    flex: none;
    max-height: 150px;
    padding: 6px 10px;
    overflow-y: auto;
    background: var(--sunken);
  }
  li {
    padding-block: 1px;
  }
  code {
    margin-right: 6px;
  }
</style>
