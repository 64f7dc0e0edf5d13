"""--csv replaces earlier exports, and nothing else."""

import errno
import os
from pathlib import Path

import pytest

from bias_variance_lessons.output.exports import is_replaceable, write_csv

from .running import Run

COMPARISON = ["model", "train", "cv", "cv_se", "diagnosis", "recommended"]


@pytest.mark.parametrize(
    ("content", "is_export"),
    [
        (b"model,train,cv,cv_se,diagnosis,recommended\r\nline,1.5,2.0,0.1,neither,1\r\n", True),
        (b"model,train,cv,cv_se,diagnosis,recommended,error_rate\r\na,1,2,3,b,1,0.5\r\n", True),
        (b"model,train,cv,cv_se,diagnosis\r\nline,1.5,2.0,0.1,neither\r\n", True),  # by 0.2.0
        (b"model,train,cv\r\nmine,1,2\r\n", False),
        (b"model,train,cv,cv_se\r\nmine,1,2,3\r\n", False),
        (b"model,train,cv,cv_se,diagnosis\nmine,1,2,3,typed\n", False),
        (b"model,train,cv,cv_se,diagnosis,recommended,notes\r\na,1,2,3,b,1,mine\r\n", False),
        (b"\xff\xfe\x00m", False),
        (b"", False),
    ],
)
def test_an_export_is_known_by_its_whole_header_and_its_form(content, is_export, tmp_path):
    path = tmp_path / "comparison.csv"
    path.write_bytes(content)
    assert is_replaceable(path, [dict.fromkeys(COMPARISON, 1)]) == is_export


def test_csv_replaces_its_own_exports_and_keeps_a_users_file(tmp_path):
    assert Run(0, "--csv", tmp_path).status == 0
    mine = "k,train,notes\n1,2,mine\n"
    (tmp_path / "overfitting.csv").write_text(mine)
    Run(0, "--csv", tmp_path, DEGREES=[2]).assert_refused("overfitting.csv")
    assert (tmp_path / "overfitting.csv").read_text() == mine
    assert (tmp_path / "coefficients.csv").read_text().startswith("j,k=2\n")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_a_read_only_export_is_kept_and_a_replaced_one_keeps_its_mode(tmp_path):
    Run(0, "--csv", tmp_path)
    locked = tmp_path / "overfitting.csv"
    private = tmp_path / "coefficients.csv"
    locked.chmod(0o444)
    private.chmod(0o600)
    before = {path: path.read_bytes() for path in (locked, private)}
    Run(0, "--csv", tmp_path, "--seed", 1).assert_refused("overfitting.csv", "read-only")
    assert locked.read_bytes() == before[locked]
    assert private.read_bytes() != before[private]
    assert private.stat().st_mode & 0o777 == 0o600


def test_csv_never_overwrites_the_data(tmp_path):
    Run(3, "--csv", tmp_path, REPEATS=2)
    path = tmp_path / "splits.csv"
    before = path.read_bytes()
    options = ["--data", path, "--x", "degree", "--y", "wins", "--csv", tmp_path]
    Run(3, *options, REPEATS=2).assert_refused("overwrite")
    assert path.read_bytes() == before


def test_a_formula_stays_text(tmp_path):
    write_csv(tmp_path / "out.csv", [{"model": "=1+1", "error": -1.5}])
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "'=1+1,-1.5"


@pytest.mark.parametrize(("name", "start"), [("λ", "\ufeffλ"), ("k", "k")])
def test_only_an_export_beyond_ascii_has_a_byte_order_mark(name, start, tmp_path):
    write_csv(tmp_path / "out.csv", [{name: 1}])
    assert (tmp_path / "out.csv").read_text("utf-8").startswith(start)
    assert is_replaceable(tmp_path / "out.csv", [{name: 2}])


@pytest.mark.parametrize("option", ["--csv", "--figures"])
def test_a_failed_write_leaves_the_old_files_whole(option, tmp_path, monkeypatch):
    write = Path.write_bytes

    def write_until_the_disk_fills(path, content):
        if path.parent != tmp_path:
            return write(path, content)
        write(path, b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    figures = tmp_path if option == "--figures" else None
    Run(0, option, tmp_path, "--demo", 3, figures=figures)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(Path, "write_bytes", write_until_the_disk_fills)
    Run(0, option, tmp_path, "--demo", 3, "--seed", 1, figures=figures).assert_refused("No space")
    assert before
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    Run(0, "--csv", "~/out")
    assert (tmp_path / "out/overfitting.csv").exists()
