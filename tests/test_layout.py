"""Imports run one way, so that the package works wherever it is installed."""

import ast

from .running import LESSONS, ROOT

HELPERS = {"gen_tools", "datasets", "linear_models", "other_models", "resampling", "true_error"}


def imported_by(paths):
    """Return the first part of every module name that these files import."""
    names = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module or "")
    return {name.partition(".")[0] for name in names}


def test_the_top_level_holds_only_lessons_and_helpers():
    lessons = {path.stem for path in LESSONS.values()}
    assert {path.stem for path in ROOT.glob("*.py")} == lessons | HELPERS | {"explore"}


def test_the_package_imports_nothing_from_the_top_level():
    imported = imported_by(ROOT.glob("bias_variance_lessons/**/*.py"))
    assert "numpy" in imported
    assert imported.isdisjoint(HELPERS | {"observations", "plots", "explore"})


def test_the_helpers_import_no_lessons_output():
    imported = imported_by(ROOT / f"{name}.py" for name in HELPERS)
    assert imported.isdisjoint({"observations", "plots", "explore"})
