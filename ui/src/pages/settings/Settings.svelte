<script lang="ts">
  import Fault from "../../components/Fault.svelte";
  import Field from "../../components/Field.svelte";
  import LogButtons from "../../components/LogButtons.svelte";
  import PathField from "../../components/PathField.svelte";
  import { ask } from "../../lib/ask";
  import { choose, toast } from "../../lib/feedback.svelte";
  import { Live } from "../../lib/live.svelte";
  import Data from "./Data.svelte";
  import Engines from "./Engines.svelte";
  import Env from "./Env.svelte";
  import Installed from "./Installed.svelte";
  import { change } from "./saving";

  const saved = new Live(["state"], () => ask("settings"));
  const atLogin = new Live(["focus"], () => ask("starts_at_login"));

  async function clearHistory(): Promise<void> {
    if (!(await choose("Clear the history?", "Every recorded call is deleted.", "Clear"))) return;
    await ask("clear_history");
    toast("The history is empty.");
  }
</script>

{#snippet toggle(label: string, checked: boolean, set: (on: boolean) => unknown)}
  <label class="check">
    <input type="checkbox" {checked} onchange={(event) => set(event.currentTarget.checked)} />
    {label}
  </label>
{/snippet}

<header><h1>Settings</h1></header>

<div class="pane">
  <Fault fault={saved.fault} />
  {#if saved.value}
    {const settings = $derived(saved.value)}
    <section>
      <h3>Server</h3>
      <div class="stack">
        <Field label="Port" aside="for agents that connect over HTTP">
          <input
            type="number"
            required
            min="1"
            max="65535"
            value={settings.port}
            onchange={({ currentTarget: input }) =>
              input.reportValidity() && change({ port: input.valueAsNumber })}
          />
        </Field>
        {@render toggle("Start Functray when I log in", atLogin.value ?? false, (on) =>
          ask("start_at_login", { on }),
        )}
      </div>
    </section>

    <section>
      <h3>Engines</h3>
      <div class="stack">
        <Installed />
        <Engines />
        <Field label="MATLAB code runs on">
          <select bind:value={() => settings.engine, (engine) => change({ engine })}>
            <option value="auto">MATLAB, or Octave where there is none</option>
            <option value="matlab">MATLAB</option>
            <option value="octave">Octave</option>
          </select>
        </Field>
        <PathField
          label="MATLAB's folder"
          placeholder="Found automatically"
          value={settings.matlabRoot}
          onchange={(matlabRoot) => change({ matlabRoot })}
        />
        <PathField
          label="Working folder"
          placeholder="Each source's own folder"
          value={settings.workingFolder}
          onchange={(workingFolder) => change({ workingFolder })}
        />
        <Field label="Start-up code" aside="runs when MATLAB or Octave starts">
          <textarea
            class="mono"
            rows="3"
            placeholder="addpath('toolbox');"
            value={settings.startupCode}
            onchange={(event) => change({ startupCode: event.currentTarget.value })}></textarea>
        </Field>
        {@render toggle(
          "Start MATLAB ahead of the first call, which holds a licence",
          settings.startMatlabEarly,
          (startMatlabEarly) => change({ startMatlabEarly }),
        )}
      </div>
    </section>

    <section>
      <h3>Data</h3>
      <div class="stack"><Data {settings} /></div>
    </section>

    <section>
      <h3>Environment</h3>
      <div class="stack"><Env /></div>
    </section>

    <section>
      <h3>History</h3>
      <div class="stack">
        {@render toggle("Keep a history of calls", settings.history, (history) =>
          change({ history }),
        )}
        {@render toggle(
          "Record arguments and results",
          settings.recordArguments,
          (recordArguments) => change({ recordArguments }),
        )}
        <div><button onclick={clearHistory}>Clear history</button></div>
      </div>
    </section>
  {/if}
  <section>
    <h3>Log</h3>
    <div class="stack">
      <LogButtons />
      <p class="muted small">
        It notes engines and calls, for a report of a fault. It holds no secrets and no arguments.
      </p>
    </div>
  </section>
</div>

<style>
  section {
    display: grid;
    grid-template-columns: 96px minmax(0, 500px);
    gap: 12px;
  }
  section + section {
    margin-top: 18px;
    padding-top: 18px;
    border-top: 1px solid var(--line);
  }
  [type="number"] {
    width: 100px;
  }
</style>
