"""Lists what the installed Straggler promises, a line for each thing. A release keeps this list in tests/releases."""

import inspect
import json
import re
import subprocess
import tempfile
from pathlib import Path

import straggler

SCENARIO = Path(__file__).parents[2] / "tests/releases/0.2.0/every-query.toml"


def output(*words, folder=None):
    return subprocess.run(
        ["straggler", *map(str, words)], cwd=folder, capture_output=True, text=True, check=True
    ).stdout


def flags():
    for command in re.findall(r"^  (\w+)  ", output("--help"), re.MULTILINE):
        if command != "help":
            for flag, value in re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)( <)?", output(command, "--help"), re.MULTILINE):
                yield f"flag {command} {flag}{' VALUE' if value else ''}"


def signature(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD) else position
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"python {name}({place}: {parameter.name}{default})"
    required = [each for each in inspect.signature(function).parameters.values() if each.default is each.empty]
    yield f"python {name} has {len(required)} parameters without a default"


def python():
    for name in straggler.__all__:
        item = getattr(straggler, name)
        yield f"python {name}"
        if inspect.isfunction(item):
            yield from signature(name, item)
        elif inspect.isclass(item):
            for member, value in vars(item).items():
                if not member.startswith("_"):
                    yield f"python {name}.{member}"
                    yield from signature(f"{name}.{member}", value) if callable(value) else ()


def fields(name, value):
    yield f"field {name}"
    if isinstance(value, dict) and not name.endswith((".scenario", ".settings")):
        for key, inner in value.items():
            yield from fields(f"{name}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from fields(f"{name}[]", inner)


def files():
    with tempfile.TemporaryDirectory() as folder:
        output("run", SCENARIO, "--detail", "--out", "out", folder=folder)
        output("generate", SCENARIO, "--out", "trace.csv", folder=folder)
        for path in [*Path(folder, "out").iterdir(), Path(folder, "trace.csv")]:
            if path.suffix == ".csv":
                yield from (f"column {path.name} {name}" for name in path.read_text().partition("\n")[0].split(","))
            yield f"file {path.name}"
        yield from fields("manifest", json.loads(Path(folder, "out/manifest.json").read_text()))
        yield from fields("profile", json.loads(output("profile", "trace.csv", "--json", folder=folder)))
        tune = ["tune", "trace.csv", "--window", "1s", "--current", "1s", "--json"]
        yield from fields("tune", json.loads(output(*tune, folder=folder)))


def surface():
    return {*flags(), *python(), *files()}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
