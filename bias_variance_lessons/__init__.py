"""All that the lessons need and a student need not read, and lesson 08 for a notebook."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bias_variance_lessons.your_data.diagnosis import diagnose
    from bias_variance_lessons.your_data.forecast import extend_curve

__all__ = ["diagnose", "extend_curve"]

_HOMES = {"diagnose": "your_data.diagnosis", "extend_curve": "your_data.forecast"}


def __getattr__(name: str) -> Any:
    """Import a public function on first use, so that the lessons that lack it start sooner."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
