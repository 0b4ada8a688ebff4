<script lang="ts">
  import { onMount } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import { ask } from "../lib/ask";
  import type { Approval, CallStatus } from "../lib/contract";
  import { count, revealHidden } from "../lib/words";

  const { call, approval, waiting }: { call: CallStatus; approval: Approval; waiting: number } =
    $props();

  // The dialog comes unasked, so a click that was meant for something else must not allow the call.
  let armed = $state(false);
  onMount(() => void setTimeout(() => (armed = true), 700));

  const answer = (allow: boolean) => ask("approve", { call: call.id, allow });
</script>

<Dialog wide title="Allow this call?" onclose={() => answer(false)}>
  <dl>
    <dt>Agent</dt>
    <dd>{revealHidden(call.agent)}</dd>
    <dt>Token</dt>
    <dd>{approval.token}</dd>
    <dt>Function</dt>
    <dd class="mono">{call.function}</dd>
  </dl>
  <pre aria-label="Arguments">{revealHidden(approval.arguments)}</pre>
  {#if approval.references.length}
    <div class="note stack tight">
      <h3>What these stand for</h3>
      <ul aria-label="References">
        {#each approval.references as text, at (at)}<li>{revealHidden(text)}</li>{/each}
      </ul>
    </div>
  {/if}
  <p class="muted small">
    Your answer holds for this code and these arguments only. With no answer in two minutes, the
    call is denied.
  </p>
  {#snippet buttons()}
    <span class="grow muted">
      {waiting > 1 ? `${count(waiting - 1, "more call")} waiting` : ""}
    </span>
    <button type="button" onclick={() => answer(false)}>Deny</button>
    <button type="button" class="primary" disabled={!armed} onclick={() => answer(true)}>
      Allow once
    </button>
  {/snippet}
</Dialog>

<style>
  /* Each has one bullet, so that a line break in a file's name cannot pass for another. */
  ul {
    padding-left: 16px;
    list-style: disc;
    white-space: normal;
  }
  dl {
    align-items: baseline;
  }
  /* One scroll bar for the whole dialog, so that no argument hides below an inner fold. */
  pre {
    max-height: none;
  }
</style>
