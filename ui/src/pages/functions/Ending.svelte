<script lang="ts">
  import type { TryResult } from "../../lib/contract";
  import { duration, spacedJson } from "../../lib/words";
  import { OUTCOMES } from "../activity/outcomes";
  import Summary from "./Summary.svelte";

  interface Props {
    ending: TryResult;
    outcome?: { label: string; tone: string };
  }

  const { ending, outcome = OUTCOMES[ending.failed ? "failed" : "ok"] }: Props = $props();

  const reveal = (section: Element) => section.scrollIntoView({ block: "nearest" });
</script>

<section
  class="stack"
  aria-label="Result"
  {@attach reveal}
  onloadcapture={(event) => reveal(event.currentTarget)}
>
  <div class="row">
    <span class="pill {outcome.tone}">{outcome.label}</span>
    {#if ending.milliseconds !== null}<span class="muted small">
        in {duration(ending.milliseconds)}
      </span>{/if}
    {#if ending.handle}
      <p class="muted small held">Held as <code>{ending.handle}</code></p>
    {/if}
  </div>
  {#each ending.texts as text, at (at)}<pre>{spacedJson(text)}</pre>{/each}
  {#if ending.summary}<Summary summary={ending.summary} />{/if}
  {#each ending.figures as png, at (at)}<img
      src="data:image/png;base64,{png}"
      alt="Figure {at + 1}"
    />{/each}
</section>

<style>
  section {
    gap: 8px;
    scroll-margin: 16px;
  }
  .held {
    margin-left: auto;
  }
  img {
    align-self: start;
    max-width: 100%;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: white;
  }
</style>
