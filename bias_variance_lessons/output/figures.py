"""Save and show figures, whatever backend, settings and fonts the machine has."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from bias_variance_lessons.output.saving import write_whole
from bias_variance_lessons.output.style import STYLE, plain_log_ticks
from bias_variance_lessons.output.text import (
    current_language,
    emit,
    explain,
    tr,
    use_language,
    wrap,
)

try:
    import matplotlib
except ValueError:  # MPLBACKEND names a backend that is not here, as under a notebook's `!`
    os.environ.pop("MPLBACKEND", None)
    for _module in [name for name in sys.modules if name.startswith("matplotlib.")]:
        del sys.modules[_module]
    import matplotlib

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

BASE_FONT = "DejaVu Sans"
# Matched by name: asking which font has a glyph finds matplotlib's Last Resort, all boxes.
CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Source Han Sans CN",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Heiti SC",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans CJK JP",
    "Arial Unicode MS",
)


def save_figures(
    figures: Mapping[str, Callable[[Figure], object]], folder: Path, file_type: str, show: bool
) -> None:
    new_window = window_maker() if show else None
    with styled() as draw:
        for name, drawing in figures.items():
            figure, image = (new_window or Figure)(), io.BytesIO()
            draw(figure, drawing)
            figure.savefig(image, format=file_type)
            write_whole(folder / f"{name}.{file_type}", image.getvalue())
    emit("\n" + tr("Figures saved in {path}", path=folder.resolve()))
    emit(wrap(", ".join(f"{name}.{file_type}" for name in figures), first="  "))
    if new_window:
        from matplotlib import pyplot

        pyplot.show()
    elif show:
        explain("No window can open here, so the figures were only saved.")


def window_maker() -> Callable[..., Figure] | None:
    """Return `pyplot.figure`, or None if no window can open. Call it outside `styled`.

    A notebook's backend changes settings as it loads, and leaving `styled` would undo them.
    """
    from matplotlib import pyplot

    try:
        pyplot.close(pyplot.figure())
    except Exception:  # each backend fails in its own way
        return None
    files_only = ("agg", "cairo", "pdf", "pgf", "ps", "svg", "template")
    return None if matplotlib.get_backend().lower() in files_only else pyplot.figure


@contextmanager
def styled() -> Iterator[Callable[[Figure, Callable[[Figure], object]], None]]:
    """Apply the style, and yield draw(figure, drawing), which leaves no label in boxes."""
    fonts, language = [BASE_FONT, *installed_cjk_fonts()[:1]], current_language()
    lacks_font = language == "zh" and fonts == [BASE_FONT]
    faces = [font_manager.get_font(font_manager.findfont(name)) for name in fonts]

    def draw(figure: Figure, drawing: Callable[[Figure], object]) -> None:
        nonlocal lacks_font
        drawing(figure)
        plain_log_ticks(figure)
        lacks_font |= _replace_boxes(figure, lambda c: any(f.get_char_index(ord(c)) for f in faces))

    use_language("en" if lacks_font else language)
    try:
        with matplotlib.rc_context({**STYLE, "font.family": fonts}):
            yield draw
    finally:
        use_language(language)
    if lacks_font:
        explain(
            "No installed font can draw some labels, so the figures use English ones. For "
            "Chinese, install a font such as Noto Sans CJK SC."
        )


def installed_cjk_fonts() -> list[str]:
    manager = font_manager.fontManager
    if not any(font.name in CJK_FONTS for font in manager.ttflist):
        # matplotlib caches its list, and would overlook a font installed since.
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
            with suppress(OSError, RuntimeError):
                manager.addfont(path)
    installed = {font.name for font in manager.ttflist}
    return [name for name in CJK_FONTS if name in installed]


def _replace_boxes(figure: Figure, can_draw: Callable[[str], bool]) -> bool:
    """Call an axis x or y if no font has its name, put ? for other such letters, and say if any."""
    plain = {axes.xaxis.label: "x" for axes in figure.axes}
    plain |= {axes.yaxis.label: "y" for axes in figure.axes}
    found = False
    for text in figure.findobj(Text):
        drawable = "".join(c if c.isascii() or can_draw(c) else "?" for c in text.get_text())
        if drawable != text.get_text():
            text.set_text(plain.get(text, drawable))
            found = True
    return found
