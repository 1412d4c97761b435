// Lesson 4: guessing at the events that are still on their way.

import { evenDurations } from "../slider";
import { DRAG, fromFile, type Lesson, SECONDS, slider } from "./lesson";

/** A guess is never exact, and the first windows are there to learn from. */
const LENIENT = [
  { path: ["score", "tolerance"], value: "5%" },
  { path: ["score", "warmup"], value: "29s" },
];

export const APPROXIMATION: Lesson = {
  title: "Approximation",
  notebook: "04-approximation",
  gist: "A near answer now, in place of an exact one later.",
  parts: [
    {
      name: "approximation",
      title: "Approximation",
      gist: "Answer early, and guess at what is missing.",
      scenario: fromFile("five-families"),
      questions: [
        {
          story:
            "The fourth family is approximation. Both handlers here publish 2 s after a window’s end. The first publishes what has arrived. The second has seen that earlier windows went on growing after that, and adds what it expects this one to gain. This is called compensation. Here a result counts as right if it is within 5% of the truth.",
          handlers: [
            { name: "plain", kind: "histogram", wait: "2s", compensate: false },
            { name: "compensated", kind: "histogram", wait: "2s" },
          ],
          edits: LENIENT,
          focus: 6,
          heldAt: 71.5,
          question: "At 72 s, 45 has arrived of the true 55 for 60 to 70 s. What does the compensated handler publish?",
          options: ["45", "Exactly 55", "A guess near 55"],
          answer: 2,
          explanation:
            "It publishes a guess that is far nearer than 45, with no more waiting. But it has never seen the missing events, so it is exact only by luck. The band under the guess says how sure it is: the truth should lie in that interval.",
          control: slider(1, "wait", SECONDS),
          task: "Raise its wait. At what point is there nothing left to guess?",
        },
        {
          story:
            "The guess assumes that this window is like the earlier ones. Suppose that this time the two stragglers of 60 to 70 s are quick, so that the whole 55 has arrived by 72 s.",
          handlers: [
            { name: "plain", kind: "histogram", wait: "2s", compensate: false },
            { name: "compensated", kind: "histogram", wait: "2s" },
          ],
          edits: [
            ...LENIENT,
            {
              path: ["trace", "rows"],
              value:
                fromFile("five-families")
                  .text.split('"""\n')[1]
                  ?.replace("67.5,73,", "67.5,68,")
                  .replace("65.8,74.4,", "65.8,66.3,") ?? "",
            },
          ],
          focus: 6,
          heldAt: 71.5,
          question: "Which handler is nearer to the truth for 60 to 70 s?",
          options: ["The plain one", "The compensated one", "Both are right"],
          answer: 0,
          explanation:
            "The compensated handler cannot know that nothing is missing. It adds to the full sum, and overshoots. Its interval misses too. Compensation helps while the stream stays as it was, and harms when it changes.",
          control: DRAG,
          task: "Drag the rings of that window’s 7 and of one 6 past 72 s. Which handler is nearer now?",
        },
      ],
    },
    {
      name: "7-compensation-misleads",
      title: "When compensation misleads",
      gist: "The stream changes, and nothing shows it yet.",
      scenario: fromFile("lessons/7-compensation-misleads"),
      questions: [
        {
          story:
            "We add up sales of about 50 and refunds of about −50. Sales arrive at once, and refunds take about 20 s. Both handlers publish half a second after a window’s end. The compensated one has learned to subtract the refunds that are still to come. But from 300 s on, nobody asks for a refund.",
          handlers: [
            { name: "plain", kind: "histogram", wait: "500ms", compensate: false },
            { name: "compensated", kind: "histogram", wait: "500ms" },
          ],
          focus: 300,
          question: "Which is nearer to the truth?",
          options: ["The plain one", "The compensated one", "They are equally near"],
          answer: 0,
          explanation:
            "This window looks just like the earlier ones, as their refunds had not come yet either. So the compensated handler subtracts refunds that will never come, and its interval misses. It can notice only 20 s later.",
          control: slider(1, "wait", evenDurations(40)),
          task: "Raise the wait until the compensated handler is right. How much is then left to guess?",
        },
      ],
    },
  ],
  summary: [
    "Compensation adds to an early result what similar windows went on to gain. It costs no wait and no revision.",
    "It pays in exactness: the result is a guess. Its interval says how far off that may be.",
    "The guess and its interval both fail when the stream changes in a way that has not shown yet.",
  ],
};
