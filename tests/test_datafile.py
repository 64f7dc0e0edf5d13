"""The reader returns exactly the numbers written, or a one-line error."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from support.datafile import read_data
from support.text import InputError

from .running import SHARED, needs_shared


@pytest.fixture
def read(tmp_path):
    def read(content, *columns, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(path, *columns, **options)

    return read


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
    ],
)
def test_files_as_people_save_them(read, text):
    data = read(text)
    assert (list(data.x), list(data.y), data.dropped) == ([1, 2, 3], [2.5, -4, 7], 0)


@pytest.mark.parametrize("cell", ["", "?", "NA", " n/a", "NaN", "#N/A"])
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
    assert list(read(text, None, "a").x) == [2, 5, 8]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("a,b\n1,2\n3,4\n", {"x": "z"}, r"no column 'z'.*1 \(a\), 2 \(b\)"),
        ("a,b\n1,2\n3,4\n", {"x": "a", "y": "1"}, "same column"),
        ("a,a,b\n1,2,3\n3,4,5\n", {"x": "a"}, "two columns are named a"),
        ("x,y\n1,2\n2,oops\n3,4\n", {}, "line 3: 'oops'"),
        ("x,y\nabout 1,2\n2,3\n3,4\n", {}, "line 2: 'about 1'"),
        ("x,y\n#DIV/0!,2\n2,3\n3,4\n", {}, "line 2: '#DIV/0!'"),
        ("x,y\n1,2\n2,3\n3,2020_01\n", {}, "line 4"),
        ("x,y\n1,2\n\n2,-inf\n3,4\n", {}, "line 4.*infinite"),
        ("x,y\n1,2\n2,1e200\n", {}, "Change its units"),
        ("x,y\n1,2\n2,1,234.5\n3,4\n", {}, "line 3 has 3 cells"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", {}, "line 2 has 4 cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", {}, "line 3 has 2 cells"),
        ('x,y\n1,"1,234"\n2,"2,500"\n', {}, "line 2.*decimals or thousands"),
        ("x;y\n1,5;2\n2;1.234,5\n", {}, "line 3.*decimals or thousands"),
        ('x,y,n\n1,2,"a\n2,3,b\n3,4,c\n', {}, "line 2.*quote"),
        ("n,x,y\na,1,2\nb,2,3\nTotal,3,5\n", {}, "line 4 is a total"),
        ("n,x,y\na,1,2\nb,2,3\n平均值,1.5,2.5\nSource: a survey\n", {}, "line 4 is a total"),
        ("x,y\n" + "1,2\n" * 7 + "\n7,14\n", {}, "line 10 is a total"),
        ("x;y\n1;950\n2;1.000\n3;1.050\n", {}, "line 3.*decimals or thousands"),
        ("x;y\n1;950\n2;1,000\n3;1,050\n", {}, "line 3.*decimals or thousands"),
        ("x,y,split\n1,2,train\n2,3,dev\n", {}, "line 3.*'dev'"),
        ("", {}, "no row holds two numbers"),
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
            cells[r.randrange(2)], sound = r.choice(["oops", "12kg", "inf", "1-2", "#REF!"]), False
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
    for seed in range(3000):
        text, rows, dropped, sound = generated_table(random.Random(seed))
        try:
            data = read(text)
        except InputError as error:
            assert not sound and "\n" not in str(error), (seed, text, error)
        else:
            assert sound, (seed, text)
            assert (list(zip(data.x, data.y, strict=True)), data.dropped) == (rows, dropped), seed


def test_random_characters_never_crash_the_reader(read):
    pieces = ["1", "2.5", "7", ",", ",", ";", " ", "\t", "\n", "\n", '"', "#", "x", "?", "\0", ":"]
    for seed in range(3000):
        r = random.Random(seed)
        try:
            data = read("".join(r.choices(pieces, k=r.randint(0, 40))))
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert len(data.x) == len(data.y) and np.isfinite([data.x, data.y]).all()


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
def test_the_textbooks_auto_file():
    data = read_data(SHARED / "Auto.csv", "Horsepower", "mpg")
    assert (len(data.x), data.dropped) == (392, 5)
