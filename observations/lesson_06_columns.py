"""The four columns of errors that lesson 06's tables share."""

from typing import Any, TypeAlias

from bias_variance_lessons.output import tr
from observations.lesson_06_sampling import Errors

Row: TypeAlias = dict[str, Any]


def error_columns(errors: Errors) -> Row:
    return {name: getattr(errors, name) for name in ("train", "bias2", "variance", "total")}


def error_heads() -> dict[str, str]:
    return {
        "train": tr("training error"),
        "bias2": tr("bias²"),
        "variance": tr("variance"),
        "total": tr("test error"),
    }
