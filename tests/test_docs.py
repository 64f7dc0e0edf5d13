"""The docs' examples run, and the exercises have the answers that the docs give."""

import ast
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from docs.refresh import sample

from .running import LESSONS, ROOT, Run

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/README.md"]
EXAMPLES = [
    pytest.param(kind, code, id=f"{page.stem}-{i}")
    for page in PAGES
    for i, (kind, code) in enumerate(
        re.findall(r"(?s)```(python|sh)\n(.*?)```", page.read_text("utf-8"))
    )
    if kind == "python" or code.startswith(".venv/bin/python 0")
]


@pytest.mark.parametrize(("kind", "code"), EXAMPLES)
def test_example_runs(kind, code, tmp_path):
    for source in ROOT.glob("*.py"):
        shutil.copy(source, tmp_path)
    for folder in ("support", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "example.py").write_text(code, "utf-8")
    arguments = ["example.py"] if kind == "python" else shlex.split(code)[1:]
    done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    # The example in data/README.md writes this file, and must give the same one.
    assert (tmp_path / "data/reservoir.csv").read_text() == (
        ROOT / "data/reservoir.csv"
    ).read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_readme_shows_real_output_and_the_lessons_questions():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert sample(Run(1).out) in readme
    for path in LESSONS.values():
        assert path.read_text("utf-8").splitlines()[0].strip('"') in readme


def exercise(lesson, number):
    """Run a lesson with the edit that docs/exercises.md gives, which its docstring must ask for."""
    section = (ROOT / "docs/exercises.md").read_text("utf-8").split("## Lesson")[lesson]
    [line] = re.findall(rf"(?m)^{number}\. .*", section)
    edits = dict(re.findall(r"`([A-Z_]+) = (.*?)`", line))
    docstring = ast.get_docstring(ast.parse(LESSONS[lesson].read_text("utf-8")))
    [question] = re.findall(rf"(?m)^{number}\. .*", docstring)
    assert edits and all(f"{name} = {value}" in question for name, value in edits.items())
    return Run(lesson, **edits)


def test_lesson_01_answers():
    true = exercise(1, 1)["degree_true"]
    assert true["total"].argmin() == 5 and round(true["variance"][9], 3) == 0.003
    assert "k = 1, 3, 5, 7, 9 adds variance" in exercise(1, 2).text
    true = exercise(1, 3)["degree_true"]
    assert_allclose([true["bias2"], true["variance"]], [[0.5, 0.2067], [0.25, 1.676]], 0.05)
    run = exercise(1, 4)
    assert run["my_models"]["train"] == 0
    assert_allclose(
        [*run["my_models"]["total"], run["degree"]["total"][3]], [0.19, 0.11], atol=0.005
    )


def test_lesson_02_answers():
    assert re.findall(r"Diagnosis: (.*?)\.", exercise(2, 1).text)[1] == "neither"
    errors = exercise(2, 2)["learning_polynomial"].at(m=12)
    assert errors["train"] < 1e-12 and errors["validation"] > 1e6
    run = exercise(2, 3)
    assert run["final"]["lambda"] == 100
    assert re.findall(r"Diagnosis: (.*?)\.", run.text)[2] == "high bias"


def test_lesson_03_answers():
    table = exercise(3, 1)["degrees"]
    assert_allclose(table["kfold"], table["loo"], 1e-10)
    assert_allclose(*exercise(3, 2)["selection"]["median"][:2])
    before, after = (run["selection"]["median"] for run in (Run(3), exercise(3, 3)))
    assert 1 - before[0] / before[2] > 0.1 and 0 < 1 - after[0] / after[2] < 0.02


def test_lesson_04_answers():
    first = exercise(4, 1)["running_mean"].at(sets=20)
    assert first["mean"] == pytest.approx(first["true"], rel=0.1)
    table = exercise(4, 2)["running_mean"]
    assert np.isinf(table["true"]).all() and np.isfinite(table["mean"]).all()
    assert np.isfinite(list(exercise(4, 3)["true_by_size"].values())).all()


def test_lesson_05_answers():
    run = exercise(5, 1)
    assert (np.diff(run["descent_sizes"]["risk"]) <= 0).all()
    assert run["descent_features"].at(p=20)["exact_risk"] == np.inf
    table = exercise(5, 2)["descent_sizes"]
    assert table["n"][table["risk"].argmax()] == 20
    table = exercise(5, 3)["descent_features"]
    assert table["p"][table["exact_risk"].argmin()] == 4
