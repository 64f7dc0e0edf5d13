"""Make the README's figure and sample output again: `python -m docs.refresh`."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = re.compile(r"(?s)(?<=<!-- sample -->\n).*(?=<!-- /sample -->)")


def sample(output):
    """Return two of lesson 01's observations, as a code block."""
    observations = re.findall(r"(?m)^• .*(?:\n  .*)*", output)
    chosen = [text for text in observations if re.search("sets drawn show|error: k", text)]
    return "\n".join(["```text", *chosen, "```", ""])


def main():
    with tempfile.TemporaryDirectory() as folder:
        command = [
            sys.executable,
            ROOT / "01_bias_variance.py",
            "--lang",
            "en",
            "--figures",
            folder,
        ]
        output = subprocess.check_output(
            command, encoding="utf-8", env=os.environ | {"COLUMNS": "89"}
        )
        shutil.copyfile(Path(folder, "01_fits.png"), ROOT / "docs/fits.png")
    readme = ROOT / "README.md"
    readme.write_text(SAMPLE.sub(lambda _: sample(output), readme.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
