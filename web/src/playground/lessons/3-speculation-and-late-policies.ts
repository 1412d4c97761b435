// Lesson 3: answering at once, and correcting the answer.

import { evenDurations, wideDurations } from "../slider";
import { FEW_EVENTS } from "../starters";
import { choosing, least, once } from "./goal";
import { fromFile, type Lesson, menu, SECONDS, slider } from "./lesson";

const ONE_SLOW_SINK = [
  { path: ["vary"], value: null },
  { path: ["stream", "duration"], value: "3m" },
];

export const SPECULATION: Lesson = {
  title: "Speculation and late policies",
  notebook: "03-speculation-and-late-policies",
  gist: "A result need not be final.",
  parts: [
    {
      name: "speculation",
      title: "Speculation",
      gist: "Answer at once, and correct yourself.",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "The third family is speculation. It publishes a window as soon as it sees an event past that window’s end. But it keeps the window. If a late event comes, it publishes the new sum. That is a revision.",
          handlers: [{ kind: "speculation", wait: "0s" }],
          heldAt: 12,
          question: "What will a reader be told of 0 to 10 s?",
          options: ["10, and nothing more", "Only 17", "10, and later 17"],
          answer: 2,
          explanation:
            "It publishes 10 at 13 s, and revises that to 17 at 15 s. So it is quick, and right in the end. The price is paid by the reader, who must cope with a figure that changes.",
          control: slider(0, "wait", SECONDS),
          task: "With a wait, it publishes only once it sees an event that far past the end. Find the least wait at which no result is revised.",
          goal: least(
            (seen) => seen.score(0, "revisions") === 0,
            "With 2.5 s, each window is still open when its straggler comes. No result changes, and the first two come later.",
          ),
        },
        {
          story:
            "To revise a window, the handler has to keep it. Memory is not endless, so it forgets a window once the watermark is 2 s past its end. Those 2 s are the horizon.",
          handlers: [{ kind: "speculation", wait: "0s", horizon: "2s" }],
          heldAt: 14,
          question: "The watermark is at 12 s, and the value 7 is about to arrive. How does 0 to 10 s end?",
          options: ["It stays 10", "It is revised to 17", "It is taken back"],
          answer: 0,
          explanation:
            "The watermark is already 2 s past the end, so the window is forgotten and the event is dropped. The second window’s straggler comes within the horizon, and is still added. Speculation is exact only as far as it remembers.",
          control: slider(0, "horizon", SECONDS),
          task: "Raise the horizon until every window ends right.",
          goal: once(
            (seen) => seen.score(0, "final_within") === 1,
            "The first window is now kept long enough for the 7. A longer horizon keeps more windows in memory.",
          ),
        },
      ],
    },
    {
      name: "late-policies",
      title: "Drop it, or correct",
      gist: "What to do with an event that is late.",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "A handler makes two choices. The first is when to publish. The second is what to do with a late event, and that is called its late policy.\nThe two watermarks here have a bound of 0 s. One drops late events. The other adds them, and publishes the corrected sum. Below them is speculation, with a wait of 0 s.",
          handlers: [
            { name: "drops", kind: "watermark", bound: "0s" },
            { name: "corrects", kind: "watermark", bound: "0s", late: "correct" },
            { name: "speculation", kind: "speculation", wait: "0s" },
          ],
          heldAt: 12,
          question: "How does the watermark that corrects differ from speculation?",
          options: ["It publishes later", "It ends with other sums", "Not at all"],
          answer: 2,
          explanation:
            "They publish the same sums at the same moments. Speculation is a short wait together with the policy of correcting. Its `wait` is the same dial as a watermark’s `bound`. The watermark that drops is just as quick, but two of its sums stay wrong.",
          scores: ["latency_mean_s", "final_within", "revisions", "dropped"],
          control: slider(1, "bound", SECONDS),
          task: "Raise the bound of the one that corrects, until it no longer has to.",
          goal: once(
            (seen) => seen.score(1, "revisions") === 0,
            "Its final sums are the same as before. For the longer wait, it gets first results that never change.",
          ),
        },
      ],
    },
    {
      name: "2-three-revisions",
      title: "A result that keeps changing",
      gist: "What a reader sees of corrections.",
      scenario: fromFile("lessons/2-three-revisions"),
      questions: [
        {
          story:
            "This handler publishes a window 5 s after its end, by the clock. It corrects the result for each late event. Three are still on their way, with the values 5, 6 and 7.",
          heldAt: "2024-03-04T09:01:30Z",
          question: "It has published 30. How many more figures will a reader get for this window?",
          options: ["None", "One", "Three"],
          answer: 2,
          explanation:
            "The reader gets 35, then 41, then 48. Each is the window’s whole new sum, so it must replace the one before. A reader who added them up would get 154.",
          control: slider(0, "wait", evenDurations(180)),
          task: "How long must it wait to need only one revision?",
          goal: once(
            (seen) => seen.result(0, 0).revisions === 1,
            "From 2 min on, two of the three late events are in the first result.",
          ),
        },
      ],
    },
    {
      name: "6-offline-phones",
      title: "Phones that go offline",
      gist: "No bound suits both the network and the phones that are away.",
      scenario: fromFile("lessons/6-offline-phones"),
      questions: [
        {
          story:
            "Fifty phones send events, which take about 200 ms to arrive. Each phone is offline for about a tenth of the time, a minute or so at once. When it is back, it sends what has piled up. The bound is 2 s.",
          handlers: [{ name: "watermark", kind: "watermark", bound: "2s" }],
          focus: 100,
          question: "That is ten times the usual delay. How much of a window’s count is lost?",
          options: ["Next to nothing", "About a tenth", "About half"],
          answer: 1,
          explanation:
            "At any moment about five phones are offline, and their events come far too late. A bound that suits the network does nothing for them.",
          scores: ["first_error", "first_within"],
          control: slider(0, "bound", wideDurations(1, 480)),
          task: "Raise the bound until 95% of the results are right.",
          goal: once(
            (seen) => seen.score(0, "first_within") >= 0.95,
            "That takes minutes, for a network that takes 200 ms. The offline phones decide the bound.",
          ),
        },
        {
          story:
            "Waiting for the last phone takes minutes. This handler keeps the bound of 2 s, and corrects a window for each late event.",
          handlers: [{ name: "watermark", kind: "watermark", bound: "2s", late: "correct" }],
          focus: 100,
          question: "What does that improve?",
          options: ["The first results", "The final results", "Both"],
          answer: 1,
          explanation:
            "The first results are as wrong as before, and as quick. Each window then creeps up to the truth, one revision at a time.",
          control: menu(0, "horizon", { "for ever": null, "5 min": "5m", "30 s": "30s" }),
          task: "The horizon is how long a closed window is kept for corrections. Shorten it until results stay wrong.",
          goal: choosing(
            "30s",
            "Most phones are away for longer than 30 s. Their windows are forgotten by then, and their events are dropped.",
          ),
        },
      ],
    },
    {
      name: "under-load",
      title: "Speculation under load",
      gist: "Each revision takes time, and there may not be enough.",
      scenario: fromFile("slow-sink"),
      questions: [
        {
          story:
            "So far, publishing a result took no time. Now one worker does everything, and each result or revision takes it 40 ms. So it can publish 25 in a second. While it is busy, events wait in a queue.\nThere are 100 events a second, and about 60 of them are late. The buffer waits out the longest delay that it has seen, which is about 9 s. Speculation does not wait, and revises for each late event.",
          handlers: [
            { name: "buffer", kind: "mp-k-slack" },
            { name: "speculation", kind: "speculation", wait: "0s" },
          ],
          edits: ONE_SLOW_SINK,
          focus: 90,
          question: "Whose first results come sooner?",
          options: ["Speculation’s", "The buffer’s", "They are equally quick"],
          answer: 1,
          explanation:
            "60 revisions take 2.4 s, and there are that many in each second. So the queue grows for as long as the stream lasts, and each first result waits in it. Such a worker is overloaded: its load is over 100%.",
          scores: ["latency_mean_s", "revisions", "load"],
          control: slider(1, "wait", evenDurations(3)),
          task: "Raise speculation’s wait until its load is under 100%.",
          goal: once(
            (seen) => seen.score(1, "load") < 1,
            "With a short wait, fewer events are late, and the queue stops growing. So waiting a little made the results far quicker.",
          ),
        },
        {
          story:
            "There is another cure. With a throttle of 1 s, a window is revised at most once a second. The late events of that second go into one revision.",
          handlers: [
            { name: "plain", kind: "speculation", wait: "0s" },
            { name: "throttled", kind: "speculation", wait: "0s", throttle: "1s" },
          ],
          edits: ONE_SLOW_SINK,
          focus: 90,
          question: "What does the throttle give up?",
          options: ["Right final results", "Quick first results", "Some of the revisions on the way"],
          answer: 2,
          explanation:
            "It publishes far fewer revisions, and each is up to 1 s old. But no event is lost, so the last one is right. The worker keeps up, and first results come at once.",
          scores: ["latency_mean_s", "final_within", "revisions", "load"],
          control: slider(1, "throttle", wideDurations(0.01, 2)),
          task: "Shorten the throttle until the worker is overloaded again.",
          goal: once(
            (seen) => seen.score(1, "load") > 1,
            "A throttle helps only if it keeps the revisions under what the worker can publish.",
          ),
        },
      ],
    },
  ],
  summary: [
    "Speculation is quick, and right in the end. Its readers must cope with results that change.",
    "The late policy is a choice of its own. Lesson 8 adds two more policies to dropping and correcting.",
    "To correct a window, a handler must keep it. The horizon says for how long, and limits the memory.",
    "Revisions take time. If they come faster than they can be published, speculation is the slowest of all. A short wait or a throttle cures that.",
  ],
};
