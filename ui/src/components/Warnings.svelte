<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { ask } from "../lib/ask";
  import { changed, Live } from "../lib/live.svelte";
  import IconButton from "./IconButton.svelte";

  const warnings = new Live(["state"], () => ask("warnings"));

  async function dismiss(text: string): Promise<void> {
    await ask("dismiss_warning", { text });
    changed("state");
  }
</script>

{#each warnings.value ?? [] as text (text)}
  <div class="row" role="alert">
    <p class="lines grow small">{text}</p>
    <IconButton icon={X} label="Dismiss this warning" onclick={() => dismiss(text)} />
  </div>
{/each}

<style>
  div {
    flex: none;
    padding: 6px 14px 6px 20px;
    border-bottom: 1px solid var(--line);
    background: var(--sunken);
  }
  p {
    max-height: 6em;
    overflow-y: auto;
  }
</style>
