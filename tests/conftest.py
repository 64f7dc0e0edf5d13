import os

import pytest

# Tests run side by side, and BLAS's own threads would then only wait on one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    """Run every test in English, 80 columns wide, with no display."""
    from bias_variance_lessons.output.text import use_language

    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("COLUMNS", "80")
    use_language("en")
