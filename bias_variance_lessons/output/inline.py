"""Blocks in a running notebook."""

from importlib import import_module

from bias_variance_lessons.output.blocks import Block, Picture
from bias_variance_lessons.output.cells import outputs_of


def show_inline(block: Block) -> None:
    """Show a block under the cell that is running."""
    images = {}
    if isinstance(block, Picture):
        from bias_variance_lessons.output.figures import render_all

        images = render_all({block.name: block.drawing}, "png")
    for output in outputs_of(block, images):
        import_module("IPython.display").display(output, raw=True)
