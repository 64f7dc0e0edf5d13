"""Blocks as LaTeX: a whole handout, or a table to paste into one's own."""

import re
from collections.abc import Mapping, Sequence

from bias_variance_lessons.output.blocks import (
    Block,
    Bullets,
    Code,
    Column,
    Exercises,
    Grid,
    Heading,
    Observation,
    Paragraph,
    Picture,
    Title,
)
from bias_variance_lessons.output.latex_letters import escaped, is_chinese
from bias_variance_lessons.output.layout import Laid, lay_out

MOST_ROWS = 31
OTHER_FONT = r"\otherfont"
PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage{graphicx, booktabs, iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
\else
  \usepackage{fontspec}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{3em}
\newcommand{\stacked}[2]{\begin{tabular}[b]{@{}#1@{}}#2\end{tabular}}"""
FOR_CHINESE = r"\usepackage[scheme=plain]{ctex}"
FOR_OTHER_LETTERS = rf"\newfontfamily{OTHER_FONT}{{DejaVuSans.ttf}}[Scale=MatchLowercase]"


def handout(blocks: Sequence[Block], files: Mapping[str, str]) -> str:
    """Write a whole handout. `files` has each figure's path from the handout's folder."""
    body = "\n\n".join(_written(block, files) for block in blocks)
    body = body.replace("\n\\end{itemize}\n\n\\begin{itemize}", "")  # one list for neighbours
    fonts = []
    if any(map(is_chinese, body)):
        fonts.append(FOR_CHINESE)
    if OTHER_FONT in body:
        fonts.append(FOR_OTHER_LETTERS)
    program = "xelatex" if fonts else "pdflatex"
    lines = [f"% !TEX program = {program}", PREAMBLE, *fonts, r"\begin{document}"]
    return "\n".join([*lines, "", body, "", r"\end{document}", ""])


def program_for(handout: str) -> str:
    """Return the program that compiles a handout, which its first line names for editors."""
    return handout.splitlines()[0].split()[-1]


def tabular(columns: list[Column]) -> str:
    """Write a table that needs no package."""
    heads = [escaped(column.head) for column in columns]
    body = zip(*(map(escaped, column.cells) for column in columns), strict=True)
    return _tabular(columns, [r"\hline", _row(heads), r"\hline", *map(_row, body), r"\hline"])


def _written(block: Block, files: Mapping[str, str]) -> str:
    match block:
        case Title(text):
            return _within("center", [rf"\LARGE\bfseries {_text(text)}"])
        case Heading(text):
            return rf"\subsection*{{{_text(text)}}}"
        case Paragraph(text):
            return _text(text)
        case Observation(text):
            return _within("itemize", [rf"\item {_text(text)}"])
        case Bullets(items):
            return _within("itemize", [rf"\item {_text(item)}" for item in items])
        case Code(text):
            lines = [rf"\mbox{{{_text(line).replace(' ', '~')}}}" for line in text.splitlines()]
            return _within("quote", [r"\small\ttfamily", "\\\\\n".join(lines)])
        case Grid(columns, footnotes):
            tables = [table for part in lay_out(columns) for table in _tables(part)]
            notes = [rf"{_text(mark)}\quad {_text(note)}" for mark, note in footnotes]
            return "{\\small\n" + "\n\n".join(tables + notes) + "\\par}"
        case Picture(name, _, label, caption):
            # Not a float, since the text around a figure speaks of it.
            size = r"width=\linewidth, height=0.34\textheight, keepaspectratio"
            image = rf"\centerline{{\includegraphics[{size}]{{{files[name]}}}}}"
            words = rf"\small\textbf{{{_text(label)}}} {_text(caption)}"
            return f"\\medskip\\parbox{{\\linewidth}}{{{image}\n\\smallskip{words}}}"
        case Exercises(items):
            return _within("enumerate", [rf"\item {_text(item)}" for item in items])


def _tables(columns: list[Laid]) -> list[str]:
    """Write a table, in several pieces if it has more rows than suit one page."""
    heads = []
    for column in columns:
        words = r"\\".join(map(_text, column.head))
        heads.append(rf"\stacked{{{_side(column)}}}{{{words}}}")
    rows = [_row(cells) for cells in zip(*map(_cells, columns), strict=True)]
    tables = []
    for start in range(0, len(rows), MOST_ROWS):
        body = rows[start : start + MOST_ROWS]
        lines = [r"\toprule", _row(heads), r"\midrule", *body, r"\bottomrule"]
        tables.append(_within("center", [_tabular(columns, lines)]))
    return tables


def _tabular(columns: Sequence[Column | Laid], lines: list[str]) -> str:
    sides = "".join(map(_side, columns))
    return "\n".join([rf"\begin{{tabular}}{{{sides}}}", *lines, r"\end{tabular}"])


def _cells(column: Laid) -> list[str]:
    """Keep numbers on their decimal point, with an invisible copy of what the others have there."""
    if column.is_text:
        return [_text(cell.rstrip()) for cell in column.cells]
    widest = ["".join(chars).strip()[:1] or " " for chars in zip(*column.cells, strict=False)]
    cells = []
    for cell in column.cells:
        written = ""
        for run in re.finditer(" +|[^ ]+", cell):
            if run[0].strip():
                written += _text(run[0])
            elif written:
                unseen = "".join(widest[run.start() : run.end()])
                written += rf"\phantom{{{_text(unseen)}}}" if unseen.strip() else " "
        cells.append(written)
    return cells


def _text(text: str) -> str:
    return escaped(text, other_letters="{{" + OTHER_FONT + " {}}}")


def _within(environment: str, lines: list[str]) -> str:
    return "\n".join([rf"\begin{{{environment}}}", *lines, rf"\end{{{environment}}}"])


def _side(column: Column | Laid) -> str:
    return "l" if column.is_text else "r"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
