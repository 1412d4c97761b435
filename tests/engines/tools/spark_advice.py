"""The Spark driver of check_advice.py."""

from collections.abc import Sequence
from typing import Any

from advice_cases import read_rows
from cases import Job
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StructType
from spark_record import Feed, session

# The default of `tune --trigger`.
TRIGGER_MS = 1000
AGGREGATE_GOES_HERE = "# After events.groupBy(windows, ...) and the aggregate:"


def replay(spark: SparkSession, job: Job) -> list[int]:
    conf, rows, out = job
    feed = Feed(out, [(row.arrived, row.payload) for row in read_rows(rows)], TRIGGER_MS, "paced")
    schema: Any = DataType.fromDDL(conf["type"])
    for step in reversed(conf["path"]):
        schema = StructType().add(step, schema)
    reader = spark.readStream.schema(schema.add("n", "long").add("k", "string")).option("maxFilesPerTrigger", 1)
    names: dict[str, Any] = {"F": F, "events": reader.json(feed.path)}
    before, after = conf["configuration"].split(AGGREGATE_GOES_HERE)
    exec(before, names)
    names["results"] = names["events"].groupBy(names["windows"], "k").agg(F.collect_list("n").alias("numbers"))
    exec(after, names)
    taken: list[int] = []
    writer = names["writer"].option("checkpointLocation", str(out / "checkpoint"))
    query = writer.foreachBatch(
        lambda batch, _: taken.extend(n for row in batch.collect() for n in row.numbers)
    ).start()
    try:
        feed.play(query)
    finally:
        query.stop()
    return taken


def record_all(jobs: Sequence[Job]) -> str:
    """Run the jobs in one session, and give Spark's version."""
    spark = session()
    # Not UTC, so that text which leans on the session's zone gives itself away.
    spark.conf.set("spark.sql.session.timeZone", "Asia/Kathmandu")
    try:
        for job in jobs:
            try:
                (job.out / "taken.txt").write_text(" ".join(map(str, replay(spark, job))))
            except (PySparkException, SyntaxError) as error:
                (job.out / "refused.txt").write_text(str(error))
        return spark.version
    finally:
        spark.stop()
