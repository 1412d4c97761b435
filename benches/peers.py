"""Straggler beside real Flink and DuckDB, on the same data in the same run, with the answers checked to be equal.

    pip install -r tests/engines/tools/requirements.txt     # and a JDK 17
    pip install .                                           # for the DataFrame
    python benches/peers.py [--rounds 5] [--skip-large] [--only engines|formats|tune]

Linux only, as it pins each program to one core. Prints Markdown. The data goes to target/peers.
"""

import argparse
import csv
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / "tests/engines/tools"
WORK = ROOT / "target/peers"
EVENTS = 10_000_000
# Each loop from memory is timed so many times in a round.
LOOPS = 5
CORES = sorted(os.sched_getaffinity(0))
FLINK = [f"memory-{job}-{marks}" for job in ("chained", "keyby") for marks in ("periodic", "perevent")]

ENGINES = ["flink", "flink-sql", "kafka-streams", "spark", "dbt", "cursor"]

FRAME_EVENTS = 2_000_000
ISO = "strftime(epoch_ms({0} + 1700000000000), '%Y-%m-%dT%H:%M:%S.%gZ') AS {0}"


@dataclass(frozen=True)
class Form:
    """One way to save the events. `name` is what the DuckDB driver calls it."""

    name: str
    title: str
    ending: str
    columns: str = "*"


FORMS = [
    Form("csv", "CSV, whole-number times", ".csv"),
    Form("iso", "CSV, ISO times", ".iso.csv", f"* REPLACE ({ISO.format('event_time')}, {ISO.format('arrival_time')})"),
    Form("parquet", "Parquet", ".parquet"),
    Form("jsonl", "JSON Lines", ".jsonl"),
]
FRAME = Form("pandas", "A pandas DataFrame (2 million events)", ".parquet")

WATERMARK = "kind = 'watermark', bound = '500ms'"
OTHERS = [
    "kind = 'k-slack', slack = '500ms'",
    "kind = 'count-buffer', capacity = 5000",
    "kind = 'mp-k-slack'",
    "kind = 'dynamic-buffer'",
    "kind = 'adwin-watermark'",
    "kind = 'timeout', wait = '500ms'",
    "kind = 'percentile', percentile = '99%'",
    "kind = 'speculation', wait = '500ms'",
    "kind = 'histogram', wait = '500ms'",
    "kind = 'aq-k-slack', tolerance = '1%'",
    *(
        f"kind = 'quality', tolerance = '1%', base = '{base}'"
        for base in ("punctuation", "buffer", "speculation", "approximation")
    ),
    "kind = 'lookback', every = '1s', lookback = '2s'",
    "kind = 'processing-time'",
    "kind = 'spark', bound = '500ms', trigger = '1s'",
    "kind = 'kafka-streams', grace = '500ms', suppress = true",
    "kind = 'cursor', every = '1s', lookback = '500ms'",
]
NUMBERED = ["kind = 'heartbeat', bound = '500ms'", "kind = 'sequence'"]
ADAPTIVE = [f"kind = '{kind}', tolerance = ['1%', '2%', '3%', '5%', '7%', '10%']" for kind in ("aq-k-slack", "quality")]


def output(*command: object, cores: int = 1) -> str:
    def pin() -> None:
        os.sched_setaffinity(0, CORES[-cores:])

    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT, preexec_fn=pin).stdout


def data(events: int) -> Path:
    path = WORK / f"{events}.csv"
    if not path.exists():
        output("java", TOOLS / "BenchData.java", path.with_suffix(".part"), events)
        path.with_suffix(".part").rename(path)
    return path


def converted(source: Path, form: Form) -> Path:
    import duckdb

    path = source.with_suffix(form.ending)
    if not path.exists():
        duckdb.sql(f"COPY (SELECT {form.columns} FROM '{source}') TO '{path}'")
    return path


def numbered(source: Path) -> Path:
    """The same events with sequence numbers and a heartbeat every 100 ms, which two of the handlers need."""
    import duckdb

    path = WORK / "numbered.csv"
    if not path.exists():
        duckdb.sql(f"""
            COPY (SELECT *, row_number() OVER (ORDER BY event_time) AS sequence, 0 AS heartbeat FROM '{source}'
                  UNION ALL SELECT DISTINCT arrival_time, arrival_time, 0, 0, 0, 1 FROM '{source}'
                  WHERE arrival_time % 100 = 0 ORDER BY arrival_time) TO '{path}'""")
    return path


def scenario(name: str, trace: Path, handlers: list[str]) -> Path:
    path = WORK / f"{name}.toml"
    path.write_text(
        f"trace = {{ path = '{trace.name}', unit = 'ms' }}\n"
        "query = { window = { kind = 'tumbling', size = '1s' }, aggregate = 'sum' }\n"
        f"handler = [{', '.join(f'{{ {handler} }}' for handler in handlers)}]\n"
    )
    return path


def peer(line: str) -> tuple[float, list[int]]:
    """The median time in a driver's line, and its answer: results, dropped events and checksum."""
    found = re.search(r"median=([\d.]+)s.*windows=(\d+) dropped=\[?(\d+).*checksum=(\d+)", line)
    assert found, line
    return float(found[1]), [int(number) for number in found.groups()[1:]]


def duckdb_query(form: Form, path: Path, runs: int = 1) -> tuple[float, list[int]]:
    return peer(output(sys.executable, TOOLS / "bench_duckdb.py", form.name, path, runs))


def command(path: Path, threads: int) -> tuple[float, float]:
    """The seconds of the whole command, and its peak memory in GiB."""
    words = ["run", path, "--no-plots", "--out", path.with_suffix(""), f"--threads={threads}"]
    # Like Flink and DuckDB in their drivers, each command is run once before it is timed.
    timed(words, threads)
    return timed(words, threads)


def timed(words: Sequence[object], threads: int) -> tuple[float, float]:
    start = time.perf_counter()
    child = subprocess.Popen(
        [ROOT / "target/release/straggler", *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[-threads:]),
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"straggler failed on {words}"
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def check_scores(path: Path, answer: list[int]) -> None:
    with (path.with_suffix("") / "runs.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["setting"] == "watermark bound=500ms")
    results = int(row["windows"]) + int(row["flushed"]) - int(row["missing"])
    assert [results, int(row["dropped"])] == answer[:2], f"{path} gives another answer: {row}"


def report(seconds: dict[str, float], memory: float, answer: list[int]) -> None:
    duckdb, one, thousand, alone, shared = map(seconds.pop, ["duckdb", "one", "thousand", "alone", "shared"])
    large = seconds.pop("large", None)
    fastest = min(loop for name, loop in seconds.items() if name.startswith("Flink"))
    print(f"All three give {answer[0]:,} results, {answer[1]:,} dropped events and the checksum {answer[2]}.\n")
    print("| The loop from memory | Million events/s | Times Flink's fastest |\n|---|---|---|")
    for name, loop in seconds.items():
        print(f"| {name} | {EVENTS / loop / 1e6:.1f} | {fastest / loop:.2f} |")
    print("\n| The whole command from CSV | Seconds | |\n|---|---|---|")
    print(f"| DuckDB, one bound | {duckdb:.2f} | |")
    print(f"| Straggler, one bound | {one:.2f} | {duckdb / one:.2f} times DuckDB's speed |")
    print(f"| Straggler, 1,000 bounds | {thousand:.2f} | {thousand / duckdb:.2f} times DuckDB's time for one |")
    print(f"| 12 adaptive settings, one thread | {alone:.2f} | |")
    print(f"| 12 adaptive settings, two threads | {shared:.2f} | {alone / shared:.2f} times one thread |")
    if large:
        print(f"| 100 million events, one bound | {large:.2f} | {large / one:.1f} times 10 million, {memory:.1f} GiB |")


def compare_formats(rounds: int) -> None:
    ours: dict[Form, list[float]] = defaultdict(list)
    theirs: dict[Form, list[float]] = defaultdict(list)
    for _ in range(rounds):
        for form in FORMS:
            trace = converted(data(EVENTS), form)
            seconds, answer = duckdb_query(form, trace)
            theirs[form].append(seconds)
            path = scenario(form.name, trace, [WATERMARK])
            ours[form].append(command(path, 1)[0])
            check_scores(path, answer)
        trace = converted(data(FRAME_EVENTS), FRAME)
        seconds, answer = duckdb_query(FRAME, trace, LOOPS)
        theirs[FRAME].append(seconds)
        frame = json.loads(output(sys.executable, ROOT / "benches/frame.py", trace, LOOPS))
        assert frame["dropped"] == answer[1], f"the DataFrame gives another answer: {frame}"
        ours[FRAME].append(frame["seconds"])
    print("\n| Input | DuckDB, s | Straggler, s | Times DuckDB's speed |\n|---|---|---|---|")
    for form in ours:
        duckdb, straggler = statistics.median(theirs[form]), statistics.median(ours[form])
        print(f"| {form.title} | {duckdb:.2f} | {straggler:.2f} | {duckdb / straggler:.2f} |")


def compare_tuning(rounds: int) -> None:
    trace = data(EVENTS)
    words = ["tune", trace, "--unit=ms", "--window=1s", "--aggregate=sum"]
    engines = {f"`--engine {name}`": [f"--engine={name}"] for name in ENGINES}
    engines["All engines"] = []
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(rounds):
        times["DuckDB, one bound"].append(duckdb_query(FORMS[0], trace)[0])
        for name, flags in engines.items():
            times[name].append(timed([*words, *flags], 1)[0])
    duckdb = statistics.median(times["DuckDB, one bound"])
    print("\n| `tune` | Seconds | Times DuckDB's time |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {statistics.median(seconds):.2f} | {statistics.median(seconds) / duckdb:.2f} |")


def partitioned(partitions: int) -> Path:
    """Each partition sends 10,000 events at random times within 10,000 s, with lognormal delays."""
    import duckdb

    path = WORK / f"{partitions}-partitions.csv"
    if not path.exists():
        normal = "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())"
        events = f"range({partitions * 10_000}) numbers(number)"
        sent = f"SELECT (random() * 1e7)::BIGINT AS event_time, number % {partitions} AS source FROM {events}"
        arrived = f"SELECT *, event_time + exp(5.5 + {normal})::BIGINT AS arrival_time FROM ({sent})"
        duckdb.sql(f"SET threads = 1; SELECT setseed(0); COPY ({arrived} ORDER BY arrival_time) TO '{path}'")
    return path


def compare_partitions(rounds: int) -> None:
    print("\n| `tune` | 100 partitions, s | 1,000 partitions, s | Times as long |\n|---|---|---|---|")
    for engine in ENGINES:
        flags = ["--unit=ms", "--window=10s", f"--engine={engine}"]
        pairs = [[timed(["tune", partitioned(count), *flags], 1)[0] for count in (100, 1000)] for _ in range(rounds)]
        few, many = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"| `--engine {engine}` | {few:.2f} | {many:.2f} | {many / few:.1f} |")


def compare_engines(rounds: int, skips_large: bool) -> None:
    bench = ["cargo", "bench", "-q", "--bench", "loop"]
    output(*bench, "--no-run", cores=len(CORES))
    trace = data(EVENTS)

    loops = [scenario("loop", trace, [WATERMARK, *OTHERS]), scenario("numbered", numbered(trace), NUMBERED)]
    sweep = "kind = 'watermark', bound = { from = '4ms', to = '4s', steps = 1000 }"
    commands = {
        "one": (scenario("one", trace, [WATERMARK]), 1),
        "thousand": (scenario("thousand", trace, [sweep]), 1),
        "alone": (scenario("adaptive", trace, ADAPTIVE), 1),
        "shared": (scenario("adaptive", trace, ADAPTIVE), 2),
    }
    if not skips_large:
        commands["large"] = (scenario("large", data(10 * EVENTS), [WATERMARK]), 1)

    # The programs take turns, because the speed of a shared machine drifts.
    times: dict[str, list[float]] = defaultdict(list)
    memory = 0.0
    for _ in range(rounds):
        lines = output(sys.executable, TOOLS / "bench_flink.py", trace, LOOPS, *FLINK).splitlines()
        flink = {line.split()[1]: peer(line) for line in lines if line.startswith("flink ")}
        ours = [json.loads(line) for path in loops for line in output(*bench, "--", path, LOOPS).splitlines()]
        seconds, answer = duckdb_query(FORMS[0], trace)
        assert answer == flink["memory-chained-perevent"][1] == ours[0]["answer"], "the three answers differ"
        times["duckdb"].append(seconds)
        for variant, (seconds, _answer) in flink.items():
            times[f"Flink, {variant.removeprefix('memory-')}"].append(seconds)
        for row in ours:
            times[f"`{row['setting']}`"].append(row["seconds"])
        for name, (path, threads) in commands.items():
            seconds, peak = command(path, threads)
            times[name].append(seconds)
            memory = max(memory, peak)
        check_scores(commands["one"][0], answer)
        check_scores(commands["thousand"][0], answer)
    report({name: statistics.median(seconds) for name, seconds in times.items()}, memory, answer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5, help="how many turns each program gets")
    parser.add_argument("--skip-large", action="store_true", help="leave out the 100 million events")
    parser.add_argument("--only", choices=["engines", "formats", "tune"], help="measure only this part")
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    output("cargo", "build", "-q", "--release", cores=len(CORES))
    if options.only in (None, "engines"):
        compare_engines(options.rounds, options.skip_large)
    if options.only in (None, "formats"):
        compare_formats(options.rounds)
    if options.only in (None, "tune"):
        compare_tuning(options.rounds)
        compare_partitions(options.rounds)


if __name__ == "__main__":
    main()
