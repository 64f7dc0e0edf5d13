"""Lesson 02's remedies: one change at a time to a model, each measured on the same splits."""

from typing import NamedTuple

from bias_variance_lessons.errors import Term
from bias_variance_lessons.your_data.many_splits import Errors, ManySplits, Polynomial
from bias_variance_lessons.your_data.verdict import HIGH_BIAS, HIGH_VARIANCE

MORE_DATA = Term("more data")
MORE_LAMBDA = Term("more λ")
LESS_LAMBDA = Term("less λ")


class Remedy(NamedTuple):
    """One change, the fault that it suits, and the model's errors before and after it."""

    name: Term
    cures: Term
    change: str
    before: Errors
    after: Errors


class Tried(NamedTuple):
    """A model, its own errors, and what each remedy makes of them."""

    model: Polynomial
    errors: Errors
    remedies: list[Remedy]


def try_remedies(
    many_splits: ManySplits,
    *,
    start: Polynomial,
    fewer_rows: int,
    more_features: Polynomial,
    fewer_features: Polynomial,
    larger_lambda: Polynomial,
    smaller_lambda: Polynomial,
) -> Tried:
    """Measure each of these models, and `start` once more on only `fewer_rows` training rows."""
    m = len(many_splits.sets.train)
    [on_fewer_rows] = many_splits.errors([start], share=fewer_rows / m)
    models = [start, more_features, fewer_features, larger_lambda, smaller_lambda]
    now, higher, lower, stronger, weaker = many_splits.errors(models)

    k = f"k={start.degree}→"
    lam = f"λ={start.lam:g}→"
    remedies = [
        Remedy(MORE_DATA, HIGH_VARIANCE, f"m={fewer_rows}→{m}", on_fewer_rows, now),
        Remedy(Term("more features"), HIGH_BIAS, f"{k}{more_features.degree}", now, higher),
        Remedy(Term("fewer features"), HIGH_VARIANCE, f"{k}{fewer_features.degree}", now, lower),
        Remedy(MORE_LAMBDA, HIGH_VARIANCE, f"{lam}{larger_lambda.lam:g}", now, stronger),
        Remedy(LESS_LAMBDA, HIGH_BIAS, f"{lam}{smaller_lambda.lam:g}", now, weaker),
    ]
    return Tried(start, now, remedies)
