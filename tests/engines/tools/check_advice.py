#!/usr/bin/env python3
"""Paste what `straggler tune` prints into the real engines, and check that they lose as many events as it says.

Needs what record.py needs, and kcat. Exits with 1 if a count differs or an engine refuses the text.
"""

import argparse
import contextlib
import fnmatch
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import advice_cases
import kafka_broker
import record
from advice_cases import CASES, ON_KAFKA, SPELLINGS, STREAMING, Case, Row
from cases import Job
from record import Engine

# Loose enough for the advice, with its margin, to lose something in every case.
LOSS = "10%"
# A driver is given rows.jsonl and the printed text. It writes taken.txt, which has an event's number once for each
# window that counted it, or else refused.txt.
ENGINES = {
    "flink": Engine("java_advice", "flink"),
    "flink-sql": Engine("java_advice", "flink"),
    "kafka-streams": Engine("java_advice", None),
    "spark": Engine("spark_advice", "spark"),
    "dbt": Engine("dbt_advice", "dbt"),
    "cursor": Engine("cursor_advice", "dlt"),
    "dlt": Engine("cursor_advice", "dlt"),
}


class Export(NamedTuple):
    """A trace as `tune` is given it, and as the engine is."""

    arguments: list[str]
    rows: list[Row]


class Trial(NamedTuple):
    case: Case
    job: Job
    predicted: int


def new_folder(scratch: str) -> Path:
    """An empty folder, whose name will do for a topic."""
    return Path(tempfile.mkdtemp(prefix="case", dir=scratch))


def dump(broker: str, case: Case, folder: Path) -> Export:
    kafka_broker.dump(broker, folder.name, path := folder / "dump.jsonl")
    return Export([str(path), *advice_cases.dump_flags(case)], advice_cases.read_dump(case, path))


def table(case: Case, seed: int, folder: Path) -> Export:
    rows = advice_cases.generate(case, seed)
    return Export(advice_cases.write_table(folder, case, rows), rows)


def prepare(straggler: str, engine: str, case: Case, export: Export, broker: str | None, folder: Path) -> Trial:
    name = "cursor" if engine == "dlt" else engine
    flags = [*SPELLINGS[case.spelling].flags, *shlex.split(case.query), "--loss", LOSS, "--engine", name]
    done = subprocess.run([straggler, "tune", *export.arguments, *flags, "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{engine} {case.name}: {done.stderr}")
    advice = json.loads(done.stdout)["engines"][name.replace("-", "_")]
    setting = advice["current"] or advice
    if setting["configuration"] is None:
        sys.exit(f"{engine} {case.name}: tune printed no configuration: {advice['verdict']}")
    predicted = setting["earlier"]["lost"] + setting["held_out"]["lost"]
    if predicted == 0:
        sys.exit(f"{engine} {case.name}: nothing is lost, so any longer bound would pass too. Try another --seed")
    if engine.startswith("flink") and case.has_silences and setting["idle_s"] is None:
        sys.exit(f"{engine} {case.name}: tune chose no idle timeout, which this case is for. Try another --seed")
    closing = advice_cases.closing(case, export.rows) if engine in STREAMING else []
    advice_cases.write_rows(folder / "rows.jsonl", export.rows + closing)
    conf = {
        "engine": engine,
        "configuration": setting["configuration"],
        "batch_size": advice.get("batch_size"),
        "every": advice_cases.duration(case, "--every"),
        "run_offset": advice_cases.duration(case, "--run-offset"),
        "path": case.path,
        "type": SPELLINGS[case.spelling].type,
        "is_keyed": case.keys > 1,
        "regroups": case.regroups,
        "is_live": case.is_live,
        "broker": broker,
    }
    return Trial(case, Job(conf, folder / "rows.jsonl", folder), predicted)


def judge(trial: Trial, version: str) -> bool:
    """Print the trial's row of the table, and tell whether the engine did as predicted."""
    case, job, predicted = trial
    refusal = job.out / "refused.txt"
    lost: int | str
    if refusal.exists():
        lost, verdict = "", "REFUSED"
    else:
        taken = Counter(map(int, (job.out / "taken.txt").read_text().split()))
        lost = sum(taken[number] < case.windows_each for number in range(case.events))
        fewer, more = case.leeway
        verdict = "same" if lost == predicted else "allowed" if -fewer <= lost - predicted <= more else "DIFFERENT"
        if any(taken[number] > case.windows_each for number in range(case.events)):
            verdict = "COUNTED TWICE"
    print(f"| {job.conf['engine']} {version} | {case.name} | {case.events} | {predicted} | {lost} | {verdict} |")
    sys.stdout.flush()
    if verdict.isupper():
        print(job.conf["configuration"], refusal.read_text() if refusal.exists() else "", sep="\n", file=sys.stderr)
    return verdict.islower()


def check(straggler: str, pairs: list[tuple[str, Case]], seed: int, scratch: str) -> bool:
    topics = {case: new_folder(scratch) for case in {case: None for engine, case in pairs if engine in ON_KAFKA}}
    for case, folder in topics.items():
        advice_cases.write_rows(folder / "rows.jsonl", advice_cases.generate(case, seed))
    files = [folder / "rows.jsonl" for folder in topics.values()]
    with kafka_broker.broker(files) if files else contextlib.nullcontext() as broker:
        dumps = {case: dump(broker, case, folder) for case, folder in topics.items()} if broker else {}
        # All are prepared before any engine starts, so that a fault of `tune` shows at once.
        by_engine: dict[str, list[Trial]] = {}
        for engine, case in pairs:
            folder = new_folder(scratch)
            export = dumps[case] if engine in ON_KAFKA else table(case, seed, folder)
            by_engine.setdefault(engine, []).append(prepare(straggler, engine, case, export, broker, folder))
        print("| Engine | Case | Events | Predicted | Lost | Verdict |\n|---|---|---|---|---|---|", flush=True)
        good = True
        for engine, trials in by_engine.items():
            try:
                version = record.run(ENGINES[engine], [trial.job for trial in trials])
            except subprocess.CalledProcessError:
                # The cause is on standard error already, and the other engines may still work.
                print("FAILED", engine, flush=True)
                good = False
                continue
            for trial in trials:
                good &= judge(trial, version)
        return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--straggler", default="straggler", help="the command to check (default: the one on PATH)")
    parser.add_argument("--engine", action="append", choices=ENGINES, help="may be repeated (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("cases", nargs="*", help="names of cases, or patterns such as 'time-*' (default: all)")
    args = parser.parse_args()
    if shutil.which(args.straggler) is None:
        parser.error(f"{args.straggler} is not a command. Build it, and give its path with --straggler")
    pairs = [(engine, case) for engine in ENGINES for case in CASES if engine in case.engines]
    pairs = [(engine, case) for engine, case in pairs if engine in (args.engine or ENGINES)]
    names = list(dict.fromkeys(case.name for _, case in pairs))
    wanted: set[str] = set()
    for pattern in args.cases or ["*"]:
        if not (found := fnmatch.filter(names, pattern)):
            parser.error(f"no case matches {pattern}. There are: {', '.join(names)}")
        wanted.update(found)
    pairs = [(engine, case) for engine, case in pairs if case.name in wanted]
    if shutil.which("kcat") is None and any(engine in ON_KAFKA for engine, _ in pairs):
        parser.error("Flink and Kafka Streams need kcat, which is not on PATH")
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if check(args.straggler, pairs, args.seed, scratch) else 1


if __name__ == "__main__":
    sys.exit(main())
