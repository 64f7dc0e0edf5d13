"""The lessons and the launcher as processes: options, pipes, signals and odd environments."""

import os
import re
import shlex
import signal
import subprocess
import sys
from math import inf

import pytest

from bias_variance_lessons.numerics import batching
from bias_variance_lessons.output import terminal, text
from bias_variance_lessons.runner.options import parse_setting

from .running import LESSONS, ROOT, Run, edited, quick

LAUNCH = "import sys; from bias_variance_lessons.runner.command import main; sys.exit(main())"


def python(*arguments, cwd, **variables):
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_runs_from_anywhere_and_saves_its_figures(number, tmp_path):
    kind = ("png", "pdf", "svg")[number % 3]
    options = ["--format", kind, *quick(number)]
    done = python("-W", "error::RuntimeWarning", LESSONS[number], *options, cwd=tmp_path)
    assert done.returncode == 0 and "Warning" not in done.stderr
    assert str(tmp_path / "figures") in done.stdout
    assert len(list(tmp_path.glob(f"figures/{number:02}_*.{kind}"))) >= 2


def test_tables_need_neither_matplotlib_nor_scipy(tmp_path):
    done = python("-X", "importtime", LESSONS[1], "--no-figures", cwd=tmp_path)
    assert "numpy" in done.stderr and not re.search("matplotlib|scipy", done.stderr)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_redirected_output_loses_no_character(encoding, tmp_path):
    done = python(LESSONS[0], "--no-figures", cwd=tmp_path, PYTHONIOENCODING=encoding)
    assert done.returncode == 0 and "θ₁²" in done.stdout and "−" in done.stdout


def test_a_closed_pipe_is_quiet_and_the_files_are_still_saved(tmp_path):
    command = [sys.executable, LESSONS[1], "--no-figures", "--csv", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as lesson:
        lesson.stdout.close()
        assert (lesson.stderr.read(), lesson.wait()) == (b"", 0)
    assert (tmp_path / "approximation.csv").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_ends_in_one_line():
    # A background job inherits an ignored SIGINT, so the default handler is put back.
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    source = edited(1, REPEATS=10**6).replace("SEED = 0", restore + "SEED = 0")
    command, pipe = [sys.executable, "-c", source, "--no-figures"], subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdout=pipe, stderr=pipe) as lesson:
        lesson.stdout.readline()
        lesson.send_signal(signal.SIGINT)
        assert (lesson.communicate()[1], lesson.returncode) == (b"Interrupted.\n", 130)


def test_show_without_a_display_says_so(tmp_path):
    done = python(LESSONS[0], "--demo", 3, "--show", cwd=tmp_path, MPLBACKEND="agg")
    assert done.returncode == 0 and "No window can open" in done.stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--seed", "x"],
        ["--seed", "-1"],
        ["--seed"],
        ["--format", "bmp"],
        ["--lang", "fr"],
        ["--nope"],
        ["--show"],
        ["--data", "a.csv"],
        ["--demo", "9"],
        ["--tables", "html"],
        ["--set", "N_TRAIN"],
        ["--set", "np=1"],
    ],
)
def test_a_bad_option_gets_one_line(options):
    Run(1, *options).assert_refused(options[0])


def test_seed_option_is_the_seed_constant():
    default, by_option, by_edit = (
        Run(0, *options, **edits)["overfitting"]["test"][0]
        for options, edits in [([], {}), (["--seed", 7], {}), ([], {"SEED": 7})]
    )
    assert default != by_option == by_edit


def test_an_unwritable_folder_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    Run(0, "--demo", 3, figures=tmp_path / "file" / "sub").assert_refused("Cannot write")
    Run(0, "--csv", tmp_path / "file").assert_refused("Cannot write")


def test_users_text_stays_text(tmp_path):
    (tmp_path / "data.csv").write_text("$\\a{$ cost,=1+1\n1,2\n2,4\n3,7\n")
    Run(3, "--data", tmp_path / "data.csv", "--format", "svg", figures=tmp_path, REPEATS=2)
    assert "$\\a{$ cost" in "".join(path.read_text("utf-8") for path in tmp_path.glob("*.svg"))


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(is_terminal, monkeypatch, capsys):
    clock = iter(range(10**9, 2 * 10**9, 2))
    monkeypatch.setattr(terminal, "_progress_due", 0)
    monkeypatch.setattr(terminal, "_progress_shown", "")
    monkeypatch.setattr(batching, "on_progress", text.show_progress)
    monkeypatch.setattr(terminal.time, "monotonic", lambda: next(clock))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert [b for _ in batching.progress("ab") for b in batching.progress("cd")] == list("cdcd")
    assert ("75%" in capsys.readouterr().err) == is_terminal


def test_the_launcher_lists_and_runs(tmp_path):
    listed = python("-c", LAUNCH, cwd=ROOT).stdout
    assert listed.startswith("00  Why is a perfect fit")
    assert list(map(int, re.findall(r"(?m)^(\d\d)  ", listed))) == list(LESSONS)
    done = python(
        "-c", LAUNCH, "0", "--no-figures", cwd=tmp_path, PYTHONPATH=str(ROOT), PYTHONSAFEPATH="1"
    )
    assert done.returncode == 0 and "overfitting" in done.stdout
    for wrong in (["99"], ["copy"], ["01", "--nope"]):
        done = python("-c", LAUNCH, *wrong, cwd=ROOT)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_copy_runs_and_never_overwrites(tmp_path):
    folder = tmp_path / "my lessons"
    folder.mkdir()
    (folder / LESSONS[2].name).write_text("mine")
    command = python("-c", LAUNCH, "copy", folder, cwd=ROOT).stdout.splitlines()[-1]
    assert (folder / LESSONS[2].name).read_text() == "mine"
    done = python(*shlex.split(command)[1:], "--no-figures", "--lang", "zh", cwd=tmp_path)
    assert done.returncode == 0 and "动手试试" in done.stdout


@pytest.mark.parametrize("number", LESSONS)
def test_a_demo_alone_prints_what_it_does_in_the_full_run(number):
    full = Run(number, *quick(number)).out
    demos = re.findall(r"(?m)^(\d)\. .*\n(?:.+\n)?=+$", full)
    assert len(demos) >= 2
    for demo in demos:
        alone = Run(number, "--demo", demo, *quick(number)).out
        assert re.findall(r"(?m)^(\d)\. .*\n(?:.+\n)?=+$", alone) == [demo]
        assert [part for part in alone.split("\n\n") if part.strip() not in full] == []


@pytest.mark.parametrize(
    ("text", "value"),
    [("[1,inf]", [1, inf]), ("(2, np.inf)", [2, inf]), ("inf", inf), ("info", "info"), ("-3", -3)],
)
def test_set_reads_plain_values(text, value):
    assert parse_setting(f"DEPTHS={text}", ["DEPTHS"]) == ("DEPTHS", value)


def test_sheet_and_categories_reach_the_reader(tmp_path):
    (tmp_path / "data.csv").write_text("a,y\n1,2\n2,4\n3,7\n")
    options = ["--data", tmp_path / "data.csv"]
    Run(8, *options, "--categories", "missing").assert_refused("missing")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["a", "y"])
    book.save(tmp_path / "data.xlsx")
    Run(8, "--data", tmp_path / "data.xlsx", "--sheet", "absent").assert_refused("absent")


def test_set_is_an_edit():
    options = ["--set", "DEGREES=range(5, 0, -2)", "--set", "REPEATS = 1_0", "--set", "INPUTS=even"]
    edits = {"DEGREES": [1, 3, 5], "REPEATS": 10, "INPUTS": "'even'"}
    assert Run(1, *options).out == Run(1, **edits).out != Run(1, REPEATS=10).out


@pytest.mark.parametrize(
    "value",
    ["exit(5)", "range(exit(5))", "[exit(5)]", "lambda x: x", "range(10**9)", "range()", "(", "-1"],
)
@pytest.mark.parametrize("name", ["DEGREES", "TARGET"])
def test_set_runs_no_code_and_passes_the_same_checks(name, value):
    Run(1, "--set", f"{name}={value}").assert_refused(name)


@pytest.mark.parametrize(
    ("number", "name", "value"),
    [
        (0, "LAMBDA", 0),
        (1, "NOISE_STD", -1),
        (1, "NOISE_STD", "np.nan"),
        (1, "NOISE_STD", "lambda x: -x"),
        (1, "INPUTS", "'normal'"),
        (1, "DEGREES", []),
        (1, "DEGREES", 3),
        (1, "DEGREES", [51]),
        (1, "DEGREES", [1.5]),
        (1, "DEGREES", "range(10**30)"),
        (1, "REPEATS", 0),
        (1, "N_TRAIN", 10**9),
        (1, "LAMBDAS", [-1]),
        (1, "TARGET", 3),
        (1, "TARGET", "np.log"),
        (1, "TARGET", "lambda x: 1 / (x - 0.5)"),
        (1, "TARGET", "lambda x: 1e20 * x"),
        (1, "TARGET", "lambda x: undefined"),
        (1, "APPROX_SIZES", [0]),
        (1, "SEED", -1),
        (1, "MY_MODELS", [1]),
        (2, "DEGREE", 51),
        (2, "STD_DDOF", 2),
        (2, "DATA", None),
        (2, "REMEDY_LAMBDA", 0),
        (3, "FOLDS", 1),
        (3, "SYNTHETIC_N", 10**9),
        (4, "CURE_N", "'a'"),
        (4, "REPEATS", 10**10),
        (5, "D", 0),
        (5, "SIZES", [10**9]),
        (5, "DECAY", 1000),
    ],
)
def test_a_senseless_constant_is_refused_by_name_before_any_table(number, name, value):
    run = Run(number, **{name: value})
    run.assert_refused(name)
    assert len(run.out.splitlines()) <= 3


def test_settings_too_large_together_are_refused():
    Run(1, REPEATS=10**6, N_TRAIN=10**5).assert_refused("REPEATS", "N_TRAIN", "limit")


def test_a_model_that_forgets_return_gets_one_line():
    Run(1, MY_MODELS="{'mine': lambda x, y, new: None}", REPEATS=2).assert_refused("mine", "return")


def test_ctrl_c_during_the_imports_ends_in_one_line(tmp_path):
    # The runner is the first to import argparse.
    (tmp_path / "argparse.py").write_text("raise KeyboardInterrupt")
    for script in [*LESSONS.values(), ROOT / "explore.py"]:
        done = python(script, cwd=tmp_path, PYTHONPATH=str(tmp_path))
        assert (done.stderr, done.returncode) == ("Interrupted.\n", 130), script


def test_a_closed_pipe_on_windows_is_quiet_too(tmp_path):
    script = (
        "import builtins, errno; from bias_variance_lessons.output.terminal import emit\n"
        "def closed(*a, **k): raise OSError(errno.EINVAL, 'Invalid argument')\n"
        "builtins.print = closed; emit('a')"
    )
    assert python("-c", script, cwd=ROOT).returncode == 0


def test_print_table_in_a_users_script_under_gbk():
    script = "from gen_tools import print_table; print_table([{'bias2': 1.0}])"
    assert "bias²" in python("-c", script, cwd=ROOT, PYTHONIOENCODING="gbk").stdout


@pytest.mark.parametrize("backend", ["module://not_installed.backend_inline", "inline_not_here"])
@pytest.mark.parametrize("show", [[], ["--show"]])
def test_figures_are_saved_whatever_the_backend(backend, show, tmp_path):
    done = python(LESSONS[0], "--demo", 3, *show, cwd=tmp_path, MPLBACKEND=backend)
    assert (done.returncode, done.stderr) == (0, "") and (
        tmp_path / "figures/00_cures.png"
    ).exists()


def test_a_users_matplotlibrc_does_not_garble_the_ticks(tmp_path):
    (tmp_path / "matplotlibrc").write_text("axes.formatter.use_mathtext: True")
    python(LESSONS[0], "--demo", 3, "--format", "svg", cwd=tmp_path)
    drawn = (tmp_path / "figures/00_cures.svg").read_text("utf-8")
    assert "<!-- 0.4 -->" in drawn and "mathdefault" not in drawn


def test_show_keeps_what_a_notebooks_backend_sets_as_it_loads(tmp_path):
    (tmp_path / "notebook.py").write_text(
        "import matplotlib\nfrom matplotlib.backends.backend_agg import FigureCanvas\n"
        "matplotlib.interactive(True)\ndef show(**_): print('shown')"
    )
    script = (
        f"import runpy, matplotlib; runpy.run_path({str(LESSONS[0])!r}, run_name='__main__');"
        "print(matplotlib.is_interactive())"
    )
    variables = {"MPLBACKEND": "module://notebook", "PYTHONPATH": str(ROOT)}
    done = python("-c", script, "--show", "--demo", 3, cwd=tmp_path, **variables)
    assert "shown" in done.stdout and done.stdout.endswith("True\n")
