"""Times one bound over a pandas DataFrame, for peers.py.

usage: frame.py PARQUET TIMED_RUNS
"""

import json
import statistics
import sys
import time

import pandas as pd
import straggler

frame = pd.read_parquet(sys.argv[1])
scenario = {
    "trace": {"unit": "ms"},
    "query": {"window": {"kind": "tumbling", "size": "1s"}, "aggregate": "sum"},
    "handler": [{"kind": "watermark", "bound": "500ms"}],
}
seconds = []
for _ in range(1 + int(sys.argv[2])):
    start = time.perf_counter()
    dropped = int(straggler.run(scenario, trace=frame).runs["dropped"][0])
    seconds.append(time.perf_counter() - start)
print(json.dumps({"seconds": statistics.median(seconds[1:]), "dropped": dropped}))
