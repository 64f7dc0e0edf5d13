"""Where the package and the lessons lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# The lessons lie beside the package in a clone, and inside it once installed.
ROOT = PACKAGE / "scripts" if (PACKAGE / "scripts").is_dir() else PACKAGE.parent
