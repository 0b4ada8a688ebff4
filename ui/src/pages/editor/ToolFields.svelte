<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import type { Annotations, ToolForm } from "../../lib/contract";
  import { commaList } from "../../lib/words";
  import Parameters from "./Parameters.svelte";

  interface Props {
    initial: ToolForm;
    onchange: (tool: ToolForm) => void;
    onremove: () => void;
  }

  const { initial, onchange, onremove }: Props = $props();

  const HINTS: [keyof Annotations, string][] = [
    ["readOnlyHint", "Changes nothing"],
    ["destructiveHint", "May delete or overwrite"],
    ["idempotentHint", "Is safe to repeat"],
    ["openWorldHint", "Reaches outside this computer"],
  ];

  const tool = $state(untrack(() => initial));
  $effect(() => {
    const content = $state.snapshot(tool);
    untrack(() => onchange(content));
  });

  function addParameter(): void {
    const blank = { description: "", default: "", required: true, named: false };
    tool.parameters.push({
      was: null,
      name: `arg${tool.parameters.length + 1}`,
      kind: "number",
      ...blank,
    });
  }
</script>

<div class="pane stack">
  <div class="columns">
    <Field label="Name"><input bind:value={tool.name} /></Field>
    <Field label="Title"><input bind:value={tool.title} /></Field>
  </div>
  <Field label="Description" aside="what an agent reads">
    <textarea rows="3" bind:value={tool.description}></textarea>
  </Field>
  <div class="columns">
    <Field label="Function">
      <input
        bind:value={tool.function}
        placeholder={tool.language === "python" ? "module.name" : "my_function"}
      />
    </Field>
    <Field label="Language">
      <select
        bind:value={() => tool.language || "matlab", (language) => (tool.language = language)}
      >
        <option value="matlab">MATLAB</option>
        <option value="octave">Octave</option>
        <option value="python">Python</option>
      </select>
    </Field>
  </div>

  <div class="row">
    <h3 class="grow">Parameters</h3>
    <button onclick={addParameter}><Plus size={14} /> Add parameter</button>
  </div>
  <Parameters bind:parameters={tool.parameters} />

  <div class="columns">
    <Field label="Outputs" aside="optional">
      <input
        value={initial.outputs.join(", ")}
        placeholder="slope, offset"
        oninput={(event) => (tool.outputs = commaList(event.currentTarget.value))}
      />
    </Field>
    <Field label="Timeout" aside="seconds">
      <input type="number" min="0" step="any" placeholder="None" bind:value={tool.timeout} />
    </Field>
  </div>
  <div class="columns">
    <Field label="Category"><input placeholder="general" bind:value={tool.category} /></Field>
    <Field label="Tags" aside="optional">
      <input
        value={initial.tags.join(", ")}
        placeholder="beta, slow"
        oninput={(event) => (tool.tags = commaList(event.currentTarget.value))}
      />
    </Field>
  </div>

  <h3>Tell agents that this tool</h3>
  <div class="stack tight">
    {#each HINTS as [hint, label] (hint)}
      <label class="check">
        <input type="checkbox" bind:checked={tool.annotations[hint]} />
        {label}
      </label>
    {/each}
  </div>
  <div><button class="danger" onclick={onremove}>Remove tool</button></div>
</div>
