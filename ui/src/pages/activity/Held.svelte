<script lang="ts">
  import { ask } from "../../lib/ask";
  import type { HeldValue, TokenView } from "../../lib/contract";
  import { toast } from "../../lib/feedback.svelte";
  import { Live } from "../../lib/live.svelte";
  import { byteSize, classAndSize, count } from "../../lib/words";

  const { tokens }: { tokens: TokenView[] } = $props();

  // A worker's end takes its values with it.
  const held = new Live(["handles", "engines"], () => ask("held"));
  const values = $derived(held.value ?? []);
  const total = $derived(values.reduce((sum, { bytes }) => sum + bytes, 0));

  function owner({ token }: HeldValue): string {
    return token ? `token ${tokens.find(({ id }) => id === token)?.name ?? token}` : "no token";
  }

  async function release({ handle }: HeldValue): Promise<void> {
    const output = await ask("release", { handle });
    toast(`Released ${handle}.\n${output}`.trim());
  }
</script>

{#if values.length}
  <section class="band">
    <h3>
      Held <span class="muted small">
        {count(values.length, "value")}{total ? `, ${byteSize(total)}` : ""}
      </span>
    </h3>
    <ul aria-label="Held">
      {#each values as value (value.handle)}
        <li class="row">
          <span class="grow">
            <span class="clip">{classAndSize(value)}</span>
            <span class="clip muted small" title={value.from}>
              <code>{value.handle}</code>, {owner(value)}, from {value.from}
            </span>
          </span>
          <!-- An engine cannot tell how much an object takes. -->
          {#if value.bytes}<span class="muted small">{byteSize(value.bytes)}</span>{/if}
          <button class="danger" aria-label="Release {value.handle}" onclick={() => release(value)}>
            Release
          </button>
        </li>
      {/each}
    </ul>
  </section>
{/if}

<style>
  h3 span {
    margin-left: 3px;
    font-weight: normal;
  }
</style>
