"""Lesson 02's tables, sentences and figures, gathered under one name for the script."""

from observations.lesson_02_curves import Trial, Tuning, line_curve, penalties, polynomial_curve
from observations.lesson_02_data import LIMITS, check_for_odd_rows, check_size, drawn, introduction
from observations.lesson_02_remedies import remedies
from observations.lesson_02_search import Solution, cost_and_gradient, scaling
from observations.lesson_02_verdicts import diagnosis, smoothed_curves

__all__ = [
    "LIMITS",
    "Solution",
    "Trial",
    "Tuning",
    "check_for_odd_rows",
    "check_size",
    "cost_and_gradient",
    "diagnosis",
    "drawn",
    "introduction",
    "line_curve",
    "penalties",
    "polynomial_curve",
    "remedies",
    "scaling",
    "smoothed_curves",
]
