"""Print the tables of docs/performance.md: `python -m benchmarks.run [section ...]`."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

SECTIONS = (
    "estimator", "curves", "cross_validation", "other_models", "classification", "lasso",
    "ensembles", "ladder", "reading", "explorer", "forms", "lessons",
)  # fmt: skip


def main():
    if set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"The sections are: {', '.join(SECTIONS)}.")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or SECTIONS:
            import_module(f"benchmarks.{name}").main(Path(folder))


if __name__ == "__main__":
    main()
