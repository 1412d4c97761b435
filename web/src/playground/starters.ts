// The scenarios with which the two main views open.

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
"""

[query]
window = { kind = "tumbling", size = "10s" }
aggregate = "sum"

[score]
tolerance = 0
cooldown = "1s" # the stream ends within the last window, so that one is not scored

[[handler]]
kind = "watermark"
bound = "2s"
`;

export const MANY_EVENTS = `title = "Thousands of events: what does each family pay?"
seed = 1

[stream]
duration = "12m"

[[stream.source]]
name = "phones"
rate = "20/s"
delay = { kind = "lognormal", median = "300ms", sigma = 0.8 }
value = { kind = "normal", mean = 100, sd = 15 }
phase = [{ from = "5m", delay = { kind = "lognormal", median = "3s", sigma = 0.8 } }]
cycle = "7m"

[query]
window = { kind = "tumbling", size = "2s" }
aggregate = "sum"

[score]
tolerance = "2%"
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
tolerance = "2%"
confidence = { search = ["20%", "99.9%"] }
`;
