// The lessons in their order, which the notebooks share, and the way from each question to the next.

import { linkTo } from "../../viewer/address";
import { TWO_CLOCKS } from "./1-two-clocks";
import { BUFFERS_AND_WATERMARKS } from "./2-buffers-and-watermarks";
import { SPECULATION } from "./3-speculation-and-late-policies";
import { APPROXIMATION } from "./4-approximation";
import { QUALITY_DRIVEN } from "./5-quality-driven";
import { FIVE_FAMILIES } from "./6-five-families";
import { BATCH_PIPELINES } from "./7-batch-pipelines";
import { CONSUMER } from "./8-what-the-consumer-sees";
import { ORDER_SENSITIVE } from "./9-order-sensitive-queries";
import type { Lesson, Part, Question } from "./lesson";

export const LESSONS: Lesson[] = [
  TWO_CLOCKS,
  BUFFERS_AND_WATERMARKS,
  SPECULATION,
  APPROXIMATION,
  QUALITY_DRIVEN,
  FIVE_FAMILIES,
  BATCH_PIPELINES,
  CONSUMER,
  ORDER_SENSITIVE,
];

/** These follow the others. The student writes code in them. */
export const NOTEBOOK_ONLY = [
  { title: "Tune a trace", notebook: "10-tune-a-trace", gist: "Choose a wait for a recorded stream." },
  {
    title: "Write your own handler",
    notebook: "11-write-your-own-handler",
    gist: "Put your own rule against those that you have met.",
  },
];

/** A question, and where it stands in the course. */
export interface Place {
  lesson: Lesson;
  part: Part;
  question: Question;
}

export const PLACES: Place[] = LESSONS.flatMap((lesson) =>
  lesson.parts.flatMap((part) => part.questions.map((question) => ({ lesson, part, question }))),
);

/** The name is that of a part, or of a lesson, which stands for its first part. */
export function placeAt(name: string | undefined, number: number): Place | undefined {
  const part = PLACES.find(({ lesson, part }) => name === part.name || name === lesson.notebook)?.part;
  return PLACES.find(({ question }) => question === part?.questions[number]);
}

export function placeAfter(place: Place): Place | undefined {
  return PLACES[PLACES.indexOf(place) + 1];
}

/** Links that are in use call a part `lesson`, and a question `part`. */
export function linkToPlace({ part, question }: Place): string {
  return linkTo({ view: "lessons", lesson: part.name, part: part.questions.indexOf(question) || null });
}

/** What stands for the end of the course in a link. */
export const THE_END = "end";
