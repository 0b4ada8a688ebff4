<script lang="ts">
  import { getCurrentWindow } from "@tauri-apps/api/window";
  import { onMount } from "svelte";
  import Feedback from "./components/Feedback.svelte";
  import Warnings from "./components/Warnings.svelte";
  import { ask, onNews } from "./lib/ask";
  import { choose, toastFault } from "./lib/feedback.svelte";
  import { Live } from "./lib/live.svelte";
  import { place } from "./lib/place.svelte";
  import { count } from "./lib/words";
  import Activity from "./pages/activity/Activity.svelte";
  import Approval from "./pages/Approval.svelte";
  import Blocked from "./pages/Blocked.svelte";
  import Connect from "./pages/connect/Connect.svelte";
  import ConnectDialog from "./pages/connect/ConnectDialog.svelte";
  import { editing } from "./pages/editor/editing.svelte";
  import Editor from "./pages/editor/Editor.svelte";
  import AddSource from "./pages/functions/AddSource.svelte";
  import Functions from "./pages/functions/Functions.svelte";
  import { finishTyping } from "./pages/settings/saving";
  import Settings from "./pages/settings/Settings.svelte";
  import Start from "./pages/Start.svelte";
  import { ruleDrafts } from "./pages/tokens/drafts";
  import Tokens from "./pages/tokens/Tokens.svelte";
  import Sidebar from "./Sidebar.svelte";

  const overview = new Live(["catalog", "state"], () => ask("overview"));
  const calls = new Live(["calls"], () => ask("calls"));
  const approvals = $derived(
    (calls.value ?? []).flatMap((call) =>
      call.state.kind === "awaiting-approval" ? [{ call, approval: call.state.approval }] : [],
    ),
  );
  let restored = $state(false);
  let dragging = $state(false);

  onNews((news) => {
    if (news.kind === "quit") quit();
    if (news.kind === "activity") place.page = "activity";
    if (news.kind !== "connect") return;
    place.page = "connect";
    place.connecting = { agent: news.agent, project: null };
  });

  onMount(async () => {
    getCurrentWindow().onCloseRequested(async (event) => {
      if (!(await mayLeave())) event.preventDefault();
    });
    getCurrentWindow().onDragDropEvent(({ payload }) => {
      dragging = payload.type === "enter" || (dragging && payload.type === "over");
      if (payload.type === "drop") place.adding.push(...payload.paths);
    });
    const { welcomed, draft, rules } = await ask("memory");
    place.welcoming = !welcomed;
    if (!welcomed && !place.connecting && place.page !== "activity") place.page = "start";
    for (const [token, text] of rules) ruleDrafts.set(token, text);
    if (rules.length) place.page = "tokens";
    if (draft) await editing.restore(draft);
    restored = true;
  });

  $effect(() => {
    const draft = (editing.unsaved && editing.document) || null;
    return keepSoon(() => ask("keep_draft", { draft }));
  });

  $effect(() => {
    const rules = [...ruleDrafts];
    return keepSoon(() => ask("keep_rules", { rules }));
  });

  /** Returns what calls it off, for when the typing goes on. */
  function keepSoon(keep: () => unknown): (() => void) | undefined {
    if (!restored) return;
    const timer = setTimeout(keep, 200);
    return () => clearTimeout(timer);
  }

  async function mayLeave(): Promise<boolean> {
    await finishTyping();
    const text = "A token's rules have changes that are not saved.";
    if (ruleDrafts.size && !(await choose("Discard the new rules?", text, "Discard"))) return false;
    if (!(await editing.settle())) return false;
    ruleDrafts.clear();
    await ask("keep_rules", { rules: [] });
    return true;
  }

  async function quit(): Promise<void> {
    const jobs = (await ask("calls")).filter((call) => call.job).length;
    const text = "A job that is cut off is not run again. Closing the window leaves it running.";
    if (jobs && !(await choose(`Quit and cut off ${count(jobs, "job")}?`, text, "Quit"))) return;
    // Until the drafts are restored, leaving would overwrite them with none.
    if (!restored || (await mayLeave())) await ask("quit");
  }
</script>

<svelte:window onunhandledrejection={(event) => toastFault(event.reason)} />

{#if overview.fault}
  <Blocked fault={overview.fault} />
{:else if overview.value && restored}
  <Sidebar overview={overview.value} onquit={quit} />
  <main>
    <Warnings />
    {#if place.page === "start"}
      <Start overview={overview.value} />
    {:else if place.page === "functions"}
      <Functions overview={overview.value} />
    {:else if place.page === "editor"}
      <Editor overview={overview.value} />
    {:else if place.page === "tokens"}
      <Tokens overview={overview.value} />
    {:else if place.page === "connect"}
      <Connect />
    {:else if place.page === "activity"}
      <Activity />
    {:else}
      <Settings />
    {/if}
  </main>

  {#each place.adding.slice(0, 1) as path (path)}
    <AddSource {path} onclose={() => place.adding.shift()} />
  {/each}
  {#if place.connecting}
    {#key place.connecting}<ConnectDialog {...place.connecting} />{/key}
  {/if}
  {#if dragging}<div class="drop"><h2>Drop to add its functions</h2></div>{/if}
{:else}
  <p class="waiting muted">
    Starting. If the keychain asks for your password, Functray is waiting for that.
  </p>
{/if}
{#each approvals.slice(0, 1) as { call, approval } (call.id)}
  <Approval {call} {approval} waiting={approvals.length} />
{/each}
<Feedback />

<style>
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
  }
  .drop {
    position: fixed;
    inset: 8px;
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: 12px;
    background: var(--page);
    color: var(--accent);
    opacity: 0.94;
  }
  .waiting {
    margin: auto;
    animation: appear 0.2s 1s backwards;
  }
  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
