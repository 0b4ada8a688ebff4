<script lang="ts">
  import type { SummaryView } from "../../lib/contract";
  import { classAndSize, spacedJson } from "../../lib/words";

  const { summary }: { summary: SummaryView } = $props();

  const LABELS: Record<string, string> = { nans: "NaNs", dtype: "dtype" };
  const label = (name: string) => LABELS[name] ?? name.charAt(0).toUpperCase() + name.slice(1);

  /** Text and lists of names need no quotes. All else stays JSON text, which keeps its digits. */
  function spell(json: string): string {
    const items = [JSON.parse(json) as unknown].flat();
    if (!items.length) return "none";
    return items.every((item) => typeof item === "string") ? items.join(", ") : spacedJson(json);
  }
</script>

<div class="card stack tight" aria-label="Summary">
  <h3>{classAndSize(summary)}</h3>
  <dl>
    {#each summary.facts as [name, json] (name)}
      <dt>{label(name)}</dt>
      <dd class="mono lines">{spell(json)}</dd>
    {/each}
  </dl>
</div>

<style>
  dl {
    align-items: baseline;
  }
</style>
