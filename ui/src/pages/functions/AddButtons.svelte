<script lang="ts">
  import { ask } from "../../lib/ask";
  import type { Overview } from "../../lib/contract";
  import { count } from "../../lib/words";
  import { addFile, addFolder } from "./adding";
  import AddSource from "./AddSource.svelte";

  const { overview }: { overview: Overview } = $props();

  let addingModule = $state(false);

  async function importAll(): Promise<void> {
    for (const source of overview.importable) await ask("put_source", { source });
  }
</script>

<button class={{ primary: !overview.functions }} onclick={addFile}>Add a file…</button>
<button onclick={addFolder}>Add a folder…</button>
<button onclick={() => (addingModule = true)}>Add a module…</button>
<button onclick={() => ask("add_examples")}>Add the examples</button>
{#if overview.importable.length}
  <button title={overview.importable.map(({ path }) => path).join("\n")} onclick={importAll}>
    Import {count(overview.importable.length, "file")} from the MATLAB MCP Server
  </button>
{/if}
{#if addingModule}<AddSource onclose={() => (addingModule = false)} />{/if}
