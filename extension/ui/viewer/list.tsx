import { type Signal, signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Summary } from "../../../src/protocol/recording";
import { count, describeAgent, duration } from "../../../src/recording/words";
import { Foreign, Problem } from "../parts";
import { State, when } from "../replay/step";
import { ask, usePolled } from "./client";

const REFRESH_MS = 2000;
/** Laying out thousands of rows takes seconds. */
const ROWS_AT_ONCE = 200;

// Outside the component, so that they are still set on the way back from a replay.
const search = signal("");
const folder = signal("");
const client = signal("");
const failedOnly = signal(false);
const picked = signal<string[]>([]);
const rows = signal(ROWS_AT_ONCE);

function Filter({ noun, chosen, values }: { noun: string; chosen: Signal<string>; values: string[] }): VNode {
  return (
    <select
      aria-label={`Filter by ${noun}`}
      value={chosen.value}
      onChange={(event) => {
        chosen.value = event.currentTarget.value;
      }}
    >
      <option value="">All {noun}s</option>
      {[...new Set([chosen.value, ...values])]
        .filter(Boolean)
        .sort()
        .map((value) => (
          <option key={value} value={value}>
            {value}
          </option>
        ))}
    </select>
  );
}

function Entry({ summary }: { summary: Summary }): VNode {
  const { id, startedAt, state, sites, steps, failures, frames, ms } = summary;
  const pick = (on: boolean): void => {
    picked.value = on ? [...picked.value, id].slice(-2) : picked.value.filter((other) => other !== id);
  };
  return (
    <tr>
      <td>
        <input
          type="checkbox"
          aria-label={`Pick ${id} to compare`}
          checked={picked.value.includes(id)}
          onChange={(event) => pick(event.currentTarget.checked)}
        />
      </td>
      <td>
        <span class="stacked">
          <span class="row">
            <a class="clip strong" href={`#replay/${id}`}>
              <Foreign text={describeAgent(summary) || id} />
            </a>
            <State state={state} />
          </span>
          <Foreign class="clip muted small" text={summary.folder} />
        </span>
      </td>
      <td class="clip">
        <Foreign text={sites.join(", ")} />
      </td>
      <td class="time">{when(startedAt)}</td>
      <td class="figure time">{duration(ms)}</td>
      <td class="figure">{steps}</td>
      <td class={`figure ${frames ? "" : "muted"}`}>{frames || "–"}</td>
      <td class={`figure ${failures ? "error strong" : "muted"}`}>{failures || "–"}</td>
    </tr>
  );
}

export function List(): VNode {
  const terms = search.value;
  const { value: found, failure } = usePolled(terms, REFRESH_MS, async () => {
    const summaries = await ask("recordings", { search: terms });
    // A recording that has been deleted has no box left to untick.
    if (!terms) picked.value = picked.value.filter((id) => summaries.some((summary) => summary.id === id));
    return summaries;
  });
  const shown = (found ?? []).filter(
    (summary) =>
      ["", summary.folder].includes(folder.value) &&
      ["", summary.client].includes(client.value) &&
      (summary.failures > 0 || !failedOnly.value),
  );
  const filtered = terms || folder.value || client.value || failedOnly.value;
  return (
    <main class="sheet column narrow">
      <h1 class="unseen">Recordings</h1>
      <search class="row filters">
        <input
          type="text"
          class="grow"
          aria-label="Search"
          placeholder="Search sites, targets and errors"
          value={search}
          onInput={(event) => {
            search.value = event.currentTarget.value;
          }}
        />
        <Filter noun="folder" chosen={folder} values={(found ?? []).map(({ folder }) => folder)} />
        <Filter noun="client" chosen={client} values={(found ?? []).map(({ client }) => client)} />
        <label class="row">
          <input
            type="checkbox"
            checked={failedOnly}
            onChange={(event) => {
              failedOnly.value = event.currentTarget.checked;
            }}
          />
          With failures
        </label>
      </search>
      <Problem failure={failure} />
      {found && !shown.length && (
        <p class="blank">
          <strong>{filtered ? "No recording matches" : "No recordings yet"}</strong>
          {filtered ? "Try fewer words or filters." : "Every conversation in this profile is recorded here."}
        </p>
      )}
      {shown.length > 0 && (
        <>
          <div class="row">
            <span class="muted grow" role="status">
              {count(shown.length, "recording")}
            </span>
            {picked.value.length < 2 && <span class="muted">Tick two to compare them</span>}
            <button
              type="button"
              class="primary"
              disabled={picked.value.length < 2}
              onClick={() => location.assign(`#compare/${picked.value.toSorted().join("/")}`)}
            >
              Compare
            </button>
          </div>
          <table>
            <thead>
              <tr>
                <th class="pick">
                  <span class="unseen">Compare</span>
                </th>
                <th>Client and folder</th>
                <th>Sites</th>
                <th class="date">Started</th>
                {["Length", "Steps", "Frames", "Failed"].map((name) => (
                  <th key={name} class="figure">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.slice(0, rows.value).map((summary) => (
                <Entry key={summary.id} summary={summary} />
              ))}
            </tbody>
          </table>
          {shown.length > rows.value && (
            <button
              type="button"
              onClick={() => {
                rows.value += ROWS_AT_ONCE;
              }}
            >
              Show older recordings
            </button>
          )}
        </>
      )}
    </main>
  );
}
