"""Fetch Kafka Streams with Maven and compile the Java drivers against it.

usage: kafka_java.py CLASS [ARGUMENT...]      runs one of them, such as KafkaCacheProbe
"""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import build_folder

HERE = Path(__file__).resolve().parent
# Named in full, because the version that a bare `dependency:` picks depends on the Maven installed.
GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"


@functools.cache
def classpath() -> str:
    """The jars of kafka-pom.xml and what they need."""
    with tempfile.TemporaryDirectory() as tmp:
        listing = Path(tmp) / "classpath"
        maven = ["mvn", "-q", "-B", "-f", str(HERE / "kafka-pom.xml"), GOAL, f"-Dmdep.outputFile={listing}"]
        # Callers read results from standard output, and Maven writes there even when quiet.
        subprocess.run(maven, check=True, stdout=sys.stderr)
        return listing.read_text().strip()


def java_command(*sources: str) -> list[str]:
    """Compile `sources` from this folder, and give the command that lacks only a class name and its arguments."""
    classes = build_folder() / "kafka-classes"
    classes.mkdir(parents=True, exist_ok=True)
    path = os.pathsep.join([str(classes), classpath()])
    javac = ["javac", "-proc:none", "-cp", path, "-sourcepath", str(HERE), "-d", str(classes)]
    subprocess.run([*javac, *(str(HERE / source) for source in sources)], check=True)
    return ["java", "-cp", path]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(subprocess.run([*java_command(f"{sys.argv[1]}.java"), *sys.argv[1:]]).returncode)
