// Lesson 2: the two families that wait, and three ways for a watermark to go wrong.

import { FEW_EVENTS } from "../starters";
import { choosing, once } from "./goal";
import { DRAG, fromFile, type Lesson, menu, SECONDS, slider } from "./lesson";

export const BUFFERS_AND_WATERMARKS: Lesson = {
  title: "Buffers and watermarks",
  notebook: "02-buffers-and-watermarks",
  gist: "Two ways to wait for the stragglers, and how waiting goes wrong.",
  parts: [
    {
      name: "punctuation",
      title: "Punctuation",
      gist: "Claim that the past is complete, and answer.",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "A handler can tell the time from the events themselves. This one takes the newest event time that it has seen, and subtracts 2 s. The result is its watermark, and the 2 s are its bound. When the watermark reaches a window’s end, it publishes that window.\nLike a full stop, a watermark says that what came before is complete. So this way of working is called punctuation. It is the first of five families of handlers.",
          heldAt: 12,
          question:
            "The next event happened at 12 s, and arrives at 13 s. What does the handler then publish for 0 to 10 s?",
          options: ["Nothing yet", "10", "17"],
          answer: 1,
          explanation:
            "The watermark moves to 12 − 2 = 10 s, so the window closes with 3 + 5 + 2 = 10. The event with the value 7 belongs in it too, but arrives at 15 s. It is late, and is dropped.",
          control: slider(0, "bound", SECONDS),
          task: "Raise the bound until the first window is right. What happens to the wait?",
          goal: once(
            (seen) => seen.result(0, 0).isRight,
            "The window now stays open for the 7. Its result waited 3 s before, and now waits 7 s or more.",
          ),
        },
        {
          story:
            "Now the bound is 5 s. A watermark like this moves only when an event arrives. It does not look at the clock.",
          handlers: [{ kind: "watermark", bound: "5s" }],
          heldAt: 14,
          question: "When is 0 to 10 s published?",
          options: [
            "At 15 s: its end plus the bound",
            "At 17 s, when the event of 16 s arrives",
            "At 22 s, when the event of 21 s arrives",
          ],
          answer: 1,
          explanation:
            "To reach 10 s, the watermark needs an event that happened at 15 s or later. The first is that of 16 s, which arrives at 17 s. So the wait is 7 s, and not 5. On a quiet stream, a watermark waits for the next event.",
          control: DRAG,
          task: "Drag the ring at which the value 1 arrives to the right. The result waits with it.",
          goal: once(
            (seen) => seen.result(0, 0).wait > 7,
            "Nothing was missing, and yet the result came later. It waits for whichever event next moves the watermark.",
          ),
        },
      ],
    },
    {
      name: "buffer",
      title: "Buffer",
      gist: "Hold events back, and pass them on in order.",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "The second family is the buffer. It holds events back, and passes them on sorted by when they happened. This one releases an event once it has seen another that is 6 s newer. Those 6 s are its slack. Held events are drawn as rings. A window closes when an event past its end is released.",
          handlers: [{ kind: "k-slack", slack: "6s" }],
          heldAt: 14,
          question: "The buffer holds the events of 8 s and 12 s. At 15 s, the one of 6 s arrives. What becomes of it?",
          options: [
            "It is dropped, as it is out of order",
            "It is counted, as its window is still open",
            "It is counted in the next window",
          ],
          answer: 1,
          explanation:
            "The event of 12 s is still held, so nothing has closed the first window. The straggler goes in ahead of the held events, and the sum is the true 17. The price is a wait, and memory for the held events.",
          control: slider(0, "slack", SECONDS),
          task: "Lower the slack. Even half a second saves the 7, as the event of 12 s is then held until a newer one comes. At what slack is the 7 lost?",
          goal: once(
            (seen) => !seen.result(0, 0).isRight,
            "Only with no slack at all. The event of 12 s is then released at once, and closes the window.",
          ),
        },
        {
          story:
            "Below the buffer is the watermark of the last part, with a bound of 6 s. It holds no events. It adds each to its window at once, and closes the window when the newest event is 6 s past the end.",
          handlers: [
            { name: "buffer", kind: "k-slack", slack: "6s" },
            { name: "punctuation", kind: "watermark", bound: "6s" },
          ],
          heldAt: 16,
          question: "Which publishes 0 to 10 s first?",
          options: ["Punctuation", "The buffer", "Both at the same moment"],
          answer: 0,
          explanation:
            "Punctuation closes it at 17 s, on seeing the event of 16 s. The buffer must release the event of 12 s, and that takes one of 18 s or later, which arrives at 22 s. A sum does not need its events in order. A buffer is for queries that do, such as patterns.",
          control: DRAG,
          task: "Drag the value 4 from 12 s back to 10 s. Now the buffer can release it sooner.",
          goal: once(
            (seen) => seen.result(0, 0).wait < 12,
            "The event of 16 s now releases the 4, and that closes the window. The buffer is as quick as punctuation.",
          ),
        },
      ],
    },
    {
      name: "one-dial",
      title: "Wait, bound and slack",
      gist: "Three names for one dial.",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "You have met a `wait`, a `bound` and a `slack`. They are the same dial: how much time to allow for stragglers. Turn it up, and results come later and are more often right.\nThe handlers differ in how they tell that the time is over. The first looks at the clock, and is called a timeout. The other two look at the newest event. Here all three are set to 5 s.",
          handlers: [
            { name: "timeout", kind: "timeout", wait: "5s" },
            { name: "watermark", kind: "watermark", bound: "5s" },
            { name: "buffer", kind: "k-slack", slack: "5s" },
          ],
          heldAt: 14,
          question: "Which publishes 0 to 10 s exactly 5 s after its end?",
          options: ["All three", "Only the timeout", "Only the watermark"],
          answer: 1,
          explanation:
            "The timeout publishes after 5 s, the watermark after 7 s, and the buffer after 12 s. The last two must wait for an event that moves them on. On a busy stream such an event comes at once, and the three behave almost alike.",
          control: DRAG,
          task: "Drag the ring of the 7 to 16 s. Which handler loses it?",
          goal: once(
            (seen) => !seen.result(0, 0).isRight,
            "The timeout loses it first, as it closes at 15 s whatever happens. The other two are still waiting for an event.",
          ),
        },
      ],
    },
    {
      name: "6-idle-source",
      title: "An idle source",
      gist: "One silent sender holds everyone up.",
      scenario: fromFile("lessons/6-idle-source"),
      questions: [
        {
          story:
            "Two sources send events. The handler keeps a watermark for each, and goes by the lesser, so that it loses nothing of the slower one. At 180 s the source “quiet” falls silent for three minutes. The source “busy” goes on.",
          handlers: [{ name: "per source", kind: "watermark", bound: "500ms", scope: "source" }],
          focus: 36,
          heldAt: 179,
          question: "When is 180 to 185 s published?",
          options: ["At about 186 s", "At about 360 s", "Never"],
          answer: 1,
          explanation:
            "The handler cannot tell a silent source from a slow one. Its watermark stands still until “quiet” speaks again. All results are right, but three minutes of them come at once.",
          control: menu(0, "idle", { never: null, "after 5 s": "5s", "after 20 s": "20s", "after 1 min": "1m" }),
          task: "With “idle”, a source that has been silent for that long no longer counts. Turn it on.",
          goal: once(
            (seen) => seen.choice !== undefined,
            "Results now go on without the silent source. The risk is that it was only slow, and its events then come late.",
          ),
        },
      ],
    },
    {
      name: "6-future-stamp",
      title: "A stamp from the future",
      gist: "One wrong clock, and all is lost.",
      scenario: fromFile("lessons/6-future-stamp"),
      questions: [
        {
          story:
            "The watermark is 1 s behind the newest event time, and it never goes back. At 300 s, a device with a wrong clock sends one event that is stamped an hour ahead.",
          handlers: [{ name: "watermark", kind: "watermark", bound: "1s" }],
          focus: 60,
          heldAt: 299,
          question: "How many windows go wrong because of that one event?",
          options: ["None", "One", "All that follow"],
          answer: 2,
          explanation:
            "The watermark jumps an hour ahead. From then on every event is late, and is dropped. The handler goes on running, and publishes nothing.",
          control: menu(0, "max_ahead", { "no limit": null, "1 min": "1m", "2 h": "2h" }),
          task: "With “max ahead”, an event stamped further ahead than that moves no watermark. Which limit helps?",
          goal: choosing(
            "1m",
            "A limit of 1 min ignores the stamp, and the results go on. One of 2 h lets it through.",
          ),
        },
      ],
    },
    {
      name: "6-backfill",
      title: "A backfill",
      gist: "Sorted files, and yet half is lost.",
      scenario: fromFile("lessons/6-backfill"),
      questions: [
        {
          story:
            "Yesterday’s data is read again, from two files. Each is perfectly sorted. After the first minute, one reader falls 30 s behind the other. The watermark is 2 s behind the newest event from either.",
          handlers: [{ name: "watermark", kind: "watermark", bound: "2s" }],
          focus: 13,
          question: "What happens to the slow reader’s events from then on?",
          options: ["They are counted, as their file is sorted", "A few are dropped", "All are dropped"],
          answer: 2,
          explanation:
            "The watermark follows the fast reader. So each window closes long before the slow reader gets there, and has half of its events. Two sorted streams do not add up to a sorted one.",
          control: menu(0, "scope", { stream: null, source: "source" }),
          task: "Set the scope to “source”, which keeps a watermark for each reader and goes by the lesser. How much longer does each window wait?",
          goal: choosing(
            "source",
            "Nothing is dropped now. Each window waits 30 s longer, for the slow reader. The whole day in each wait is just the age of the data.",
          ),
        },
      ],
    },
  ],
  summary: [
    "A watermark claims that no older event will come. It is a guess, and an event that proves it wrong can be lost.",
    "A buffer also puts events in order. It pays for that in memory, and often in a longer wait.",
    "`wait`, `bound` and `slack` are the same dial: the time allowed for stragglers.",
    "A silent source can stop a watermark. A fast source or a wrong clock can push it too far.",
  ],
};
