<script lang="ts">
  import Fault from "../../components/Fault.svelte";
  import { ask } from "../../lib/ask";
  import type { Language, SourceView } from "../../lib/contract";
  import { choose } from "../../lib/feedback.svelte";
  import { Live, Task } from "../../lib/live.svelte";
  import { fileAndLine, sourceName } from "../../lib/words";
  import { editing } from "../editor/editing.svelte";
  import { KINDS } from "./adding";
  import LeftOut from "./LeftOut.svelte";
  import SourceFields from "./SourceFields.svelte";

  const { view }: { view: SourceView } = $props();

  const saved = $derived(JSON.stringify(view.source));
  let draft = $derived.by(() => {
    const copy = $state(JSON.parse(saved) as SourceView["source"]);
    return copy;
  });
  const leftOut = new Live(["catalog"], () => ask("left_out", { source: view.source }));
  const task = new Task();
  const name = $derived(sourceName(view.source));

  function apply(event: Event): void {
    event.preventDefault();
    save(draft);
  }

  async function save(source: SourceView["source"]): Promise<void> {
    if (source.classes && !view.source.classes) {
      const text =
        "Every token whose rules match this source will reach more: its classes, their methods " +
        "and properties, and the Python functions that were left out with them.";
      if (!(await choose(`Serve the classes of ${name}?`, text, "Turn on"))) return;
    }
    task.run(() => ask("put_source", { source }));
  }

  function chooseLanguage(language: Language): void {
    task.run(() => ask("put_source", { source: { ...view.source, language } }));
  }

  async function remove(): Promise<void> {
    const { path } = view.source;
    const text = "Agents lose its functions. Your files stay as they are.";
    if (await choose(`Remove ${name}?`, text, "Remove")) await ask("remove_source", { path });
  }
</script>

<form class="pane stack" onsubmit={apply}>
  <div class="stack tight">
    <h2>{name}</h2>
    <p class="muted small">{view.source.path}</p>
    <p>{KINDS[view.source.kind].serves}</p>
  </div>
  {#if view.needsLanguage}
    <div class="note warn stack tight">
      <b>Is this code written for MATLAB or for Octave?</b>
      <p>They read double quotes differently, so some of its functions cannot be called yet.</p>
      <div class="row">
        <button type="button" disabled={task.busy} onclick={() => chooseLanguage("matlab")}>
          MATLAB
        </button>
        <button type="button" disabled={task.busy} onclick={() => chooseLanguage("octave")}>
          Octave
        </button>
      </div>
    </div>
  {/if}
  {#if view.withheldClasses}
    <div class="note stack tight">
      <b>Classes are turned off</b>
      <p>This source leaves out {view.withheldClasses} of them, with their methods.</p>
      <div class="row">
        <button
          type="button"
          disabled={task.busy}
          onclick={() => save({ ...view.source, classes: true })}
        >
          Turn on classes…
        </button>
      </div>
    </div>
  {/if}
  <SourceFields bind:source={draft} />
  <Fault fault={task.fault} />
  <div class="row">
    <button class="primary" disabled={task.busy || JSON.stringify(draft) === saved}>Apply</button>
    {#if view.source.kind === "extension-file"}
      <button type="button" onclick={() => editing.open(view.source.path)}>Edit file</button>
    {/if}
    <span class="grow"></span>
    <button type="button" class="danger" onclick={remove}>Remove</button>
  </div>
  {#each view.problems.slice(0, 200) as { file, line, cause, fix }, at (at)}
    <div class="note warn stack tight">
      <div class="row">
        <b class="grow clip small" title={file}>{fileAndLine({ file, line })}</b>
        {#if line}<button type="button" onclick={() => editing.open(file, line)}>Open</button>{/if}
      </div>
      <p>{cause} {fix}</p>
    </div>
  {/each}
  <LeftOut lines={leftOut.value ?? []} />
</form>
