"""The cases of check_advice.py, and their seeded traces."""

import csv
import json
import math
import random
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

SECOND, MINUTE, HOUR, DAY = 1_000, 60_000, 3_600_000, 86_400_000
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
NEW_YORK = "America/New_York"
# Daylight saving began in New York five days later, so traces of days cross that change.
START = round(datetime(2024, 3, 5, 0, 0, tzinfo=timezone.utc).timestamp()) * SECOND

FLINK = ("flink", "flink-sql")
ON_KAFKA = (*FLINK, "kafka-streams")
STREAMING = (*ON_KAFKA, "spark")
ALL = (*STREAMING, "dbt")
CURSOR = ("cursor", "dlt")


class Spelling(NamedTuple):
    """A way to write a time, which is given in microseconds."""

    write: Callable[[int], int | float | str]
    # The type that a user would give the column in Flink SQL and in Spark.
    type: str
    flags: tuple[str, ...] = ()


def moment(micros: int, zone: tzinfo) -> datetime:
    return (EPOCH + timedelta(microseconds=micros)).astimezone(zone)


def iso(zone: tzinfo, pattern: str) -> Callable[[int], str]:
    def write(micros: int) -> str:
        time = moment(micros, zone)
        return pattern.format(time, millis=f"{time.microsecond // 1000:03}")

    return write


SPELLINGS = {
    "ms": Spelling(lambda micros: micros // 1000, "BIGINT"),
    "s": Spelling(lambda micros: micros // 1_000_000, "BIGINT"),
    "s-fraction": Spelling(lambda micros: micros // 1000 / 1000, "DOUBLE"),
    "us": Spelling(lambda micros: micros, "BIGINT"),
    "ns": Spelling(lambda micros: micros * 1000 + 999, "BIGINT"),
    "iso-utc": Spelling(iso(timezone.utc, "{:%Y-%m-%dT%H:%M:%S}.{millis}Z"), "STRING"),
    "iso-offset": Spelling(lambda micros: moment(micros, ZoneInfo("Asia/Kolkata")).isoformat(), "STRING"),
    "iso-local": Spelling(iso(timezone.utc, "{:%Y-%m-%d %H:%M:%S}.{millis}"), "STRING"),
    "iso-zone": Spelling(iso(ZoneInfo(NEW_YORK), "{:%Y-%m-%dT%H:%M:%S}.{millis}"), "STRING", ("--zone", NEW_YORK)),
}


@dataclass(frozen=True)
class Case:
    name: str
    engines: tuple[str, ...]
    # The flags of `tune` that describe the job. If they give a current setting, that is checked and not the advice.
    query: str = "--window 1s"
    # The mean delay of an event. The trace is `length` of these long.
    scale: int = SECOND
    length: int = 12
    events: int = 600
    # An event counts as lost unless this many windows have it.
    windows_each: int = 1
    spelling: str = "ms"
    # The time's column, or the steps to it in a JSON object.
    path: tuple[str, ...] = ("sent",)
    keys: int = 3
    partitions: int = 1
    # Whether the last partition falls silent for long stretches, so that `tune` has to print an idle timeout.
    has_silences: bool = False
    # Arrivals are rounded up to this. Spark needs a batch of real time for each trigger that has events.
    burst: int = 1
    # Whether the key is only a field of the value, and occurs in every partition. Kafka Streams then needs a groupBy.
    regroups: bool = False
    # What a record's timestamp holds. A producer creates a record 5 ms after the event, however late it is delivered.
    stamp: Literal["arrival", "creation", "event"] = "arrival"
    # Whether half of the times are on a coarse grid. They often meet a limit exactly, and there an error of 1 ms shows.
    has_ties: bool = True
    has_tombstones: bool = False
    has_repeats: bool = False
    # Whether Flink reads the broker in real time.
    is_live: bool = False
    # How many events fewer, and how many more, than predicted the engine may lose.
    leeway: tuple[float, float] = (0, 0)


def duration(case: Case, flag: str) -> int:
    """The value of `flag` in the case's query in milliseconds, or 0 if it is not there."""
    found = re.search(rf"{flag} (\d+)([mhd])\b", case.query)
    return int(found[1]) * {"m": MINUTE, "h": HOUR, "d": DAY}[found[2]] if found else 0


def in_hours(case: Case) -> Case:
    """The case for dbt, whose shortest batch is an hour."""
    return replace(case, engines=("dbt",), query="--window 1h", scale=HOUR, length=8)


def scheduled(name: str, query: str, scale: int = HOUR, length: int = 8) -> Case:
    """A case for dbt."""
    return Case(name, ("dbt",), query, scale, length)


AT_MOST = (math.inf, 0)
PLAIN = Case("plain", STREAMING)
CREATE_TIME = Case("create-time", ON_KAFKA, keys=1, regroups=True, stamp="creation")
REPARTITION = Case("repartition", ("kafka-streams",), partitions=4, length=30, keys=1, regroups=True)
# A tick may fall within a burst, and so lose a few of its events.
LIVE = Case("live", FLINK, partitions=2, length=20, burst=SECOND, is_live=True, leeway=(0, 3))
# A partition then turns idle 2.4 to 2.6 s after its last burst, which is far from any other burst.
IDLE = "--window 1s --current 1s --current-idle 2s"
LOAD = Case("plain", CURSOR, "--window 1h --every 1h", HOUR, has_ties=False)
NAMES = [
    replace(PLAIN, name=f"name-{name}", path=(column,))
    for name, column in {
        "space": "Sent At",
        "quotes": "a\"b'c`d\\é",
        "reserved": "order",
        "dot": "sent.at",
        "row-time": "row_time",
        "row-time-upper": "ROW_TIME",
    }.items()
]
CASES = [
    PLAIN,
    in_hours(PLAIN),
    Case("partitions", ON_KAFKA, partitions=4, length=30),
    Case("partitions-idle", ON_KAFKA, partitions=4, length=120, events=1500, has_silences=True),
    Case("partitions-all-idle", FLINK, partitions=4, length=120, events=1500, has_silences=True, burst=3500),
    Case("partitions-short-idle", FLINK, "--window 1s --current 0.5s --current-idle 300ms", partitions=4, length=90),
    Case("partitions-sessions", ON_KAFKA, "--gap 300ms", partitions=4, length=60),
    Case("sliding", STREAMING, "--window 3s --slide 1s", windows_each=3),
    Case("offset", STREAMING, "--window 1s --offset 300ms"),
    Case("offset-negative", STREAMING, "--window 1s --offset -300ms"),
    Case("sliding-offset", STREAMING, "--window 2s --slide 1s --offset 1300ms", windows_each=2),
    Case("sessions", ON_KAFKA, "--gap 300ms", length=120, keys=1, regroups=True),
    Case("sessions-keyed", ON_KAFKA, "--gap 300ms", length=60),
    Case("minutes", STREAMING, "--window 1m", MINUTE, burst=MINUTE),
    Case("hours", STREAMING, "--window 1h", HOUR, burst=HOUR),
    Case("days", ALL, "--window day", DAY, burst=DAY // 2),
    Case("days-zone", ("flink-sql", "dbt"), f"--window day --window-zone {NEW_YORK}", DAY),
    Case("weeks", STREAMING, "--window week", 7 * DAY, burst=7 * DAY),
    Case("weeks-zone", ("flink-sql",), f"--window week --window-zone {NEW_YORK}", 7 * DAY),
    Case("months", ("dbt",), "--window month", 30 * DAY),
    Case("hundred-days", STREAMING, "--window 100d", 100 * DAY, burst=100 * DAY),
    # No zone's offset here is a multiple of this window, so a time that is read in the wrong zone changes the loss.
    *(Case(f"time-{name}", STREAMING, "--window 700ms", spelling=name) for name in SPELLINGS),
    Case("time-iso-zone-days", ("flink-sql",), f"--window day --window-zone {NEW_YORK}", DAY, spelling="iso-zone"),
    Case("time-iso-offset-days", ("flink-sql",), f"--window day --window-zone {NEW_YORK}", DAY, spelling="iso-offset"),
    Case("time-iso-utc-days", ("flink-sql",), f"--window day --window-zone {NEW_YORK}", DAY, spelling="iso-utc"),
    *NAMES,
    *map(in_hours, NAMES),
    replace(PLAIN, name="name-nested", path=("meta", "sent at")),
    Case("one-watermark", ("flink",), "--window 1s --source ''", partitions=4, length=30),
    Case("lateness", ("flink",), "--window 1s --current 500ms --current-lateness 1s"),
    Case("record-time", ("flink", "kafka-streams"), stamp="event"),
    Case("tombstones", ON_KAFKA, has_tombstones=True),
    CREATE_TIME,
    replace(CREATE_TIME, name="create-time-partitions", partitions=4, length=30),
    replace(CREATE_TIME, name="create-time-current", query="--window 1s --current 0s"),
    REPARTITION,
    replace(REPARTITION, name="repartition-current", query="--window 1s --current 0s"),
    replace(REPARTITION, name="repartition-keys", keys=8, leeway=AT_MOST),
    LIVE,
    replace(LIVE, name="live-idle", query=IDLE, partitions=3, length=40, has_silences=True),
    replace(LIVE, name="live-one-watermark", engines=("flink",), query="--window 1s --source ''"),
    replace(LIVE, name="live-record-time", stamp="event"),
    Case("repeats", ("spark",), "--window 1s --id n", has_repeats=True),
    scheduled("every-6h", "--window 1h --every 6h", 2 * HOUR, 18),
    scheduled("every-6h-current", "--window 1h --every 6h --current-lookback 1", 2 * HOUR, 18),
    scheduled("every-15m", "--window 1h --every 15m", length=5),
    scheduled("days-every-6h", "--window 1h --batch-size day --every 6h", DAY, 5),
    scheduled("run-offset", "--window 1h --run-offset 20m"),
    scheduled("every-6h-run-offset", "--window 1h --every 6h --run-offset 90m", 2 * HOUR, 18),
    LOAD,
    replace(LOAD, name="ties", engines=("cursor",), events=3000, has_ties=True),
    # dlt also takes a row that is exactly `lag` behind its cursor.
    replace(LOAD, name="ties", engines=("dlt",), events=3000, has_ties=True, leeway=AT_MOST),
    replace(LOAD, name="run-offset", query="--window 1h --every 2h --run-offset 20m", length=24),
    *(replace(LOAD, name=f"time-{name}", spelling=name) for name in ("s", "us", "iso-utc")),
    *(replace(LOAD, name=case.name, engines=("cursor",), path=case.path) for case in NAMES),
]


class Row(NamedTuple):
    """A Kafka record, and when it reaches the engine. The other engines read only the payload, which is JSON."""

    partition: int
    key: str | None
    ts: int
    arrived: int
    payload: str | None


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(json.dumps(row._asdict()) + "\n" for row in rows))


def read_rows(path: Path) -> list[Row]:
    return [Row(**json.loads(line)) for line in path.read_text().splitlines()]


def events_of(rows: Iterable[Row]) -> list[dict[str, Any]]:
    return [json.loads(row.payload) for row in rows if row.payload]


def make_row(case: Case, number: int, micros: int, arrival: int, partition: int, key: str) -> Row:
    time: Any = SPELLINGS[case.spelling].write(micros)
    for step in reversed(case.path):
        time = {step: time}
    ts = {"arrival": arrival, "creation": micros // 1000 + 5, "event": micros // 1000}[case.stamp]
    payload = json.dumps({"n": number, "arrived": arrival, "k": key, **time})
    return Row(partition, None if case.regroups else key, ts, arrival, payload)


def generate(case: Case, seed: int) -> list[Row]:
    """The trace, in order of arrival."""
    rng, span = random.Random(seed), case.scale * case.length
    rows = []
    for number, at in enumerate(sorted(rng.randrange(span) for _ in range(case.events))):
        is_silent = case.has_silences and at * 8 // span % 4 > 0
        partition = rng.randrange(case.partitions - is_silent)
        micros = (START + at) * 1000 - round(rng.expovariate(1 / case.scale) * 1000)
        if case.has_ties and number % 2:
            micros -= micros % (case.scale * 100)
        arrival = START + at + -at % case.burst
        key = f"k{rng.randrange(case.keys) + (0 if case.regroups else partition * case.keys)}"
        rows.append(make_row(case, number, micros, arrival, partition, key))
        if case.has_tombstones and number % 100 == 50:
            rows.append(rows[-1]._replace(payload=None))
        if case.has_repeats and number % 10 == 0:
            rows.append(make_row(case, number, micros, arrival + rng.randrange(2 * case.scale), partition, key))
    return sorted(rows, key=lambda row: row.arrived)


def closing(case: Case, rows: list[Row]) -> list[Row]:
    """Two events far ahead for each key of each partition, numbered -1.

    The first closes the trace's windows. The second closes that of the first, which shows that the job has finished."""
    places = sorted({(row.partition, event["k"]) for row in rows for event in events_of([row])})
    last = rows[-1].arrived
    times = [(last + ahead * case.scale) * 1000 for ahead in (50, 100)]
    return [make_row(case, -1, micros, last, *place) for micros in times for place in places]


def read_dump(case: Case, path: Path) -> list[Row]:
    """The records of a dump in order of arrival. None arrives before the one ahead of it in its partition."""
    latest: dict[int, int] = {}
    rows = []
    for record in map(json.loads, path.read_text().splitlines()):
        partition, ts, payload = record["partition"], record["ts"], record["payload"]
        arrival = json.loads(payload)["arrived"] if case.stamp == "event" else ts
        latest[partition] = max(arrival, latest.get(partition, arrival))
        rows.append(Row(partition, record["key"], ts, latest[partition], payload))
    return sorted(rows, key=lambda row: row.arrived)


def dump_flags(case: Case) -> list[str]:
    """The arguments that describe a dump to `tune`. It finds the partition and the record's key by their names."""
    event, arrival = ("ts", "payload.arrived") if case.stamp == "event" else (".".join(("payload", *case.path)), "ts")
    key = ["--key", "payload.k" if case.keys > 1 else ""] if case.regroups else []
    return ["--event-time", event, "--arrival-time", arrival, *key]


def write_table(folder: Path, case: Case, rows: list[Row]) -> list[str]:
    """Write an export for an engine that does not read Kafka, and give the arguments that describe it to `tune`."""
    if len(case.path) > 1:
        (trace := folder / "trace.jsonl").write_text("".join(f"{row.payload}\n" for row in rows))
    else:
        events = events_of(rows)
        with (trace := folder / "trace.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, events[0])
            writer.writeheader()
            writer.writerows(events)
    return [str(trace), "--event-time", ".".join(case.path), "--arrival-time", "arrived", "--key", "k"]
