"""A table from any library gives the same events as a file."""

from datetime import UTC, datetime, timedelta

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import straggler

START = datetime(2025, 3, 4, 10, tzinfo=UTC)
# The second event is overtaken by the third.
EVENTS = pa.table(
    {
        "event_time": [START + timedelta(seconds=s) for s in (0, 1, 12)],
        "arrival_time": [START + timedelta(seconds=s) for s in (0.25, 14, 12.5)],
        "key": pa.array(["a", "a", "b"]).dictionary_encode(),
        "value": [1.5, 2.0, 4.0],
    }
)
TABLES = {
    "pyarrow": lambda: EVENTS,
    "a reader, which can be read only once": lambda: EVENTS.to_reader(max_chunksize=2),
    "pandas": EVENTS.to_pandas,
    "pandas on Arrow": lambda: EVENTS.to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": lambda: pl.from_arrow(EVENTS),
    "DuckDB": lambda: duckdb.from_arrow(EVENTS),
}


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_every_library_gives_the_same_events(make):
    profile = straggler.profile(make())
    assert (profile["events"], profile["out_of_order"], profile["keys"]) == (3, 1, 2)
    assert (profile["delay_s"]["min"], profile["delay_s"]["max"], profile["disorder_s"]["max"]) == (0.25, 13, 11)
    scenario = {"query": {"window": {"kind": "tumbling", "size": "10s"}, "aggregate": "sum"}}
    results = straggler.run(scenario, trace=make(), handlers=[{"kind": "watermark", "bound": 0}], detail=True)
    assert results.events[["key", "value", "fate"]].values.tolist()[2] == ["a", 2.0, "dropped"]
    assert straggler.tune(make(), window="10s", loss="1%")["too_short"]
    with pytest.raises(ValueError, match="keep no row"):
        straggler.tune(make(), window="10s", from_="2200-01-01")


def test_datetimes_with_no_zone_beside_utc_ones_are_warned_of():
    frame = EVENTS.to_pandas()
    frame["event_time"] = frame["event_time"].dt.tz_convert("America/New_York").dt.tz_localize(None)
    assert any("have no offset" in warning for warning in straggler.profile(frame)["warnings"])
    assert straggler.profile(frame, zone="America/New_York")["delay_s"]["min"] == 0.25


def test_what_is_no_table_is_refused():
    with pytest.raises(TypeError, match="pandas, Polars, pyarrow or DuckDB, not int"):
        straggler.profile(5)


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([2**100, 2**100 + 1, 2**100], dtype=pl.Int128),
        pl.Series([[1], [2], [1]], dtype=pl.List(pl.Int128)),
        pl.Series([frozenset("a"), frozenset("b"), frozenset("a")], dtype=pl.Object),
    ],
    ids=["int128", "list", "object"],
)
def test_a_type_that_arrow_lacks_blocks_no_frame_and_keeps_names_apart(column):
    frame = pl.from_arrow(EVENTS).with_columns(odd=column)
    assert straggler.profile(frame)["events"] == 3
    assert straggler.profile(frame, key="odd")["keys"] == 2


def test_text_that_is_no_unicode_blocks_no_frame():
    frame = EVENTS.to_pandas().assign(name=pd.Series(["\udcff", "\udcfe", "\udcff"], dtype=object))
    assert straggler.profile(frame, key="name")["keys"] == 2


def test_parquet_is_read_across_row_groups_with_its_nulls_and_uuids(tmp_path):
    rows = range(10_000)
    columns = {
        "event_time": pa.array([START + timedelta(seconds=row) for row in rows]),
        "arrival_time": pa.array([START + timedelta(seconds=row + row % 3) for row in rows]),
        "key": pa.array([(row % 5).to_bytes(16, "big") for row in rows], pa.uuid()),
        "value": pa.array([None if row % 1000 == 999 else 1.5 for row in rows]),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=3000, use_deprecated_int96_timestamps=True)
    profile = straggler.profile(tmp_path / "t.parquet", bad_rows="skip")
    assert (profile["events"], profile["skipped_rows"], profile["keys"]) == (9990, 10, 5)
    assert (profile["delay_s"]["min"], profile["delay_s"]["max"]) == (0, 2)


def test_a_time_of_spark_past_the_clocks_end_is_refused_and_does_not_wrap_around(tmp_path):
    times = pa.array([START, datetime(9999, 12, 31, tzinfo=UTC)], pa.timestamp("us", "UTC"))
    table = pa.table({"event_time": times, "arrival_time": [START] * 2})
    pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    with pytest.raises(ValueError, match="row 2.*9999"):
        straggler.profile(tmp_path / "t.parquet")
