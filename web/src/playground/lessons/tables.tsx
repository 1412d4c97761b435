// Two tables that show what a replay's lanes cannot. Every figure in them is the engine's.

import { max } from "d3-array";
import type { JSX } from "preact";
import { numberAt } from "../../viewer/address";
import type { Replay, Stretch, Track } from "../../viewer/data";
import { clock } from "../../viewer/format";
import { familyOf, scoreOf, shownScore } from "../../viewer/glossary";
import { laneState, timeline } from "../../viewer/replay/timeline";
import { markColour, textColour } from "../../viewer/theme";

/** Scores, under the words that the lessons use for them. */
const TITLES = {
  latency_mean_s: "Mean wait",
  first_within: "Right at first",
  final_within: "Right in the end",
  first_error: "First error",
  revisions: "Revisions",
  peak_state: "Memory",
  work: "Updates",
  dropped: "Events dropped",
  forwarded: "Events booked forward",
  recall: "Pairs found",
  load: "Load",
  coverage: "Bands that hold the truth",
};

export type Column = keyof typeof TITLES;

const NOTES: Partial<Record<Column, string>> = {
  latency_mean_s: "The wait runs from a window’s end to its first result.",
  first_error: "The first error is how far a first result is from the truth, on average.",
  peak_state: "Memory is the most entries held at once, such as events and sums.",
  load: "The load is the work to do, as a share of the time that there is for it.",
  work: "An update adds one row to one sum.",
};

interface Props {
  replay: Replay;
  stretch: Stretch;
}

export function ScoreTable({ replay, stretch, columns }: Props & { columns: Column[] }): JSX.Element {
  const rows = timeline(stretch, stretch.tracks).lanes.map(({ name, track }) => ({
    name,
    colour: familyOf(track.family).colour,
    scores: replay.scores[replay.shown.indexOf(track.setting)] ?? [],
  }));
  const notes = replay.is_pattern ? { ...NOTES, latency_mean_s: "The wait runs from a result’s last event." } : NOTES;
  return (
    <section class="card figures" id="scores">
      <table>
        <caption>Over the whole stream</caption>
        <thead>
          <tr>
            <th>Handler</th>
            {columns.map((column) => (
              <th key={column}>{TITLES[column]}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, colour, scores }) => (
            <tr key={name}>
              <th style={{ color: textColour(colour) }}>{name}</th>
              {columns.map((column) => {
                const largest = max(rows, (row) => scoreOf(row.scores, column)) || 1;
                const share = Math.max(0, (scoreOf(scores, column) ?? 0) / largest);
                return (
                  <td key={column}>
                    {shownScore(scores, column, replay.confidence)}
                    <i style={{ width: `${100 * share}%`, background: markColour(colour) }} />
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="note">{columns.flatMap((column) => notes[column] ?? []).join(" ")}</p>
    </section>
  );
}

/** What one handler has published by the replay's step: a row for each window, as in `windows.csv`. */
export function ConsumerTable({ stretch, track }: { stretch: Stretch; track: Track }): JSX.Element {
  const { steps } = timeline(stretch, stretch.tracks);
  const step = steps[Math.min(numberAt("step") ?? Infinity, steps.length) - 1];
  const { emissions } = laneState(track, step, step?.at ?? 0);
  return (
    <section class="card figures" id="consumer">
      <table>
        <caption>The consumer’s table{step && `, at ${clock(stretch, step.at)}`}</caption>
        <thead>
          <tr>
            <th>Window</th>
            <th>Value</th>
            <th>
              correction_
              <wbr />
              count
            </th>
            <th>Last corrected</th>
          </tr>
        </thead>
        <tbody>
          {track.windows.map(({ name }, window) => {
            const last = emissions.get(window)?.at(-1);
            // A window has its row from the start, or the replay's buttons would move while they are in use.
            return (
              <tr key={name}>
                <th>{name}</th>
                <td>{last?.value ?? "none yet"}</td>
                <td>{last?.revision}</td>
                <td>{last && (last.revision > 0 ? clock(stretch, last.at) : "never")}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <p class="note">It follows the replay. Step back to see what a consumer saw earlier.</p>
    </section>
  );
}
