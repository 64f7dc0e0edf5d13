"""The lessons and the launcher as processes: options, pipes, signals and odd environments."""

import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

from support import text
from support.tables import write_csv

from .running import LESSONS, ROOT, Run, edited

LAUNCH = "import sys; from support.launcher import main; sys.exit(main())"


def python(*arguments, cwd, **variables):
    command, environment = [sys.executable, *map(str, arguments)], os.environ | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("number", "kind"), [(1, "png"), (2, "pdf"), (3, "svg"), (4, "png"), (5, "png")]
)
def test_a_lesson_runs_from_anywhere_and_saves_its_figures(number, kind, tmp_path):
    done = python("-W", "error::RuntimeWarning", LESSONS[number], "--format", kind, cwd=tmp_path)
    assert done.returncode == 0 and "Warning" not in done.stderr
    assert str(tmp_path / "figures") in done.stdout
    assert len(list(tmp_path.glob(f"figures/0{number}_*.{kind}"))) >= 3


def test_tables_need_neither_matplotlib_nor_scipy(tmp_path):
    done = python("-X", "importtime", LESSONS[1], "--no-figures", cwd=tmp_path)
    assert "numpy" in done.stderr and not re.search("matplotlib|scipy", done.stderr)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_redirected_output_loses_no_character(encoding, tmp_path):
    done = python(LESSONS[1], "--no-figures", cwd=tmp_path, PYTHONIOENCODING=encoding)
    assert done.returncode == 0 and "x − ½" in done.stdout and "bias²" in done.stdout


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
    done = python(LESSONS[5], "--show", cwd=tmp_path, MPLBACKEND="agg")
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
    ],
)
def test_a_bad_option_gets_one_line(options):
    Run(1, *options).assert_refused(options[0])


def test_seed_option_is_the_seed_constant():
    default, by_option, by_edit = (
        Run(5, *options, REPEATS=5, **edits)["descent_sizes"]["risk"][0]
        for options, edits in [([], {}), (["--seed", 7], {}), ([], {"SEED": 7})]
    )
    assert default != by_option == by_edit


def test_an_unwritable_folder_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    Run(5, figures=tmp_path / "file" / "sub", REPEATS=2).assert_refused("Cannot write")
    Run(5, "--csv", tmp_path / "file", REPEATS=2).assert_refused("Cannot write")


def test_csv_never_overwrites_the_data(tmp_path):
    path, content = tmp_path / "splits.csv", "1,2\n2,4\n3,7\n"
    path.write_text(content)
    Run(3, "--data", path, "--csv", tmp_path).assert_refused("overwrite")
    assert path.read_text() == content


def test_users_text_stays_text(tmp_path):
    (tmp_path / "data.csv").write_text("$\\a{$ cost,=1+1\n1,2\n2,4\n3,7\n")
    Run(3, "--data", tmp_path / "data.csv", "--format", "svg", figures=tmp_path, REPEATS=2)
    assert "$\\a{$ cost" in (tmp_path / "03_fit.svg").read_text("utf-8")
    write_csv(tmp_path / "out.csv", [{"model": "=1+1", "error": -1.5}])
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "'=1+1,-1.5"


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(is_terminal, monkeypatch, capsys):
    clock = iter(range(0, 1000, 2))
    monkeypatch.setattr(text.time, "monotonic", lambda: next(clock))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert list(text.progress(range(4))) == [0, 1, 2, 3]
    assert ("50%" in capsys.readouterr().err) == is_terminal


def test_the_launcher_lists_and_runs(tmp_path):
    assert "05  Is more data" in python("-c", LAUNCH, cwd=ROOT).stdout
    done = python(
        "-c", LAUNCH, "5", "--no-figures", cwd=tmp_path, PYTHONPATH=str(ROOT), PYTHONSAFEPATH="1"
    )
    assert done.returncode == 0 and "descent" in done.stdout
    for wrong in (["09"], ["copy"], ["01", "--nope"]):
        done = python("-c", LAUNCH, *wrong, cwd=ROOT)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_copy_runs_and_never_overwrites(tmp_path):
    folder = tmp_path / "my lessons"
    folder.mkdir()
    (folder / LESSONS[2].name).write_text("mine")
    command = python("-c", LAUNCH, "copy", folder, cwd=ROOT).stdout.splitlines()[-1]
    assert (folder / LESSONS[2].name).read_text() == "mine"
    done = python(*shlex.split(command)[1:], "--no-figures", "--lang", "zh", cwd=tmp_path)
    assert done.returncode == 0 and "方差" in done.stdout
