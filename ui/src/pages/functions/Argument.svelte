<script lang="ts">
  import Field from "../../components/Field.svelte";
  import { plain, type ArgumentField, type Reference } from "../../lib/arguments";
  import type { HeldValue } from "../../lib/contract";
  import { classAndSize } from "../../lib/words";

  interface Props {
    field: ArgumentField;
    /** What can be picked in place of typing. */
    held: HeldValue[];
    value: string | Reference;
  }

  let { field, held, value = $bindable() }: Props = $props();

  const { name, types, required, description, choices, placeholder } = $derived(field);
  const picked = $derived(typeof value === "string" ? "" : value.$handle);

  function pick(handle: string): void {
    value = handle && { $handle: handle };
  }

  function selectPart(path: string): void {
    value = { $handle: picked, select: path || undefined };
  }
</script>

{#snippet picker()}
  <select
    class={picked ? "" : "narrow"}
    aria-label="Held value for {name}"
    title="Pass a value that an earlier call left in its engine"
    bind:value={() => picked, pick}
  >
    <option value="">{picked ? "Type a value" : "Held"}</option>
    {#each held as value (value.handle)}
      <option value={value.handle}>
        {classAndSize(value)} ({value.handle}), from {value.from}
      </option>
    {/each}
    {#if picked && !held.some(({ handle }) => handle === picked)}
      <option value={picked}>{picked} is no longer held</option>
    {/if}
  </select>
{/snippet}

<Field
  label={name}
  aside={[types.join(" or "), !required && "optional"].filter(Boolean).join(", ")}
  hint={description}
>
  {#if typeof value !== "string"}
    {@render picker()}
    <input
      aria-label="Part for {name}"
      placeholder="Part: .name, (:,8), [0]"
      value={value.select}
      oninput={(event) => selectPart(event.currentTarget.value)}
    />
  {:else}
    <span class="row">
      {#if choices.length}
        <select class="grow" {required} bind:value>
          <option value="">{placeholder && `${placeholder} (default)`}</option>
          {#each choices as choice, at (at)}<option value={choice}>
              {plain(JSON.parse(choice))}
            </option>{/each}
        </select>
      {:else}
        <input class="grow" {placeholder} bind:value />
      {/if}
      {#if held.length}{@render picker()}{/if}
    </span>
  {/if}
</Field>

<style>
  .row {
    gap: 4px;
  }
  .narrow {
    flex: none;
    width: 68px;
  }
</style>
