"""The reader returns exactly the numbers written, or a one-line error."""

import csv
import io
import random
import re
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.reading.datafile import Column, read_data

from .running import ROOT, SHARED, needs_shared


@pytest.fixture
def read(tmp_path):
    def read(content, *columns, name="data.csv", **options):
        path = tmp_path / name
        path.unlink(missing_ok=True)  # far quicker than overwriting, on some file systems
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(path, *columns, **options)

    return read


def days(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)) / timedelta(1)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2.5\n2,-4\n3,7\n",
        "\ufeff1,2.5\r\n2,-4\r\n3,7",
        "x;y\r1;2,5\r2;−4\r3;7\r",
        '"x","y"\n"1","2,5"\n"2","-4"\n"3","7"\n',
        "x\ty\t\t\n1\t2.5\t\t\n\t\t\t\n2\t-4\t\t\n3\t7\t\t\n",
        "A title\n\n# x  y\n  1  2,5\n# a remark\n  2  -4\n  3   7\n",
        "Report,\nRows,3\n\nx,y\n(m),(kg)\n1,2.5\n2,-4\n3,7\n,\n",
        ",x,y\n0,1,2.5\n1,2,-4\n5,3,7\n",
        ",0,1\n0,1,2.5\n1,2,-4\n2,3,7\n",
        '"x" "y"\n"1" 1 2.5\n"2" 2 -4\n"3" 3 7\n',
        'name,x,y\n"Lee, A",1,2.5\n"two\nlines",2,-4\nRoom 12 3,3,7\n',
        "day;x;y\n01.02.2020;1;2,5\n02.02.2020;2;-4\n03.02.2020;3;7\n",
        "country,2019,2020\na,1,2.5\nb,2,-4\nc,3,7\n",
        "sep=;\nx;y\n1;2.5\n2;-4\n3;7\n",
        '"x","y"\n"4",1,2.5\n"5",2,-4\n"9",3,7\n',
        "x\ty\nford\t1\t2.5\nfiat\t2\t-4\naudi\t3\t7\n",
        'x,y,tags\n1,2.5,"7;3;9;2"\n2,-4,"1;2;3;4"\n3,7,"5;6;7;8"\n',
        "x,y,tags\n1,2.5,71;32;93\n2,-4,14;25;36\n3,7,57;68;79\n",
        '1,2.5,"71;32;93;24"\n2,-4,"15;26;37;48"\n3,7,"55;66;77;88"\n',
        "Room 12\t1\t2.5\nRoom 13\t2\t-4\nRoom 14\t3\t7\n",
        "1,0 2,5\n2,0 -4,0\n3,0 7,0\n",
        "x,y\r\r\n1,2.5\r\r\n2,-4\r\r\n3,7\r\r\n",
        '% the "first run\nx y\n1 2.5\n% 9 9\n2 -4\n3 7\n',
        'x,y,note\n1,2.5,"a\n# b"\n2,-4,\n3,7\n',
        "Exported,2024-01-05\nRows,3\n\nname,x,y\na,1,2.5\nb,2,-4\nc,3,7\n",
        "x\ty\n1\t\t2.5\n2\t\t-4\n3\t7\n",
        "#\tx\ty\n1\t1\t2.5\n2\t2\t-4\n3\t3\t7\n",
        "Date:,2020-01-02\n1,2.5\n2,-4\n3,7\n",
        "9 x 4 cm,1,2.5\n5 x 2 cm,2,-4\n7 x 3 cm,3,7\n",
        "x,y\n1,1,2.5\n2,2,-4.0\n3,3,7.0\n",
        'x,y,note\n1,2.5,"a, 5, b\nc, d, e"\n2,-4,\n3,7,\n',
        pytest.param("x,y,note\n1,2.5," + "a" * 200_000 + "\n2,-4,\n3,7,\n", id="a long cell"),
    ],
)
def test_files_as_people_save_them(read, text):
    data = read(text)
    assert (list(data.x), list(data.y), data.dropped) == ([1, 2, 3], [2.5, -4, 7], 0)


@pytest.mark.parametrize(
    "cell", ["", "?", "NA", " n/a", "NaN", "#N/A", "***", "-", "null", "#DIV/0!"]
)
@pytest.mark.parametrize("place", [0, 2, 3])
@pytest.mark.parametrize("header", [[], ["x,y"]])
def test_missing_values_are_dropped_and_counted(read, cell, place, header):
    for gap in (f"3,{cell}", f"{cell},3"):
        rows = ["1,2", "2,4", "4,8"]
        rows.insert(place, gap)
        data = read("\n".join(header + rows))
        assert (list(data.x), data.dropped) == ([1, 2, 4], 1)


def test_columns_by_name_or_number_and_the_split(read):
    text = "a,Big Name,c,SPLIT\n1,2,3,Train\n4,5,?,test\n7,8,9,validation\n"
    data = read(text, "big name", "1")
    assert (data.x_name, list(data.x), list(data.y)) == ("Big Name", [2, 5, 8], [1, 4, 7])
    assert list(data.split) == [0, 2, 1]
    assert list(data.take([2, 0]).split) == [1, 0]
    assert list(read(text, None, "a").x) == [2, 5, 8]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("a,b\n1,2\n3,4\n", {"x": "z"}, r"no column 'z'.*1 \(a\), 2 \(b\)"),
        ("a,b\n1,2\n3,4\n", {"x": "a", "y": "1"}, "same column"),
        ("a,a,b\n1,2,3\n3,4,5\n", {"x": "a"}, "two columns are named a"),
        ("x,y\n1,2\n2,oops\n3,4\n", {}, "line 3: 'oops'"),
        ("x,y\nabout 1,2\n2,3\n3,4\n", {}, "line 2: 'about 1'"),
        ("x,y\n1,2\n2,3\n3,2020_01\n", {}, "line 4"),
        ("x,y\n1,2\n\n2,-inf\n3,4\n", {}, "line 4.*infinite"),
        ("x,y\n1,2\n2,1e200\n", {}, "Change its units"),
        ("x,y\n1,2\n2,1,234.5\n3,4\n", {}, "line 3 has 3 cells"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", {}, "line 2 has 4 cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", {}, "line 3 has 2 cells"),
        ('x,y\n1,"1,234"\n2,"2,500"\n', {}, "line 2.*decimals or thousands"),
        ("x;y\n1;2,5\n2;3.5\n", {}, "line 3: '3.5'"),
        ('x,y\n1,2.5\n2,"0,125"\n', {}, "line 3: '0,125'"),
        ("x,y\n1,37%\n2,0.4\n3,12%\n", {}, "line 3: '0.4'"),
        ("x,y\n1,$5\n2,€6\n3,$7\n", {}, "line 3: '€6'"),
        ("x,y\n1,5kg\n2,6\n3,7\n", {}, "line 2: '5kg'"),
        ("x,y\n" + "1,2\n" * 7 + ",3\n4,\n11,17\n", {}, "line 11 is a total"),
        ('x,y,n\n1,2,"a\n2,3,b\n3,4,c\n', {}, "line 2.*quote"),
        ("n,x,y\na,1,2\nb,2,3\nTotal,3,5\n", {}, "line 4 is a total"),
        ("n,x,y\na,1,2\nb,2,3\n平均值,1.5,2.5\nSource: a survey\n", {}, "line 4 is a total"),
        ("x,y\n" + "1,2\n" * 7 + "\n7,14\n", {}, "line 10 is a total"),
        ("x;y\n1;950\n2;1.000\n3;1.050\n", {}, "line 3.*decimals or thousands"),
        ("x;y\n1;950\n2;1,000\n3;1,050\n", {}, "line 3.*decimals or thousands"),
        ("x,y,split\n1,2,train\n2,3,dev\n", {}, "line 3.*'dev'"),
        ("year,pop\n2001,10,500\n2002,11,200\n", {"x": "year", "y": "pop"}, "line 2 has 3 cells"),
        ("town,pop\na,10,500\nb,11,200\n", {}, "line 2 has 3 cells"),
        ("x y\n1 70 620\n2 42 940\n", {}, "line 2 has 3 cells"),
        ("x,y\n1.5,2.5,3.5\n2.5,3.5,4.5\n", {}, "line 2 has 3 cells"),
        ("x;y\n1;12\n2;45\n3;95\n4;1.200\n5;15.000\n", {}, "line 5.*decimals or thousands"),
        ("x\ty\n1\t12\n2\t45\n3\t1.200\n", {}, "line 4.*decimals or thousands"),
        ("x;y\n1;1.200\n2;15.000\n", {}, "line 2.*decimals or thousands"),
        ("x\ty\n1,5\t1.200\n2,5\t15.000\n", {}, "line 2.*decimals or thousands"),
        ('x,y,note\n1,2,ok\n2,4,"\n3,6,ok\n4,8,ok\n5,10,"\n6,12,ok\n', {}, "line 3.*quote"),
        ('x,note,y\n1,ok,2\n2,",4\n3,",6\n4,ok,8\n', {}, "line 3.*quote"),
        ("n,x,y\na,1,2\nb,2,3\nTotal (all regions),1.5,9\n", {}, "line 4 is a total"),
        ("d,y\n01/02/2021,1\n01/03/2021,2\n", {}, "line 2.*could swap"),
        ("d,y\n31/01/2021,1\n02/28/2021,2\n", {}, "line 3.*not a date like the rest"),
        ("d,y\n2021-02-28,1\n2021-02-30,2\n", {}, "line 3.*not a date"),
        ("a,b,c\n1,2,3\n3,4,5\n", {"x": ["a", "b"]}, "one --x.*08"),
        ("a,b,c\n1,2,3\n3,4,5\n", {"x": ["a,b"]}, "one --x.*08"),
        ("a,b\n1,cat\n3,dog\n", {"y": "b"}, "line 2: 'cat'.*must hold quantities"),
        ("a,b\n1,cat\n3,dog\n2,ox\n", {"y": "b", "several": True}, "b is free text"),
        ("a,b\n1,\n3,\n", {"y": "b", "several": True}, "b is empty"),
        ("a,b\n1,2\n3,4\n", {"categories": "a"}, "no categories.*08"),
        ("a,b\n1,2\n3,4\n", {"sheet": "Sales"}, "--sheet is for workbooks"),
        ("a,b\n1,2\n1,3\n", {"several": True}, r"no input is usable.*a \(constant\)"),
        ("a,b\n1,2\n2,3\n", {"group": "who"}, "no column 'who'"),
        ("x,y\n1,1e-60\n2,0\n", {}, "line 2.*Change its units"),
        pytest.param("1," * 1_000_001, {}, "a line is over the limit", id="one long line"),
        ("", {}, "no table was found"),
        ("年,值\n1,2\n".encode("gbk"), {}, "--encoding"),
        ("1,2\n", {"encoding": "klingon"}, "--encoding klingon"),
        (b"PK\x03\x04", {"name": "book.XLSX"}, "workbook"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM", {"name": "new.mat"}, "v7.3.*-v7"),
        (b"junk", {"name": "bad.mat"}, "not a readable MATLAB"),
    ],
)
def test_what_is_ambiguous_or_broken_gets_one_line(read, content, options, words):
    with pytest.raises(InputError, match=words) as error:
        read(content, **options)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("x\ty\n1\t1\n2\t1.414\n3\t1.732\n4\t2\n", [1, 1.414, 1.732, 2]),
        ("x;y\n1;1,200\n2;15,000\n", [1.2, 15]),
        ("x;y\n0.5;12\n1;1.200\n", [12, 1.2]),
        ("x,y\n1,950\n2,1.050\n", [950, 1.05]),
    ],
)
def test_three_decimals_are_not_always_thousands(read, text, y):
    assert list(read(text).y) == y


def test_a_name_labels_its_own_column(read):
    text = 'id,"Height\n(cm)",Weight\n1,170,65\n2,180,80\n3,160,55\n'
    data = read(text, "weight", "Height (cm)")
    assert (data.y_name, list(data.y)) == ("Height (cm)", [170, 180, 160])
    assert list(data.lines) == [3, 4, 5]
    with pytest.raises(InputError, match=r"2 \(Height \(cm\)\), 3 \(Weight\)"):
        read(text, y="Height")
    assert read("x\tmy y\nford\t1\t2.5\nfiat\t2\t4\n").y_name == "my y"
    assert list(read('"a, b",c\n5,2\n7,3\n', "a, b").x) == [5, 7]
    assert read("body,car\nmass,speed\n5,2\n7,3\n", "speed").y_name == "mass"
    assert read(",Trial,\nt,v,w\n5,2,1\n7,3,4\n").y_name == "v"
    assert read("My data\n\n# t v\n5 2\n7 3\n").x_name == "t"


def test_a_wrong_name_among_thousands_gets_the_nearest(read):
    names = [f"gene{i}" for i in range(4999)] + ["slope"]
    with pytest.raises(InputError, match=r"among: 5000 \(slope\)") as error:
        read(",".join(names) + ("\n" + ",".join(["1.5"] * 5000)) * 3, "nope")
    assert len(str(error.value)) < 300


@pytest.mark.parametrize(
    ("header", "options", "x", "y", "others"),
    [
        ("id,area,price", {}, "area", "price", []),
        ("case,area,price", {}, "area", "price", []),
        ("id,y,x", {}, "x", "y", []),
        ("x,a,y", {}, "x", "y", ["a"]),
        ("t,x,error", {}, "t", "x", ["error"]),
        ("case,area,price", {"x": "case"}, "case", "area", ["price"]),
        ("year,area,price", {"x": "area", "time": "year"}, "area", "price", []),
        ("case,area,price", {"group": "area"}, "case", "price", []),
    ],
)
def test_default_columns(read, header, options, x, y, others):
    data = read(header + "\n1,50,7\n2,80,9\n3,65,8\n", **options)
    assert (data.x_name, data.y_name, data.others) == (x, y, others)
    assert all(name in data.notes[0] for name in others)


def test_a_footer_does_not_make_the_row_index_an_input(read):
    data = read(",a,b\n0,5,7\n1,8,9\n2,6,4\nEND\n")
    assert (list(data.x), list(data.y), data.dropped) == ([5, 8, 6], [7, 9, 4], 1)


def test_a_date_is_the_default_x_only_where_numbers_run_out(read):
    assert read("id,sales,day\n1,5,2021-01-01\n2,7,2021-01-02\n").x_name == "day"
    assert read("day,heat,sales\n2021-01-01,3,5\n2021-01-02,9,7\n").x_name == "heat"


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d.%m.%Y",
        "%m/%d/%Y",
        "%m/%d/%y",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y年%m月%d日",
        "%Y-%m-%d 00:00:00",
    ],
)
def test_dates_run_evenly_and_print_as_dates(read, spelling):
    cells = [format(date(2021, 12, 29) + timedelta(i), spelling) for i in range(6)]
    data = read("date\tsales\n" + "".join(f"{cell}\t70\n" for cell in [*cells, "NA"]))
    assert_array_equal(data.x, days(2021, 12, 29) + np.arange(6))
    assert (data.x_is_date, data.format_x(data.x[3]), data.dropped) == (True, "2022-01-01", 1)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2021-10", (2021, 10, 1)),
        ("202110", (2021, 10, 1)),
        ("Sept 2021", (2021, 9, 1)),
        ("2021-10-31T06:00:00+02:00", (2021, 10, 31, 4)),
        ("10/31/2021 1:30 PM", (2021, 10, 31, 13, 30)),
        ("10/31/2021 12:30:15 am", (2021, 10, 31, 0, 30, 15)),
    ],
)
def test_months_and_times_of_day(read, cell, moment):
    data = read(f"t,y\n{cell},1\n{cell},2\n")
    assert data.x[0] == pytest.approx(days(*moment), rel=0, abs=1e-9)
    assert datetime.fromisoformat(data.format_x(data.x[0])) == datetime(*moment)


def test_numbers_that_only_resemble_dates_stay_numbers(read):
    data = read("a,b\n20211001,20211001\n20219999,20211002\n")
    assert (list(data.x), list(data.y)) == ([20211001, 20219999], [20211001, 20211002])


@pytest.mark.parametrize("label", ["Total (all regions)", "All regions", ""])
def test_a_totals_row_is_refused(read, label):
    rows = "".join(f"r{i},{i},{2 * i + 1.05}\n" for i in range(1, 21))
    with pytest.raises(InputError, match="line 22 is a total"):
        read(f"region,x,y\n{rows}{label},10.5,441\n")


def test_rows_that_only_resemble_totals_are_read(read):
    doubling = [1, *(2**i for i in range(12))]
    assert list(read("".join(f"{x},{3 * x}\n" for x in doubling)).x) == doubling
    assert len(read("film,x,y\nUp,1,2\nMean Girls,2,4\nTotal Recall,3,5\n").x) == 3
    assert len(read("grade,x,y\naverage,1,2\ngood,2,4\naverage,3,5\n").x) == 3
    assert len(read("x,y\n" + "1,1\n" * 8 + "5,8\n").x) == 9


SHOP = """\
id,who,day,size,colour,remark,shop,sales
1,ann,2021-01-01,2.5,red,late,7,10
2,ann,2021-01-02,NA,blue,wet,7,20
3,bob,2021-01-03,4,,ok,7,30
4,bob,2021-01-04,5,red,fine,8,
5,,2021-01-05,6,blue,cold,7,50
6,cy,2021-01-06,7,red,hot,7,60
7,cy,2021-01-07,8,red,dry,7,70
"""


def test_several_inputs_default_to_every_usable_column(read, capsys):
    data = read(SHOP, group="who", time="day", several=True)
    assert data.inputs == [
        Column("day", "date"),
        Column("size"),
        Column("colour", "category", ("blue", "red", "NA")),
    ]
    assert_array_equal(data.x[:, 0], days(2021, 1, 1) + np.array([0, 1, 2, 5, 6]))
    assert_array_equal(data.x[:, 1:].T, [[2.5, np.nan, 4, 7, 8], [1, 0, 2, 1, 1]])
    assert_array_equal(data.time, data.x[:, 0])
    assert (list(data.y), list(data.groups)) == ([10, 20, 30, 60, 70], [0, 0, 1, 2, 2])
    assert (list(data.lines), data.dropped) == ([2, 3, 4, 7, 8], 2)
    assert (data.y_name, data.group_name, data.time_name) == ("sales", "who", "day")
    data.describe()
    printed = " ".join(capsys.readouterr().out.split())
    for words in (
        "7 rows read, 2 dropped",
        "sales is predicted",
        "id (labels",
        "who (groups",
        "remark (free text",
        "shop (constant",
    ):
        assert words in printed


@pytest.mark.parametrize("x", ["colour, ID", ["colour", "id"], ["5,1", "colour"]])
def test_several_inputs_by_name(read, x):
    data = read(SHOP, x, "size", several=True)
    assert (data.x_name, data.x.shape, data.notes) == ("colour, id", (6, 2), [])


def test_a_column_named_y_is_predicted_from_several_inputs(read):
    data = read("y,a,b\n5,2,7\n3,4,1\n", several=True)
    assert (data.y_name, data.x_name, data.notes) == ("y", "a, b", [])


def test_a_slip_among_numbers_is_refused_and_a_set_of_labels_is_not(read):
    with pytest.raises(InputError, match="line 22: 'oops'"):
        read("a,y\n" + "".join(f"{i / 7},2\n" for i in range(20)) + "oops,1\n", several=True)
    assert read("a,y\n" + "1,2\n2,5\n3+,1\n" * 3, several=True).inputs[0].labels == ("1", "2", "3+")


def test_labels_that_look_the_same_are_one_category(read):
    data = read("town,y\nNew York,1\nNew\xa0York,2\nK\xf6ln,3\nKo\u0308ln,4\n", several=True)
    assert data.inputs[0].labels == ("Köln", "New York")


def test_a_label_cannot_carry_codes_to_the_terminal(read):
    data = read("x,y\n1,\x1b[2Ja\n2,b\n4,b\n", several=True)
    assert data.y_labels == (" [2Ja", "b")


def test_every_line_is_accounted_for_across_blocks(read):
    lines, expected = ["x,y,note"], []
    for i in range(1500):
        expected.append(len(lines) + 1)
        lines += [f'{i},{2 * i},"a', "b", 'c"'] if i % 7 == 0 and i < 600 else [f"{i},{2 * i},"]
        lines += ["# 1,2,3"] * (i == 900) + [",,"] * (i == 1200)
    data = read("\n".join(lines))
    assert (list(data.y), list(data.lines)) == (list(range(0, 3000, 2)), expected)
    assert (data.dropped, data.notes) == (0, ["Lines skipped as comments: 1."])


def test_the_bundled_cars():
    path = ROOT / "data" / "auto_mpg.csv"
    data = read_data(path)
    assert (data.x_name, data.y_name, len(data.x)) == ("horsepower", "mpg", 392)
    assert read_data(path, y="mpg", several=True).x.shape == (392, 7)


def test_missing_and_oversized_files(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_data(tmp_path / "big.csv")
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(InputError, match="100 MB"):
        read_data(tmp_path / "big.csv")


def test_mat_files(tmp_path):
    path, column = tmp_path / "data.mat", np.array([[1], [2], [np.nan]])
    savemat(path, {"X": column, "y": [3, 4, 5]})
    data = read_data(path)
    assert (list(data.x), list(data.y), data.dropped, data.split) == ([1, 2], [3, 4], 1, None)
    savemat(path, dict.fromkeys(["X", "y", "Xval", "yval", "Xtest", "ytest"], column))
    assert list(read_data(path).split) == [0, 0, 1, 1, 2, 2]
    savemat(path, {"X": [1, 2], "y": [3, 4], "Y": [5, 6]})
    assert (list(read_data(path).y), list(read_data(path).lines)) == ([3, 4], [1, 2])
    savemat(path, {"X": [[1, 2], [4, 3], [5, 7]], "Y": [7, 8, 9]})
    assert read_data(path, several=True).x.tolist() == [[1, 2], [4, 3], [5, 7]]
    for arrays, words in [
        ({"X": column}, "no array y"),
        ({"X": np.eye(3), "y": column}, "single row or column"),
        ({"X": column, "y": [1, 2]}, "same length"),
    ]:
        savemat(path, arrays)
        with pytest.raises(InputError, match=words):
            read_data(path)


def generated_table(r):
    """Return a table's text, the rows it holds, how many lack a value, and whether it is sound."""
    delimiter, quoted = r.choice([",", ", ", ";", "\t", "  "]), r.random() < 0.2
    comma = r.random() < 0.3 and (quoted or "," not in delimiter)
    label, trailing = r.choice([None, 0, 2]), r.choice([0, 0, 2]) * (delimiter != "  ")
    style = r.choice([".0f", ".1f", ".2f", ".4e", ".17g"])

    def line(cells, text):
        if label is not None:
            cells.insert(label, text)
        cells = [f'"{cell}"' if quoted else cell for cell in cells]
        return delimiter.join(cells + [""] * trailing)

    lines = r.choice([[], ["Results"], ["# made in 2020, run 7", ""], ["Lab notes", ""]])
    if r.random() < 0.7:
        lines += [line(["t", "v"], "name"), *r.choice([[], [line(["(s)", "(m)"], "-")]])]
    rows, dropped, sound = [], 0, True
    for i in range(r.randint(3, 12)):
        cells = [format(r.uniform(-1, 1) * 10 ** r.randint(0, 5), style) for _ in range(2)]
        fate = r.random() if i != 1 else 1
        if fate < 0.1:
            cells[r.randrange(2)], dropped = r.choice(["?", "NA"]), dropped + 1
        elif fate < 0.13:
            cells[r.randrange(2)], sound = r.choice(["oops", "12kg", "inf", "1-2", "REF"]), False
        else:
            rows.append(tuple(map(float, cells)))
        lines.append(line([c.replace(".", ",") if comma else c for c in cells], r.choice("abc")))
        lines += [""] * (r.random() < 0.1)
    return (
        r.choice(["", "\ufeff"]) + r.choice(["\n", "\r\n", "\r"]).join(lines),
        rows,
        dropped,
        sound,
    )


def test_generated_tables(read):
    for seed in range(1500):
        text, rows, dropped, sound = generated_table(random.Random(seed))
        try:
            data = read(text)
        except InputError as error:
            assert not sound and "\n" not in str(error), (seed, text, error)
        else:
            assert sound, (seed, text)
            assert (list(zip(data.x, data.y, strict=True)), data.dropped) == (rows, dropped), seed


NOTES = ["ok", "", "Lee, A", "7;3;9;2", "1\t2", "3 4 5", "two\nlines", "1\n2", '5" pipe', "a #1"]
SPELLINGS = ["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%b %d, %Y"]


def awkward_table(r):
    """Return a table's text, its x and y, and whether it leaves a reader no room for doubt."""
    separator, spelling = r.choice(",;\t "), r.choice([None, None, *SPELLINGS])
    grouping = r.choice([""] * 5 + [",", ".", " ", "\xa0", "'"])
    names = {"x": "x", "y": r.choice(["y", "Height\n(cm)", "a, b; c"]), "note": "note"}
    order, note = r.sample(list(names), 3), r.choice([None, *NOTES])
    text, xs, ys = io.StringIO(), [], []
    writer = csv.writer(text, delimiter=separator, quoting=r.choice([0, 0, csv.QUOTE_ALL]))
    writer.writerow(names[role] for role in order)
    for i in range(r.randint(3, 12)):
        day = date(2020, 1, 1) + timedelta(r.randrange(900))
        xs.append(days(day.year, day.month, day.day) if spelling else r.randrange(100))
        # One y has no mark: 1.200 and 15.000 alone could not be told from decimals.
        ys.append(r.randint(10, 999) if i == 0 else r.randrange(10 ** r.randint(2, 7)))
        y = f"{ys[-1]:,}".replace(",", "" if grouping == "." and separator in ", " else grouping)
        row = {"x": format(day, spelling) if spelling else xs[-1], "y": y}
        row["note"] = note or r.choice(NOTES)
        if separator == " ":  # there a tab separates too, and a cell cannot be empty
            row["note"] = row["note"].replace("\t", " ") or "-"
        writer.writerow(row[role] for role in order)
    content = text.getvalue()
    if grouping == separator and r.random() < 0.5:  # typed by hand, with no quotes round a number
        for y in ys:
            grouped = f"{y:,}".replace(",", grouping)
            content = content.replace(f'"{grouped}"', grouped)
    could_swap = spelling in SPELLINGS[2:4] and all(
        (date(1970, 1, 1) + timedelta(x)).day <= 12 for x in xs
    )
    return content, " ".join(names["y"].split()), xs, ys, not grouping and not could_swap


def test_generated_tables_with_quotes_grouped_digits_and_dates(read):
    for seed in range(1500):
        text, y_name, xs, ys, is_clear = awkward_table(random.Random(seed))
        try:
            data = read(text, "x", y_name)
        except InputError as error:
            assert not is_clear and "\n" not in str(error), (seed, text, error)
        else:
            assert (list(data.x), list(data.y), data.dropped) == (xs, ys, 0), (seed, text)


def test_random_characters_never_crash_the_reader(read):
    pieces = ["1", "2.5", "7", ",", ",", ";", " ", "\t", "\n", "\n", '"', "#", "x", "?", "\0", ":"]
    for seed in range(3000):
        r, several = random.Random(seed), seed % 2 == 1
        try:
            text = "".join(r.choices([*pieces, "2021-01-02"], k=r.randint(0, 40)))
            data = read(text, several=several)
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert len(data.x) == len(data.y) and np.isfinite(data.y).all()
            assert several or np.isfinite(data.x).all()


@needs_shared
@pytest.mark.parametrize(
    ("name", "encoding", "rows", "line"),
    [
        ("co2_annmean_mlo.txt", "utf-8", 56, [1.508892344, -2646.655892]),
        ("Excel_output.csv", "utf-8", 13, [0.1160282695, 0.3628652224]),
        ("income_gbk.csv", "gbk", 31, [0.6232420823, 2372.622927]),
    ],
)
def test_outside_files(name, encoding, rows, line):
    data = read_data(SHARED / name, encoding=encoding)
    assert len(data.x) == rows
    assert_allclose(np.polyfit(data.x, data.y, 1), line, 1e-9)


@needs_shared
@pytest.mark.parametrize("name", ["Norris", "Pontius", "Filip", "Wampler1"])
def test_nists_files(name):
    data = read_data(SHARED / f"{name}.dat")
    assert_array_equal([data.y, data.x], np.loadtxt(SHARED / f"{name}.dat", skiprows=60).T)


@needs_shared
def test_the_courses_file():
    data = read_data(SHARED / "ex5data1.mat")
    assert [np.sum(data.split == i) for i in range(3)] == [12, 21, 21]


@needs_shared
def test_the_textbooks_auto_file():
    data = read_data(SHARED / "Auto.csv", "Horsepower", "mpg")
    assert (len(data.x), data.dropped) == (392, 5)


@pytest.mark.parametrize("separator", [",", " "])
def test_a_title_above_years_is_not_taken_for_names_of_the_other_columns(tmp_path, separator):
    text = "Annual,results\n2001,1.5,7.5\n2002,2.5,8.5\n2003,4.5,9.5\n".replace(",", separator)
    (tmp_path / "years.csv").write_text(text)
    with pytest.raises(InputError, match="line 2 has 3 cells"):
        read_data(tmp_path / "years.csv")
    (tmp_path / "years.csv").write_text(re.sub(r"(200\d)", r'"\1"', text))  # as R writes row names
    assert list(read_data(tmp_path / "years.csv").x) == [1.5, 2.5, 4.5]
