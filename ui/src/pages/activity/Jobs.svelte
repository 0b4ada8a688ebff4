<script lang="ts">
  import { ask } from "../../lib/ask";
  import type { JobStatus } from "../../lib/contract";
  import { changed, Live } from "../../lib/live.svelte";
  import { duration, moment } from "../../lib/words";
  import JobDialog from "./JobDialog.svelte";
  import { STATES } from "./outcomes";

  const SHOWN = 100;

  const jobs = new Live(["calls", "history", "focus", "clock"], () => ask("jobs"));
  const hasEnded = (job: JobStatus) => STATES[job.state].hasEnded;
  const live = $derived((jobs.value ?? []).filter((job) => !hasEnded(job)).reverse());
  const rows = $derived([...live, ...(jobs.value ?? []).filter(hasEnded)].slice(0, SHOWN));
  const anyLive = $derived(live.length > 0);
  let opened = $state.raw<JobStatus>();

  // Output and elapsed time change with no event.
  $effect(() => {
    if (!anyLive) return;
    const timer = setInterval(() => changed("clock"), 1000);
    return () => clearInterval(timer);
  });
</script>

{#if rows.length}
  <section class="band">
    <h3>Jobs</h3>
    <ul aria-label="Jobs">
      {#each rows as job (job.job)}
        {const state = $derived(STATES[job.state])}
        <li class="row">
          <span class="grow">
            <span class="clip">{job.function}</span>
            <span class="clip muted small">
              {job.agent}, {moment(job.started)}{job.output ? `: ${job.output}` : ""}
            </span>
          </span>
          {#if job.elapsed !== null}
            <span class="muted small">{duration(job.elapsed * 1000)}</span>
          {/if}
          <span class="pill {state.tone}">{state.label}</span>
          {#if state.hasEnded}
            <button onclick={() => (opened = job)}>Result</button>
          {:else}
            <button
              class="danger"
              title="If the function does not stop when asked, its engine is restarted."
              onclick={() => ask("stop_job", { job: job.job })}
            >
              Stop
            </button>
          {/if}
        </li>
      {/each}
    </ul>
  </section>
{/if}
{#if opened}<JobDialog job={opened} onclose={() => (opened = undefined)} />{/if}

<style>
  button {
    min-width: 64px;
  }
</style>
