// The scenarios with which the two main views open, and the one of the first lessons.

import { range } from "d3-array";

export const OPENING_TITLE = "Events arrive late. What does each way of handling them cost?";

/** A past window, like those on screen: three quick events, and a straggler. No two in a row are the same. */
function rowsOfWindow(window: number): string {
  const [start, turn] = [10 * window, window + 24];
  const lateness = [5, 3.5, 6.5, 4, 6, 3, 5.5][turn % 7] ?? 0;
  const rows = [
    [start + 1, start + 2, 3 + (turn % 2)],
    [start + 4, start + 5, 4],
    [start + 8, start + 9, 2 + (turn % 3)],
    [start + 6 + (turn % 2), start + 10 + lateness, 6 + ((2 * turn) % 3)],
  ];
  return rows.map((row) => `${row.join(",")}\n`).join("");
}

export const FIVE_LANES = `title = "${OPENING_TITLE}"

[query]
window = { kind = "tumbling", size = "10s" }
aggregate = "sum"

[score]
tolerance = "10%"
warmup = "238s" # only 0 to 30 s is scored and drawn
cooldown = "66s"

[[handler]]
kind = "k-slack"
slack = "6s"

[[handler]]
kind = "watermark"
bound = "1s"

[[handler]]
kind = "speculation"
wait = "0s"
horizon = "1m"

[[handler]]
kind = "histogram"
wait = "2s"

[[handler]]
kind = "quality"
tolerance = "10%"
confidence = "95%"

[trace]
unit = "s"
rows = """
event_time,arrival_time,value
1,2,3
4,5,5
8,9,2
6,15,7
11,12,4
17,18,5
19,20,2
14,23.5,6
21,22,6
24,25,2
29,30,3
26,36.5,8
# The stream goes on, so that every window can close.
${range(32, 96, 3)
  .map((time) => `${time},${time + 1},${2 + (time % 4)}\n`)
  .join("")}# The past, from which two of the handlers learn.
${range(-24, 0).map(rowsOfWindow).join("")}"""
`;

export const FEW_EVENTS = `title = "Events arrive out of order. How long should a result wait for them?"

[trace]
unit = "s"
rows = """
event_time,arrival_time,value
1,2,3
4,5,5
8,9,2
12,13,4
6,15,7
16,17,1
21,22,6
18,23.5,3
24,26,2
28,29,5
33,34,4
37,38,1
42,43,3
47,48,2
52,53,5
"""

[query]
window = { kind = "tumbling", size = "10s" }
aggregate = "sum"

[score]
tolerance = 0
cooldown = "23s" # the events after 30 s are only there to close the windows before

[[handler]]
kind = "watermark"
bound = "2s"
`;

export const SCALE_TITLE = "Thousands of events: what does each family pay?";

export const MANY_EVENTS = `title = "${SCALE_TITLE}"
seed = 1

[stream]
duration = "12m"

[[stream.source]]
name = "phones"
rate = "25/s"
delay = { kind = "lognormal", median = "300ms", sigma = 0.8 }
value = { kind = "normal", mean = 100, sd = 15 }
phase = [{ from = "5m", delay = { kind = "lognormal", median = "3s", sigma = 0.8 } }]
cycle = "7m"

[query]
window = { kind = "tumbling", size = "2s" }
aggregate = "sum"

[score]
tolerance = "10%"
warmup = "1m"
cooldown = "2m"

[plot]
y = "first_within"

[[handler]]
kind = "k-slack"
slack = { search = ["100ms", "1m"] }

[[handler]]
kind = "dynamic-buffer"
history = 200
margin = { search = [0, 100] }

[[handler]]
kind = "watermark"
bound = { search = ["100ms", "1m"] }

[[handler]]
kind = "percentile"
of = "delay"
history = 1000
percentile = { search = ["20%", "100%"] }

[[handler]]
kind = "speculation"
horizon = "2m"
wait = { search = ["100ms", "1m"] }

[[handler]]
kind = "histogram"
wait = { search = ["100ms", "1m"] }

[[handler]]
kind = "quality"
tolerance = "10%"
confidence = { search = ["20%", "99.9%"] }
`;
