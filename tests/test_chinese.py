"""The catalogue is complete and current, and Chinese output and figures are sound."""

import gettext
import re
from string import Formatter

import pytest

from bias_variance_lessons.output import fonts
from bias_variance_lessons.output.locale.update import CATALOGUE, read_catalogue, source_messages
from bias_variance_lessons.output.text import tr, use_language
from bias_variance_lessons.output.wrapping import display_width

from .running import LESSONS, Run, quick

ENTRIES = {message.id: message.string for message in read_catalogue() if message.id}
HAN = re.compile("[\u4e00-\u9fff]")


def test_no_entry_is_missing_or_stale():
    assert {english for english, chinese in ENTRIES.items() if chinese} == set(source_messages())


def test_placeholders_match():
    def fields(text):
        return {part[1:] for part in Formatter().parse(text) if part[1] is not None}

    assert [
        english for english, chinese in ENTRIES.items() if fields(english) != fields(chinese)
    ] == []


def test_the_compiled_catalogue_is_current():
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert {english: compiled.gettext(english) for english in ENTRIES} == ENTRIES


def test_an_edited_sentence_prints_as_written():
    use_language("zh")
    assert tr("My own {thing}.", thing="remark") == "My own remark."


@pytest.mark.parametrize("number", LESSONS)
def test_only_the_words_change(number, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    english = Run(number, *quick(number))
    chinese = Run(number, "--lang", "zh", *quick(number))
    exercises = re.split(r" \d\. ", chinese.exercises)[1:]
    assert len(exercises) >= 3
    assert all(HAN.search(exercise) for exercise in exercises)
    assert str(sorted(english.tables.items())) == str(sorted(chinese.tables.items()))
    assert len(english.bullets) == len(chinese.bullets)
    assert all(HAN.search(bullet) for bullet in chinese.bullets)
    prose = [
        line for line in chinese.out.splitlines()[:-1] if not re.search(r"\S  +\S|^    ", line)
    ]
    assert max(map(display_width, prose)) < 50
    assert not [line for line in prose if line.strip().startswith(tuple("，。；：）"))]


@pytest.mark.parametrize(
    ("variables", "options", "is_chinese"),
    [
        ({"LANG": "zh_CN.UTF-8"}, [], True),
        ({"LANG": "zh_CN.UTF-8"}, ["--lang", "en"], False),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, [], False),
        ({"LANG": "de_DE.UTF-8"}, [], False),
    ],
)
def test_the_locale_chooses_the_language_of_errors(variables, options, is_chinese, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert bool(HAN.search(Run(1, *options, NOISE_STD=-1).err)) == is_chinese


def draw_chinese_columns(folder):
    """Return the run and its figures' text. A missing glyph would be a warning, so an error."""
    (folder / "data.csv").write_text("年份,收入\n1,2\n2,5\n3,5\n4,9\n5,9\n", "utf-8")
    options = ["--lang", "zh", "--format", "svg", "--data", folder / "data.csv"]
    run = Run(3, *options, figures=folder, REPEATS=2)
    return run, "".join(path.read_text("utf-8") for path in folder.glob("*.svg"))


def test_without_a_font_figures_stay_english_with_one_hint(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "CJK_FONTS", ())
    run, drawn = draw_chinese_columns(tmp_path)
    assert run.text.count("Noto") == 1
    assert "error" in drawn and not HAN.search(drawn)


@pytest.mark.skipif(not fonts.installed_cjk_fonts(), reason="no Chinese font is installed")
def test_with_a_font_figures_are_chinese(tmp_path):
    run, drawn = draw_chinese_columns(tmp_path)
    assert "Noto" not in run.text
    assert "误差" in drawn and "年份" in drawn
