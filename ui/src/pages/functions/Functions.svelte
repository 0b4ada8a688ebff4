<script lang="ts">
  import FilePlus from "@lucide/svelte/icons/file-plus";
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import PackagePlus from "@lucide/svelte/icons/package-plus";
  import RefreshCw from "@lucide/svelte/icons/refresh-cw";
  import SquareFunction from "@lucide/svelte/icons/square-function";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Empty from "../../components/Empty.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import LongList from "../../components/LongList.svelte";
  import { ask } from "../../lib/ask";
  import type { FunctionRow, Overview, Problem, Source, SourceView } from "../../lib/contract";
  import { toast } from "../../lib/feedback.svelte";
  import { Live } from "../../lib/live.svelte";
  import { place } from "../../lib/place.svelte";
  import { count, fileAndLine, folderName, sourceName } from "../../lib/words";
  import { editing } from "../editor/editing.svelte";
  import AddButtons from "./AddButtons.svelte";
  import { addFile, addFolder, KINDS } from "./adding";
  import AddSource from "./AddSource.svelte";
  import FunctionPane from "./FunctionPane.svelte";
  import SourcePane from "./SourcePane.svelte";

  type Row = FunctionRow | SourceView | { problem: Problem; of: Source };

  const { overview }: { overview: Overview } = $props();

  let query = $state("");
  let addingModule = $state(false);
  let searchBox = $state<HTMLInputElement>();
  let list = $state<LongList<Row>>();
  const all = new Live(["catalog"], () => ask("functions_by_source"));
  const found = new Live(["catalog"], () => (query.trim() ? ask("search", { query }) : undefined));

  const bySource = $derived(
    overview.sources.flatMap((view, at): Row[] => [
      view,
      ...view.problems.map((problem) => ({ problem, of: view.source })),
      ...(all.value?.[at] ?? []),
    ]),
  );
  const rows = $derived(found.value ?? bySource);

  const shownSource = $derived.by(() => {
    const shown = place.shown;
    if (typeof shown !== "object") return;
    return overview.sources.find(
      ({ source }) => source.path === shown.path && source.kind === shown.kind,
    );
  });
  const shownId = $derived.by(() => {
    const [shown, functions] = [place.shown, found.value?.length ? found.value : all.value?.flat()];
    return shownSource
      ? undefined
      : (functions?.find(({ id }) => id === shown) ?? functions?.[0])?.id;
  });

  async function reload(): Promise<void> {
    const { title, body } = await ask("reload");
    toast(`${title}\n${body}`);
  }

  function openProblem({ file, line }: Problem, source: Source): void {
    place.shown = source;
    if (line) editing.open(file, line);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === "f" && (event.ctrlKey || event.metaKey)) searchBox?.select();
    else if (event.key === "ArrowDown" && event.target === searchBox) list?.focusRow(0);
    else return;
    event.preventDefault();
  }
</script>

<svelte:window {onkeydown} />

<header>
  <h1>Functions</h1>
  {#if overview.sources.length}
    <input
      type="search"
      aria-label="Search functions"
      placeholder="Search {count(overview.functions, 'function')}"
      bind:this={searchBox}
      bind:value={query}
      oninput={() => (place.shown = undefined)}
    />
    <IconButton icon={RefreshCw} label="Reload" onclick={reload} />
    <IconButton
      icon={PackagePlus}
      label="Add a Python module"
      onclick={() => (addingModule = true)}
    />
    <button onclick={addFile}><FilePlus size={14} /> Add file</button>
    <button onclick={addFolder}><FolderPlus size={14} /> Add folder</button>
  {/if}
</header>

{#if !overview.sources.length}
  <Empty
    icon={SquareFunction}
    title="No functions yet"
    text="Drop a .m file, a .py file, a folder or an extension file on this window. You see what would be served before anything is."
  >
    <AddButtons {overview} />
  </Empty>
{:else}
  <div class="split">
    <div class="list">
      {#if found.value?.length === 0}<p class="muted nothing">Nothing matches.</p>{/if}
      {#key found.value && query}
        <LongList label="Functions" items={rows} rowHeight={44} bind:this={list}>
          {#snippet row(item)}
            {#if "id" in item}
              <button
                class={["item", { inner: !found.value }]}
                aria-current={item.id === shownId}
                onclick={() => (place.shown = item.id)}
              >
                <span>
                  <span class="clip">{item.name}</span><span class="clip muted small">
                    {item.title}
                  </span>
                </span>
              </button>
            {:else if "problem" in item}
              {const { cause } = $derived(item.problem)}
              <button
                class="item inner warn"
                title={cause}
                onclick={() => openProblem(item.problem, item.of)}
              >
                <span class="grow">
                  <span class="clip toned">{fileAndLine(item.problem)}</span>
                  <span class="clip muted small">{cause}</span>
                </span>
                <TriangleAlert size={14} class="toned" />
              </button>
            {:else}
              <button
                class="item"
                title={item.source.path}
                aria-current={item === shownSource}
                onclick={() => (place.shown = item.source)}
              >
                <span class="grow">
                  <b class="clip">{sourceName(item.source)}</b>
                  <span class="clip muted small">
                    {KINDS[item.source.kind].title} in {folderName(item.source.path)}
                  </span>
                </span>
                <span class="pill">{item.functions}</span>
              </button>
            {/if}
          {/snippet}
        </LongList>
      {/key}
    </div>
    {#if shownId}
      <FunctionPane id={shownId} />
    {:else if all.value}
      {const view = $derived(shownSource ?? overview.sources[0])}
      {#if view}{#key view.source.path}<SourcePane {view} />{/key}{/if}
    {/if}
  </div>
{/if}
{#if addingModule}<AddSource onclose={() => (addingModule = false)} />{/if}

<style>
  input {
    width: 200px;
  }
  .list {
    width: clamp(210px, 34%, 320px);
  }
  b {
    font-weight: 600;
  }
  .item {
    line-height: 1.3;
  }
  .item.inner {
    padding-left: 20px;
  }
  .nothing {
    padding: 8px;
  }
</style>
