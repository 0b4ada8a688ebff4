<script lang="ts">
  import type { TryResult } from "../../lib/contract";
  import { duration, spacedJson } from "../../lib/words";

  const { ending }: { ending: TryResult } = $props();

  const reveal = (section: Element) => section.scrollIntoView({ block: "nearest" });
</script>

<section
  class="stack"
  aria-label="Result"
  {@attach reveal}
  onloadcapture={(event) => reveal(event.currentTarget)}
>
  <div class="row">
    <span class="pill {ending.failed ? 'bad' : 'good'}">{ending.failed ? "Failed" : "Done"}</span>
    <span class="muted small">in {duration(ending.milliseconds)}</span>
  </div>
  {#each ending.texts as text, at (at)}<pre>{spacedJson(text)}</pre>{/each}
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
  img {
    align-self: start;
    max-width: 100%;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: white;
  }
</style>
