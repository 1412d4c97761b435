// Every setting with its main scores, sorted by any of them.

import { ascending, descending } from "d3-array";
import type { JSX } from "preact";
import { address, adjust } from "./address";
import type { Point, Variant } from "./data";
import { scoreNamed, scoreOf, shownScore } from "./glossary";

const COLUMNS = {
  waiting_mean_s: "Mean latency",
  latency_p99_s: "p99 latency",
  first_error: "First error",
  first_within: "First within tolerance",
  final_error: "Final error",
  revisions: "Revisions",
  dropped: "Dropped events",
  peak_state: "Peak state",
  work: "Work",
};

const INTERVAL_COLUMNS = { coverage: "Intervals that hold", interval_score: "Interval score" };

export function SettingsTable({
  variant,
  action,
}: {
  variant: Variant;
  action: (point: Point) => JSX.Element;
}): JSX.Element {
  const sort = address.value.sort ?? "setting";
  const [column, isDescending] = [sort.replace(/^-/, ""), sort.startsWith("-")];
  const byValues = (a: Point, b: Point) =>
    a.place.map((value, index) => ascending(value, b.place[index])).find(Boolean) ?? 0;
  const bySetting = variant.curves.flatMap((curve) => curve.points.toSorted(byValues));
  const hasIntervals = bySetting.some((point) => scoreOf(point.mean, "coverage") !== null);
  const columns = { ...COLUMNS, ...(hasIntervals && INTERVAL_COLUMNS) };
  const key = (point: Point) =>
    column === "setting" ? bySetting.indexOf(point) : (scoreOf(point.mean, column) ?? undefined);
  const isEmpty = (point: Point) => Number(key(point) === undefined);
  const points = bySetting.toSorted(
    (a, b) => isEmpty(a) - isEmpty(b) || (isDescending ? descending : ascending)(key(a), key(b)),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which needs the keyboard too
    <section class="scroll" tabIndex={0} aria-label="Every setting">
      <table id="settings">
        <thead>
          <tr>
            {Object.entries({ setting: "Setting", ...columns }).map(([name, title]) => (
              <th key={name} aria-sort={name === column ? (isDescending ? "descending" : "ascending") : undefined}>
                <button
                  type="button"
                  title={scoreNamed(name)?.title}
                  onClick={() => adjust({ sort: name === sort ? `-${name}` : name })}
                >
                  {title}
                </button>
              </th>
            ))}
            <th>Verdict</th>
            <th>Replay</th>
          </tr>
        </thead>
        <tbody>
          {points.map((point) => {
            const merits = [
              point.setting === variant.winner && "★ the fastest",
              point.meets_goal && "meets the goal",
              point.is_on_frontier && "on the frontier",
            ];
            return (
              <tr key={point.setting}>
                <td>{point.label}</td>
                {Object.keys(columns).map((name) => (
                  <td key={name}>{shownScore(point.mean, name, variant.confidence)}</td>
                ))}
                <td>{[...merits.filter(Boolean), ...point.doubts].join("; ")}</td>
                <td>{action(point)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
