"""The Flink, Flink SQL and Kafka Streams driver of check_advice.py."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

import flink_java
import kafka_java
from cases import Job, Settings

# What the Flink drivers need of kafka-pom.xml.
FOR_FLINK = ("flink-connector-kafka", "kafka-clients", "jackson-")


def script(conf: Settings, topic: str) -> str:
    """A whole SQL script: the printed parts, each where its comment says that it goes."""
    parts = re.fullmatch(
        r"(.*)(-- In CREATE TABLE events.*)(-- In the query:.*)", conf["configuration"], flags=re.DOTALL
    )
    assert parts, "the comments that say where each part goes have changed"
    settings, in_table, in_query = parts.groups()
    asked_for = re.search(r"with the time column as a (\S+):", in_table)
    column = asked_for[1] if asked_for else conf["type"]
    for depth, step in reversed(list(enumerate(conf["path"]))):
        column = f"`{step.replace('`', '``')}` {column}"
        column = f"ROW<{column}>" if depth else column
    if conf["is_keyed"] and "For keys, add PARTITION BY after `events`" in in_query:
        in_query = in_query.replace("TABLE events", "TABLE events PARTITION BY k")
    keys = "k, " if conf["is_keyed"] else ""
    connector = (
        f" WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '{conf['broker']}', 'topic' = '{topic}',"
        " 'scan.startup.mode' = 'earliest-offset', 'format' = 'json')"
    )
    return (
        f"{settings}CREATE TABLE events (n BIGINT, k STRING, {column},\n{in_table})"
        f"{connector if conf['is_live'] else ''};\n"
        f"SELECT LISTAGG(CAST(n AS STRING), ' ')\n{in_query}\nGROUP BY {keys}window_start, window_end"
    )


def record_all(jobs: Sequence[Job]) -> str:
    """Run the jobs, which are all for one engine, in one JVM, and give the engine's version."""
    engine = jobs[0].conf["engine"]
    if engine == "kafka-streams":
        main_class, java = "KafkaAdvice", kafka_java.java_command("KafkaAdvice.java")
    else:
        main_class = "FlinkSqlAdvice" if engine == "flink-sql" else "FlinkAdvice"
        sources = ("Topic.java", "Pasted.java", "Replay.java", "Live.java", f"{main_class}.java")
        jars = [jar for jar in kafka_java.classpath().split(os.pathsep) if Path(jar).name.startswith(FOR_FLINK)]
        java = flink_java.java_command(*sources, sql=engine == "flink-sql", more_jars=jars)
    for conf, _, out in jobs:
        text = script(conf, out.name) if engine == "flink-sql" else conf["configuration"]
        setup = {"pasted": text, "broker": conf["broker"], "isLive": conf["is_live"], "regroups": conf["regroups"]}
        (out / "job.json").write_text(json.dumps(setup))
    command = [*java, "-XX:TieredStopAtLevel=1", main_class, *(str(job.out) for job in jobs)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[-1]
