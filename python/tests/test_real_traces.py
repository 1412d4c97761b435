"""Public traces, unchanged, from the folder that TRACES names. They are other people's data and are not in git.

The UMTS counts are their authors' published ones. The other figures were computed with NumPy.
"""

import os
from pathlib import Path

import pytest
import straggler

pytestmark = pytest.mark.skipif("TRACES" not in os.environ, reason="TRACES does not name the folder of real traces")

DAY = 86_400
UMTS = {"event_time": "S.Client.Detection.Time", "arrival_time": "S.Message.received.time.ms", "source": "S.Device.ID"}
LORAWAN = {"event_time": "reported_at", "arrival_time": "_timestamp", "value": "decoded.payload.temperature"}
# The roles; the events and those out of order; the delay's median, 99th percentile and maximum; a window.
TRACES = {
    "umts/d-1.csv": (UMTS, (9600, 1544), (0.107, 0.306, 4.673), "1s"),
    "umts/d-2.csv": (UMTS, (10800, 3666), (0.114, 0.304, 3.629), "1s"),
    "dengue/dengue.csv": ({}, (52987, 21448), (7 * DAY, 42 * DAY, 182 * DAY), "1w"),
    "lorawan/frames.ndjson.gz": (LORAWAN, (16954, 27), (0.795, 4.181, 2916.612), "10m"),
    "earthquakes/all_month.csv": ({"value": "mag"}, (12569, 11072), (95836.108, 1650561.941, 2435490.091), "1h"),
}


def path(name):
    return Path(os.environ["TRACES"], name)


@pytest.mark.parametrize("name", TRACES)
def test_profile_gives_the_known_figures(name):
    roles, counts, delays, _ = TRACES[name]
    profile = straggler.profile(path(name), **roles)
    assert (profile["events"], profile["out_of_order"]) == counts
    assert [profile["delay_s"][quantile] for quantile in ("p50", "p99", "max")] == pytest.approx(delays, rel=1e-12)


@pytest.mark.filterwarnings("ignore:.*no value in 1 row")
@pytest.mark.parametrize("name", TRACES)
def test_tune_advises_within_the_largest_delay_or_says_why_not(name):
    roles, _, (_, _, longest), window = TRACES[name]
    advice = straggler.tune(path(name), window=window, **roles)
    # The earthquakes' last revisions come weeks late in a file of one month.
    assert advice["reachable"] == ("earthquakes" not in name)
    if advice["reachable"]:
        least = advice["both_halves"]["bound_s"]
        assert 0 <= least < longest / 2 and least <= advice["bound_s"] < longest
        assert advice["held_out"]["first_within"] >= 0.95
    else:
        assert "out of reach" in advice["verdict"][-1]


def test_the_umts_scenario_draws_all_five_families():
    results = straggler.run(Path(__file__).parents[2] / "scenarios/umts.toml", set={"trace.path": path("umts/d-1.csv")})
    summary = results.summary
    assert set(zip(summary["events"], summary["out_of_order"], strict=True)) == {(9600, 1544)}
    assert set(summary["family"]) == {"buffer", "punctuation", "speculation", "approximation", "quality"}
    assert all(handler in results.plot().svg for handler in summary["handler"])


def test_estimates_of_hospitalisations_are_far_nearer_than_no_guess():
    roles = {"event_time": "reference_date", "arrival_time": "report_date", "value": "count"}
    scenario = {
        "trace": {"path": str(path("hospitalisations/germany.csv")), **roles},
        "query": {"window": {"kind": "sliding", "size": "7d", "slide": "1d"}, "aggregate": "sum"},
        "score": {"warmup": "100d", "cooldown": "45d"},
        "handler": [{"kind": kind, "wait": ["0d", "7d"]} for kind in ("timeout", "histogram")],
    }
    summary = straggler.run(scenario, plots=False).summary
    plain, guessed = summary.iloc[:2], summary.iloc[2:]
    assert (guessed.first_error.values < plain.first_error.values / 3).all()
    assert guessed.coverage.between(0.88, 0.99).all()
