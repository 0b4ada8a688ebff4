<script lang="ts">
  import Pulse from "@lucide/svelte/icons/activity";
  import Search from "@lucide/svelte/icons/search";
  import Empty from "../../components/Empty.svelte";
  import Fault from "../../components/Fault.svelte";
  import LongList from "../../components/LongList.svelte";
  import { ask } from "../../lib/ask";
  import type { CallRecord, Outcome } from "../../lib/contract";
  import { Live } from "../../lib/live.svelte";
  import { duration, moment } from "../../lib/words";
  import CallDialog from "./CallDialog.svelte";
  import Held from "./Held.svelte";
  import Jobs from "./Jobs.svelte";
  import LiveCalls from "./LiveCalls.svelte";
  import { OUTCOMES } from "./outcomes";

  const PAGE = 200;

  let text = $state("");
  let outcome = $state<Outcome | null>(null);
  let token = $state<string | null>(null);
  let limit = $state(PAGE);
  let opened = $state.raw<CallRecord>();

  const tokens = new Live(["state"], () => ask("tokens"));
  const settings = new Live(["state"], () => ask("settings"));
  const history = new Live(["history", "focus"], () =>
    ask("history", {
      filter: { text: text || null, outcome, token, limit, afterId: null, beforeId: null },
    }),
  );
  const rows = $derived([
    ...(history.value ?? []),
    ...(history.value?.length === limit ? [null] : []),
  ]);
</script>

<header>
  <h1>Activity</h1>
  <input type="search" aria-label="Search calls" placeholder="Search calls" bind:value={text} />
  <select aria-label="Token" bind:value={token}>
    <option value={null}>Any token</option>
    {#each tokens.value ?? [] as { id, name } (id)}<option value={id}>{name}</option>{/each}
  </select>
  <select aria-label="Outcome" bind:value={outcome}>
    <option value={null}>Any outcome</option>
    {#each Object.entries(OUTCOMES) as [value, { label }] (value)}<option {value}>
        {label}
      </option>{/each}
  </select>
</header>

<LiveCalls />
<Jobs />
<Held tokens={tokens.value ?? []} />
<Fault fault={history.fault} />
{#if rows.length}
  <div class="history">
    <LongList label="History" items={rows} rowHeight={32}>
      {#snippet row(call)}
        {#if call}
          <button class="item call" onclick={() => (opened = call)}>
            <span class="clip from-start"><bdi>{call.function}</bdi></span>
            <span class="clip muted">{call.agent}</span>
            <span>
              <span class="pill {OUTCOMES[call.outcome].tone}">{OUTCOMES[call.outcome].label}</span>
            </span>
            <span class="muted small end">{duration(call.milliseconds)}</span>
            <span class="muted small end">{moment(call.time)}</span>
          </button>
        {:else}
          <button class="item muted" onclick={() => (limit += PAGE)}>Show older calls</button>
        {/if}
      {/snippet}
    </LongList>
  </div>
{:else if text || outcome || token}
  <Empty icon={Search} title="No call matches" text="Try other words, or fewer filters." />
{:else if settings.value?.history === false}
  <Empty
    icon={Pulse}
    title="History is off"
    text="Turn it on in Settings to keep a record of calls."
  />
{:else if history.value}
  <Empty
    icon={Pulse}
    title="No calls yet"
    text="Try a function or connect an agent, and each call shows up here."
  />
{/if}

{#if opened}
  {const name = $derived(tokens.value?.find(({ id }) => id === opened?.token)?.name)}
  <CallDialog call={opened} token={name ?? opened.token} onclose={() => (opened = undefined)} />
{/if}

<style>
  input {
    width: 170px;
  }
  select {
    max-width: 130px;
  }
  .history {
    display: flex;
    flex: 1;
    flex-direction: column;
    padding: 8px 12px 0;
  }
  button.call {
    display: grid;
    grid-template-columns: 5fr 2fr 72px 64px 80px;
  }
  .end {
    text-align: end;
    font-variant-numeric: tabular-nums;
  }
</style>
