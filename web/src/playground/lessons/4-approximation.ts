// Lesson 4: guessing at the events that are still on their way.

import { evenDurations, shares } from "../slider";
import { choosing, once } from "./goal";
import { DRAG, fromFile, type Lesson, rowsOf, SECONDS, slider } from "./lesson";

/** A guess is seldom exact. */
const LENIENT = { path: ["score", "tolerance"], value: "5%" };

const STEADY = `title = "Estimates of a steady count"
seed = 1

[stream]
duration = "10m"

[[stream.source]]
rate = "100/s"
delay = { kind = "lognormal", median = "200ms", sigma = 0.8 }

[query]
window = { kind = "tumbling", size = "1s" }
aggregate = "count"

[score]
tolerance = "10%"
warmup = "1m"
cooldown = "10s"
`;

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
          edits: [LENIENT, { path: ["score", "warmup"], value: "29s" }],
          heldAt: 71.5,
          question: "At 72 s, 45 has arrived of the true 55 for 60 to 70 s. What does the compensated handler publish?",
          options: ["45", "Exactly 55", "A guess near 55"],
          answer: 2,
          explanation:
            "It publishes a guess that is far nearer than 45, with no more waiting. But it has never seen the missing events, so it is exact only by luck. The band under the guess says how sure it is: the truth should lie in that interval.",
          control: slider(1, "wait", SECONDS),
          task: "Raise its wait until it is exact for 60 to 70 s.",
          goal: once(
            (seen) => seen.result(1, -1).isExact,
            "After about 5 s all stragglers have come, so there is nothing left to guess. It is then a plain wait.",
          ),
        },
        {
          story:
            "The guess assumes that this window is like the earlier ones. Suppose that this time the two stragglers of 60 to 70 s are quick, so that the whole 55 has arrived by 72 s.",
          handlers: [
            { name: "plain", kind: "histogram", wait: "2s", compensate: false },
            { name: "compensated", kind: "histogram", wait: "2s" },
          ],
          edits: [
            LENIENT,
            {
              path: ["trace", "rows"],
              value: rowsOf("five-families").replace("67.5,73,", "67.5,68,").replace("65.8,74.4,", "65.8,66.3,"),
            },
          ],
          heldAt: 71.5,
          question: "Which handler is nearer to the truth for 60 to 70 s?",
          options: ["The plain one", "The compensated one", "Both are right"],
          answer: 0,
          explanation:
            "The compensated handler cannot know that nothing is missing. It adds to the full sum, and overshoots. Its interval misses too. Compensation helps while the stream stays as it was, and harms when it changes.",
          control: DRAG,
          task: "Drag the rings of that window’s 7 and of one 6 past 72 s. Which handler is nearer now?",
          goal: once(
            (seen) => seen.result(1, -1).error < seen.result(0, -1).error,
            "The compensated one. The window is like the earlier ones again, so what it has learned fits.",
          ),
        },
      ],
    },
    {
      name: "intervals",
      title: "How sure is a guess?",
      gist: "An estimate comes with an interval.",
      scenario: { text: STEADY },
      questions: [
        {
          story:
            "We count about 100 events in each second, and answer at that second’s very end. About a quarter of them are still on their way, so the handler guesses. It also gives an interval, such as 92 to 108, which is drawn as a band. The truth should lie in it. A ✓ means only that the guess is within 10%.\nThe confidence says how often. The first handler promises that 95% of its intervals hold the truth. The second promises only 50%.",
          handlers: [
            { name: "first", kind: "histogram", wait: "0s", confidence: "95%" },
            { name: "second", kind: "histogram", wait: "0s", confidence: "50%" },
          ],
          focus: 200,
          question: "How do the answers of the second differ?",
          options: ["Its guesses are worse", "Its intervals are wider", "Its intervals are narrower"],
          answer: 2,
          explanation:
            "The guesses are the same. To be right only half of the time, an interval can be narrow. Each handler keeps its promise, as the share of green bands shows. So an interval means little until you know its confidence.",
          scores: ["first_error", "coverage"],
          control: slider(1, "confidence", shares([20, 50, 70, 80, 90, 95, 99])),
          task: "Raise the second one’s confidence to 99%. What happens to its bands?",
          goal: choosing("99%", "They are now the wider ones. Being surer costs no time, but says less."),
        },
        {
          story: "We want to stay 95% sure, and yet have narrow intervals. The second handler now waits half a second.",
          handlers: [
            { name: "answers at once", kind: "histogram", wait: "0s" },
            { name: "waits", kind: "histogram", wait: "500ms" },
          ],
          focus: 200,
          question: "What does the wait change?",
          options: ["The intervals are narrower", "The intervals miss more often", "Nothing"],
          answer: 0,
          explanation:
            "Few events are still missing, so there is little to guess. The intervals shrink, and still hold the truth at least as often as promised. An estimate trades the wait for the width of its interval.",
          scores: ["latency_mean_s", "first_error", "coverage"],
          control: slider(1, "wait", evenDurations(3)),
          task: "Raise the wait until the first error is under 0.05%.",
          goal: once(
            (seen) => seen.score(1, "first_error") < 0.0005,
            "By now nearly every event has arrived, and the interval has shrunk to about one number.",
          ),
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
          focus: 302,
          question: "Just after 300 s, which is nearer to the truth?",
          options: ["The plain one", "The compensated one", "They are equally near"],
          answer: 0,
          explanation:
            "These windows look just like the earlier ones, as their refunds had not come yet either. So the compensated handler subtracts refunds that will never come, and its interval misses. It can notice only 20 s later.",
          control: slider(1, "wait", evenDurations(40)),
          task: "Raise the wait until the compensated handler is right. How much is then left to guess?",
          goal: once(
            (seen) => seen.results(1).every((result) => result.isRight),
            "It has to wait as long as the refunds used to take, to see that they have stopped. So the guess saves no time.",
          ),
        },
      ],
    },
  ],
  summary: [
    "Compensation adds to an early result what similar windows went on to gain. It costs no wait and no revision.",
    "It pays in exactness: the result is a guess. Its interval says how far off that may be.",
    "A higher confidence widens the interval, and a longer wait narrows it.",
    "The guess and its interval both fail when the stream changes in a way that has not shown yet.",
  ],
};
