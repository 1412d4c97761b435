"""The dbt driver of check_advice.py.

It does what `tune` says below the configuration: the source has an `event_time` too, both columns are timestamps in
UTC, the model only loads the events, and runs start on the schedule that `tune` was given.
"""

from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from advice_cases import HOUR, events_of, read_rows
from cases import Settings
from dbt_record import Project, moment

# The fields of a time that stay the same throughout a batch.
BATCHES = {"hour": "%Y%m%d%H", "day": "%Y%m%d", "month": "%Y%m", "year": "%Y"}


def runs(conf: Settings, first: int, last: int) -> Iterator[int]:
    """The times of the runs, from the last at or before `first` to the first after `last`."""
    step, offset, fields = conf["every"] or HOUR, conf["run_offset"], BATCHES[conf["batch_size"]]

    def is_due(at: int) -> bool:
        return conf["every"] > 0 or moment(at).strftime(fields) != moment(at - HOUR).strftime(fields)

    at = (first - offset) // step * step
    while not is_due(at):
        at -= step
    while at + offset <= last or not is_due(at):
        if is_due(at):
            yield at + offset
        at += step
    yield at + offset


def record(conf: Settings, rows: Path, out: Path) -> str:
    (name,) = conf["path"]
    column = '"' + name.replace('"', '""') + '"'
    waiting = events_of(read_rows(rows))
    (out / "project").mkdir()
    project = Project(out / "project", conf["configuration"] + "\nselect * from {{ source('s', 'events') }}\n", column)
    project.db.execute(f"create table events (n bigint, {column} timestamp)")
    # The first run comes before any event: it loads all since `begin`, whatever the lookback.
    for at in runs(conf, waiting[0]["arrived"] - 1, waiting[-1]["arrived"]):
        if new := [event for event in waiting if event["arrived"] <= at]:
            values = ",".join(f"({event['n']}, epoch_ms({event[name]}::bigint))" for event in new)
            project.db.execute(f"insert into events values {values}")
        waiting = waiting[len(new) :]
        if not (done := project.run(at)).success:
            (out / "refused.txt").write_text(str(done.exception or [result.message for result in done.result]))
            break
    else:
        (out / "taken.txt").write_text(
            " ".join(str(n) for (n,) in project.db.execute("from totals select n").fetchall())
        )
    project.db.close()
    return metadata.version("dbt-core")
