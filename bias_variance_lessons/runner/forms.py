"""--save: write what a run said as a page, a handout or a notebook."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output import cells, latex, markdown, page
from bias_variance_lessons.output.blocks import Block, Paragraph, Picture, Title
from bias_variance_lessons.output.saving import is_free_or_sealed, sealed, write_whole
from bias_variance_lessons.output.text import current_language, join, tr
from bias_variance_lessons.runner.script import Script, text_of, without_docstring


@dataclass
class Transcript:
    """All that a run said, and what it was run with."""

    title: Title
    steps: Mapping[str, list[Block]]  # by the function's name: the introduction, then each demo
    ending: list[Block]  # the exercises
    script: Script
    arguments: list[str]  # the options that a notebook needs in order to say the same
    is_homework: bool

    def blocks(self) -> list[Block]:
        said = [block for step in self.steps.values() for block in step]
        return [self.title, *said, *self.ending]


def refuse_to_replace(paths: Sequence[Path]) -> None:
    kept = [path for path in paths if not is_free_or_sealed(path)]
    if kept:
        raise InputError(
            "--save did not replace {files}: it is your own file, edited since it was saved, or "
            "read-only. Choose another name.",
            files=join(kept),
        )


def save(transcript: Transcript, path: Path, file_type: str) -> str:
    """Write the form that the path's suffix names, and return a sentence that says so."""
    suffix = path.suffix.lower()
    images = _images(transcript.blocks(), file_type)
    figure_files = {}
    message = tr("Saved {path}", path=path.resolve())
    if suffix == ".html":
        text = _page(transcript, images, file_type)
    elif suffix == ".ipynb":
        text = _notebook(transcript, images)
    else:
        # A folder for each handout, since another may have other numbers. Its name suits LaTeX.
        folder = re.sub(r"[^\w-]", "-", path.name) + "-figures"
        links = {name: f"{folder}/{name}.{file_type}" for name in images}
        figure_files = {path.parent / links[name]: image for name, image in images.items()}
        form = latex if suffix == ".tex" else markdown
        text = form.handout(transcript.blocks(), links)
    if suffix == ".tex":
        message += "\n" + tr("Compile it there with {program}.", program=latex.program_for(text))

    files = figure_files | {path: text.encode()}
    refuse_to_replace(list(files))
    for file, content in files.items():
        write_whole(file, sealed(content, file.suffix.lower()))
    return message


def _images(blocks: list[Block], file_type: str) -> dict[str, bytes]:
    drawings = {block.name: block.drawing for block in blocks if isinstance(block, Picture)}
    if not drawings:
        return {}
    from bias_variance_lessons.output.figures import render_all

    return render_all(drawings, file_type)


def _page(transcript: Transcript, images: Mapping[str, bytes], file_type: str) -> str:
    """Follow each step with the code that it is the first to use. Homework has no code."""
    urls = {name: page.data_url(image, file_type) for name, image in images.items()}
    script = transcript.script
    parts = [page.written(transcript.title, urls)]
    shown = []
    for number, (name, blocks) in enumerate(transcript.steps.items()):
        parts += [page.written(block, urls) for block in blocks]
        code = [piece for piece in script.needed_by(name) if piece not in shown]
        shown += code
        if number == 0:
            summary = tr("The constants, and the code that sets up the experiment")
            code = script.constants() + code
        else:
            summary = tr("The code of this experiment")
        if code and not transcript.is_homework:
            parts.append(page.listing(summary, text_of(code)))
    parts += [page.written(block, urls) for block in transcript.ending]
    return page.whole(transcript.title.text, current_language(), parts)


def _notebook(transcript: Transcript, images: Mapping[str, bytes]) -> str:
    """Make cells of the imports, the constants and the definitions, and then one for each step."""
    how_to = tr(
        "Keep this notebook in the lessons' folder, and run all its cells once. Then change a "
        "constant, run that cell again, and run any experiment below it."
    )
    notebook = [cells.text_cell(transcript.title, Paragraph(how_to))]
    for group in transcript.script.groups(without=transcript.steps):
        notebook.append(cells.code_cell(text_of(group)))
    notebook.append(cells.code_cell(_opening(transcript)))

    for number, (name, blocks) in enumerate(transcript.steps.items()):
        pieces = transcript.script.named(name)
        if transcript.is_homework and number > 0:
            pieces = [without_docstring(piece) for piece in pieces]
        call = f"notebook.run({name})" if number else f"notebook.introduce({name})"
        outputs = [output for block in blocks for output in cells.outputs_of(block, images)]
        notebook.append(cells.code_cell(f"{text_of(pieces)}\n\n\n{call}", outputs))
    if transcript.ending:
        notebook.append(cells.text_cell(*transcript.ending))
    return cells.whole(notebook)


def _opening(transcript: Transcript) -> str:
    """Return the code that stands in a notebook for the script's call of `run`."""
    arguments = ["globals()", repr(transcript.arguments), *transcript.script.checks]
    lines = [
        "from bias_variance_lessons.runner.notebook import Notebook",
        "",
        "# " + tr("This checks the constants, and shows the tables and figures in place."),
        "notebook = Notebook(",
        *(f"    {argument}," for argument in arguments),
        ")",
    ]
    return "\n".join(lines)
