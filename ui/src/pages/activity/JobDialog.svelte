<script lang="ts">
  import Dialog from "../../components/Dialog.svelte";
  import Fault from "../../components/Fault.svelte";
  import { ask } from "../../lib/ask";
  import type { JobStatus } from "../../lib/contract";
  import { Live } from "../../lib/live.svelte";
  import Ending from "../functions/Ending.svelte";
  import { STATES } from "./outcomes";

  const { job, onclose }: { job: JobStatus; onclose: () => void } = $props();

  const result = new Live([], () => ask("job_result", { job: job.job }));
</script>

<Dialog wide title={job.function} {onclose}>
  <dl>
    <dt>Job</dt>
    <dd>{job.job}</dd>
    <dt>Started</dt>
    <dd>{new Date(job.started * 1000).toLocaleString()}, by {job.agent}</dd>
  </dl>
  <Fault fault={result.fault} />
  {#if result.value}<Ending ending={result.value} outcome={STATES[job.state]} />{/if}
  {#snippet buttons()}
    <button type="button" onclick={onclose}>Close</button>
  {/snippet}
</Dialog>
