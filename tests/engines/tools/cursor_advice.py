"""The driver of check_advice.py for an incremental load with a cursor: the printed SQL on DuckDB, or dlt."""

import os
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import duckdb
from advice_cases import events_of, read_rows
from cases import Settings

Events = list[dict[str, Any]]


def sources(conf: Settings, events: Events) -> Iterator[Events]:
    """What the source holds at each run, from the first run that finds an event to the first that finds them all."""
    first, last, every = events[0]["arrived"], events[-1]["arrived"], conf["every"]
    for at in range(first + (conf["run_offset"] - first) % every, last + every, every):
        yield [event for event in events if event["arrived"] <= at]


def with_sql(conf: Settings, events: Events) -> list[int]:
    (name,) = conf["path"]
    column = '"' + name.replace('"', '""') + '"'
    # A database would keep a time that an export shows as text in a timestamp.
    kind = "TIMESTAMPTZ" if conf["type"] == "STRING" else conf["type"]
    with duckdb.connect() as db:
        for table in ("source", "target"):
            db.execute(f"CREATE TABLE {table} (n BIGINT PRIMARY KEY, {column} {kind})")
        held = 0
        for source in sources(conf, events):
            for event in source[held:]:
                db.execute("INSERT INTO source VALUES (?, ?)", [event["n"], event[name]])
            db.execute("INSERT OR REPLACE INTO target SELECT * FROM source\n" + (conf["configuration"] if held else ""))
            held = len(source)
        return [n for (n,) in db.execute("SELECT n FROM target").fetchall()]


def with_dlt(conf: Settings, events: Events, out: Path) -> list[int]:
    os.environ.update(RUNTIME__DLTHUB_TELEMETRY="false", DLT_DATA_DIR=str(out / "dlt"))
    import dlt

    lag = re.search(r"\blag=(\d+(\.\d+)?)", conf["configuration"])
    assert lag, "the comment that gives dlt's lag has changed"
    pipeline = dlt.pipeline(out.name, destination=dlt.destinations.duckdb(str(out / "d.duckdb")), dataset_name="data")
    for source in sources(conf, events):
        cursor = dlt.sources.incremental(conf["path"][0], lag=float(lag[1]) if lag[2] else int(lag[1]))
        pipeline.run(
            dlt.resource(source, name="target", primary_key="n", write_disposition="merge", incremental=cursor)
        )
    with pipeline.sql_client() as client:
        return [n for (n,) in client.execute_sql("SELECT n FROM target")]


def record(conf: Settings, rows: Path, out: Path) -> str:
    events, is_dlt = events_of(read_rows(rows)), conf["engine"] == "dlt"
    try:
        taken = with_dlt(conf, events, out) if is_dlt else with_sql(conf, events)
        (out / "taken.txt").write_text(" ".join(map(str, taken)))
    except duckdb.Error as error:
        (out / "refused.txt").write_text(str(error))
    return metadata.version("dlt" if is_dlt else "duckdb")
