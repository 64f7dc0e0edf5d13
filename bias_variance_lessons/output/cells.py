"""Blocks as a notebook's output, and cells as a notebook's file."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from bias_variance_lessons.output import markdown, page
from bias_variance_lessons.output.blocks import Block, Paragraph, Picture
from bias_variance_lessons.output.terminal import plain_text

Cell: TypeAlias = dict[str, Any]
Output: TypeAlias = dict[str, str]  # the same thing in several media types, for Jupyter to choose

NO_MATHS = "tex2jax_ignore mathjax_ignore"  # a $ in a column name is a dollar


def outputs_of(block: Block, images: Mapping[str, bytes]) -> list[Output]:
    """Return what Jupyter is to show for a block. `images` has each figure as a PNG."""
    if isinstance(block, Picture):
        image = {"image/png": b64encode(images[block.name]).decode(), "text/plain": block.label}
        return [image, *outputs_of(Paragraph(f"{block.label} {block.caption}"), images)]
    html = f'<div class="{NO_MATHS}">{page.written(block, {})}</div>'
    return [{"text/html": html, "text/plain": plain_text(block)}]


def text_cell(*blocks: Block) -> Cell:
    source = markdown.handout(blocks, {}).rstrip()
    # Jupyter reads \[ as the start of a formula, so brackets go by their numbers.
    source = source.replace(r"\[", "&#91;").replace(r"\]", "&#93;")
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def code_cell(source: str, outputs: Sequence[Output] = ()) -> Cell:
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": source.splitlines(keepends=True),
        "outputs": [
            {"output_type": "display_data", "data": output, "metadata": {}} for output in outputs
        ],
    }


def whole(cells: Sequence[Cell]) -> str:
    """Put cells together as a notebook."""
    notebook = {
        "cells": [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"
