"""A claim is made only where it is true, also on results that the usual runs seldom reach."""

import re
from unittest import mock

import numpy as np

from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.your_data import comparison
from observations import lesson_10

from .running import Run, write_xy

INPUTS = 10


def made_up_errors(rng):
    """Return a row of errors that follow no pattern, and are known exactly."""
    bias2, shared, own = rng.uniform(1, 9, 3)
    variance = shared + own / 2
    return {
        "bias2": bias2,
        "variance": variance,
        "total": bias2 + variance + 1,
        "shared": shared,
        "own_left": own / 2,
        "tree_variance": shared + own,
        "correlation": shared / (shared + own),
    }


def truths_of_lesson_10(forests, stages):
    """Return the words of each claim, and whether these rows bear it out."""
    fewest, _, bagging = forests
    first, _, last = stages
    forest = min(forests, key=lambda row: row["total"])
    boosted = min(stages, key=lambda row: row["total"])
    return {
        "Plain bagging wins": forest is bagging,
        "its bias² is larger than its variance": bagging["bias2"] > bagging["variance"],
        "A random forest beats plain bagging": forest is not bagging,
        "each tree varies more": fewest["tree_variance"] > bagging["tree_variance"],
        "their correlation is lower": fewest["correlation"] < bagging["correlation"],
        "lower in the first row": fewest["variance"] < bagging["variance"],
        "which is more bias²": fewest["bias2"] > bagging["bias2"],
        "More rounds lower bias²": last["bias2"] < first["bias2"],
        "and raise variance": last["variance"] > first["variance"],
        "the last is best": boosted is last,
        "so boosting overfits": boosted is not last,
        "beats boosting": forest["total"] < boosted["total"],
        "Boosting beats": boosted["total"] < forest["total"],
        "boosting lowers bias²": boosted["bias2"] < forest["bias2"],
    }


def test_lesson_10s_claims_hold_on_any_errors(monkeypatch):
    said = []
    monkeypatch.setattr(lesson_10, "say", lambda sentence, **_: said.append(sentence))
    monkeypatch.setattr(lesson_10, "forest_columns", lambda row, *_: row)
    monkeypatch.setattr(lesson_10, "part_columns", lambda row, *_: row)
    lesson = mock.Mock(exports={}, show=lambda rows, heads: Table(rows))
    lesson.export = lesson.exports.__setitem__
    sets = mock.Mock(x=np.zeros((3, 20, INPUTS)))

    claims_made = set()
    for rng in map(np.random.default_rng, range(200)):
        forests = [made_up_errors(rng) for _ in range(3)]
        stages = [made_up_errors(rng) for _ in range(3)]
        said.clear()
        lesson_10.forests(lesson, sets, 2, dict(zip([1, 3, INPUTS], forests, strict=True)))
        lesson_10.contest(lesson, sets, [10, 100, 1000], stages, depth=2)
        truths = truths_of_lesson_10(forests, stages)
        claims = {words for words in truths if words in " ".join(said)}
        assert [words for words in claims if not truths[words]] == []
        claims_made |= claims
    assert claims_made == set(truths)


def test_lesson_08_points_to_the_lowest_forecast_only_if_its_advice_does(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_CUTS", 1)  # to save time
    outcomes = set()
    for rng in map(np.random.default_rng, range(6)):
        x = rng.normal(size=60)
        y = x + rng.choice([0, 1]) * x**2 + rng.normal(size=60)
        run = Run(8, "--data", write_xy(tmp_path, x, y), figures=True)
        ahead = run["forecast"]
        farthest = ahead["rows"] == ahead["rows"].max()
        lowest = ahead["model"][farthest][ahead["error"][farthest].argmin()]
        is_recommended = lowest == run["comparison"].at(recommended=1)["model"]
        is_advised = is_recommended or f"{lowest} may become the better" in run.text
        named = re.findall(r"the lowest forecast is that of ([a-z ]+)\.", run.text)
        assert named == ([lowest] if is_advised else [])
        outcomes.add(bool(is_advised))
    assert outcomes == {True, False}
