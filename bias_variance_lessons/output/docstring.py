"""What a lesson's docstring holds for the output: its question and its exercises."""

import re


def question_of(docstring: str | None) -> str:
    """Return the first line."""
    return (docstring or "?").strip().splitlines()[0]


def exercises_of(docstring: str | None) -> list[str]:
    """Return the numbered items under "Try this", each on one line and without its number."""
    _, _, rest = (docstring or "").partition("\nTry this")
    items = re.findall(r"^\d+\. (.*(?:\n+ +\S.*)*)", rest, flags=re.MULTILINE)
    return [" ".join(item.split()) for item in items]
