"""Print the tables of docs/performance.md: `python -m benchmarks.run [section ...]`."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from bias_variance_lessons.numerics.threads import one_thread

SECTIONS = (
    "estimator", "curves", "cross_validation", "other_models", "classification", "lasso",
    "ensembles", "ladder", "reading", "explorer", "forms", "lessons",
)  # fmt: skip


def main():
    if set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"The sections are: {', '.join(SECTIONS)}.")
    # A lesson runs on one thread, so its parts, and their peers, are timed that way too.
    with tempfile.TemporaryDirectory() as folder, one_thread():
        for name in sys.argv[1:] or SECTIONS:
            import_module(f"benchmarks.{name}").main(Path(folder))


if __name__ == "__main__":
    main()
