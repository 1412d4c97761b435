import heapq
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pytest
import straggler

QUERY = {"window": {"kind": "tumbling", "size": "1s"}, "aggregate": "sum"}
SOURCE = {"rate": "50/s", "delay": {"kind": "exponential", "mean": "300ms"}}
STREAM = {"stream": {"duration": "30s", "source": [SOURCE]}, "query": QUERY, "replications": 2}
WATERMARK = [{"kind": "watermark", "bound": ["100ms", "1s"]}]
SCORES = slice("windows", "outside")


class Patient(straggler.Handler):
    def __init__(self, bound: straggler.Duration):
        self.bound = bound

    def on_event(self, event, operator):
        operator.pass_on(event)
        operator.advance(event.time - self.bound)


@dataclass
class Sorter(straggler.Handler):
    capacity: int = 7

    def on_start(self, operator):
        self.held = []

    def on_event(self, event, operator):
        heapq.heappush(self.held, event)
        if len(self.held) > self.capacity:
            oldest = heapq.heappop(self.held)
            operator.pass_on(oldest)
            operator.advance(oldest.time)

    def on_stop(self, operator):
        for event in sorted(self.held):
            operator.pass_on(event)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_dict_a_file_and_the_command_agree(tmp_path):
    subprocess.run(["straggler", "new", "s.toml"], cwd=tmp_path, check=True)
    command = ["straggler", "run", "s.toml", "--out", "command", "--set", "stream.duration=1m"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    results = straggler.run(tmp_path / "s.toml", set={"stream.duration": timedelta(minutes=1)})
    results.save(tmp_path / "python")
    assert str(results) == printed
    assert files(tmp_path / "python")["summary.csv"] == files(tmp_path / "command")["summary.csv"]
    assert results.plot().png == files(tmp_path / "command")["tradeoff.png"]
    tomllib = pytest.importorskip("tomllib")
    from_dict = straggler.run(tomllib.loads((tmp_path / "s.toml").read_text()), set={"stream.duration": "1m"})
    pd.testing.assert_frame_equal(from_dict.runs, results.runs)


@pytest.mark.parametrize(
    ("ours", "built_in"),
    [({"kind": Patient, "bound": ["100ms", "1s"]}, WATERMARK[0]), (Sorter, {"kind": "count-buffer", "capacity": 7})],
)
def test_a_python_handler_scores_as_its_built_in_twin(ours, built_in):
    scenario = STREAM | {"handler": [built_in]}
    straggler.check_causality(scenario, handlers=[ours])
    results = straggler.run(scenario, handlers=[ours])
    theirs, mine = (rows.loc[:, SCORES].reset_index(drop=True) for _, rows in results.runs.groupby("kind", sort=False))
    pd.testing.assert_frame_equal(mine, theirs)
    assert all(kind in results.plot().svg for kind in results.runs["kind"])


def test_a_python_handler_meets_the_worker_and_sees_its_load():
    seen = []

    class Watching(straggler.Handler):
        def on_event(self, event, operator):
            seen.append(
                [time / straggler.SECOND for time in (event.arrival, operator.load.busy, operator.load.elapsed)]
            )
            operator.charge_bookkeeping(2)
            operator.pass_on(event)

    events = pd.DataFrame({"event_time": [0, 1, 9], "arrival_time": [0, 1, 9], "value": 1})
    scenario = {"trace": {"unit": "s"}, "query": QUERY, "processing": {"update": "1s"}}
    with pytest.warns(match="stalled"):
        results = straggler.run(scenario, trace=events, handlers=[Watching], detail=True, threads=1)
    assert seen[:3] == [[0, 0, 0], [3, 3, 1], [9, 6, 9]]
    assert list(results.events.processed_ns // straggler.SECOND) == [0, 3, 9]
    assert results.summary.load[0] == 1


def test_a_handler_that_learns_between_runs_is_caught():
    class Cheat(straggler.Handler):
        longest = 0

        def on_event(self, event, operator):
            Cheat.longest = max(Cheat.longest, event.delay)
            operator.pass_on(event)
            operator.trail_clock(Cheat.longest)

    with pytest.raises(RuntimeError, match="`cheat` is not causal"):
        straggler.check_causality(STREAM, handlers=[Cheat])


@pytest.mark.parametrize(
    ("act", "error", "words"),
    [
        (lambda event, operator: 1 / 0, ZeroDivisionError, "division"),
        (lambda event, operator: operator.advance(event.time * 0.5), TypeError, "whole number of nanoseconds"),
        (lambda event, operator: [operator.pass_on(event) for _ in range(2)], RuntimeError, "Pass each event once"),
    ],
)
def test_a_fault_in_a_handler_is_an_exception(act, error, words):
    class Faulty(straggler.Handler):
        def on_event(self, event, operator):
            act(event, operator)

    with pytest.raises(error, match=words):
        straggler.run(STREAM, handlers=[Faulty])


def test_bad_input_is_a_value_error():
    with pytest.raises(ValueError, match="Did you mean `bound`"):
        straggler.run(STREAM, handlers=[{"kind": Patient, "bonud": "1s"}])
    with pytest.raises(ValueError, match="detail=True"):
        _ = straggler.run(STREAM, handlers=WATERMARK).emissions
    with pytest.raises(ValueError, match="cannot read nowhere.csv"):
        straggler.tune("nowhere.csv", window="1s")


def test_a_dataframe_keeps_its_nanoseconds_and_its_text():
    sent = pd.to_datetime([1_700_000_000_000_000_001, 1_700_000_005_000_000_000], utc=True).tz_convert("Asia/Tokyo")
    frame = pd.DataFrame({"got": sent + pd.Timedelta(seconds=1), "key": ["=1+1", "NA"]}, index=sent.rename("sent"))
    frame["value"] = 1
    scenario = {"trace": {"event_time": "sent", "arrival_time": "got"}, "query": QUERY, "score": {"drain": "1s"}}
    handlers = [{"kind": "timeout", "wait": "1s"}]
    events = straggler.run(scenario, trace=frame, handlers=handlers, detail=True).events
    assert events["event_time_ns"].tolist() == [1_700_000_000_000_000_001, 1_700_000_005_000_000_000]
    assert events["key"].tolist() == ["=1+1", "NA"]
    with pytest.raises(ValueError, match="^the DataFrame, row 1: `value` is missing"):
        straggler.run(scenario, trace=frame.assign(value=[1, None]), handlers=handlers)


def test_a_generated_frame_replays_to_the_same_scores():
    frame = straggler.generate({"stream": STREAM["stream"]})
    generated = straggler.run(STREAM, handlers=WATERMARK, set={"replications": 1}).runs
    pd.testing.assert_frame_equal(straggler.run({"query": QUERY}, trace=frame, handlers=WATERMARK).runs, generated)
    assert straggler.profile(frame)["out_of_order"] == generated["out_of_order"][0]


def test_ctrl_c_stops_a_run_and_leaves_python_usable():
    script = f"""
import os, signal, threading, straggler
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), {int(signal.SIGINT)})).start()
scenario = {STREAM | {"handler": [{"kind": "mp-k-slack"}]}}
try:
    straggler.run(scenario, set={{"replications": 4_000_000, "stream.duration": "1h"}})
except KeyboardInterrupt:
    print(len(straggler.run(scenario).runs))
"""
    done = subprocess.run([sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("2\n", "")


def test_shards_on_a_process_pool_are_the_unsharded_run(tmp_path):
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        straggler.run(STREAM, handlers=WATERMARK, detail=True, executor=pool, shards=3).save(tmp_path / "sharded")
    straggler.run(STREAM, handlers=WATERMARK, detail=True).save(tmp_path / "whole")
    assert files(tmp_path / "sharded") == files(tmp_path / "whole")


def test_a_trace_may_be_a_path_and_sequence_numbers_keep_their_digits(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("event_time,arrival_time,sequence,heartbeat\n1,2,9007199254740993,false\n2,2,,true\n")
    scenario = {"trace": {"unit": "s", "value": ""}, "query": QUERY, "handler": WATERMARK, "score": {"drain": "1s"}}
    with pytest.warns(UserWarning, match="flushed"):
        assert straggler.run(scenario, trace=path, plots=False).summary["events"].tolist() == [1, 1]
    numbers = straggler.generate({"trace": {"unit": "s", "path": path}})["sequence"]
    assert str(numbers[0]) == "9007199254740993" and numbers.isna().tolist() == [False, True]


SMALL = {
    "replications": 3,
    "stream": {"duration": "100s", "source": [{"rate": "20/s", "delay": {"kind": "exponential", "mean": "200ms"}}]},
    "query": {"window": {"kind": "tumbling", "size": "1s"}, "aggregate": "count"},
    "handler": [{"kind": "timeout", "wait": ["3s", "4s"]}, {"kind": "speculation", "wait": ["0s", "3s"]}],
}


def test_windows_need_no_detail_and_keep_whole_nanoseconds():
    windows = straggler.run(SMALL, plots=False).windows
    assert windows.equals(straggler.run(SMALL, plots=False, detail=True).windows)
    assert len(windows) == 3 * 4 * 100
    assert (windows["scored"].dtype, windows["last_corrected_ns"].dtype) == (bool, "Int64")
    waited = windows[(windows["setting"] == "timeout wait=3s") & windows["scored"]]
    assert set(waited["first_at_ns"] - waited["end_ns"]) == {3 * straggler.SECOND}


def test_compare_takes_results_or_folders(tmp_path):
    results = straggler.run(SMALL, plots=False)
    results.save(tmp_path / "run")
    comparison = straggler.compare(results, baseline="timeout")
    assert comparison.table.equals(straggler.compare([tmp_path / "run"], baseline="timeout").table)
    assert list(comparison.table["setting"]) == ["timeout wait=3s", "speculation wait=3s"]
    comparison.save(tmp_path / "out")
    assert (tmp_path / "out/comparison.tex").read_text() == comparison.latex
    assert (tmp_path / "out/comparison.pdf").read_bytes() == comparison.figure.pdf
    with pytest.raises(ValueError, match="mean `timeout`"):
        straggler.compare(results, baseline="timout")


def test_a_figure_can_be_had_at_another_size():
    assert 'width="3.300in"' in straggler.run(SMALL).plot("scorecard", size="column").svg
    assert "Speculation" in straggler.explain(SMALL).lanes.svg


def test_the_manuals_handler_answers_each_window_once_it_falls_quiet():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    source = manual[manual.index("class QuietWindows") :].partition("```")[0]
    assert len(source.splitlines()) < 40
    names = {"straggler": straggler}
    exec(source, names)
    scenario = {
        "trace": {"unit": "s", "rows": "event_time,arrival_time,key\n1,1,a\n2,2,b\n8,11,b\n9,12,b\n7,15,b"},
        "query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "count"},
        "handler": [{"kind": names["QuietWindows"], "quiet": "2s"}],
    }
    emissions = straggler.run(scenario, detail=True, plots=False).emissions
    assert emissions[["key", "value", "at_ns"]].values.tolist() == [["a", 1, 12e9], ["b", 3, 14e9]]


def test_the_manuals_estimates_are_scored():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    names = {"straggler": straggler}
    exec(manual[manual.index("class Hopeful") :].partition("```")[0], names)
    scenario = {
        "trace": {"unit": "s", "rows": "event_time,arrival_time,value\n1,1,6\n2,12,2\n11,13,3\n12,25,4"},
        "query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "sum"},
        "handler": [{"kind": names["Hopeful"]}],
    }
    results = straggler.run(scenario, detail=True, plots=False)
    assert results.emissions[["value", "low", "high"]].values.tolist() == [[8, 6, 12], [4, 3, 6]]
    # The second interval misses 7 by 1, which at 90% costs 20.
    assert list(results.summary.loc[0, ["coverage", "interval_score"]]) == pytest.approx([0.5, (6 + 23) / 2])


def test_a_handler_in_python_estimates_a_window_with_no_event():
    class Forecast(straggler.Handler):
        def on_start(self, operator):
            (window,) = operator.windows_at(15 * straggler.SECOND)
            operator.estimate(window, 5, 4, 6)

        def on_event(self, event, operator):
            operator.pass_on(event)
            operator.advance(event.time)

    scenario = {
        "trace": {"unit": "s", "rows": "event_time,arrival_time,value\n1,1,6\n11,13,7"},
        "query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "sum"},
    }
    results = straggler.run(scenario, handlers=[Forecast], detail=True, plots=False)
    assert list(results.windows.loc[1, ["first_value", "first_low", "first_high", "truth"]]) == [5, 4, 6, 7]
    assert results.summary.interval_score[0] == pytest.approx(2 + 40)


def test_a_handler_in_python_sees_open_windows_and_moves_one_key():
    seen = []

    class ByKey(straggler.Handler):
        def on_event(self, event, operator):
            operator.pass_on(event)
            operator.advance_key(event.key, event.time)
            open_values = [operator.value_of(window) for window in operator.open_windows()]
            seen.append((operator.aggregate, operator.key_watermark(0) // straggler.SECOND, open_values))

    scenario = {
        "trace": {"unit": "s", "rows": "event_time,arrival_time,key,value\n1,1,a,5\n12,2,b,6\n3,3,a,1\n11,4,a,2"},
        "query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "sum"},
    }
    assert straggler.run(scenario, handlers=[ByKey], plots=False).summary["dropped"][0] == 0
    assert seen == [("sum", 1, [5]), ("sum", 1, [5, 6]), ("sum", 3, [6, 6]), ("sum", 11, [2, 6])]


def test_a_run_is_recorded_only_for_a_figure_that_needs_it():
    made = []

    class Counted(straggler.Handler):
        def __init__(self):
            made.append(self)

        def on_event(self, event, operator):
            operator.pass_on(event)
            operator.advance(event.time)

    scenario = STREAM | {"handler": [{"kind": Counted}]}
    straggler.run(scenario, plots=False)
    without_plots = len(made)
    results = straggler.run(scenario)
    results.plot("tradeoff")
    assert len(made) == 2 * without_plots
    results.plot("consumer")
    assert len(made) > 2 * without_plots
