"""--save and --questions: each form says what the terminal says, and no file is lost."""

import contextlib
import io
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from PIL import Image

from bias_variance_lessons.output.latex_letters import escaped
from bias_variance_lessons.runner.options import notebook_arguments, parse_options

from .running import LESSONS, ROOT, Run, quick

SMALL = Path(__file__).with_name("small_lesson.py")
SUFFIXES = [".html", ".md", ".tex", ".ipynb"]
AWKWARD = r"1. [a]_b & 5% $x$ #{c} \input ~^ <i>|*--``` </pre>"


def small(*options, script=SMALL):
    """Run the small lesson, and return its exit status and what it printed."""
    out = io.StringIO()
    err = io.StringIO()
    status = 0
    with (
        mock.patch.object(sys, "argv", ["lesson", *map(str, options)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            runpy.run_path(str(script), run_name="__main__")
        except SystemExit as stop:
            status = stop.code
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


class Page(HTMLParser):
    """The text of each kind of element, and the images."""

    def __init__(self, html):
        super().__init__()
        self.texts = {}
        self.images = []
        self.open = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag == "img":
            self.images.append(dict(attributes)["src"])
        elif tag not in ("meta", "br", "col"):
            self.open.append(tag)
            self.texts.setdefault(tag, []).append("")

    def handle_endtag(self, tag):
        if tag in self.open:
            self.open.remove(tag)

    def handle_data(self, data):
        for tag in set(self.open):
            self.texts[tag][-1] += data

    def __getitem__(self, tag):
        return [text.strip() for text in self.texts.get(tag, [])]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_says_it_all(page):
    assert page["h1"] == ["How much does a <small> lesson say?"]
    assert page["h2"] == [f"1. About {AWKWARD}", "2. A figure", "Try this"]
    assert f"{AWKWARD} starts a paragraph." in page["p"]
    assert page["th"] == [AWKWARD, "the square", "cv"]
    assert page["td"] == [AWKWARD, "9", "7.7 ± 0.9", AWKWARD, "1600", "7.7 ± 0.9", "wild", "0", "∞"]
    assert "∞\u2003Too wild." in page["p"]
    assert page["li"] == [
        f"{AWKWARD} starts an observation.",
        "The largest is 1600.",
        "<i>one</i> & all",
        "two",
        "See it rise.",
        "Set SIZES = [1, 2]. What changes?",
        'Set NAME = "z".',
    ]
    assert f"f = {AWKWARD}\n    + 1" in page["pre"]
    assert not page["i"] and not page["em"] and not page["small"]


def test_the_page_says_it_all_and_needs_no_other_file():
    assert small("--save", "a.html", "--set", f"NAME={AWKWARD!r}").status == 0
    assert list(files()) == [Path("a.html")]
    page = Page(Path("a.html").read_text("utf-8"))
    assert_says_it_all(page)
    assert page["figcaption"] == [f"Figure 1. It shows {AWKWARD}."]
    [image] = page.images
    assert Image.open(io.BytesIO(b64decode(image.partition(",")[2]))).size == (1170, 676)


def test_the_page_shows_each_function_once_where_it_is_first_used():
    small("--save", "a.html", "--seed", 5, "--no-figures")
    listings = Page(Path("a.html").read_text("utf-8"))["details"]
    functions = [re.findall(r"def (\w+)", listing) for listing in listings]
    assert functions == [["square", "introduce"], ["demo_table"], ["draw", "demo_figure"]]
    assert "SEED = 5\n" in listings[0]
    assert "def square(size):\n    return size**2\n" in listings[0]


@pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed")
@pytest.mark.parametrize("dialect", ["gfm", "markdown-smart"])
def test_the_markdown_says_it_all(dialect):
    small("--save", "my notes/a b.md", "--set", f"NAME={AWKWARD!r}")
    command = ["pandoc", "--from", dialect, "--wrap=none", "my notes/a b.md"]
    page = Page(subprocess.check_output(command, encoding="utf-8"))
    assert_says_it_all(page)
    [image] = page.images
    Image.open(Path("my notes", image)).verify()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize(
    ("name", "language", "program"),
    [
        (AWKWARD + " αγ é θ₁²", "en", "pdflatex"),
        ("Цена τιμή", "en", "xelatex"),
        ("Цена 收入 " + AWKWARD, "zh", "xelatex"),
    ],
)
def test_the_latex_compiles_and_loses_no_letter(name, language, program):
    options = ["--set", f"NAME={name!r}", "--lang", language, "--format", "pdf"]
    assert program in small("--save", "50% #1.tex", *options).out
    Path("50% #1.tex").rename("a.tex")
    command = [program, "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-600:]
    assert "Missing character" not in Path("a.log").read_text(errors="replace")
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", "a.pdf", "-"], encoding="utf-8")
        assert "The largest is 1600." in text
        for word in re.findall(r"Цена|τιμή|收入|5%|\$x\$|#\{c\}", name):
            assert text.count(word) == 8  # heading, paragraph, head, 2 cells, bullet, code, caption


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("αγΩ", r"$\alpha$$\gamma$$\Omega$"),
        ("εφψω", r"$\varepsilon$$\varphi$$\psi$$\omega$"),
        ("θⱼ²", r"$\theta$\textsubscript{j}\textsuperscript{2}"),
        ("f̂ é", r"$\hat{f}$ é"),
        ("да 是", "<да> 是"),
    ],
)
def test_latex_letters(text, latex):
    assert escaped(text, "<{}>") == latex


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_homework_has_all_but_the_observations(suffix):
    printed = small("--questions", "--save", "a" + suffix).out
    for text in (printed, Path("a" + suffix).read_text("utf-8")):
        for kept in ("y starts a paragraph.", "1600", "It shows y.", "two", "What changes?"):
            assert kept in text
        for dropped in ("y starts an obs", "largest is 1600", "The squares grow", "exercises.md"):
            assert dropped not in text
    assert "See it rise" not in printed
    assert "See it rise" in small().out


def test_the_exercises_come_last():
    ending = '1. Set SIZES = [1, 2]. What changes?\n2. Set NAME = "z".\n'
    assert small("--no-figures", "--csv", "out").out.endswith(ending)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_save_replaces_only_its_own_unchanged_file(suffix):
    path = Path("a" + suffix)
    small("--save", path, "--no-figures")
    path.chmod(0o640)
    assert small("--save", path, "--no-figures", "--set", "SIZES=[77]").status == 0
    saved = path.read_bytes()
    assert b"5930" in saved
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o640

    for content in (saved.replace(b"5930", b"5931"), saved + b" ", b"mine", b""):
        path.write_bytes(content)
        done = small("--save", path)
        assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
        assert files() == {path: content}

    path.write_bytes(saved)
    path.chmod(0o444)
    assert small("--save", path).status == 2


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_save_replaces_only_its_own_figures(kind):
    options = ["--save", "a.md", "--format", kind]
    figure = Path(f"a-md-figures/line.{kind}")
    small(*options)
    first = figure.read_bytes()
    Path("a.md").unlink()
    assert small(*options, "--seed", 1).status == 0
    assert figure.read_bytes() != first

    figure.write_bytes(b"mine")
    before = files()
    assert str(figure) in small(*options, "--seed", 2).err
    assert files() == before


def test_figures_are_also_saved_apart_on_request():
    small("--save", "a.html", "--figures", "slides")
    assert set(files()) == {Path("a.html"), Path("slides/line.png")}


@pytest.mark.parametrize(
    "options", [["a.docx"], ["a"], ["a.tex", "--format", "svg"], ["a.html", "--format", "pdf"]]
)
def test_a_form_that_cannot_be_written_is_refused_at_once(options):
    done = small("--save", *options)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)


def test_data_is_found_beside_the_script(tmp_path):
    folder = tmp_path / "copy"
    (folder / "data").mkdir(parents=True)
    script = shutil.copy(SMALL, folder)
    assert "We have 54 rows" in small("--no-figures", script=script).out
    (folder / "data/reservoir.csv").write_text("a,mine\n1,2\n5,3\n2,9\n")
    assert "We have 3 rows of mine" in small("--no-figures", script=script).out


def test_goal_sets_its_constant():
    assert "The goal is 2.5." in small("--no-figures", "--goal", 2.5).out
    assert "--goal" in small("--goal", -1).err
    Run(0, "--goal", 1).assert_refused("Unknown option --goal")


def test_a_column_name_cannot_steer_the_terminal():
    printed = small("--no-figures", "--set", r"NAME='a\x1b[2J\nb'").out
    assert "\x1b" not in printed
    assert "a [2J b starts a paragraph." in printed


def test_the_notebook_has_the_runs_constants():
    small("--save", "a.ipynb", "--set", "SIZES=[1, inf]", "--seed", 4, "--no-figures")
    cells = json.loads(Path("a.ipynb").read_text("utf-8"))["cells"]
    constants = "".join(cells[2]["source"]).splitlines()
    assert constants[0] == "SEED = 4"
    assert constants[2:4] == [
        'SIZES = [1, float("inf")]  # the rows',
        'NAME = "y"  # stands for a user\'s text',
    ]


def test_the_notebook_reads_the_data_as_the_run_did():
    options = ["--x=b", "--y=y", "--group=g", "--time=t", "--encoding=gbk", "--questions"]
    options += [f"--data={Path('mine.csv').resolve()}", "--sheet=s", "--categories=a", "--lang=zh"]
    given = parse_options(options, "?", 1, ["DATA"])
    assert parse_options(notebook_arguments(given), "?", 1, ["DATA"]) == given


def shown(cells):
    """Return the text of each output, and a mark for each image."""
    texts = []
    for cell in cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                texts.append("IMAGE")
            else:
                texts.append(data.get("text/plain") or "".join(output.get("traceback", "?")))
    return texts


def test_the_notebook_runs_in_a_kernel_and_follows_an_edit():
    nbclient = pytest.importorskip("nbclient")
    nbformat = pytest.importorskip("nbformat")
    Path("mine.csv").write_text("a,-b,$c$\n1,2,7\n5,3,1\n2,9,4\n")
    small("--save", "a.ipynb", "--data", "mine.csv", "--x", "a", "--y=-b")
    notebook = nbformat.read("a.ipynb", as_version=4)
    nbformat.validate(notebook)
    saved = shown(notebook.cells)
    extra = [
        "SIZES = [12]",
        "notebook.run(demo_table)",
        "def square(size): return -size",
        "notebook.run(demo_table)",
        "SIZES = 'no'",
        "notebook.run(demo_table)",
        LESSONS[0].read_text("utf-8"),
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, extra)
    beside_the_lessons = {"metadata": {"path": str(ROOT)}}
    nbclient.NotebookClient(notebook, resources=beside_the_lessons, allow_errors=True).execute()

    *own, _, edited, _, rewritten, _, mistaken, pasted = notebook.cells
    assert shown(own) == saved
    assert "We have 3 rows of -b. The goal is None." in saved
    assert saved.count("IMAGE") == 1
    assert "• The largest is 144." in shown([edited])
    assert "• The largest is -12." in shown([rewritten])
    assert shown([mistaken]) == ["SIZES must be a list of 1 to 60 numbers, not 'no'."]
    assert shown([pasted])[0].startswith("Why is a perfect fit")
    assert shown([pasted]).count("IMAGE") == 3


@pytest.mark.parametrize("number", LESSONS)
def test_every_lessons_notebook_says_what_its_script_says(number, monkeypatch):
    assert Run(number, "--save", "a.ipynb", *quick(number)).status == 0
    cells = json.loads(Path("a.ipynb").read_text("utf-8"))["cells"]

    displayed = []
    ipython = SimpleNamespace(display=lambda output, raw: displayed.append(output["text/plain"]))
    monkeypatch.setitem(sys.modules, "IPython.display", ipython)
    names = {"__name__": "__main__"}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert len(displayed) > 10
    assert displayed == shown(cells)
