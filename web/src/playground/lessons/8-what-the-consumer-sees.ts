// Lesson 8: late events, as the reader of the results meets them.

import { evenDurations } from "../slider";
import { choosing, least, once } from "./goal";
import { DRAG, DROP_OR_CORRECT, fromFile, type Lesson, menu, rowsOf, slider } from "./lesson";

const FIVE_MINUTES = { kind: "timeout", wait: "5m" };

/** One more trade closes the bar of 09:31, so that two bars can be compared. */
const TWO_BARS = [
  {
    path: ["trace", "rows"],
    value: `${rowsOf("lessons/1-late-tick")}2024-03-04 09:36:10.0,2024-03-04 09:36:10.1,105,100\n`,
  },
  { path: ["score", "cooldown"], value: "4m" },
];

export const CONSUMER: Lesson = {
  title: "What the consumer sees",
  notebook: "08-what-the-consumer-sees",
  gist: "Someone reads the results, and has to trust them.",
  parts: [
    {
      name: "three-times",
      title: "Three times",
      gist: "Event time, ingestion time and processing time.",
      scenario: fromFile("lessons/4-tuesdays-revenue"),
      questions: [
        {
          story:
            "A consumer is whoever reads the results: a person, a dashboard or another job. Three times matter to them.\nA purchase of 40 is made on Tuesday at 23:58. That is its event time. It reaches our storage on Wednesday at 00:14. That is its ingestion time, which we have called arrival. A job that runs every six hours, from midnight, then reads it. That is its processing time.",
          handlers: [{ name: "batch job", kind: "lookback", every: "6h", lookback: "1d" }],
          heldAt: "2024-03-06T00:20Z",
          question: "The run at midnight published 300 for Tuesday. When does the consumer first see 340?",
          options: ["At 00:14", "At 06:00", "Never, as the 40 belongs to Wednesday"],
          answer: 1,
          explanation:
            "Event time says which day the purchase belongs to. Ingestion time says from when we could have known of it. Processing time says when the consumer does. Store all three, and you can tell a slow source from a slow job.",
          consumer: 0,
          control: menu(0, "every", { "1 h": "1h", "6 h": "6h", "12 h": "12h" }),
          task: "Run the job each hour. Which of the three times has changed?",
          goal: choosing("1h", "Only the processing time. The consumer now sees 340 at 01:00."),
        },
      ],
    },
    {
      name: "4-tuesdays-revenue",
      title: "Tuesday’s revenue",
      gist: "What to do with one late purchase.",
      scenario: fromFile("lessons/4-tuesdays-revenue"),
      questions: [
        {
          story:
            "The purchase of 40 is made at 23:58 on Tuesday, and arrives at 00:14 on Wednesday. The simplest handler ignores when events happened. It processes each as it arrives, and books it at that time.",
          handlers: [{ name: "processing time", kind: "processing-time" }],
          heldAt: "2024-03-05T20:00Z",
          question: "Truly Tuesday is 340 and Wednesday 500. How many of the two days does it get wrong?",
          options: ["Neither", "One", "Both"],
          answer: 2,
          explanation:
            "It gives 300 and 540. The total of 840 is right, so a check of totals passes. It never sees an event as late, so nothing warns you.",
          control: DRAG,
          task: "Drag the ring of the 200 into Wednesday. Would a check of the total notice?",
          goal: once(
            (seen) => seen.result(0, 0).error >= 200,
            "No. Both days are further off, and they still add up to 840.",
          ),
        },
        {
          story:
            "This handler goes by when events happened, and closes each day at 00:05. So the purchase is late, and the handler knows it. It sets late events aside, and adds them once a day, at midnight. That policy is called quarantine.",
          handlers: [{ name: "closes at 00:05", kind: "timeout", wait: "5m", late: "quarantine", reconcile: "1d" }],
          heldAt: "2024-03-05T20:00Z",
          question: "What does a report on Wednesday at noon show for Tuesday?",
          options: ["300", "340", "Nothing yet"],
          answer: 0,
          explanation:
            "Tuesday stays 300 all Wednesday, and is adjusted to 340 at the next midnight. The figure holds still while people use it, and is right in the end.",
          consumer: 0,
          control: menu(
            0,
            "late",
            { ...DROP_OR_CORRECT, quarantine: "quarantine", forward: "forward" },
            { choice: "quarantine", edit: { path: ["handler", 0, "reconcile"], value: "1d" } },
          ),
          task: "Change the late policy to correct. When does Tuesday change now?",
          goal: choosing(
            "correct",
            "At 00:14, as soon as the purchase arrives. It is right sooner, but it changes while people may be using it.",
          ),
        },
        {
          story:
            "Here are all four late policies. Each closes Tuesday at 00:05.\nThe first drops the purchase, and counts that it did. The second corrects Tuesday at once, which is called restating. The third is quarantine. The fourth books the purchase forward into Wednesday, as an accountant does once the books are closed.",
          handlers: [
            { name: "drop and count", ...FIVE_MINUTES },
            { name: "restate", ...FIVE_MINUTES, late: "correct" },
            { name: "quarantine", ...FIVE_MINUTES, late: "quarantine", reconcile: "1d" },
            { name: "book forward", ...FIVE_MINUTES, late: "forward" },
          ],
          heldAt: "2024-03-05T20:00Z",
          question:
            "A published day must never change, and the two days must add up to the true 840. Which policy does both?",
          options: ["Drop and count", "Restate", "Quarantine", "Book forward"],
          answer: 3,
          explanation:
            "Booking forward gives 300 and 540. Dropping leaves only 800. The other two get both days right, but only by changing Tuesday. Processing time also gave 300 and 540. The difference is that this handler counts the event that it moved, so the error is known.",
          scores: ["final_within", "revisions", "dropped", "forwarded"],
          control: DRAG,
          task: "Drag the ring of the 40 far into Wednesday. Does any final figure change?",
          goal: once(
            (seen) => seen.event("40").delay > 3 * 3600,
            "None does. Once an event is late, these policies end the same way however late it is that day.",
          ),
        },
      ],
    },
    {
      name: "silent-update",
      title: "The silent update",
      gist: "A right figure that nobody trusts.",
      scenario: fromFile("lessons/2-three-revisions"),
      questions: [
        {
          story:
            "At 09:01:30, Ana reads 30 for the minute from 09:00, and puts that in a report. Late events then arrive at 09:02, 09:03 and 09:04. The handler corrects the row for each. At 09:05, Ben reads the same row, and finds 48.\nIf the table has only the value, that is a silent update. Each thinks that the other has made a mistake, and soon neither trusts the table.",
          heldAt: "2024-03-04T09:01:30Z",
          question:
            "We add two columns: `correction_count`, and the time of the last correction. What does Ben read in them?",
          options: ["1, and 09:02", "3, and 09:04", "4, and 09:05"],
          answer: 1,
          explanation:
            "The first result has a count of 0, and each correction adds one. Now Ben can see that the row has changed since Ana read it. Both read it correctly. Correcting is safe only if consumers can tell that it has happened.",
          consumer: 0,
          control: menu(0, "late", DROP_OR_CORRECT),
          task: "Change the policy to drop. The count stays 0. Does that mean that the value is right?",
          goal: choosing(
            undefined,
            "No. The value stays 30, where the truth is 48. With this policy, watch the count of dropped events.",
          ),
        },
      ],
    },
    {
      name: "double-counting",
      title: "Add it, or replace?",
      gist: "A correction that is counted twice.",
      scenario: fromFile("double-counting"),
      questions: [
        {
          story:
            "Here the consumer is a second job. The first sums sales by 10 s, and the second adds those sums up by minute. The lanes show the second job.\nTwo sales are late. So the first job corrects a 10 to 15, and an 8 to 11. The second adds up every figure that it is sent. The true total of the minute is 34.",
          edits: [
            { path: ["vary"], value: null },
            { path: ["query", "rollup", "revisions"], value: "add" },
          ],
          heldAt: 16,
          question: "Which total is further from the truth?",
          options: ["The one with late sales corrected", "The one with late sales dropped", "They are equally far"],
          answer: 0,
          explanation:
            "Dropping gives 26. Correcting gives 52, because the old 10 and 8 are still in the total. A correction is the window’s whole new value. So the consumer must replace the old value, or else be sent only the difference.",
          control: {
            kind: "menu",
            lane: 0,
            label: "consumer",
            path: ["query", "rollup", "revisions"],
            choices: { adds: "add", replaces: "replace" },
          },
          task: "Have the consumer replace the old value.",
          goal: choosing(
            "replace",
            "Each correction now takes the place of the old sum, and the total is the true 34.",
          ),
        },
      ],
    },
    {
      name: "1-late-tick",
      title: "A trade four minutes late",
      gist: "A price bar that looks right, and is not.",
      scenario: fromFile("lessons/1-late-tick"),
      questions: [
        {
          story:
            "Each event is a trade, with a price and a volume. A market bar sums up one minute: its first, highest, lowest and last price, and its total volume. The prices of 09:30 run from 99 to 103. One more trade, of 500 shares at 102, happened at 09:30:40 and arrives four minutes late. The picture shows the volumes.",
          handlers: [{ name: "watermark of 2 s", kind: "watermark", bound: "2s" }],
          edits: [{ path: ["score", "cooldown"], value: "4m" }],
          heldAt: "2024-03-04T09:30:45Z",
          question: "The handler drops that trade. What is wrong with the bar of 09:30?",
          options: ["Its last price", "Its volume", "Nothing"],
          answer: 1,
          explanation:
            "The trade is not the first, the last, the highest or the lowest, so all four prices are right. But the volume is 600 instead of 1,100, and nothing in the bar shows it.",
          control: menu(0, "late", DROP_OR_CORRECT),
          task: "Change the late policy from drop to correct. The consumer then gets the whole bar again.",
          goal: choosing(
            "correct",
            "At 09:34:40 the volume goes from 600 to 1,100. No other bar had to wait for that.",
          ),
        },
        {
          story: "Instead of correcting, we could wait. The bound was 2 s, and is now 4 minutes.",
          handlers: [{ name: "watermark", kind: "watermark", bound: "4m" }],
          edits: TWO_BARS,
          heldAt: "2024-03-04T09:30:45Z",
          question: "Which bars are delayed by that?",
          options: ["Only the one with the late trade", "All of them"],
          answer: 1,
          explanation:
            "A handler cannot know which bar has a straggler, so every bar waits. The bar of 09:30 is right, but four minutes old. For a rare, very late event, correcting is far cheaper than waiting.",
          control: slider(0, "bound", evenDurations(300)),
          task: "Find the least bound at which the bar of 09:30 is right.",
          goal: least(
            (seen) => seen.result(0, 0).isRight,
            "It takes over 3 minutes, for one trade. Correcting needed a bound of only 2 s.",
          ),
        },
      ],
    },
    {
      name: "1-market-bars",
      title: "How long to wait for trades",
      gist: "The tighter the bound, the more corrections.",
      scenario: fromFile("lessons/1-market-bars"),
      questions: [
        {
          story:
            "Twenty trades a second are summed up into one bar a minute. Each trade takes up to 800 ms to arrive. Both handlers correct a bar if a late trade comes.",
          handlers: [
            { name: "tight", kind: "watermark", bound: "100ms", late: "correct" },
            { name: "generous", kind: "watermark", bound: "2s", late: "correct" },
          ],
          focus: 30,
          question: "The tight bound is 100 ms. How many of its bars have to be corrected?",
          options: ["Hardly any", "About half", "About nine in ten"],
          answer: 2,
          explanation:
            "Few trades are late, but a bar has 1,200 of them, and one late trade is enough to change its volume. Over the whole stream, only one bar in nine is right at first. With 2 s, no bar is corrected.",
          scores: ["latency_mean_s", "first_within", "revisions"],
          control: slider(0, "bound", evenDurations(1)),
          task: "Find the least bound with no corrections. Compare it with the longest delay.",
          goal: least(
            (seen) => seen.score(0, "revisions") === 0,
            "That is just about the longest delay, 800 ms. Where delays have a limit, a bound can cover them all.",
          ),
        },
      ],
    },
    {
      name: "correction-rate",
      title: "The first sign of trouble",
      gist: "Watch how often results are corrected.",
      scenario: fromFile("compare"),
      questions: [
        {
          story:
            "A watermark with a bound of 2 s has served well for seven minutes. It corrects a result for each late event, and has seldom had to. At 420 s the network slows down, and the bound is suddenly too tight.\nIn production, nobody knows the truth. You can watch only what the handler does.",
          handlers: [{ name: "watermark", kind: "watermark", bound: "2s", late: "correct" }],
          focus: 420,
          heldAt: 419.9,
          question: "What shows that the bound is now too tight?",
          options: ["Events are dropped", "Results stop coming", "Results are corrected far more often"],
          answer: 2,
          explanation:
            "Nothing is dropped, results keep coming, and each is right in the end. But from 420 s on, every window needs many corrections. So set an alarm on the rate of corrections. If you drop late events instead, set it on their count.",
          consumer: 0,
          control: slider(0, "bound", evenDurations(14)),
          task: "Raise the bound until no window here needs more than two corrections.",
          goal: once(
            (seen) => seen.results(0).every((result) => result.revisions <= 2),
            "That bound suits the slow spell. It is several times what the calm part needs.",
          ),
        },
      ],
    },
  ],
  summary: [
    "A late event can be dropped and counted, restated, quarantined or booked forward. Agree with the consumer which it is.",
    "Never change a figure silently. Publish `correction_count` and the time of the last correction with it.",
    "A correction replaces the old value. A consumer that adds it counts twice.",
    "A rising rate of corrections is the first sign that a bound is too tight.",
  ],
};
