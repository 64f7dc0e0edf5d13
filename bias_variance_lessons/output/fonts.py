"""Fonts for the figures: one that has Chinese, and what to do with letters that none has."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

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


def installed_cjk_fonts() -> list[str]:
    if not _listed_cjk_fonts():
        _list_new_fonts()
    return _listed_cjk_fonts()


def replace_boxes(figure: Figure, fonts: Sequence[str]) -> bool:
    """Call an axis x or y if no font has its name, put ? for other such letters, and say if any."""
    faces = [font_manager.get_font(font_manager.findfont(name)) for name in fonts]

    def can_draw(char: str) -> bool:
        return char.isascii() or any(face.get_char_index(ord(char)) for face in faces)

    plain_names = {}
    for axes in figure.axes:
        plain_names[axes.xaxis.label] = "x"
        plain_names[axes.yaxis.label] = "y"
    found = False
    for text in figure.findobj(Text):
        drawable = "".join(char if can_draw(char) else "?" for char in text.get_text())
        if drawable != text.get_text():
            text.set_text(plain_names.get(text, drawable))
            found = True
    return found


def _listed_cjk_fonts() -> list[str]:
    listed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in CJK_FONTS if name in listed]


@cache
def _list_new_fonts() -> None:
    """Matplotlib keeps its list of fonts on disk, and would overlook one installed since."""
    manager = font_manager.fontManager
    listed = {font.fname for font in manager.ttflist}
    for path in set(font_manager.findSystemFonts()) - listed:
        with suppress(OSError, RuntimeError):
            manager.addfont(path)
