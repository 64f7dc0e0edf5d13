"""Make the README's pictures and sample output again: `python -m docs.refresh`."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

import explore
from bias_variance_lessons.output.figures import Figure, styled
from bias_variance_lessons.runner.folders import ROOT
from bias_variance_lessons.runner.lesson import Lesson

SAMPLE = re.compile(r"(?s)(?<=<!-- sample -->\n).*(?=<!-- /sample -->)")


def sample(output):
    """Return lesson 01's observations on the degrees, as a code block."""
    observations = re.findall(r"(?m)^• Degree \d+ (?:predicts|loses).*(?:\n  .*)*", output)
    return "\n".join(["```text", *observations, "```", ""])


def main():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, ROOT / "01_bias_variance.py", "--lang=en", "--figures", folder]
        wide = os.environ | {"COLUMNS": "80"}
        output = subprocess.check_output(command, encoding="utf-8", env=wide)
        shutil.copyfile(Path(folder, "01_fits.png"), ROOT / "docs/fits.png")
    with styled():
        window = explore.open_window(Figure(), Lesson(Namespace(), explore.SEED))
        window.figure.savefig(ROOT / "docs/explorer.png", dpi=90)
    readme = ROOT / "README.md"
    readme.write_text(SAMPLE.sub(lambda _: sample(output), readme.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
