"""A Kafka broker for check_advice.py, and dumps of its topics."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from kafka_java import java_command


@contextlib.contextmanager
def broker(files: Sequence[Path]) -> Iterator[str]:
    """The address of a new broker. It has the rows of each file in a topic that is named after the file's folder."""
    java = [*java_command("Broker.java"), "-Djava.net.preferIPv4Stack=true", "-XX:TieredStopAtLevel=1", "Broker"]
    with (
        tempfile.TemporaryDirectory() as home,
        # Leaving this closes the broker's input, which stops it, and waits for that.
        subprocess.Popen([*java, home, *files], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process,
    ):
        assert process.stdout
        yield process.stdout.readline().strip() or sys.exit("the Kafka broker did not start")


def dump(address: str, topic: str, path: Path) -> None:
    with path.open("wb") as file:
        subprocess.run(
            ["kcat", "-b", address, "-t", topic, "-C", "-J", "-e", "-q"], stdout=file, check=True, timeout=60
        )
