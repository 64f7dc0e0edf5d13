"""Sentences, tables, figures, pages and translations."""

from bias_variance_lessons.errors import Term
from bias_variance_lessons.output.text import explain, heading, join, say, show_code, show_list, tr

__all__ = ["Term", "explain", "heading", "join", "say", "show_code", "show_list", "tr"]
