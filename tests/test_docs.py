"""The docs' examples run, and the exercises have the answers that the docs give."""

import ast
import re
import shlex
import shutil
import subprocess
import sys

import pytest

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
    for folder in ("bias_variance_lessons", "observations", "plots", "data"):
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


@pytest.mark.parametrize("number", LESSONS)
def test_each_answer_makes_the_edit_that_its_question_asks_for(number):
    """The lessons' own tests check what the answers say."""
    section = (ROOT / "docs/exercises.md").read_text("utf-8").split("## Lesson")[number + 1]
    docstring = ast.get_docstring(ast.parse(LESSONS[number].read_text("utf-8")))
    questions, answers = (re.split(r"(?m)^\d\. ", text)[1:] for text in (docstring, section))
    assert f"answers/lesson_{number:02}.py" in answers[-1]
    for question, answer in zip(questions, answers, strict=True):
        for edit in re.findall(r"`([A-Z_]+ = [^`…]*)`", answer):
            assert edit in question


def test_the_manual_lists_every_export():
    page = (ROOT / "docs/options.md").read_text("utf-8")
    for number in LESSONS:
        [row] = re.findall(rf"(?m)^\| {number:02} \|.*", page)
        assert set(re.findall(r"`(\w+)`", row)) - {"my_models"} == set(Run(number).tables)
