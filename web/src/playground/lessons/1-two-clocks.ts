// Lesson 1: when an event happens, when it arrives, and what makes it late.

import { FEW_EVENTS } from "../starters";
import { least, once } from "./goal";
import { DRAG, type Lesson, SECONDS, slider } from "./lesson";

export const TWO_CLOCKS: Lesson = {
  title: "Two clocks",
  notebook: "01-two-clocks",
  gist: "An event happens at one time, and arrives at another.",
  parts: [
    {
      name: "two-clocks",
      title: "Happened, and arrived",
      gist: "Which clock should a sum go by?",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "A shop’s till reports each sale. A report is an event, and the amount is its value. The sale of 7 happened at 6 s, which is its event time. It reaches us at 15 s, which is its arrival time. In the picture, a line joins each event’s two times.\nWe want the sum for every 10 s. Such a span is a window. The program that decides when to publish each sum is a handler. This one looks only at arrival times. Its arrow, called the watermark, shows how far it has got.",
          handlers: [{ name: "by arrival", kind: "processing-time" }],
          heldAt: 9.5,
          question: "In which window does this handler count the 7?",
          options: ["0 to 10 s, when it happened", "10 to 20 s, when it arrived", "In neither"],
          answer: 1,
          explanation:
            "This handler never looks at when a sale happened. The 7 arrives at 15 s, so it goes into 10 to 20 s. That spoils two windows: the first lacks it, and the second has it by mistake. The truth is the sum by event time, once everything has arrived.",
          control: DRAG,
          task: "The rings on the top line are arrivals. Drag that of the 7 to before 10 s. Which window is right now?",
          goal: once(
            (seen) => seen.result(0, 0).isRight,
            "The first window is right, but only because the 7 was quick. The second still lacks its 3, which arrives in the third.",
          ),
        },
      ],
    },
    {
      name: "late",
      title: "Delayed, out of order, late",
      gist: "Three words that do not mean the same.",
      scenario: { text: FEW_EVENTS },
      questions: [
        {
          story:
            "This handler goes by event time. So it must guess when a window is complete. It waits 4 s past the window’s end, publishes the sum, and closes the window.\nEvery event takes some time to arrive, which is its delay. One that is overtaken by a newer event is out of order, and their lines cross. One whose window has already closed is late. This handler drops it.",
          handlers: [{ name: "waits by the clock", kind: "timeout", wait: "4s" }],
          heldAt: 9.5,
          question:
            "Two events are out of order. The 7 happened at 6 s, and arrives at 15 s. A 3 happened at 18 s, and arrives at 23.5 s. Which is late?",
          options: ["Both", "Only the 7", "Only the 3", "Neither"],
          answer: 1,
          explanation:
            "The first window closes at 14 s, a second before the 7 arrives. The second closes at 24 s, so the 3 is in time. Delay and order belong to the stream. Whether an event is late also depends on the handler.",
          control: slider(0, "wait", SECONDS),
          task: "Find the least wait at which no event is late. How many windows needed that wait, and how many pay it?",
          goal: least(
            (seen) => seen.score(0, "dropped") === 0,
            "The 7 needs a wait of 5 s. Only the first window needed so long, but all three pay it.",
          ),
        },
      ],
    },
  ],
  summary: [
    "Each event has two times. Results should go by when it happened, but a handler sees events in the order in which they arrive.",
    "An event is late if its window has already closed.",
    "A longer wait leaves fewer events late, and delays every result. The time from a window’s end to its result is also called latency.",
  ],
};
