"""A workbook's visible table is read as its CSV would be."""

import sys
from datetime import date, datetime, timedelta

import pytest
from numpy.testing import assert_allclose

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.reading import workbooks
from bias_variance_lessons.reading.datafile import read_data

from .running import SHARED, needs_shared

pytest.importorskip("python_calamine")
openpyxl = pytest.importorskip("openpyxl")


@pytest.fixture
def save(tmp_path):
    def save(sheets, hidden=(), merged=()):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
            if name in hidden:
                sheet.sheet_state = "hidden"
        book.active = len(sheets) - 1
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def line_of_slope(slope, rows):
    return [["x", "y"], *([x, slope * x] for x in range(1, rows + 1))]


def test_cells_of_every_type(save):
    rows = [
        [],
        ["Report"],
        ["day", 'sold\n"net", kg', "note"],
        [date(1970, 1, 2), 1.125, "a\nb"],
        [date(1970, 1, 3), None],
        [datetime(1970, 1, 4, 6), 1 / 3],
        [date(1970, 1, 5), "12"],
        [date(1970, 1, 6), "#DIV/0!"],
    ]
    data = read_data(save({"About": [["Read me first"]], "Sales": rows}))
    assert list(data.x) == [1, 3.25, 4]
    assert_allclose(data.y, [1.125, 1 / 3, 12], rtol=1e-15)
    assert (data.y_name, list(data.lines), data.dropped) == ('sold "net", kg', [4, 6, 7], 2)
    assert data.notes[0] == "The table is on the sheet Sales. Others for --sheet: About."


def test_the_first_visible_table_that_is_no_summary_is_read_unless_another_is_named(save):
    sheets = {
        "Old": line_of_slope(2, 50),
        "Summary": line_of_slope(3, 4),
        "2020": line_of_slope(4, 30),
        "2021": line_of_slope(5, 40),
    }
    path = save(sheets, hidden=["Old"])
    assert read_data(path).y[0] == 4
    assert [read_data(path, sheet=name).y[0] for name in ("old", "Summary", "2021")] == [2, 3, 5]
    with pytest.raises(InputError, match=r"no sheet 'New'.*Old, Summary, 2020, 2021"):
        read_data(path, sheet="New")


def test_a_cell_merged_downwards_holds_for_each_of_its_rows(save):
    rows = [["x", "y"], [10, 1], [None, 2], [None, 3], [20, 4], [None, 5]]
    data = read_data(save({"Data": rows}, merged=["A2:A4"]))
    assert (list(data.x), list(data.y), data.dropped) == ([10, 10, 10, 20], [1, 2, 3, 4], 1)


def test_formulas_with_no_saved_value_are_named_as_the_cause(save):
    path = save({"Data": [["a", "twice"], *([a, f"=2*{a}"] for a in (3, 1, 4))]})
    for options in ({}, {"y": "twice"}, {"x": "twice"}, {"several": True}):
        with pytest.raises(InputError, match=r"twice.*formulas with no saved value"):
            read_data(path, **options)


def test_durations_are_days(save):
    rows = [["took", "y"], [timedelta(hours=6), 1], [timedelta(hours=36), 2]]
    assert list(read_data(save({"Data": rows})).x) == [0.25, 1.5]


@pytest.mark.parametrize(
    ("has_pip", "command"),
    [(True, "/a/python -m pip install"), (False, "uv pip install --python /a/python")],
)
def test_without_the_library_the_command_suits_the_install(save, monkeypatch, has_pip, command):
    path = save({"Data": line_of_slope(2, 3)})
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    monkeypatch.setattr(sys, "executable", "/a/python")
    monkeypatch.setattr(workbooks, "find_spec", lambda name: has_pip)
    with pytest.raises(InputError, match=f"run: {command} python-calamine$"):
        read_data(path)


@needs_shared
def test_an_old_workbook():
    data = read_data(SHARED / "concrete.xls", several=True)
    assert data.x.shape == (1030, 8)
    assert "strength" in data.y_name
