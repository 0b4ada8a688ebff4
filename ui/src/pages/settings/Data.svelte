<script lang="ts">
  import Trash from "@lucide/svelte/icons/trash-2";
  import Field from "../../components/Field.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import type { Settings } from "../../lib/contract";
  import { pickFolder } from "../../lib/pick";
  import { change } from "./saving";

  const { settings }: { settings: Settings } = $props();

  async function add(): Promise<void> {
    const folder = await pickFolder();
    if (folder && !settings.dataFolders.includes(folder))
      await change({ dataFolders: [...settings.dataFolders, folder] });
  }

  function remove(folder: string): Promise<void> {
    return change({ dataFolders: settings.dataFolders.filter((other) => other !== folder) });
  }
</script>

<p class="muted small">
  Agents can pass the .mat, .npy and .csv files in these folders to functions, and save new ones
  there. The same goes for the working folder and, over stdio, the folder that an agent started in.
</p>
{#if settings.dataFolders.length}
  <ul class="card" aria-label="Data folders">
    {#each settings.dataFolders as folder, at (at)}
      <li class="row">
        <span class="grow">{folder}</span>
        <IconButton icon={Trash} label="Remove {folder}" onclick={() => remove(folder)} />
      </li>
    {/each}
  </ul>
{/if}
<div><button onclick={add}>Add a data folder…</button></div>
<Field
  label="Result limit"
  aside="in bytes, from 1,024 to 16 MB"
  hint="A larger result stays in its engine, and the agent gets a summary."
>
  <input
    type="number"
    required
    min="1024"
    max={16 * 1024 * 1024}
    value={settings.resultLimit}
    onchange={({ currentTarget: input }) =>
      input.reportValidity() && change({ resultLimit: input.valueAsNumber })}
  />
</Field>

<style>
  ul {
    padding: 4px 6px 4px 14px;
  }
  input {
    width: 120px;
  }
</style>
