"""The notebooks: both editions of each run, their prose holds, and their solutions are right."""

import json
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"
sys.path.insert(0, str(FOLDER))
from course.checks import EXERCISES, exercises_of  # noqa: E402
from course.lessons import LESSONS  # noqa: E402
from course.teaching import edition, marking  # noqa: E402

OTHER_SEED = 4_000_020_417

# What each lesson's prose says of its runs. These are executed just before its exercises.
CLAIMS = {
    1: """
s = results.summary.set_index("setting")
second = s.loc["timeout wait=1s"]
assert second.out_of_order > second.events / 2
assert 0.005 < second.dropped / second.events < 0.015 and second.first_exact < 2 / 3
assert s.first_exact["processing-time"] < 0.1 and s.dropped["processing-time"] == 0
assert "result: 0 to 10 s = 11, but the truth is 43" in " ".join(steps.text.split())
""",
    2: """
buffer, mark = (results.summary.query("kind == @kind").reset_index() for kind in ("k-slack", "watermark"))
assert (buffer.first_error - mark.first_error).abs().max() < 0.01
assert (buffer.peak_state >= 200 * buffer.slack_s).all() and mark.peak_state.max() < 10
patient, idle = stalled.summary.latency_p99_s
assert 110 < patient < 125 and idle < 32
unguarded, guarded = future.summary.itertuples()
assert 11_500 < unguarded.events < 12_500 and 0.45 < unguarded.dropped / unguarded.events < 0.55 > guarded.dropped
""",
    3: """
mark, early = (results.summary.query("kind == @kind").reset_index() for kind in ("watermark", "speculation"))
assert (mark.first_error == early.first_error).all() and (early.final_error == 0).all()
assert early.revisions[0] > 2000
assert final.values.tolist() == [[11, 84, 128], [43, 84, 128], [43, 84, 128], [11, 116, 128]]
free, horizon, throttle = limited.summary.itertuples()
assert horizon.final_exact < 1 == throttle.final_exact and horizon.peak_state < free.peak_state
assert throttle.revisions < free.revisions and throttle.settle_mean_s > free.settle_mean_s
assert "correction at 27 s: 0 to 10 s = 43" in queued.text and "waited 3 s" in queued.text.partition("#8")[2]
mark, swamped, throttled, paced = loaded.summary.itertuples()
assert 4700 < free.revisions < 5500 and abs(swamped.load - (free.revisions + 300) * 0.1 / 300) < 0.03
assert swamped.latency_mean_s > 20 * mark.latency_mean_s and throttled.load < paced.load < 0.8
assert throttled.latency_mean_s < paced.latency_mean_s < mark.latency_mean_s
assert paced.first_error < throttled.first_error and paced.final_exact == throttled.final_exact == 1
""",
    4: """
plain, scaled = results.summary.first_error.values.reshape(2, -1)
assert (scaled[:3] < plain[:3] / 2).all() and results.summary.hindsight_error_gap[6] < 0
plain, scaled = misled.summary.first_error.values.reshape(2, -1)
assert (scaled[:5] > plain[:5]).all()
exact, few, some, many = binned.summary.itertuples()
assert exact.first_error < many.first_error < some.first_error < 0.01 < few.first_error
assert some.peak_state < exact.peak_state / 100
taught = straggler.run(small, trace=regular, handlers=[{"kind": "histogram", "wait": "1s"}], detail=True)
assert taught.emissions.value[[0, 3]].tolist() == [3, 4]
assert eight.windows.first_low.isna().tolist() == [True] * 3 + [False] * 5 and eight.summary.coverage[0] == 4 / 5
assert eight.windows[["first_value", "first_low", "first_high", "truth"]].values[-1].tolist() == [7, 6, 8, 11]
drawn = straggler.run(small, trace=varying, handlers=[estimator]).windows.iloc[5]
assert drawn.truth - drawn.first_value == 1 and drawn.first_low < 6 and drawn.first_high > 8
s = intervals.summary.assign(width=lambda rows: rows.setting.map(width))
assert (s.coverage - s.confidence).between(-0.02, 0.15).all() and s.coverage.mean() > s.confidence.mean()
widths = s.pivot(index="wait_s", columns="confidence", values="width").values
assert (widths[:, :-1] < widths[:, 1:]).all() and (widths[1] < widths[0]).all()
assert misled.summary.coverage.max() < 0.1
""",
    5: """
assert results.summary.first_within.iloc[-1] > 0.95
s = results.summary.iloc[:-1].set_index("kind")
fixed = s.loc["timeout"].query("first_within >= 0.95").latency_mean_s.min()
assert abs(s.first_within["quality"] - 0.95) < 0.02 and s.latency_mean_s["quality"] < 0.6 * fixed
assert s.latency_mean_s.idxmax() == "mp-k-slack" and s.first_within["mp-k-slack"] > 0.98
tuned = best.latency_mean_s.drop("timeout")
assert len(tuned) == 3 and tuned.max() < 1.2 * tuned.min() and tuned.max() < 0.6 * best.latency_mean_s["timeout"]
assert s.latency_mean_s["quality"] < 1.2 * tuned.min()
s = calm.summary.set_index("kind")
assert s.loc["timeout"].query("first_within >= 0.94").latency_mean_s.min() < 1.2 * s.latency_mean_s["quality"]
assert numbered.summary.latency_mean_s.iloc[-1] < s.latency_mean_s["quality"]
assert s.peak_state["quality"] > 10 * s.peak_state["timeout"].max()
""",
    6: """
story = straggler.run(course.story("five-families")).windows.query("start_ns == 60e9").set_index("setting")
buffer, mark, early, estimate, steered = story.itertuples()
assert buffer.first_value == steered.first_value == early.final_value == 55 and mark.final_value == 55 - 6 - 4
assert early.first_at_ns == story.first_at_ns.min() and early.correction_count == 3
assert 0 < abs(estimate.first_value - 55) < 3 and abs(estimate.first_at_ns - mark.first_at_ns) < 0.5e9
assert min(buffer.first_at_ns, steered.first_at_ns) > max(mark.first_at_ns, estimate.first_at_ns)
s = results.summary.query("first_within >= 0.95 or kind in ('speculation', 'quality')")
s = s.sort_values("latency_mean_s").groupby("kind").first()
assert len(s) == 5 and s.peak_state.idxmax() == "quality" and s.peak_state.idxmin() == "watermark"
assert list(s.index[s.revisions > 0]) == ["speculation"] == [s.latency_mean_s.idxmin()]
assert s.first_error["quality"] > s.first_error["watermark"]
latency = s.latency_mean_s
assert latency["quality"] < latency["histogram"] and 0.5 < latency["watermark"] - latency["histogram"] < 1.5
assert abs(latency["k-slack"] - latency["watermark"]) < 0.1 and s.peak_state["k-slack"] > 200 * 5
assert list(s.index[s.final_error == 0]) == ["speculation"] == list(s.index[s.first_within < 0.95])
numbered = course.emissions(straggler.run(small, trace=sales, handlers=[{"kind": "sequence"}], detail=True))
assert numbered.iloc[0].tolist() == [18, "result", 0, 10, 43]
stuck, giving_up = gaps.summary.flushed
assert stuck > 220 and giving_up < 10
mark, beat = quiet.summary.itertuples()
assert mark.first_exact == beat.first_exact == 1 and 25 < mark.latency_mean_s < 150 and beat.latency_mean_s < 1.5
assert reordered.summary.first_exact[0] < 0.95 < reordered.summary.first_exact[1]
""",
    7: """
three = straggler.run(course.story("lessons/2-three-events")).windows
assert three.final_value.fillna(0).tolist() == [0, 30, 15, 30]
work, saved = swept.summary.work, -swept.summary.dropped.diff() / swept.summary.lookback_s.diff()
assert 4 < work[2] / work[0] < 5 and work[3] > 3 * work[2] and saved[1] > saved[2] > saved[3]
assert files.final_value.fillna(0).tolist() == [3, 0, 0, 192, 768] + [3, 12, 0, 192, 768] + [3, 12, 48, 192, 768]
assert control.received.tolist() == [True, True, False, True, True]
assert [each.amount.sum() for each in tables.values()] == [1167, 975] and merged.loc["apples"].tolist() == [11, 12]
assert counts.warehouse.tolist() == [2, 2, 0, 4, 2] and table.amount.sum() == 1023
""",
    8: """
assert by_day.values.tolist() == [[340, 500, 0], [300, 540, 0], [300, 540, 0], [0, 0, 840]]
again = course.emissions(revenue, clock="%a %H:%M").query("start == 'Tue 00:00' and kind != 'result'")
assert again[["at", "value"]].T.to_dict("list") == {"restate": ["Wed 00:14", 340], "quarantine": ["Thu 00:00", 340]}
assert revenue.windows.final_value.tolist() == [300, 540, 300, 500, 340, 500, 340, 500, 300, 540]
assert revenue.summary[["dropped", "corrected", "quarantined", "forwarded"]].sum(axis=1).tolist() == [0, 1, 1, 1, 1]
assert revised.emissions.value.tolist() == [30, 35, 41, 48] and row.correction_count.item() == 3
assert row.last_corrected.item() == pd.Timestamp("2024-03-04 09:04")
assert rolled.values.tolist() == [[52, 34], [26, 26]]
assert bars.iloc[:, 2:].values.tolist() == [[100, 103, 99, 101, volume] for volume in (600, 600, 1100)]
assert signs.correction_rate[0] < 0.05 and signs.correction_rate[50] > 0.6 and (signs.final_exact == 1).all()
assert signs.latency_s.max() - signs.latency_s.min() < 0.5
""",
    9: """
assert matches.loc["speculation", ["at", "kind", "end"]].values.tolist() == [
    [5, "result", 4], [6, "retraction", 4], [6, "result", 3]
]
assert "no buffer" not in matches.index and matches.end["buffer"] == 3 and matches["at"]["buffer"] > 6
hasty, early, patient = (patterns.loc[name] for name in ("k-slack slack=0s", "speculation wait=0s", "k-slack slack=1s"))
assert early.missing == 0 and 200 < early.spurious < 2000 and early.final_exact == 1
assert min(hasty.missing, hasty.spurious) > 200 and patient.missing + patient.spurious < 5
assert 1 < patient.latency_mean_s < 1.3
told = [["result", 0, 14], ["result", 20, 33], ["retraction", 0, 14], ["retraction", 20, 33], ["result", 0, 33]]
early_ones = sessions.query("start < 40")[["kind", "start", "end"]]
assert early_ones.loc["correct"].values.tolist() == told and early_ones.loc["drop"].values.tolist() == told[:2]
assert pairs[["at", "key"]].values.tolist() == [[9, "Ann"], [9, "Ann"], [28, "Bob"]]
mark, buffer = (joined.summary.query("kind == @kind") for kind in ("watermark", "k-slack"))
assert mark.recall.is_monotonic_increasing and mark.peak_state.is_monotonic_increasing
assert mark.latency_mean_s.max() < 12 and (buffer.latency_mean_s > buffer.slack_s).all()
""",
    10: """
assert delays.p50["kiosk"] < 0 and abs(ahead - 4) < 0.05
assert 2 < untreated["bound_s"] - tuned["bound_s"] < 5 and apart["bound_s"] < untreated["bound_s"] - 2
assert "WATERMARK FOR" in tuned["engines"]["flink_sql"]["configuration"]
""",
    11: """
def error_at_2s(kind):
    curve = results.summary.query("kind == @kind").set_index("latency_mean_s").first_error
    return curve.reindex(curve.index.union([2.0])).interpolate("index")[2.0]
assert error_at_2s("smoothed") < error_at_2s("timeout") / 2
assert 0.5 < error_at_2s("smoothed") / error_at_2s("percentile") < 2
assert lost[0] > 0 == lost[1] and verdict.startswith("Caught")
""",
}


def read(path):
    return nbformat.read(path, as_version=4)


def execute(lesson, folder, setup, then=()):
    """Runs a notebook with other settings in its first code cell, with its claims, and with more cells at its end."""
    notebook = read(folder / f"{LESSONS[lesson]}.ipynb")
    (first,) = (cell for cell in notebook.cells if re.search(r"^SEED = 1$", cell.source, re.MULTILINE))
    first.source += f"\n{setup}"
    (place,) = (place for place, cell in enumerate(notebook.cells) if cell.source.startswith("## Exercises"))
    notebook.cells.insert(place, nbformat.v4.new_code_cell(CLAIMS[lesson]))
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in then]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []
    return notebook


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def printed(notebook):
    return "".join(output.get("text", "") for output in outputs(notebook))


def verdicts(notebook):
    return re.findall(r"^Exercise (\d+\.\d): (not answered yet|right|wrong)\.", printed(notebook), re.MULTILINE)


def each_exercise(lesson, *rounds):
    return [(exercise, verdict) for verdict in rounds for exercise in exercises_of(lesson)]


@pytest.fixture(scope="module")
def copied_edition(tmp_path_factory):
    made = tmp_path_factory.mktemp("students") / "made"
    edition.write(made)
    return made.rename(made.with_name("my course"))


def test_the_lessons_are_the_notebooks_and_the_course_page_links_each():
    assert sorted(path.stem for path in FOLDER.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts) == list(
        LESSONS.values()
    )
    page = (FOLDER / "README.md").read_text(encoding="utf-8")
    for lesson, name in LESSONS.items():
        cells = read(FOLDER / f"{name}.ipynb").cells
        assert f"[{cells[0].source.splitlines()[0].removeprefix('# ')}]({name}.ipynb)" in page
        prose = "\n".join(cell.source for cell in cells)
        assert re.findall(r"^### Exercise (\S+)", prose, re.MULTILINE) == exercises_of(lesson)
        earning = [exercise for exercise in exercises_of(lesson) if EXERCISES[exercise].on_stream]
        said = re.search(r"^Exercises? (.*) earns? a mark", prose, re.MULTILINE)
        assert (re.findall(r"\d+\.\d", said[1]) if said else []) == earning
        assert all(f"| {exercise} |" in page for exercise in earning)
        assert (f"playground.html#view=lessons&lesson={name})" in prose) == (lesson <= 9)


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_full_edition_runs_its_prose_holds_and_its_solutions_are_right(lesson):
    assert verdicts(execute(lesson, FOLDER, "")) == each_exercise(lesson, "not answered yet", "right")


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_student_edition_runs_elsewhere_on_another_seed_and_is_handed_in(copied_edition, lesson):
    cells = [cell for cell in read(FOLDER / f"{LESSONS[lesson]}.ipynb").cells if cell.cell_type == "code"]
    nonsense = [cell.source.replace("answer = None", "answer = -1") for cell in cells if "answer = None" in cell.source]
    solutions = [cell.source for cell in cells if "solution" in cell.metadata.get("tags", [])]
    then = [*nonsense, *solutions, f"course.hand_in({lesson}, STUDENT, SEED)"]
    notebook = execute(lesson, copied_edition, f"STUDENT, SEED = 'Ada', {OTHER_SEED}", then)
    assert verdicts(notebook) == each_exercise(lesson, "not answered yet", "wrong", "right")
    revealed = [cell.outputs[0].data["text/markdown"] for cell in notebook.cells if "course.reveal" in cell.source]
    full = read(FOLDER / f"{LESSONS[lesson]}.ipynb").cells
    assert revealed == [cell.source for cell in full if "answer" in cell.metadata.get("tags", [])]

    nbformat.write(notebook, copied_edition / "saved.ipynb")
    saved = marking.mark(copied_edition / "saved.ipynb", "any secret")
    assert (saved.student, saved.seed) == ("Ada", OTHER_SEED)
    assert [verdict.removeprefix("practice: ") for verdict in saved.verdicts] == ["right"] * len(exercises_of(lesson))
    file = json.loads((copied_edition / f"lesson-{lesson:02}-{OTHER_SEED}.json").read_text())
    assert file in outputs(notebook)[-1].data.values()


@pytest.mark.parametrize("lesson", LESSONS)
def test_stored_outputs_are_complete_and_hold_no_path_or_timing(lesson):
    notebook = read(FOLDER / f"{LESSONS[lesson]}.ipynb")
    assert verdicts(notebook) == each_exercise(lesson, "not answered yet", "right")
    assert not any("execution" in cell.metadata for cell in notebook.cells)
    for output in outputs(notebook):
        assert output.output_type != "error" and output.get("name") != "stderr"
        text = output.get("text") or output.data["text/plain"]
        assert not re.search(r"(?<!\w)/\w+/\w|[A-Z]:\\", text)


def test_an_error_in_a_handler_shows_its_line_in_a_notebook():
    handler = """class Mine(straggler.Handler):
    def on_event(self, event, operator):
        operator.pass_on(event)
        operator.advance(event.time - {})

course.check("11.3", Mine, 1)"""
    # The first fault is raised by Python, and the second by the simulator.
    sources = ["import course, straggler", handler.format("self.bund"), handler.format("0.5")]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, resources={"metadata": {"path": FOLDER}}).execute()
    assert [line for line in printed(notebook).splitlines() if not line.startswith("Exercise 11.3: wrong.")] == [
        "  In `on_event`, line 4: operator.advance(event.time - self.bund)",
        "  In `on_event`, line 4: operator.advance(event.time - 0.5)",
    ]
