// What each lane pays: its accuracy, wait, memory and revisions.

import { min, sum } from "d3-array";
import type { Replay, Scores, Stretch, Track, TrackEmission } from "../data";
import { listed, percent, rounded } from "../format";
import { scoreOf, shownScore } from "../glossary";

export interface Cost {
  label: string;
  value: string;
  /** Whether this is what the lane pays with, where the others do not. */
  isPrice: boolean;
}

export interface Costs {
  /** Such as `Pays in time and memory`, or else empty. */
  verdict: string;
  cells: Cost[];
  /** What the cells leave unsaid. */
  note: string;
}

export interface Scored {
  track: Track;
  scores: Scores;
}

/** A wait is a price if it exceeds the least by this share of a window. Memory is one from this multiple of the least. */
const LONG_WAIT = 0.25;
const MUCH_MEMORY = 2;

function lastResults({ frames, windows }: Track): TrackEmission[] {
  const emissions = frames.flatMap((frame) => frame.emissions).filter(({ window }) => windows[window]?.is_scored);
  return [...new Map(emissions.map((emission) => [emission.window, emission])).values()];
}

/** With `rivals`, it also names what this lane pays in. */
export function costsOf({ track, scores }: Scored, replay: Replay, stretch: Stretch, rivals: Scored[]): Costs {
  const count = (name: string) => scoreOf(scores, name) ?? 0;
  const judged = count("windows") + count("spurious");
  const share = (name: string) => shownScore(scores, name, replay.confidence);
  const tally = (name: string) =>
    0 < judged && judged <= 20 ? `${Math.round(count(name) * judged)} of ${judged}` : share(name);
  const results = lastResults(track);
  // The score counts those of the warm-up too, which the figure does not show.
  const revisions = stretch.unscored_events > 0 ? sum(results, (result) => result.revision) : count("revisions");
  const near = stretch.is_whole ? results.filter((result) => result.is_good && !result.is_exact).length : 0;
  const isStuck =
    stretch.unscored_events === 0 && stretch.is_whole ? count("flushed") > 0 : count("overdue") > 0.01 * judged;
  const notes = [
    // A false match that was taken back counts among first results alone.
    revisions > 0 && `${count("spurious") === 0 ? tally("final_within") : share("final_within")} right in the end`,
    near > 0 && revisions === 0 && `${tally("first_within")} ${replay.closeness}`,
    !stretch.is_whole &&
      scoreOf(scores, "coverage") !== null &&
      `${percent(count("coverage"))} of bands hold the truth`,
    isStuck && `${rounded(count("flushed"))} never closed`,
    count("load") > 0 && `load ${share("load")}${count("load") > 1 ? ": overloaded" : ""}`,
  ];

  const leastOf = (name: string) => min(rivals, (rival) => scoreOf(rival.scores, name)) ?? Infinity;
  const length = (track.windows[0]?.end ?? 0) - (track.windows[0]?.start ?? 0);
  const isGuess = results.some((result) => result.band);
  const hasDropped = track.frames.some((frame) => frame.fates.some(({ fate }) => fate === "dropped"));
  const errors = count("final_within") < 1 && (isGuess ? "exactness" : hasDropped ? "lost events" : "errors");
  const accuracy = errors || (near > 0 && "exactness");
  const isSlow = count("latency_mean_s") > leastOf("latency_mean_s") + LONG_WAIT * length;
  const time = (isSlow || (!accuracy && revisions === 0)) && "time";
  const memory = count("peak_state") >= MUCH_MEMORY * Math.max(1, leastOf("peak_state")) && "memory";
  const prices = [accuracy, revisions > 0 && "revisions", time, memory].filter((price) => price !== false);
  const isCompared = rivals.length > 0 && judged > 0;
  const cell = (label: string, value: string, price: unknown) => ({
    label,
    value,
    isPrice: isCompared && Boolean(price),
  });
  return {
    verdict: isCompared ? `Pays in ${listed(prices)}` : "",
    cells: [
      near > 0 && revisions === 0
        ? cell("Exact", `${results.filter((result) => result.is_exact).length} of ${judged}`, accuracy)
        : cell(revisions > 0 ? "Right at first" : "Right", tally("first_within"), accuracy),
      cell("Mean wait", share("latency_mean_s"), time),
      cell("Memory", share("peak_state"), memory),
      cell("Revisions", rounded(revisions), revisions),
    ],
    note: notes.filter(Boolean).join("; "),
  };
}
