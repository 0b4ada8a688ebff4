<script lang="ts">
  import { ask } from "../lib/ask";
  import { toast } from "../lib/feedback.svelte";

  async function copy(): Promise<void> {
    await ask("copy_diagnostics");
    toast("Copied the version, the engines, the settings and the end of the log.");
  }
</script>

<div class="row">
  <button type="button" onclick={() => ask("open_log")}>Open the log</button>
  <button type="button" onclick={copy}>Copy diagnostics</button>
</div>
