"""Blocks as Markdown."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from bias_variance_lessons.output.blocks import (
    Block,
    Bullets,
    Code,
    Column,
    Exercises,
    Grid,
    Heading,
    Observation,
    Paragraph,
    Picture,
    Title,
)


def handout(blocks: Sequence[Block], files: Mapping[str, str]) -> str:
    """Write a whole handout. `files` has each figure's path from the handout's folder."""
    return "\n\n".join(written(block, files) for block in blocks) + "\n\n"


def written(block: Block, files: Mapping[str, str]) -> str:
    match block:
        case Title(text):
            return "# " + _escaped(text).replace("#", r"\#")
        case Heading(text):
            return "## " + _escaped(text).replace("#", r"\#")
        case Paragraph(text):
            return _paragraph(text)
        case Observation(text):
            return "- " + _paragraph(text)
        case Bullets(items):
            return "\n".join("* " + _paragraph(item) for item in items)
        case Code(text):
            fence = "```" + max(re.findall("`+", text), key=len, default="")
            return f"{fence}\n{text}\n{fence}"
        case Grid(columns, footnotes):
            notes = [_paragraph(f"{mark}\u2003{note}") for mark, note in footnotes]
            return "\n\n".join([table(columns), *notes])
        case Picture(name, _, label, caption):
            image = f"![{_escaped(label)}]({quote(files[name])})"
            return f"{image}  \n**{_escaped(label)}** {_escaped(caption)}"
        case Exercises(items):
            return "\n".join(f"{i}. {_paragraph(item)}" for i, item in enumerate(items, start=1))


def table(columns: list[Column]) -> str:
    heads = [_escaped(column.head) for column in columns]
    rule = [":---" if column.is_text else "---:" for column in columns]
    body = zip(*(map(_escaped, column.cells) for column in columns), strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, rule, *body])


def _escaped(text: str) -> str:
    """Escape what means something anywhere in a line."""
    return re.sub(r"[\\`*_\[\]<>|&~$^]|-(?=-)", r"\\\g<0>", text)


def _paragraph(text: str) -> str:
    """Also escape what would start a heading or a list."""
    text = _escaped(text.strip())
    text = re.sub(r"^[#+-]", r"\\\g<0>", text)
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)
