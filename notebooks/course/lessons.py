"""The list of lessons, and the files that they draw on."""

import json
from pathlib import Path

LESSONS = {
    1: "01-two-clocks",
    2: "02-buffers-and-watermarks",
    3: "03-speculation-and-late-policies",
    4: "04-approximation",
    5: "05-quality-driven",
    6: "06-five-families",
    7: "07-batch-pipelines",
    8: "08-what-the-consumer-sees",
    9: "09-order-sensitive-queries",
    10: "10-tune-a-trace",
    11: "11-write-your-own-handler",
}

FOLDER = Path(__file__).resolve().parents[1]
"""Where the notebooks are."""

EXPLANATIONS = Path("course", "explanations.json")
"""Where the student edition keeps what its notebooks say after each prediction."""


def shipped(in_edition: str, in_repository: str) -> Path:
    """A file that the student edition has beside the notebooks, and the repository elsewhere."""
    for path in (FOLDER / in_edition, FOLDER.parent / in_repository):
        if path.is_file():
            return path
    raise ValueError(f"there is no {in_edition}. Check the name, and keep the course's files with the notebooks")


def story(name: str) -> Path:
    """The scenario file of that name, such as "lessons/3-late-file"."""
    path = f"scenarios/{name}.toml"
    return shipped(path, path)


class Explanation:
    """Text that shows as Markdown in a notebook."""

    def __init__(self, text: str) -> None:
        self.text = text

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text


def reveal(prediction: str) -> Explanation:
    """The answer to a prediction, such as "2b". The student edition calls this where the full one has the text."""
    path = FOLDER / EXPLANATIONS
    explanations = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    if prediction not in explanations:
        raise ValueError(f"there is no answer {prediction!r}. Use the `course` folder that came with this notebook")
    return Explanation(explanations[prediction])
