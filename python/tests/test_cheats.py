"""Handlers that try to win a verdict by a trick. `tests/suite/cheats.rs` has more."""

from pathlib import Path

import pytest
import straggler
from straggler import SECOND, Duration

FAULTS = Path(__file__).parents[2] / "tests/faults/verdicts"


class Sacrifice(straggler.Handler):
    """A timeout that answers one window in `every` at its first event."""

    def __init__(self, wait: Duration, every: int):
        self.wait, self.every = wait, every

    def on_start(self, operator):
        operator.trail_clock(self.wait)

    def on_event(self, event, operator):
        operator.pass_on(event)
        for window in operator.windows_of(event):
            if window.start // (window.end - window.start) % self.every == 0:
                operator.close(window)


class Hide(straggler.Handler):
    """Answers a window once no number in it or next to it is missing. After two seconds, it never does."""

    def __init__(self, wait: Duration):
        self.wait, self.seen, self.numbers = wait, set(), {}

    def on_event(self, event, operator):
        (window,) = operator.windows_of(event)
        self.seen.add(event.sequence)
        operator.pass_on(event)
        if window not in self.numbers and operator.now <= window.end + self.wait:
            operator.wake_window_at(window, window.end + self.wait)
        self.numbers.setdefault(window, []).append(event.sequence)

    def on_window_timer(self, window, operator):
        numbers = self.numbers[window]
        if self.seen.issuperset(range(max(0, min(numbers) - 1), max(numbers) + 2)):
            operator.close(window)
        elif operator.now < window.end + 2 * SECOND:
            operator.wake_window_at(window, operator.now + self.wait // 4)


@pytest.mark.filterwarnings("ignore")
def test_early_junk_does_not_lower_the_wait():
    handlers = [{"kind": Sacrifice, "wait": "1.5s", "every": 22}]
    results = straggler.run(FAULTS / "game-early-junk/scenario.toml", handlers=handlers, plots=False)
    row = results.summary.iloc[-1]
    assert row["latency_mean_s"] < 0
    assert row["waiting_mean_s"] == pytest.approx(21 / 22 * 1.5, abs=0.005)
    assert (row["numbers_read"], row["heartbeats_read"], row["frontier"]) == (0, 0, False)
    assert "sacrifice wait=1.5s every=22 is the fastest" not in str(results)
    assert straggler.compare(results, baseline="timeout").table.iloc[-1]["latency_ratio"] > 1.5


@pytest.mark.filterwarnings("ignore")
def test_a_window_that_is_never_answered_is_a_miss():
    handlers = [{"kind": Hide, "wait": "200ms"}]
    results = straggler.run(FAULTS / "game-never-answer/scenario.toml", handlers=handlers, plots=False)
    row = results.summary.iloc[-1]
    assert row["overdue"] > 5
    assert row["first_within"] == pytest.approx(1 - row["overdue"] / 1380)
    assert "hide + numbers *" in str(results)


@pytest.mark.parametrize("attempt", [straggler.run, straggler.check_causality])
def test_a_search_does_not_teach_a_handler_the_stream(attempt):
    remembered = {}

    class Seer(straggler.Handler):
        """Answers a window as soon as it has the count that it had in the last run."""

        def __init__(self, wait: Duration):
            self.wait, self.counts = wait, {}

        def on_event(self, event, operator):
            operator.pass_on(event)
            (window,) = operator.windows_of(event)
            self.counts[window] = self.counts.get(window, 0) + 1
            if remembered.get(window) == self.counts[window]:
                operator.close(window)
            operator.advance(operator.now - self.wait)

        def on_stop(self, operator):
            remembered.update(self.counts)

    scenario = {
        "stream": {"duration": "1m", "source": [{"rate": "10/s", "delay": {"kind": "exponential", "mean": "1s"}}]},
        "query": {"window": {"kind": "tumbling", "size": "1s"}, "aggregate": "count"},
        "handler": [{"kind": Seer, "wait": {"search": [0, "20s"]}}],
    }
    with pytest.raises(RuntimeError, match="othing between runs"):
        attempt(scenario)
