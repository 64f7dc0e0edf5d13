"""Bring the Chinese catalogue in line with the source.

python -m bias_variance_lessons.output.locale.update
"""

import ast
import errno
import os
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from bias_variance_lessons.output.docstring import exercises_of, question_of

ROOT = Path(__file__).resolve().parents[3]
CATALOGUE = Path(__file__).parent / "zh/LC_MESSAGES/lessons.po"
SOURCES = ("*.py", "observations/*.py", "plots/*.py", "bias_variance_lessons/**/*.py")
TRANSLATING = {"say", "explain", "heading", "tr", "Term", "InputError"}
SYSTEM_ERRORS = (
    errno.ENOENT,
    errno.EACCES,
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.ENOSPC,
    errno.EROFS,
)


def source_messages() -> list[str]:
    """Return every sentence that the lessons can print, in the order of the source."""
    messages = []
    for pattern in SOURCES:
        for path in sorted(ROOT.glob(pattern)):
            messages += _messages_in(path)
    messages += [os.strerror(code) for code in SYSTEM_ERRORS]
    return list(dict.fromkeys(messages))


def _messages_in(path: Path) -> list[str]:
    tree = ast.parse(path.read_text("utf-8"))
    messages = []
    if path.name[0].isdigit() or path == ROOT / "explore.py":
        docstring = ast.get_docstring(tree)
        messages += [question_of(docstring), *exercises_of(docstring)]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: call.lineno):
        match call:
            case ast.Call(ast.Name(name), [ast.Constant(str(text)), *_]) if name in TRANSLATING:
                messages.append(text)
    return messages


def read_catalogue() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return pofile.read_po(file)


def main() -> None:
    catalogue = read_catalogue()
    known = {message.id: message.string for message in catalogue if message.id}
    for text in known:
        catalogue.delete(str(text))
    for text in source_messages():
        catalogue.add(text, known.get(text, ""))
        if not known.get(text):
            print("To translate:", text)
    with CATALOGUE.open("wb") as file:
        pofile.write_po(file, catalogue, width=100)
    with CATALOGUE.with_suffix(".mo").open("wb") as file:
        mofile.write_mo(file, catalogue)


if __name__ == "__main__":
    main()
