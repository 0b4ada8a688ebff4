<script lang="ts">
  import Field from "../../components/Field.svelte";

  interface Props {
    label: string;
    aside: string;
    /** What an empty list means. */
    empty: string;
    items: string[];
  }

  let { label, aside, empty, items = $bindable() }: Props = $props();

  // A half-typed glob or path is wrong, so the list changes only when the field is left.
  function commit(text: string): void {
    const lines = text.split("\n").map((line) => line.trim());
    items = lines.filter(Boolean);
  }
</script>

<Field {label} {aside}>
  <textarea
    rows={Math.max(items.length, 1)}
    spellcheck="false"
    placeholder={empty}
    value={items.join("\n")}
    onchange={(event) => commit(event.currentTarget.value)}></textarea>
</Field>
