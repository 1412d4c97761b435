// Lesson 6: what each family pays, and punctuation that the senders put into the stream.

import { evenDurations } from "../slider";
import { once } from "./goal";
import { DRAG, fromFile, type Lesson, menu, SECONDS, slider } from "./lesson";
import type { Column } from "./tables";

const ON_ONE_WINDOW = [
  { name: "buffer", kind: "k-slack", slack: "6s" },
  { name: "punctuation", kind: "watermark", bound: "2s" },
  { name: "speculation", kind: "speculation", wait: "0s" },
  { name: "approximation", kind: "histogram", wait: "2s" },
  { name: "quality-driven", kind: "quality", tolerance: "1%" },
];

/** Four families with their one dial at the same place, so that any difference is the family's own. */
function allowing(time: string) {
  return [
    { name: "buffer", kind: "k-slack", slack: time },
    { name: "punctuation", kind: "watermark", bound: time },
    { name: "speculation", kind: "speculation", wait: time, horizon: "1m" },
    { name: "approximation", kind: "histogram", wait: time },
  ];
}

const PRICES: Column[] = ["latency_mean_s", "first_within", "final_within", "revisions", "peak_state"];

const NUMBERED_ROWS = `event_time,arrival_time,value,sequence
1,2,3,1
4,5,5,2
8,9,2,4
12,13,4,5
16,17,1,6
6,19,7,3
18,20,3,7
21,22,6,8
24,26,2,9
28,29,5,10
31,32,4,11
36,37,1,12
`;

const NUMBERED = `title = "Sequence numbers show what is missing"

[trace]
unit = "s"
rows = """
${NUMBERED_ROWS}"""

[query]
window = { kind = "tumbling", size = "10s" }
aggregate = "sum"

[score]
tolerance = 0
cooldown = "1s"

[[handler]]
name = "watermark"
kind = "watermark"
bound = "2s"

[[handler]]
name = "sequence + numbers"
kind = "sequence"
`;

export const FIVE_FAMILIES: Lesson = {
  title: "The five families side by side",
  notebook: "06-five-families",
  gist: "Every family pays for late events. They differ in what they pay with.",
  parts: [
    {
      name: "five-families",
      title: "One window, five answers",
      gist: "Who is quick, who is right, and who changes their mind?",
      scenario: fromFile("five-families"),
      questions: [
        {
          story:
            "The window from 60 to 70 s has a true sum of 55. Three of its events arrive after its end: at 71.2 s, 73 s and 74.4 s. Earlier windows, which are not drawn, were like it.\nThe buffer holds each event until it sees one that is 6 s newer. Punctuation closes the window after 2 s. Speculation answers at once, and revises. Approximation guesses after 2 s. The quality-driven handler sets its wait by the delays that it has seen.",
          handlers: ON_ONE_WINDOW,
          heldAt: 70,
          question: "Which gives 55 as its first answer, within 2 s of the window’s end?",
          options: ["Speculation", "Approximation", "The quality-driven handler", "None of them"],
          answer: 3,
          explanation:
            "The last event is still on its way then, so each family gives something up. The buffer and the quality-driven handler give up time. Punctuation gives up two events, and stays at 45. Speculation starts at 40, and revises three times. Approximation is near, but not exact.",
          control: slider(1, "bound", SECONDS),
          task: "Raise punctuation’s bound until it has 55. What does it pay now, in place of the error?",
          goal: once(
            (seen) => seen.result(1, -1).isExact,
            "It pays in time, as the buffer does. It holds no events, so it still needs the least memory.",
          ),
        },
      ],
    },
    {
      name: "what-each-pays",
      title: "What each family pays",
      gist: "Time, errors, revisions or memory.",
      scenario: fromFile("compare"),
      questions: [
        {
          story:
            "This is the stream of lesson 5, whose delays rise tenfold for three minutes. A result is right if it is within 2% of the truth.\nFour of the families have one dial, whether it is called `slack`, `bound` or `wait`. We are in a hurry, and set it to 1 s for all four.",
          handlers: allowing("1s"),
          focus: 520,
          question:
            "In the slow spell, 1 s is far too short. Which of the four still has every result right in the end?",
          options: ["The buffer", "Punctuation", "Speculation", "Approximation"],
          answer: 2,
          explanation:
            "Speculation’s first results are no better than those of the buffer or of punctuation. But those two drop the late events, and speculation pays with thousands of revisions. Approximation has by far the nearest first results, as it guesses at what is missing. But it never corrects them.",
          scores: ["latency_mean_s", "first_error", "final_within", "revisions"],
          control: slider(2, "wait", evenDurations(14)),
          task: "Raise speculation’s wait until it needs under 3,000 revisions.",
          goal: once(
            (seen) => seen.score(2, "revisions") < 3000,
            "Each second of waiting saves some revisions. But every first result comes that much later, in the calm part too.",
          ),
        },
        {
          story:
            "Now we want 95% of the first results right. So the dial goes up to 12 s for all four, which is what the slow spell needs. They all pay in time, even in the calm part that is drawn here.\nA handler also needs memory. We count each event, sum or statistic that it holds as one entry. The stream has 60 events a second, and a window for each second.",
          handlers: allowing("12s"),
          focus: 300,
          question: "The buffer and punctuation now give nearly the same results. How does their memory compare?",
          options: ["It is about the same", "The buffer needs far more", "Punctuation needs far more"],
          answer: 1,
          explanation:
            "The buffer holds 12 s of events, which is about 800. Punctuation holds only a sum for each open window. In return, the buffer passes events on in order. A sum does not need that, but the patterns of lesson 9 do. Approximation needs memory too: it keeps the past windows that it learns from.",
          scores: PRICES,
          control: slider(0, "slack", evenDurations(14)),
          task: "Halve the buffer’s slack. What happens to its memory, and to its share of right results?",
          goal: once(
            (seen) => seen.amount <= 6,
            "Its memory and its wait are about halved. In the slow spell it now drops events, so it misses the goal of 95%.",
          ),
        },
        {
          story:
            "Those four wait 12 s for every window. The fifth family has no such dial. The quality-driven handler is given the goal of 95% of results right. It waits long only in the slow spell, so its mean wait is far shorter.",
          handlers: [
            ...allowing("12s"),
            { name: "quality-driven", kind: "quality", tolerance: "2%", confidence: "95%" },
          ],
          focus: 300,
          question: "Compared with punctuation, what does it pay for that?",
          options: ["Revisions", "Memory", "Nothing"],
          answer: 1,
          explanation:
            "It keeps statistics of the delays, and copies of closed windows from which it learns. And nobody knows in advance when a result will come. It aims at 95% with nothing to spare, so one stream may end a little below that. A buffer or a watermark that adapts its wait is about as quick here, in less memory. But it has to be tuned to meet the goal.",
          scores: PRICES,
          control: slider(1, "bound", evenDurations(14)),
          task: "Lower punctuation’s bound until it is as quick as the quality-driven handler. How many of its results are right then?",
          goal: once(
            (seen) => seen.score(1, "latency_mean_s") <= seen.score(4, "latency_mean_s"),
            "Only about three in four. A fixed bound that is as quick on average is far too short for the slow spell.",
          ),
        },
      ],
    },
    {
      name: "heartbeats",
      title: "Heartbeats",
      gist: "A sender can say that it has nothing to say.",
      scenario: fromFile("sparse"),
      questions: [
        {
          story:
            "So far, handlers have guessed their watermark. Senders can help, by putting punctuation into the stream itself. A heartbeat is a message with no data, which says “my clock shows 10:00:30”.\nThree sensors send an event about twice a minute each, and a heartbeat every 2 s. The first handler hears only the events. The second moves its watermark to the oldest of the three sensors’ clocks. Both have a bound of 2 s.",
          handlers: [
            { name: "events only", kind: "watermark", bound: "2s" },
            { name: "events + heartbeats", kind: "heartbeat", bound: "2s" },
          ],
          edits: [{ path: ["stream", "duration"], value: "2h" }],
          focus: 100,
          question: "Which publishes sooner, on average?",
          options: ["The one that hears only events", "The one that hears heartbeats", "They are equally quick"],
          answer: 1,
          explanation:
            "Events come about 10 s apart, and the first handler cannot move between them. So it waits about 15 s, and the second about 4 s. Heartbeats keep time moving when nothing happens. The senders pay for that, here with fifteen heartbeats for each event.",
          scores: ["latency_mean_s", "first_within"],
          control: slider(1, "bound", SECONDS),
          task: "A heartbeat can overtake an event, so it needs a bound too. Raise that until both handlers are right equally often. Which is quicker then?",
          goal: once(
            (seen) => seen.score(1, "first_within") >= seen.score(0, "first_within"),
            "The one that hears heartbeats is still the quicker, and is now right just as often.",
          ),
        },
      ],
    },
    {
      name: "sequence-numbers",
      title: "Sequence numbers",
      gist: "A gap shows that an event is missing.",
      scenario: { text: NUMBERED },
      questions: [
        {
          story:
            "This sender numbers its events 1, 2, 3 and so on, as they happen. The handler “sequence” has no dial. It moves its watermark only as far as the numbers have no gap.\nIt has numbers 1, 2, 4 and 5. Number 3 is the value 7, and will arrive at 19 s. Number 5 happened at 12 s, so the watermark above has already closed the first window.",
          heldAt: 14,
          question: "When does “sequence” publish 0 to 10 s?",
          options: ["At 17 s, when number 6 arrives", "At 19 s, when number 3 arrives", "At the end of the stream"],
          answer: 1,
          explanation:
            "It knows that one event is missing, so it waits for just that one, and publishes the true 17. The next window has no gap, and goes out after 2 s. This is knowledge in place of a guess. It needs senders that number their events.",
          control: DRAG,
          task: "Drag the ring of the 7 to 35 s. How many windows wait for it?",
          goal: once(
            (seen) => seen.event("7").arrival >= 33,
            "All three wait for it. One gap holds up everything behind it.",
          ),
        },
        {
          story: "Now number 3 is lost on its way, and never arrives. All the other events come as before.",
          edits: [{ path: ["trace", "rows"], value: NUMBERED_ROWS.replace("6,19,7,3\n", "") }],
          heldAt: 14,
          question: "Which windows does “sequence” close while the stream runs?",
          options: ["All of them", "All but the first", "None"],
          answer: 2,
          explanation:
            "It cannot tell a lost event from a slow one. Its watermark stays at the gap, so every later window waits too. The sums appear only because this simulation ends. A real stream does not.",
          control: menu(1, "give_up", { never: null, "after 5 s": "5s", "after 15 s": "15s" }),
          task: "With “give up”, it skips a gap after so long. Turn it on. You are guessing again, but only when there is a gap.",
          goal: once(
            (seen) => seen.choice !== undefined,
            "The windows close again. Only those that stand behind the gap wait for it.",
          ),
        },
      ],
    },
  ],
  summary: [
    "A buffer pays in time and in memory. Choose it when what follows it needs its events in order.",
    "Punctuation pays in time, or else in dropped events. With a fixed wait, it needs the least memory for a sum or a count. Heartbeats and sequence numbers make it better informed, if the senders provide them.",
    "Speculation pays in revisions. Choose it when readers can replace a result, and there is time to publish each one.",
    "Approximation pays in exactness. Choose it when near is good enough, and the answer cannot wait.",
    "A quality-driven handler pays in memory, and in a wait that varies. Choose it when delays change, and you can state a goal.",
  ],
};
