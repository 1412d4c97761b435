// When a "Try it" has succeeded. That is read from the engine's run, as the student sees it.

import type { Recorded, Track } from "../../viewer/data";
import { scoreOf } from "../../viewer/glossary";
import type { Toml } from "../scenario";

/** How a true window ends in one lane. */
export interface Result {
  isRight: boolean;
  isExact: boolean;
  /** How far its value is from the truth. */
  error: number;
  wait: number;
  revisions: number;
}

export interface Seen {
  /** What the question's control is set to, and that as a number. */
  choice: Toml | undefined;
  amount: number;
  score: (lane: number, name: string) => number;
  results: (lane: number) => Result[];
  /** A negative position counts from the last window. */
  result: (lane: number, window: number) => Result;
  arrivals: number[];
  /** When the first event that shows this arrives, and how long after it happened. */
  event: (face: string) => { arrival: number; delay: number };
}

export interface Goal {
  isMet: (seen: Seen) => boolean;
  /** Whether the slider must also be at the least stop that meets it. */
  isLeast: boolean;
  /** What the student has found. */
  outcome: string;
}

export function once(isMet: Goal["isMet"], outcome: string): Goal {
  return { isMet, isLeast: false, outcome };
}

export function least(isMet: Goal["isMet"], outcome: string): Goal {
  return { isMet, isLeast: true, outcome };
}

export function choosing(wanted: Toml | undefined, outcome: string): Goal {
  return once(({ choice }) => choice === wanted, outcome);
}

const NO_RESULT: Result = { isRight: false, isExact: false, error: Infinity, wait: Infinity, revisions: 0 };

function resultsOf({ windows, frames }: Track): Result[] {
  const number = (text: string | null) => Number(text?.replaceAll(",", ""));
  const emissions = frames.flatMap((frame) => frame.emissions);
  return windows.flatMap(({ truth, end }, window) => {
    if (truth === null) return [];
    const own = emissions.filter((emission) => emission.window === window);
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last) return NO_RESULT;
    const error = Math.abs(number(last.value) - number(truth));
    return { isRight: last.is_good, isExact: last.is_exact, error, wait: first.at - end, revisions: last.revision };
  });
}

export function seenIn({ replay }: Recorded, choice: Toml | undefined, amount: number): Seen {
  const stretch = replay.stretches[0];
  const results = (lane: number) => stretch?.tracks.slice(lane, lane + 1).flatMap(resultsOf) ?? [];
  return {
    choice,
    amount,
    score: (lane, name) => scoreOf(replay.scores[lane] ?? [], name) ?? Number.NaN,
    results,
    result: (lane, window) => results(lane).at(window) ?? NO_RESULT,
    arrivals: stretch?.events.map((event) => event.arrival) ?? [],
    event: (face) => {
      const { arrival = Number.NaN, time = 0 } = stretch?.events.find((event) => event.face === face) ?? {};
      return { arrival, delay: arrival - time };
    },
  };
}
