"""Write out a workbook's table as lines of CSV, so that the rules for text files apply to it."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.choosing import some
from bias_variance_lessons.reading.columns import plain
from bias_variance_lessons.reading.frames import spell
from bias_variance_lessons.reading.layout import find_layout

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_CELLS = 20_000_000


class Sheet(NamedTuple):
    lines: list[str]
    note: str  # which sheet it is


def read_sheet(path: Path, name: str | None) -> Sheet:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise InputError(
            "save the sheet as CSV, or to read workbooks, run: {command}",
            command=_install_command(),
        ) from None
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet = _named_sheet(book, name) if name else _main_sheet(book)
        lines = _lines(sheet)
    except CalamineError:
        raise InputError("this workbook is damaged or locked. Save the sheet as CSV.") from None
    others = [other for other in book.sheet_names if other != sheet.name]
    if name or not others:
        return Sheet(lines, tr("The table is on the sheet {name}.", name=sheet.name))
    note = tr(
        "The table is on the sheet {name}. Others for --sheet: {others}.",
        name=sheet.name,
        others=some(others),
    )
    return Sheet(lines, note)


def _install_command() -> str:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if find_spec("pip"):
        return f"{python} -m pip install python-calamine"
    return f"uv pip install --python {python} python-calamine"  # uv's environments have no pip


def _named_sheet(book: "CalamineWorkbook", name: str) -> "CalamineSheet":
    for candidate in book.sheet_names:
        if plain(candidate) == plain(name):
            return _open(book, candidate)
    raise InputError(
        "there is no sheet {name!r}. Choose among: {sheets}.",
        name=name[:60],
        sheets=some(book.sheet_names),
    )


def _main_sheet(book: "CalamineWorkbook") -> "CalamineSheet":
    """Return the first visible table, passing over any that is small beside another: a summary."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    tables = []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = _open(book, about.name)
            layout = find_layout(_lines(sheet, most=1000), ",")
            if layout and layout.size > 1:
                tables.append(sheet)
    if not tables:
        raise InputError(
            "no visible sheet holds a table. Name one with --sheet: {sheets}.",
            sheets=some(book.sheet_names),
        )
    largest = max(sheet.height * sheet.width for sheet in tables)
    return next(sheet for sheet in tables if sheet.height * sheet.width > largest / 2)


def _open(book: "CalamineWorkbook", name: str) -> "CalamineSheet":
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in .ods
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.total_height * sheet.total_width > MAX_CELLS:
        raise InputError("a sheet has over {most:,} cells.", most=MAX_CELLS)
    return sheet


def _lines(sheet: "CalamineSheet", most: int | None = None) -> list[str]:
    from python_calamine import MergedCellsNotSupported

    rows = sheet.to_python(skip_empty_area=False, nrows=most)
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in .ods
        merged = []
    for (top, left), (bottom, _) in merged:
        # A cell merged downwards holds for each of its rows, but is stored in the first alone.
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return [",".join(map(_field, row)) + "\n" for row in rows]


def _field(cell: Any) -> str:
    if isinstance(cell, str) and cell:
        text = " ".join(cell.split())
        return '"' + text.replace('"', '""') + '"'
    return spell(cell)
