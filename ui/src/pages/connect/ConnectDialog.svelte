<script lang="ts">
  import { onMount, untrack } from "svelte";
  import Dialog from "../../components/Dialog.svelte";
  import Fault from "../../components/Fault.svelte";
  import Field from "../../components/Field.svelte";
  import { ask } from "../../lib/ask";
  import type { Agent, ConnectRequest, Report } from "../../lib/contract";
  import { changed, Live, Task } from "../../lib/live.svelte";
  import { place } from "../../lib/place.svelte";
  import { count } from "../../lib/words";
  import { trialText } from "./wording";

  const { agent, project }: { agent: Agent; project: string | null } = $props();

  const request = $state<ConnectRequest>(
    untrack(() => ({ agent, project, transport: "stdio", mode: null, token: null })),
  );
  const generic = $derived(agent === "generic");
  let title = $state("");
  let report = $state.raw<Report>();
  let copied = $state(false);

  const tokens = new Live(["state"], () => ask("tokens"));
  const preview = new Live(["state", "catalog", "focus"], () =>
    generic || !title ? undefined : ask("preview_connection", { request }),
  );
  const task = new Task();

  // An entry that is there already is the place to start from.
  onMount(() =>
    task.run(async () => {
      const card = (await ask("agent_cards", { project })).find((card) => card.agent === agent);
      if (card?.transport)
        Object.assign(request, { transport: card.transport, mode: card.mode, token: card.token });
      title = card?.title ?? "another MCP client";
    }),
  );

  function copySnippet(): void {
    task.run(async () => {
      await ask("copy_snippet", { request });
      copied = true;
    });
  }

  async function write(): Promise<void> {
    const fingerprint = preview.value?.fingerprint;
    if (!fingerprint) return;
    await task.run(async () => (report = await ask("connect", { request, fingerprint })));
    changed("state");
  }

  const close = () => (place.connecting = undefined);
  const toneOf = (line: string) => ({ "+": "good", "-": "bad" })[line.charAt(0)];
</script>

{#if report}
  <Dialog
    title={report.trial.kind === "listed" ? `${title} is connected` : `${title} is not ready yet`}
    onclose={close}
    onsubmit={close}
  >
    <p class="note {report.trial.kind === 'listed' ? 'good' : 'bad'}">{trialText(title, report)}</p>
    {#each report.notes as note (note)}<p>{note}</p>{/each}
    {#snippet buttons()}<button class="primary">Done</button>{/snippet}
  </Dialog>
{:else}
  <Dialog wide title="Connect {title}" onclose={close} onsubmit={generic ? copySnippet : write}>
    <div class="columns" onchange={() => (copied = false)}>
      <Field label="Transport">
        <select bind:value={request.transport}>
          <option value="stdio">stdio (recommended)</option>
          <option value="http">HTTP</option>
        </select>
      </Field>
      <Field label="Mode">
        <select bind:value={request.mode}>
          <option value={null}>Automatic</option>
          <option value="basic">Basic: a tool for each</option>
          <option value="list">List, then call</option>
          <option value="search">Search, then call</option>
        </select>
      </Field>
      <Field label="Token">
        <select bind:value={request.token}>
          <option value={null}>The agent's own</option>
          {#each tokens.value ?? [] as { id, name } (id)}<option value={id}>{name}</option>{/each}
        </select>
      </Field>
    </div>

    <Fault fault={task.fault ?? preview.fault} />
    {#if generic}
      <p class="muted">
        {request.transport === "http"
          ? "The snippet holds the token's secret. Keep it out of files that you share."
          : "The snippet starts Functray's command-line program, and holds no secret."}
      </p>
    {:else if preview.value}
      {const { file, diff, mode, token, functions, conflicts, notes } = $derived(preview.value)}
      <p>
        {token ? "The token reaches" : "A new token with the rule func:* will reach"}
        <b>{count(functions, "function")}</b>, in {mode} mode.
      </p>
      {#each conflicts as { message, breaksAgent } (message)}
        <p class="note {breaksAgent ? 'bad' : 'warn'}">{message}</p>
      {/each}
      {#each notes as note (note)}<p class="note">{note}</p>{/each}
      <p class="muted small">{file}{diff ? "" : " has this entry already."}</p>
      {#if diff}
        {const lines = $derived(diff.trimEnd().split("\n"))}
        <pre aria-label="The change">{#each lines as line, at (at)}<span class={toneOf(line)}
              >{line}</span
            >{/each}</pre>
      {/if}
    {/if}

    {#snippet buttons()}
      <button type="button" class={{ primary: generic }} disabled={task.busy} onclick={copySnippet}>
        {copied ? "Copied" : "Copy snippet"}
      </button>
      <span class="grow"></span>
      <button type="button" onclick={close}>{generic ? "Close" : "Cancel"}</button>
      {#if !generic}
        <button
          class="primary"
          disabled={task.busy ||
            !preview.value ||
            preview.value.conflicts.some((it) => it.breaksAgent)}
        >
          Write
        </button>
      {/if}
    {/snippet}
  </Dialog>
{/if}

<style>
  pre {
    padding-inline: 0;
  }
  pre span {
    display: block;
    padding-inline: 10px;
    background: var(--wash);
  }
</style>
