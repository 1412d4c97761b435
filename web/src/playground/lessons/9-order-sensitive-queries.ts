// Lesson 9: patterns, sessions and joins, where one late event changes more than a number.

import { evenDurations, wideDurations } from "../slider";
import { least, once } from "./goal";
import { fromFile, type Lesson, slider } from "./lesson";

const CLICKS = `title = "A late click joins two sessions"

[trace]
unit = "s"
rows = """
event_time,arrival_time
1,2
4,5
18,19
21,22
11,25
40,41
55,56
"""

[query]
window = { kind = "session", gap = "10s" }
aggregate = "count"

[score]
cooldown = "1s"

[[handler]]
name = "never revises"
kind = "watermark"
bound = "0s"

[[handler]]
name = "revises"
kind = "watermark"
bound = "0s"
late = "correct"
`;

export const ORDER_SENSITIVE: Lesson = {
  title: "Order-sensitive queries",
  notebook: "09-order-sensitive-queries",
  gist: "A late event can make a result false, and not just a little off.",
  parts: [
    {
      name: "5-sensor-pattern",
      title: "A pattern in six events",
      gist: "When order is the whole question.",
      scenario: fromFile("lessons/5-sensor-pattern"),
      questions: [
        {
          story:
            "We look for A, then B, then A, with no event between them. In the order in which they happened, events #1 to #6 are A B A A B B. So the one true match is #1 #2 #3. But they arrive as #1, #4, #2, #3, #5, #6. Unlike a sum, a pattern cannot take an event once a newer one has been passed on. So such an event is dropped.",
          handlers: [{ name: "buffer", kind: "k-slack", slack: "0s" }],
          heldAt: 4.5,
          question: "With a slack of 0, the buffer holds nothing back. What does it report?",
          options: ["The true match", "A false match", "No match"],
          answer: 2,
          explanation:
            "Once #4 has been passed on, #2 and #3 are late and are dropped. What is left is A A B B. For a sum, a lost event is a small error. For a pattern, it is the whole result.",
          control: slider(0, "slack", evenDurations(6)),
          task: "Find the least slack that finds the match.",
          goal: least(
            (seen) => seen.score(0, "final_within") === 1,
            "With that slack, #4 is held until #2 and #3 have been put in front of it.",
          ),
        },
        {
          story: "Speculation does not wait. It puts each late event in its place, and looks for matches again.",
          handlers: [{ name: "speculation", kind: "speculation", wait: "0s" }],
          heldAt: 4.5,
          question:
            "It has #1 and #4, which are both A. Now #2 arrives, a B that happened between them. What does it report?",
          options: ["Nothing", "The match #1 #2 #4", "The match #1 #2 #3"],
          answer: 1,
          explanation:
            "Without #3, it sees A B A in #1 #2 #4. A second later #3 arrives. It takes that match back, and reports the true one. If the false match had set off an alarm, that could not be undone.",
          control: slider(0, "wait", evenDurations(6)),
          task: "Find the least wait with no false match.",
          goal: least(
            (seen) => seen.score(0, "revisions") === 0,
            "It now looks only once #3 is in its place. To avoid false alarms, speculation has to wait as a buffer does.",
          ),
        },
      ],
    },
    {
      name: "5-pattern-at-scale",
      title: "A pattern at scale",
      gist: "False alarms against waiting.",
      scenario: fromFile("lessons/5-pattern-at-scale"),
      questions: [
        {
          story:
            "Two sensors send ten events a second each, and we look for A, then B, then A. The events of A take about 20 ms to arrive, and those of B about 100 ms. Neither handler waits.",
          handlers: [
            { name: "buffer", kind: "k-slack", slack: "0s" },
            { name: "speculation", kind: "speculation", wait: "0s" },
          ],
          question: "Which ends up with exactly the true matches?",
          options: ["The buffer", "Speculation", "Neither"],
          answer: 1,
          explanation:
            "The buffer drops each B that an A has overtaken, so it misses many matches for good. Speculation finds them all in the end. On the way it reports matches that it has to take back.",
          scores: ["first_within", "final_within", "revisions"],
          control: slider(0, "slack", wideDurations(0, 1)),
          task: "Raise the buffer’s slack until 95% of its matches are right. What does it pay?",
          goal: once(
            (seen) => seen.score(0, "first_within") >= 0.95,
            "A wait of a fraction of a second, and memory for a few events. It never has to take a match back.",
          ),
        },
      ],
    },
    {
      name: "sessions",
      title: "Sessions",
      gist: "One late click turns two visits into one.",
      scenario: { text: CLICKS },
      questions: [
        {
          story:
            "We count the clicks in each visit to a site. A visit ends after 10 s with no click. Such a window is called a session, and its bounds depend on the events.\nA visitor clicks at 1, 4, 18 and 21 s. That looks like two visits, and both handlers have published the first. But a click of 11 s is still on its way.",
          heldAt: 23,
          question: "What does the handler that revises do about the visit that it has published?",
          options: ["It leaves it as it is", "It raises its count from 2 to 3", "It takes it back"],
          answer: 2,
          explanation:
            "The late click bridges the pause, so there was only one visit, of five clicks. The published session never existed, and must be taken back. That is called a retraction. The other handler cannot retract, so it reports two visits, and both are false.",
          control: slider(0, "bound", evenDurations(15)),
          task: "Find the least bound at which the first handler sees one visit.",
          goal: least(
            (seen) => seen.score(0, "final_within") === 1,
            "The first visit now stays open until the click of 11 s has come. Every visit pays that wait.",
          ),
        },
      ],
    },
    {
      name: "window-join",
      title: "A join in windows",
      gist: "It loses more than either of its sides.",
      scenario: fromFile("window-join"),
      questions: [
        {
          story:
            "A join pairs the events of two streams. This one pairs each quote with each trade of the same stock in the same second, and counts the pairs. So 10 quotes and 10 trades make 100 pairs.\nThe handler publishes at the very end of each second. By then about 70% of the quotes have arrived, and 70% of the trades.",
          handlers: [{ name: "timeout", kind: "timeout", wait: "0s" }],
          edits: [{ path: ["stream", "duration"], value: "2m" }],
          focus: 120,
          question: "What share of the pairs does it find?",
          options: ["About 85%", "About 70%", "About 50%"],
          answer: 2,
          explanation:
            "A pair needs both of its events. With 7 of 10 quotes and 7 of 10 trades, there are 49 of 100 pairs. So a join needs a longer wait than a count of either side does.",
          scores: ["latency_mean_s", "first_error", "first_within"],
          control: slider(0, "wait", evenDurations(1.5)),
          task: "Raise the wait until 95% of the results are right.",
          goal: once(
            (seen) => seen.score(0, "first_within") >= 0.95,
            "That takes most of a second, though half of the events arrive within 200 ms.",
          ),
        },
      ],
    },
    {
      name: "interval-join",
      title: "Orders and payments",
      gist: "Here the bound costs memory, and not time.",
      scenario: fromFile("orders-and-payments"),
      questions: [
        {
          story:
            "This join has no windows. It pairs each order with the same customer’s payments of the next two minutes. A pair is published as soon as both of its events have arrived.\nThe handler keeps each event until the watermark says that no partner can still come. It drops an event that is behind the watermark. Payments take about 5 s to arrive, and some take minutes.",
          handlers: [
            { name: "short bound", kind: "watermark", scope: "input", bound: "1m" },
            { name: "long bound", kind: "watermark", scope: "input", bound: "5m" },
          ],
          edits: [{ path: ["stream", "duration"], value: "30m" }],
          focus: 500,
          question: "The bound goes from 1 minute to 5. What does that mainly cost?",
          options: ["Each pair comes 4 minutes later", "More memory", "More revisions"],
          answer: 1,
          explanation:
            "No pair waits for the watermark, so none comes later than before. But every event is kept 4 minutes longer, which takes more than twice the memory. In return, the slowest payments find their orders. Those pairs are slow, and so the mean wait rises a little.",
          scores: ["recall", "latency_mean_s", "peak_state", "revisions"],
          control: slider(0, "bound", wideDurations(1, 300)),
          task: "Lower the short bound to 5 s. How many of the pairs are still found?",
          goal: once(
            (seen) => seen.amount <= 5,
            "Only about three in five. A payment that is slower than the bound is dropped, and its pair is lost.",
          ),
        },
      ],
    },
  ],
  summary: [
    "A pattern or a session can turn out to be false. A handler must either wait, or be able to retract it.",
    "A retraction cannot undo an alarm that has gone off. Where results trigger actions, wait.",
    "A join in windows loses more than either side does. A join without windows pays for a long bound in memory.",
  ],
};
