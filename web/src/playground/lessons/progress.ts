// Which questions a student has answered, and which tasks they have done.

import { keep, kept } from "../../viewer/kept";
import type { Place } from "./course";

const nameOf = ({ part, question }: Place) => `${part.name} ${part.questions.indexOf(question)}`;

/** The position of the option that was chosen. It is kept by its text, as a later edition may move it. */
export function keptGuess(place: Place): number | undefined {
  const position = place.question.options.indexOf(kept.value[`answer ${nameOf(place)}`] ?? "");
  return position < 0 ? undefined : position;
}

export function keepGuess(place: Place, guess: number): void {
  keep(`answer ${nameOf(place)}`, place.question.options[guess] ?? null);
}

export function hasTried(place: Place): boolean {
  return kept.value[`task ${nameOf(place)}`] !== undefined;
}

export function keepTried(place: Place): void {
  keep(`task ${nameOf(place)}`, "done");
}

export function forget(place: Place): void {
  for (const what of ["answer", "task"]) keep(`${what} ${nameOf(place)}`, null);
}

export interface Tally {
  answered: number;
  right: number;
  tried: number;
}

export function tally(places: Place[]): Tally {
  return {
    answered: places.filter((place) => keptGuess(place) !== undefined).length,
    right: places.filter((place) => keptGuess(place) === place.question.answer).length,
    tried: places.filter(hasTried).length,
  };
}
