<script lang="ts">
  import Braces from "@lucide/svelte/icons/braces";
  import Plus from "@lucide/svelte/icons/plus";
  import Wand from "@lucide/svelte/icons/wand-sparkles";
  import { untrack } from "svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Empty from "../../components/Empty.svelte";
  import LongList from "../../components/LongList.svelte";
  import { ask } from "../../lib/ask";
  import { choose } from "../../lib/feedback.svelte";
  import { Live } from "../../lib/live.svelte";
  import { CODE, pickFile } from "../../lib/pick";
  import { fileName } from "../../lib/words";
  import { editing } from "./editing.svelte";
  import ToolFields from "./ToolFields.svelte";

  const { file }: { file: string } = $props();

  // The form always edits the text as it was when its tool was picked, so a half-typed name leaves
  // no trace in the file.
  const picked = new Live([], async () => {
    const [index, text] = [editing.tool, untrack(() => editing.document?.text ?? "")];
    const tools = await ask("tool_forms", { text });
    return { text, tools, index: Math.max(0, Math.min(index, tools.length - 1)) };
  });
  const tools = $derived(picked.value?.tools ?? []);
  let names = $derived(tools.map(({ name }, index) => ({ name, index })));
  let offered = $state<{ code: string; functions: string[] }>();

  function addBlank(): void {
    editing.rewrite((text) => ask("add_tool", { text }), tools.length);
  }

  async function pickCode(): Promise<void> {
    const code = await pickFile(CODE);
    if (!code) return;
    const functions = await ask("functions_in", { code });
    if (functions.length === 1 && functions[0]) addFunction(code, functions[0]);
    else offered = { code, functions };
  }

  function addFunction(code: string, name: string): void {
    offered = undefined;
    editing.rewrite((text) => ask("add_function", { file, text, code, name }), tools.length);
  }

  async function remove(index: number): Promise<void> {
    const title = `Remove ${names[index]?.name || "this tool"}?`;
    if (await choose(title, "The function's own file stays as it is.", "Remove"))
      await editing.rewrite((text) => ask("remove_tool", { text, index }), index);
  }
</script>

{#if picked.fault}
  <Empty icon={Braces} title="The form needs valid JSON" text={picked.fault.message}>
    <button class="primary" onclick={() => editing.turnTo("text")}>Show the JSON</button>
  </Empty>
{:else if picked.value && !tools.length}
  <Empty
    icon={Wand}
    title="No tools yet"
    text="Pick a .m or .py file, and Functray fills in the form from its code and help text."
  >
    <button class="primary" onclick={pickCode}>From a function…</button>
    <button onclick={addBlank}>Blank tool</button>
  </Empty>
{:else if picked.value}
  {const { text, index } = $derived(picked.value)}
  {const tool = $derived(tools[index])}
  <div class="split">
    <div class="list">
      <LongList label="Tools" items={names} rowHeight={30}>
        {#snippet row(item)}
          <button
            class="item"
            aria-current={item.index === index}
            onclick={() => editing.turnTo("form", item.index)}
          >
            <span class="clip">{item.name || "(no name)"}</span>
          </button>
        {/snippet}
      </LongList>
      <button class="item muted" disabled={!!editing.formFault} onclick={pickCode}>
        <Wand size={14} /> From a function…
      </button>
      <button class="item muted" disabled={!!editing.formFault} onclick={addBlank}>
        <Plus size={14} /> Blank tool
      </button>
    </div>
    {#key picked.value}
      {#if tool}
        <ToolFields
          initial={tool}
          onremove={() => remove(index)}
          onchange={(tool) => {
            names = names.with(index, { name: tool.name, index });
            editing.fill(() => ask("change_tool", { text, index, tool }));
          }}
        />
      {/if}
    {/key}
  </div>
{/if}

{#if offered}
  {const { code, functions } = $derived(offered)}
  <Dialog title="Which function of {fileName(code)}?" onclose={() => (offered = undefined)}>
    <div>
      {#each functions as name (name)}
        <button type="button" class="item mono" onclick={() => addFunction(code, name)}>
          {name}
        </button>
      {/each}
    </div>
    {#snippet buttons()}
      <button type="button" onclick={() => (offered = undefined)}>Cancel</button>
    {/snippet}
  </Dialog>
{/if}
