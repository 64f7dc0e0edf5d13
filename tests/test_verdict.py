"""The rule that gives a verdict, its sentences, and how often lesson 02's verdict is right."""

import numpy as np
import pytest

from benchmarks.verdicts import CASES, score
from bias_variance_lessons.numerics.estimate import Estimate, mean_of
from bias_variance_lessons.your_data.verdict import judge, share_removed
from observations.lesson_02_verdicts import in_words

NOISE = np.random.default_rng(0).normal(size=200) ** 2
NOISE /= NOISE.mean()


@pytest.mark.parametrize(
    ("train", "held_out", "best", "expected", "words"),
    [
        (0.1, 1.0, 1.0, "neither", "No model that we tried"),  # a forest with the lowest error
        (1.15, 1.17, 1.0, "neither", "a good fit. The best model removes only"),
        (1.15, 1.18, 1.0, "high bias", "above the noise floor"),
        (7.0, 7.3, 1.0, "high bias", "It: high bias."),
        (0.95, 2.0, 1.3, "high bias", "a slight bias"),
        (0.95, 2.0, 1.3, "high bias", "within 10% of the noise floor"),
        (1.05, 2.0, 1.3, "high bias", "about at the noise floor"),
        (1.25, 2.0, 1.3, "high bias", "a slight bias"),
        (1.35, 2.0, 1.3, "high bias", "It: high bias."),
        (0.85, 2.0, 1.3, "high variance", "over 10% below the noise floor"),
        (0.0, 2.0, 1.3, "high variance", "well below the noise floor"),
        (1.0, 3.1, 1.3, "high variance", "over 3 times"),
        (2.0, 5.9, 1.3, "high bias", "It: high bias."),
        (2.0, 6.1, 1.3, "both", "both faults"),
    ],
)
@pytest.mark.parametrize("unit", [1e-30, 1, 1e140])
def test_the_rule_in_any_units(train, held_out, best, expected, words, unit):
    verdict = judge(*(mean_of(error * NOISE * unit) for error in (train, held_out, best, 1)))
    assert verdict.diagnosis == expected
    assert verdict.gain == pytest.approx(1 - best / held_out)
    assert words in in_words("It", verdict)


def test_a_sentence_quotes_each_error_in_its_place():
    bias = in_words("The line", judge(14.0, 21.0, 3.0, 2.0))
    assert bias.startswith("The line: high bias. The best model removes 85.7")
    assert bias.endswith("Its training error, 14, is above the noise floor, 2.")
    variance = in_words("It", judge(1.0, 19.0, 3.0, 2.0))
    assert variance.endswith("error, 1, is well below the noise floor, 2.")
    assert in_words("It", judge(5.0, 19.0, 3.0, 2.0)).endswith("over 3 times as large, 19.")


@pytest.mark.parametrize(
    ("gain", "se", "train", "expected"),
    [
        (0.3, 0.14, 1.3, "high bias"),
        (0.3, 0.16, 1.3, "unclear"),
        (0.95, 1.2, 0.3, "unclear"),  # twenty times the best error is no good fit
        (0.1, 0.1, 0.3, "neither"),
        (0.1, 0.1, 1.2, "unclear"),
        (0.1, 0.1, 1.05, "unclear"),
        (0.1, 0.04, 1.2, "neither"),
        (0.1, 0.07, 1.2, "neither"),
        (0.0, 0.1, 1.2, "neither"),
    ],
)
def test_a_gain_near_the_limit(gain, se, train, expected):
    assert judge(train, 2.0, Estimate(2 * (1 - gain), 2 * se), 1.0).diagnosis == expected


def test_luck_that_two_models_share_cancels():
    wild = NOISE**3
    assert mean_of(wild).se > 0.2 * wild.mean()
    gain = share_removed(mean_of(1.25 * wild), mean_of(wild))
    assert (gain, gain.se) == pytest.approx((0.2, 0))


def test_a_perfect_fit_has_no_fault():
    assert judge(0.0, 0.0, 0.0, 0.0).diagnosis == "neither"
    assert judge(1.0, 1.0, 0.0, 0.0).diagnosis == "high bias"


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_on_simulated_files(name):
    right, _, wrong = score(name, 50, range(500, 510))
    assert right >= 5
    assert wrong <= 2
    if 2000 in CASES[name].sizes:
        assert score(name, 2000, [500]) == (1, 0, 0)
