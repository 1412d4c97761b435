// A score's axis: its scale and its ticks.

import { extent, min, range } from "d3-array";
import { scaleLinear, scaleLog, scaleSymlog } from "d3-scale";
import type { ScoreTerm } from "./data";
import { quantity, roundStep } from "./format";

export interface ScoreAxis {
  place: (value: number) => number;
  /** A log scale has a floor. What lies below is placed on that. */
  covers: (value: number) => boolean;
  ticks: { at: number; text: string }[];
  isLog: boolean;
}

/** Values that span more than this factor get a log scale, unless the user has chosen. */
const WIDE = 30;

function roundValues(score: ScoreTerm, least: number, most: number): number[] {
  const powers = range(Math.floor(Math.log10(least)), Math.ceil(Math.log10(most)) + 1);
  const values = [1, 3].flatMap((factor) => powers.map((power) => factor * 10 ** power));
  return score.unit === "seconds" ? values.map((value) => (value > 30 ? roundStep(value / 1.7) : value)) : values;
}

/** It runs from the pixel `from` to `to`, with ticks at least `gap` apart. */
export function scoreAxis(
  score: ScoreTerm,
  values: number[],
  log: boolean | null,
  from: number,
  to: number,
  gap: number,
): ScoreAxis {
  const [least = 0, most = 1] = extent(values);
  const smallest = Math.max(min(values.map(Math.abs).filter((value) => value > 0)) ?? 1, Math.abs(most) / 1e5);
  const isLog = (log ?? (!score.more_is_better && most / smallest > WIDE)) && most > 0;
  const linear = scaleLinear([Math.min(least, 0), most > least || most > 0 ? most : most + 1], [from, to]);
  let place = (value: number) => linear(value);
  let floor = -Infinity;
  let candidates = linear.nice().ticks(Math.abs(to - from) / gap);
  if (isLog) {
    // A log scale has no place for zero, which is where a perfect handler is.
    const scale =
      least >= smallest
        ? scaleLog([least / 1.3, most * 1.3], [from, to])
        : scaleSymlog([Math.min(least, 0), most * 1.3], [from, to]).constant(smallest / 2);
    const [low = 0, high = 1] = scale.domain();
    floor = low;
    place = (value) => scale(Math.max(low, value));
    const round = roundValues(score, smallest, Math.max(most, -least));
    candidates = [0, ...round, ...round.map((value) => -value)].filter((value) => low <= value && value <= high);
  } else if (score.unit === "seconds" && most > 100) {
    const step = roundStep((most - Math.min(least, 0)) / (Math.abs(to - from) / gap));
    candidates = range(Math.ceil(Math.min(least, 0) / step) * step, most * 1.0001, step);
  }
  const ticks: ScoreAxis["ticks"] = [];
  for (const value of candidates) {
    const at = place(value);
    if (ticks.every((tick) => Math.abs(tick.at - at) >= 0.7 * gap))
      ticks.push({ at, text: quantity(value, score.unit) });
  }
  return { place, covers: (value) => value >= floor, ticks, isLog };
}
