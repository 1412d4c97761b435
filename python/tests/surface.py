"""Lists what the installed Straggler has and its docs show, a line for each. A release keeps that in tests/releases."""

import inspect
import json
import re
import subprocess
import tempfile
from pathlib import Path

import straggler

ROOT = Path(__file__).parents[2]
[SCENARIO] = ROOT.glob("tests/releases/*/every-query.toml")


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
        # With so loose a goal, there are lost events for an allowed lateness to win back.
        tune = ["tune", "trace.csv", "--window", "1s", "--loss", "20%", "--current", "1s", "--json"]
        yield from fields("tune", json.loads(output(*tune, folder=folder)))


def surface():
    return {*flags(), *python(), *files()}


def documented(lines, root=ROOT):
    """The lines whose last name stands as code in the user docs. A JSON field is kept where it first occurs."""
    pages = [
        root / "README.md",
        *(page for page in root.glob("docs/*.md") if page.stem not in ("maintaining", "engine")),
    ]
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", "\n".join(page.read_text() for page in pages), re.DOTALL))
    shown = {*re.findall(r"--[\w-]+|\w+", code), *re.findall(r"\w+\.\w+", code)}
    kept = {}
    for line in sorted(lines, key=lambda line: (line.count("."), line)):
        kind, _, rest = line.partition(" ")
        words = re.findall(r"[\w.-]+" if kind == "file" else r"[\w-]+", rest.removesuffix(" VALUE").partition(" = ")[0])
        if words[-1] in shown and words[-1] != "self" and not rest.startswith("manifest.sha256."):
            kept.setdefault((words[0], words[-1]) if kind == "field" else line, line)
    return sorted(kept.values())


if __name__ == "__main__":
    print("\n".join(documented(surface())))
