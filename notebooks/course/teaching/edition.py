"""The student edition: a folder that stands alone, with no outputs and no solutions."""

import json
import re
import shutil
import string
from pathlib import Path
from typing import Any

from ..lessons import EXPLANATIONS, FOLDER, LESSONS
from . import source
from .source import Cell

_README = """\
# Out-of-order events: the course

You need Python 3.10 or later, and JupyterLab. Install the `straggler` package as your lecturer says.
Then, in this folder:

```sh
jupyter lab
```

Start with lesson 1. Keep the folders `course` and `scenarios` beside the notebooks.

{lessons}

{playground}
"""
_HOSTED = "[The playground]({}) has lessons 1 to 9 without code."
_LOCAL = """\
The playground has lessons 1 to 9 without code. The first code cell of each shows a link to it.
You can also open `playground.html` from your file manager, but not from Jupyter's, where it cannot save."""

_PLAYGROUND_LINK = re.compile(r"\[([^]]+)\]\(\.\./docs/playground\.html#view=lessons&lesson=([\w-]+)\)\.")


def write(folder: Path, playground: str | None = None) -> None:
    """`playground` is the address of a hosted playground. By default the notebooks serve the folder's copy."""
    source.need_empty(folder)
    if any(folder.resolve().is_relative_to(copied) for copied in (FOLDER / "course", source.REPOSITORY / "scenarios")):
        raise ValueError(f"{folder} is inside a folder that goes into the edition. Name one elsewhere")
    shutil.copytree(FOLDER / "course", folder / "course", ignore=shutil.ignore_patterns("teaching", "__pycache__"))
    shutil.copy(source.PLAYGROUND, folder)
    for licence in source.REPOSITORY.glob("LICENSE-*"):
        shutil.copy(licence, folder)

    explanations: dict[str, str] = {}
    contents = []
    for lesson, name in LESSONS.items():
        notebook = source.read(lesson)
        _copy_scenarios(notebook["cells"], folder)
        notebook["cells"] = _student_cells(lesson, notebook["cells"], playground, explanations)
        _write_json(folder / f"{name}.ipynb", notebook)
        title = source.text(notebook["cells"][0]).splitlines()[0].removeprefix(f"# {lesson}. ")
        contents.append(f"{lesson}. [{title}]({name}.ipynb)")
    _write_json(folder / EXPLANATIONS, explanations)
    readme = _README.format(
        lessons="\n".join(contents), playground=_HOSTED.format(playground) if playground else _LOCAL
    )
    (folder / "README.md").write_text(readme, encoding="utf-8")


def _student_cells(lesson: int, cells: list[Cell], playground: str | None, explanations: dict[str, str]) -> list[Cell]:
    """The answer to each prediction moves to `explanations`, and a cell that fetches it takes its place."""
    kept, letters = [], iter(string.ascii_lowercase)
    for cell in cells if playground else _with_served_links(cells):
        if "solution" in source.tags(cell):
            continue
        kind, text = cell["cell_type"], source.text(cell)
        if kind == "markdown":
            text = text.replace("](../docs/playground.html", f"]({playground}").replace("](../scen", "](scen")
        if "answer" in source.tags(cell):
            name = f"{lesson}{next(letters)}"
            explanations[name] = text
            kind, text = "code", f'course.reveal("{name}")  # the answer to the prediction'
        unrun: Cell = {"execution_count": None, "outputs": []} if kind == "code" else {}
        kept.append({"cell_type": kind, "id": cell["id"], "metadata": {}, "source": text.splitlines(True)} | unrun)
    return kept


def _with_served_links(cells: list[Cell]) -> list[Cell]:
    """A link to the playground's file would be dead in Jupyter. So the next cell serves the page, and shows a link."""
    changed = [dict(cell) for cell in cells]
    for place, cell in reversed(list(enumerate(changed))):
        if link := _PLAYGROUND_LINK.search(source.text(cell)):
            cell["source"] = source.text(cell).replace(link[0], f"{link[1]}. Run the next cell to get a link to it.")
            call = f'course.playground("{link[2]}")'
            if place == 0:
                # The cell with the imports is the first to be run after a restart, and so revives the link.
                changed[1]["source"] = f"{source.text(changed[1])}\n\n{call}"
            else:
                changed.insert(place + 1, {"cell_type": "code", "id": link[2], "metadata": {}, "source": call})
    return changed


def _copy_scenarios(cells: list[Cell], folder: Path) -> None:
    """Copies the files that a lesson links. It links each one that it runs."""
    for path in re.findall(r"\]\(\.\./(scenarios/[^)]+\.toml)\)", "\n".join(map(source.text, cells))):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.REPOSITORY / path, folder / path)


def _write_json(path: Path, contents: dict[str, Any]) -> None:
    path.write_text(json.dumps(contents, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
