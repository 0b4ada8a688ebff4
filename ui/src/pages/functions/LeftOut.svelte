<script lang="ts">
  const { lines }: { lines: string[] } = $props();
</script>

{#if lines.length}
  <div class="note stack tight" aria-label="Left out">
    {#each lines.slice(0, 100) as line, at (at)}<p class="small">{line}</p>{/each}
  </div>
{/if}
