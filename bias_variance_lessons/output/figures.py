"""Save and show figures, whatever backend, settings and fonts the machine has."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

try:
    import matplotlib
except ValueError:  # MPLBACKEND names a backend that is not here, as under a notebook's `!`
    os.environ.pop("MPLBACKEND", None)
    for _module in [name for name in sys.modules if name.startswith("matplotlib.")]:
        del sys.modules[_module]
    import matplotlib

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from bias_variance_lessons.numerics.two_cores import map_on_two_cores
from bias_variance_lessons.output import fitting, fonts
from bias_variance_lessons.output.blocks import Drawing
from bias_variance_lessons.output.saving import write_whole
from bias_variance_lessons.output.style import STYLE, plain_log_ticks
from bias_variance_lessons.output.terminal import emit
from bias_variance_lessons.output.text import current_language, tr, use_language
from bias_variance_lessons.output.wrapping import wrap

# Where a user's matplotlibrc has one of these, it wins over our style.
USERS_CHOICE = ("font.size", "axes.titlesize", "savefig.dpi")
FILES_ONLY = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")
SAVE_OPTIONS: dict[str, dict[str, Any]] = {"png": {"pil_kwargs": {"compress_level": 3}}}


class Image(NamedTuple):
    content: bytes
    lacks_font: bool


def save_figures(drawings: Mapping[str, Drawing], folder: Path, file_type: str, show: bool) -> None:
    for name, image in render_all(drawings, file_type).items():
        write_whole(folder / f"{name}.{file_type}", image)
    emit("\n" + tr("Figures saved in {path}", path=folder.resolve()))
    emit(wrap(", ".join(f"{name}.{file_type}" for name in drawings), first="  "))
    if show:
        _show(drawings)


def render_all(drawings: Mapping[str, Drawing], file_type: str) -> dict[str, bytes]:
    """Return each figure as the content of a file."""
    with styled() as draw:

        def render(drawing: Drawing) -> Image:
            dpi = matplotlib.rcParams["savefig.dpi"]
            figure = Figure(dpi=None if dpi == "figure" else dpi)
            FigureCanvasAgg(figure)  # one renderer then measures each text once, for all uses
            lacks_font = draw(figure, drawing)
            return Image(_content(figure, file_type), lacks_font)

        images = map_on_two_cores(render, list(drawings.values()))
    if any(image.lacks_font for image in images):
        hint = tr(
            "No installed font can draw some labels, so the figures use English ones. For "
            "Chinese, install a font such as Noto Sans CJK SC."
        )
        emit("\n" + wrap(hint))
    return {name: image.content for name, image in zip(drawings, images, strict=True)}


def _content(figure: Figure, file_type: str) -> bytes:
    fitting.lay_out(figure)
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)  # or savefig would draw it all twice, to lay it out again
    file = io.BytesIO()
    figure.savefig(file, format=file_type, **SAVE_OPTIONS.get(file_type, {}))
    return file.getvalue()


def _show(drawings: Mapping[str, Drawing]) -> None:
    new_window = window_maker()
    if new_window is None:
        emit("\n" + wrap(tr("No window can open here, so the figures were only saved.")))
        return
    from matplotlib import pyplot

    with styled() as draw:
        for drawing in drawings.values():
            window = new_window()
            draw(window, drawing)
            fitting.lay_out(window)
    pyplot.show()


def window_maker() -> Callable[..., Figure] | None:
    """Return `pyplot.figure`, or None if no window can open. Call it outside `styled`.

    A notebook's backend changes settings as it loads, and leaving `styled` would undo them.
    """
    from matplotlib import pyplot

    try:
        pyplot.close(pyplot.figure())
    except Exception:  # each backend fails in its own way
        return None
    return None if matplotlib.get_backend().lower() in FILES_ONLY else pyplot.figure


@contextmanager
def styled() -> Iterator[Callable[[Figure, Drawing], bool]]:
    """Apply the style, and yield draw(figure, drawing), which says whether a font was lacking."""
    families = [fonts.BASE_FONT, *fonts.installed_cjk_fonts()[:1]]
    language = current_language()
    lacks_chinese = language == "zh" and len(families) == 1

    def draw(figure: Figure, drawing: Drawing) -> bool:
        drawing(figure)
        plain_log_ticks(figure)
        return fonts.replace_boxes(figure, families) or lacks_chinese

    use_language("en" if lacks_chinese else language)
    try:
        with matplotlib.rc_context({**_style(), "font.family": families}):
            yield draw
    finally:
        use_language(language)


def _style() -> dict[Any, Any]:
    """Return our style, but for the sizes that the user has chosen."""
    in_file = matplotlib.rc_params_from_file(
        matplotlib.matplotlib_fname(), use_default_template=False
    )
    style = dict(STYLE)
    key: Any
    for key in USERS_CHOICE:
        if key in in_file or matplotlib.rcParams[key] != matplotlib.rcParamsDefault[key]:
            style[key] = matplotlib.rcParams[key]
    return style
