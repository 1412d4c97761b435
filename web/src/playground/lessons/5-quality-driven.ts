// Lesson 5: a handler that is given a goal in place of a wait.

import { numbers, shares } from "../slider";
import { choosing, once } from "./goal";
import { fromFile, type Lesson, menu, slider } from "./lesson";

const ADAPTING = [
  { name: "fixed wait of 12 s", kind: "timeout", wait: "12s" },
  { name: "quality-driven", kind: "quality", tolerance: "2%", confidence: "95%" },
];

export const QUALITY_DRIVEN: Lesson = {
  title: "Quality-driven handlers",
  notebook: "05-quality-driven",
  gist: "No fixed wait suits a stream whose delays change.",
  parts: [
    {
      name: "quality",
      title: "Quality-driven",
      gist: "State a goal, and let the handler find the wait.",
      scenario: fromFile("compare"),
      questions: [
        {
          story:
            "This stream has 60 events a second. Half of them arrive within 200 ms, and nearly all within 1.5 s. But for three minutes they take ten times as long. We want 95% of results within 2% of the truth. A fixed wait needs about 12 s for that.\nThe fifth family is quality-driven. Such a handler is told only the goal, and finds the wait itself. It tries some simple rules on the recent windows, and follows the fastest that would have met the goal.",
          handlers: ADAPTING,
          focus: 300,
          question: "These windows are from the calm part. How long does the quality-driven handler wait?",
          options: ["About 1 s", "About 6 s", "Also 12 s"],
          answer: 0,
          explanation:
            "While delays are short, about a second is enough. The fixed wait pays for the slow spell all the time. Beside each lane are its figures for the whole stream.",
          control: slider(1, "confidence", shares([20, 50, 70, 80, 90, 95, 97, 99])),
          task: "The confidence is the share of results that must be right. Ask for 80% or less, and watch the mean wait.",
          goal: once(
            (seen) => seen.amount <= 0.8,
            "The mean wait falls, and so does the share of right results. The handler spends the misses that you allow it.",
          ),
        },
        {
          story: "Now we are in the slow spell. The fixed wait has been cut to 1 s, which was enough in the calm part.",
          handlers: [{ name: "fixed wait", kind: "timeout", wait: "1s" }, ...ADAPTING.slice(1)],
          focus: 520,
          question: "What does the quality-driven handler do here?",
          options: ["It keeps its short wait, and goes wrong", "It waits much longer", "It revises its results"],
          answer: 1,
          explanation:
            "Its rule is to wait some multiple of the typical delay. So it now waits about ten times as long. The short fixed wait loses most of each window. Adapting has a price too: the handler needs memory for what it has learned, and no reader knows in advance how long a result will take.",
          control: menu(0, "wait", { "1 s": "1s", "3 s": "3s", "6 s": "6s", "12 s": "12s" }),
          task: "Find a fixed wait that is right here. Then compare the two mean waits.",
          goal: choosing(
            "12s",
            "It takes 12 s, and the fixed wait pays that for every window. The quality-driven handler’s mean wait is less than half of it.",
          ),
        },
        {
          story:
            "A fixed wait is a weak rival. In a fair race, each rival may adapt too, and gets its best setting.\nThis buffer sets its slack from the last 200 delays, plus a margin. We tried many margins on this kind of stream, and kept the fastest that meets the goal.",
          handlers: [{ name: "tuned buffer", kind: "dynamic-buffer", history: 200, margin: 4.6 }, ...ADAPTING.slice(1)],
          focus: 520,
          question: "How does its mean wait compare with that of the quality-driven handler?",
          options: ["It is twice as long", "It is about the same", "It is half as long"],
          answer: 1,
          explanation:
            "The gain came from adapting, and any family can adapt. The buffer even needs less memory. But someone had to know the stream, and tune it. The quality-driven handler was told only the goal.",
          scores: ["latency_mean_s", "first_within", "peak_state"],
          control: slider(0, "margin", numbers([0, 1, 2, 3, 4.6, 6, 8, 12])),
          task: "Suppose that you had guessed the margin. Lower it until under 90% of the results are right.",
          goal: once(
            (seen) => seen.score(0, "first_within") < 0.9,
            "The buffer is quicker now, and misses the goal without knowing. The quality-driven handler counts its misses.",
          ),
        },
      ],
    },
  ],
  summary: [
    "A goal has two numbers. The tolerance says how near a result must be, and the confidence says how often.",
    "A quality-driven handler waits long only when delays are long. Over a long slow spell, a buffer or a watermark that adapts is about as quick, but has to be tuned to meet a goal.",
    "It pays in memory, and its wait is not known in advance. It aims at a share of right results over the long run, so any one result may be wrong.",
  ],
};
