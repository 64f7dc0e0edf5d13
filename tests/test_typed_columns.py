"""A file and its data frame become the same typed columns, and each is used or accounted for."""

import csv
import gzip
import time
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.reading.datafile import Column, data_from_columns, read_data
from bias_variance_lessons.reading.frames import take_rows

from .running import SHARED, needs_shared

N = 600
SIZE = [(37 * i % 101) / 4 for i in range(N)]
Y = [(53 * i % 211) / 8 for i in range(N)]
NAN = np.nan


def cycle(*cells):
    return [cells[i % len(cells)] for i in range(N)]


def write(folder, columns):
    path = folder / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return path


def read_as_file(path):
    return read_data(path, y="y", several=True)


def read_with_pandas(path):
    frame = pd.read_csv(path)
    return data_from_columns(frame.drop(columns="y"), frame["y"])


def read_with_polars(path):
    frame = pytest.importorskip("polars").read_csv(path, infer_schema_length=None)
    return data_from_columns(frame.drop("y"), frame["y"])


def read_with_pyarrow(path):
    table = pytest.importorskip("pyarrow.csv").read_csv(path)
    return data_from_columns(table.drop_columns("y"), table["y"])


@pytest.fixture(params=[read_as_file, read_with_pandas, read_with_polars, read_with_pyarrow])
def read(request, tmp_path):
    """Every test that takes this holds a file and three kinds of data frame to one answer."""
    return lambda columns: request.param(write(tmp_path, {"size": SIZE, "y": Y} | columns))


def labels_by_row(data, j):
    return [data.inputs[j].labels[int(code)] for code in data.x[:, j]]


CATEGORIES = {
    "yes and blanks": (cycle("yes", "", ""), cycle("yes", "NA", "NA")),
    "ones and blanks": (cycle("1", ""), cycle("1", "NA")),
    "continents": (cycle("EU", "NA"), None),
    "stars": (cycle("*", "**", "***", "****", "*****"), None),
    "101 stores": ([f"store {i % 101}" for i in range(N)], None),
    "300 towns": ([f"town {i % 300}" for i in range(N)], None),
    "a rare 4+": (["1", "2", "3"] * 199 + ["4+"] * 3, None),
    "a fifth are words": ([str(i % 47) if i % 5 else "other" for i in range(N)], None),
    "seasons": (cycle("2013-14", "2014-15", "2015-16"), None),
    "seasons like months": (cycle(*(f"20{i:02}-{i + 1:02}" for i in range(13))), None),
    "booleans": (cycle("TRUE", "FALSE", ""), cycle("True", "False", "NA")),
    "colours": (cycle("#ff0000", "#00ff00", "#123456"), None),
}


@pytest.mark.parametrize("case", CATEGORIES)
def test_categories(read, case):
    cells, expected = CATEGORIES[case]
    data = read({"c": cells})
    assert (data.names, data.is_category, data.notes) == (["size", "c"], [False, True], [])
    assert labels_by_row(data, 1) == (expected or cells)
    assert_array_equal(data.y, Y)


QUANTITIES = {
    "per cent": (cycle("37%", "4.5%", "", "-2%"), cycle(37, 4.5, NAN, -2)),
    "dollars": (cycle("$12", "$1,008.40", "-$3"), cycle(12, 1008.4, -3)),
    "round dollars": (cycle("$950", "$1,200"), cycle(950, 1200)),
    "euros": (cycle("1.008,40 €", "3,5 €"), cycle(1008.4, 3.5)),
    "a unit": (cycle("12 kg", "7.5 kg", "NA"), cycle(12, 7.5, NAN)),
    "millions": (cycle("1,200", "3,400,000"), cycle(1200, 3_400_000)),
    "spaced thousands": (cycle("70 620", "950"), cycle(70620, 950)),
    "postcodes": (cycle("02134", "94110"), cycle(2134, 94110)),
    "errors": (cycle("1.5", "#DIV/0!", "2.5", "#VALUE!"), cycle(1.5, NAN, 2.5, NAN)),
    "marks for gaps": (cycle("1", "?", "2", "-", "***"), cycle(1, NAN, 2, NAN, NAN)),
}


@pytest.mark.parametrize("case", QUANTITIES)
def test_numbers_as_inputs_and_as_y(read, case):
    cells, values = QUANTITIES[case]
    data = read({"c": cells})
    assert data.inputs == [Column("size"), Column("c")]
    assert_array_equal(data.x.T, [SIZE, values])
    data = read({"y": cells})
    filled = ~np.isnan(values)
    assert (data.y_labels, data.dropped) == ((), N - filled.sum())
    assert_array_equal(data.y, np.array(values)[filled])
    assert_array_equal(data.x[:, 0], np.array(SIZE)[filled])


@pytest.mark.parametrize(
    "cells",
    [
        ("1970-02-01", "1971-01-13"),
        ("19700201", "19710113"),
        ("01/02/1970", "13/01/1971"),
        ("1970-02-01T01:00:00+01:00", "1971-01-13T00:00:00Z"),
    ],
)
def test_dates(read, cells):
    data = read({"c": cycle(*cells, "")})
    assert data.inputs[1] == Column("c", "date")
    assert_array_equal(data.x[:, 1], cycle(31, 377, NAN))


def test_every_column_is_used_or_listed_with_its_reason(read):
    data = read(
        {
            "row": [i for i in range(1, N + 2) if i != 40],
            "dose": [2 * i for i in range(N)],
            "order_id": [9000 - 7 * i for i in range(N)],
            "shop_id": cycle(10, 9, 200),
            "name": [f"name {i % 301}" for i in range(N)],
            "same": cycle(7),
            "same word": cycle("a"),
            "blank": cycle(""),
            "split": cycle("train", "test"),
        }
    )
    assert data.inputs == [
        Column("size"),
        Column("dose"),
        Column("shop_id", "category", ("9", "10", "200")),
    ]
    assert data.notes[-1] == (
        "Left out: row (labels the rows), order_id (labels the rows), name (free text, such as "
        "'name 0'), same (constant), same word (constant), blank (empty), split (splits the rows)."
    )


@pytest.mark.parametrize(
    ("cells", "labels", "codes"),
    [
        (("dog", "cat", "NA"), ("cat", "dog"), [1, 0]),
        (("true", "false"), ("False", "True"), [1, 0]),
        (("yes", ""), ("yes", "NA"), [0, 1]),
        (("3+", "1", "2"), ("1", "2", "3+"), [2, 0, 1]),
    ],
)
def test_classes(read, cells, labels, codes):
    data = read({"y": cycle(*cells)})
    assert data.y_labels == labels
    assert list(data.y) == codes * (N // len(cells))


@pytest.mark.parametrize("role", ["c", "y"])
def test_a_slip_among_many_numbers_is_refused_by_its_row(read, role):
    with pytest.raises(InputError, match=f"(line 7|row 5): 'oops' in {role} is not a number"):
        read({role: [*SIZE[:5], "oops", *SIZE[6:]]})


def test_a_row_of_totals_is_refused(read):
    with pytest.raises(InputError, match=r"(line 601|row 599) is a total"):
        read({"size": [*SIZE[1:], sum(SIZE[1:])], "y": [*Y[1:], sum(Y[1:])]})


@pytest.mark.parametrize("cells", [cycle("#ff0000", "#00ff00"), cycle("#1001", "#1002", "new")])
def test_rows_that_start_with_a_hash_are_data(tmp_path, cells):
    path = write(tmp_path, {"tag": cells, "y": Y})
    path.write_text(f"# a comment, of 2 cells\n{path.read_text()}# 3,4\n")
    data = read_as_file(path)
    assert (labels_by_row(data, 0), list(data.y)) == (cells, Y)


def test_rows_that_are_commented_out_stay_so(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,5\n#2,6\n#3,7\n4,8\n")
    assert list(read_data(tmp_path / "a.csv").y) == [5, 8]
    (tmp_path / "a.csv").write_text("n,x,y\na,1,5\n#b,2,6\nc,3,7\nd,4,8\ne,5,9\n")
    assert list(read_data(tmp_path / "a.csv").y) == [5, 7, 8, 9]


@pytest.mark.parametrize(
    ("header", "name"), [("% urban", "% urban"), ("# of rooms", "# of rooms"), ("# t", "t")]
)
def test_a_header_may_start_with_a_mark(tmp_path, header, name):
    path = write(tmp_path, {header: SIZE, "y": Y})
    for data in (read_data(path), read_data(path, x=header)):
        assert (data.x_name, list(data.x)) == (name, SIZE)


@pytest.mark.parametrize("doors", [cycle("two", "four"), ["5more"] * 3 + cycle("2", "4")[3:]])
@pytest.mark.parametrize("has_header", [True, False])
def test_a_table_of_words_loses_no_row(tmp_path, doors, has_header):
    columns = {"doors": doors, "size": cycle("big", "small", "mid"), "ok": cycle("no", "yes")}
    path = write(tmp_path, columns)
    if not has_header:
        path.write_text(path.read_text().partition("\n")[2])
    data = read_data(path, several=True)
    assert data.names == (["doors", "size"] if has_header else ["column 1", "column 2"])
    assert (labels_by_row(data, 0), list(data.y)) == (doors, cycle(0, 1))


@pytest.mark.parametrize(
    ("name", "reason"), [("same", "constant"), ("name", "free text"), ("blank", "empty")]
)
def test_a_column_named_as_an_input_is_used_or_refused(tmp_path, name, reason):
    names = [f"name {i}" for i in range(N)]
    columns = {"row": range(N), "same": cycle(7), "name": names, "blank": cycle(""), "y": Y}
    path = write(tmp_path, columns)
    with pytest.raises(InputError, match=rf"{name} cannot be an input \({reason}"):
        read_data(path, ["row", name], several=True)
    assert read_data(path, "row,name", several=True, categories="name").names == ["row", "name"]


def test_numbers_inside_words_do_not_make_spaces_the_separator(tmp_path):
    columns = {"savings": cycle("1 - 200 DM", "0 - 1 DM"), "risk": cycle("low", "high")}
    data = read_data(write(tmp_path, columns), several=True)
    assert (data.y_name, labels_by_row(data, 0)) == ("risk", columns["savings"])


def test_a_counter_is_the_input_if_there_is_no_other():
    assert list(data_from_columns({"dose": range(1, N + 1)}, Y).x[:3, 0]) == [1, 2, 3]


def test_categories_can_be_declared(tmp_path):
    cells = cycle("1.1", "1.10", "7")
    classes = cycle(10, 9)
    path = write(tmp_path, {"size": SIZE, "c": cells, "y": classes})
    frame = pd.DataFrame({"size": SIZE, "c": cells})
    y = pd.Categorical(classes)
    for data in (
        read_data(path, several=True, categories=["c,Y"]),
        data_from_columns(frame, y, categories=["c"]),
        data_from_columns(frame.to_numpy(), y, categories=[1]),
        data_from_columns(frame.astype({"c": "category"}), y),
    ):
        assert (data.is_category, labels_by_row(data, 1)) == ([False, True], cells)
        assert (data.y_labels, list(data.y)) == (("9", "10"), cycle(1, 0))


def test_categories_declared_in_polars_and_pyarrow():
    pl = pytest.importorskip("polars")
    pa = pytest.importorskip("pyarrow")
    cells = cycle("10", "9", None)
    for X in (
        pl.DataFrame({"c": pl.Series(cells, dtype=pl.Categorical)}),
        pl.DataFrame({"c": pl.Series(cells, dtype=pl.Enum(["9", "10"]))}),
        pa.table({"c": pa.array(cells).dictionary_encode()}),
    ):
        assert labels_by_row(data_from_columns(X, Y), 0) == cycle("10", "9", "NA")


@pytest.fixture
def in_tokyo(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set")
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.usefixtures("in_tokyo")
def test_every_type_of_column_in_memory():
    moments = ["1970-02-01", None, "1970-03-01"]
    columns = {
        "nullable": pd.array([31, None, 59], "Int64"),
        "masked": np.ma.array([31, 0, 59], mask=[False, True, False]),
        "spans": pd.to_timedelta([timedelta(31), None, timedelta(59)]),
        "listed spans": [timedelta(31), None, timedelta(59)],
        "days": [date(1970, 2, 1), None, date(1970, 3, 1)],
        "naive": [datetime(1970, 2, 1), None, datetime(1970, 3, 1)],
        "stamps": pd.to_datetime(moments),
        "zoned": pd.to_datetime(moments, utc=True).tz_convert("America/Lima"),
        "periods": pd.PeriodIndex(moments, freq="M"),
        "months": np.array(["1970-02", "NaT", "1970-03"], "datetime64[M]"),
        "hours": np.array(["1970-02-01T00", "NaT", "1970-03-01T00"], "datetime64[h]"),
    }
    for X in (columns, pd.DataFrame(columns)):
        data = data_from_columns(X, [[1], [2], [3]])
        assert [column.kind for column in data.inputs] == ["number"] * 4 + ["date"] * 7
        assert_array_equal(data.x.T, [[31, NAN, 59]] * 11)


def test_groups_and_times_are_read_as_in_a_file(tmp_path):
    who = cycle("ann", "bob", "", "cy", "bob")
    when = cycle("1970-01-03", "1970-01-02", "1970-01-09", "")
    path = write(tmp_path, {"who": who, "when": when, "size": SIZE, "y": Y})
    frame = pd.read_csv(path)
    from_file = read_data(path, group="who", time="when", several=True)
    from_frame = data_from_columns(frame.drop(columns="y"), frame.y, frame.who, frame.when)
    for data in (from_file, from_frame):
        assert (data.names, data.group_name, data.time_name) == (["when", "size"], "who", "when")
        first = data.take(slice(4))
        assert (list(first.groups), list(first.time)) == ([0, 1, 1, 0], [2, 1, 2, 1])
        assert list(first.y) == [Y[0], Y[1], Y[4], Y[5]]
        assert list(first.x[:, 1]) == [SIZE[0], SIZE[1], SIZE[4], SIZE[5]]
        assert (data.dropped, data.notes) == (240, ["Left out: who (groups the rows)."])
    assert (from_file.row_name(2), from_frame.row_name(2)) == ("line 6", "row 4")


def test_groups_that_only_share_a_name_with_an_input_leave_it_in():
    frame = pd.DataFrame({"size": SIZE})
    data = data_from_columns(frame, Y, groups=frame["size"] // 10)
    assert (data.names, set(data.groups)) == (["size"], {0, 1, 2})


def test_long_numbers_stay_apart_as_groups():
    for first in (2**60, 2**70):
        data = data_from_columns(SIZE, Y, groups=cycle(first, first + 1))
        assert len(set(data.groups)) == 2


def test_a_class_whose_rows_are_all_dropped_is_not_listed():
    data = data_from_columns(SIZE, cycle("a", "b", "c"), time=cycle(None, 1, 2))
    assert (data.y_labels, list(data.y[:2])) == (("b", "c"), [0, 1])


def test_pandas_indexes_in_different_orders_are_refused():
    frame = pd.DataFrame({"size": SIZE, "y": Y})
    backwards = frame[::-1]
    with pytest.raises(ValueError, match="different orders"):
        data_from_columns(frame[["size"]], backwards.y)
    with pytest.raises(ValueError, match="different orders"):
        data_from_columns(frame[["size"]], Y, groups=backwards.y)
    assert list(data_from_columns(backwards[["size"]], backwards.y).y) == Y[::-1]
    assert list(data_from_columns(frame[["size"]][:-1], frame.y[1:]).y) == Y[1:]  # a lag


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"X": np.ones((N - 1, 2))}, "599 rows, but y has 600"),
        ({"X": np.ones((N, 2, 2))}, "dense table"),
        ({"X": None}, "dense table"),
        ({"X": scipy.sparse.eye(N).todok()}, "dense table"),
        ({"X": cycle([1], [1, 2])}, "dense table"),
        ({"X": np.ones((N, 0))}, "no columns"),
        ({"X": cycle(1, np.inf)}, "row 1: inf in X is infinite"),
        ({"X": [], "y": []}, "no rows"),
        ({"y": np.ones((N, 2))}, "one column"),
        ({"y": cycle(None)}, "y is empty"),
        ({"groups": [1, 2]}, "groups has 2 rows"),
        ({"time": cycle("a")}, "'a' in time"),
        ({"categories": [1]}, "position 1"),
        ({"categories": ["town"]}, "no column 'town'"),
    ],
)
def test_bad_columns_get_one_line(change, words):
    with pytest.raises(InputError, match=words) as refusal:
        data_from_columns(**{"X": SIZE, "y": Y} | change)
    assert "\n" not in str(refusal.value)


def test_rows_are_taken_in_the_form_they_were_given():
    columns = {"a": [1, 2, 4], "b": ["u", "v", "u"]}
    rows = np.array([2, 0])
    taken = {"a": [4, 1], "b": ["u", "u"]}
    assert take_rows(columns, rows) == taken
    assert take_rows([[1, "u"], [2, "v"], [4, "u"]], rows) == [[4, "u"], [1, "u"]]
    assert take_rows(pd.DataFrame(columns, index=[2, 1, 0]), rows).to_dict("list") == taken
    assert take_rows(pytest.importorskip("pyarrow").table(columns), rows).to_pydict() == taken
    frame = pytest.importorskip("polars").DataFrame(columns)
    assert take_rows(frame, rows).to_dict(as_series=False) == taken


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"x,y\n1,2\n3,4\n"),
        b"PAR1\x15\x04\x15\x00\xff\xfePAR1",
        b'[\n  {"x": 1, "y": 2},\n  {"x": 3, "y": 4}\n]',
        b'{"x": 1, "y": 2}\n{"x": 3, "y": 4}\n',
        b"x,y\n1,2\n3,4\n\0\0\0",
        "x,y\n1,2\n3,4\n".encode("utf-16"),
    ],
    ids=["gzip", "Parquet", "JSON", "JSON lines", "NUL", "UTF-16"],
)
def test_another_format_gets_the_list_of_those_that_are_read(tmp_path, content):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=r"CSV.*\.xlsx.*\.mat.*--encoding utf-16"):
        read_data(tmp_path / "data")


@pytest.mark.parametrize(
    ("header", "y"),
    [
        ("size,rent,kind", "kind"),
        ("size,kind,rent", "rent"),
        ("price,kind,rent", "rent"),
        ("size,house_price,kind", "house_price"),
        ("target,rent,kind", "target"),
        ("size,rent,name", "rent"),
        ("size,rent,same", "rent"),
        ("size,rent,split", "rent"),
        ("size,rent,shop_id", "rent"),
    ],
)
def test_the_default_y(tmp_path, header, y):
    special = {
        "kind": cycle("a", "b"),
        "same": cycle(0.12),
        "name": [f"n{i}" for i in range(N)],
        "split": cycle("train", "test"),
        "shop_id": cycle(4, 2),
    }
    path = write(tmp_path, {name: special.get(name, Y) for name in header.split(",")})
    data = read_data(path, several=True)
    assert data.y_name == y
    assert data.notes[0].startswith(f"{y} is predicted")


@needs_shared
@pytest.mark.parametrize(
    ("name", "y", "shape"),
    [
        ("bike_hour.csv", "cnt", (17379, 15)),
        ("california_housing.csv", "median_house_value", (20640, 9)),
        ("german_credit.csv", "default", (1000, 20)),
        ("glass_noheader.csv", "column 10", (214, 9)),
        ("kaggle_house_prices.csv", "SalePrice", (1460, 79)),
        ("medical_insurance.csv", "charges", (1338, 6)),
        ("penguins.csv", "species", (344, 6)),
    ],
)
def test_real_tables_and_their_frames(name, y, shape):
    data = read_data(SHARED / name, several=True)
    assert (data.y_name, data.x.shape) == (y, shape)
    # By default pandas would take the label "None" for a gap.
    options = {"keep_default_na": False, "na_values": ["", "NA"]}
    if "noheader" in name:
        options["names"] = [f"column {j}" for j in range(1, 11)]
    frame = pd.read_csv(SHARED / name, **options)
    same = data_from_columns(frame.drop(columns=y), frame[y])
    assert (same.inputs, same.y_labels) == (data.inputs, data.y_labels)
    assert_allclose(same.x, data.x, rtol=1e-15)
    assert_allclose(same.y, data.y, rtol=1e-15)
    assert same.notes == [note for note in data.notes if note.startswith("Left out")]
