"""Blocks as HTML: one page that needs no other file, or pieces for a notebook."""

import io
import keyword
import re
import tokenize
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape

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
from bias_variance_lessons.output.layout import aligned_cells

MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
STYLE = """
body { max-width: 50rem; margin: 0 auto; padding: 1rem; color: #1b1b1b; background: white;
  font: 1.0625rem/1.55 system-ui, sans-serif; overflow-wrap: break-word; }
h1, h2 { line-height: 1.2; }
h2 { margin-top: 2.2em; padding-bottom: 0.2em; border-bottom: 1px solid #ccc; }
ul, ol { padding-left: 1.4em; }
li { margin: 0.4em 0; }
figure { margin: 1.5em 0 1em; }
img { display: block; width: 100%; }
figcaption, .note, summary { font-size: 0.92em; color: #444; }
.table, pre { overflow-x: auto; }
table { margin: 0.5em auto; border-collapse: collapse; border-block: 2px solid #444;
  font-size: 0.92em; line-height: 1.3; }
th, td { padding: 0.25em 0.6em; }
th { vertical-align: bottom; border-bottom: 1px solid #444; }
tbody tr:nth-child(even) { background: #f5f5f5; }
pre { padding: 0.8em; background: #f6f7f9; line-height: 1.45; }
details pre { font-size: 0.78rem; }
details { margin: 1.5em 0; }
summary { cursor: pointer; font-weight: bold; }
.keyword { color: #8a1f7a; }
.number { color: #0b5394; }
.string { color: #1a6b35; }
.comment { color: #666; font-style: italic; }
@media (max-width: 30rem) {
  body { font-size: 1rem; }
  table { font-size: 0.82em; }
  th, td { padding: 0.25em 0.4em; }
  figure img { width: calc(100% + 2rem); margin-left: -1rem; }
}
@page { margin: 2cm; }
@media print {
  body { max-width: none; padding: 0; font-size: 10.5pt; }
  h2, summary { break-after: avoid; }
  figure, table, li { break-inside: avoid; }
  img { max-height: 10cm; object-fit: contain; }
  pre { white-space: pre-wrap; }
  details pre { font-size: 7.5pt; }
}
"""
# These stand on each cell, so that a table looks right in a notebook too.
TEXT_CELL = "text-align: left"
NUMBER_HEAD = "text-align: right"
NUMBER_CELL = "text-align: right; white-space: pre; font-family: monospace, monospace"


def whole(title: str, language: str, parts: Sequence[str]) -> str:
    """Put pieces of HTML together as a page."""
    body = "\n".join(parts).replace("</ul>\n<ul>", "\n")  # one list for neighbours
    lines = [
        "<!DOCTYPE html>",
        f'<html lang="{language}">',
        '<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>",
        f"<style>{STYLE}</style>\n</head>",
        f"<body>\n{body}\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def data_url(image: bytes, file_type: str) -> str:
    return f"data:{MEDIA_TYPES[file_type]};base64,{b64encode(image).decode()}"


def written(block: Block, urls: Mapping[str, str]) -> str:
    """Write one block. `urls` has each figure's `data_url`."""
    match block:
        case Title(text):
            return f"<h1>{escape(text)}</h1>"
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(text):
            return f"<p>{escape(text)}</p>"
        case Observation(text):
            return f"<ul><li>{escape(text)}</li></ul>"
        case Bullets(items):
            return "<ul>" + "\n".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"
        case Code(text):
            return f"<pre>{escape(text)}</pre>"
        case Grid(columns, footnotes):
            notes = [f"{escape(mark)}&emsp;{escape(note)}" for mark, note in footnotes]
            return _table(columns) + "".join(f'<p class="note">{note}</p>' for note in notes)
        case Picture(name, _, label, caption):
            image = f'<img src="{urls[name]}" alt="{escape(caption or label)}">'
            words = f"<b>{escape(label)}</b> {escape(caption)}"
            return f'<figure id="{escape(name)}">{image}<figcaption>{words}</figcaption></figure>'
        case Exercises(items):
            return "<ol>" + "\n".join(f"<li>{escape(item)}</li>" for item in items) + "</ol>"


def listing(summary: str, source: str) -> str:
    """Write Python code in colour, under a line that folds it away."""
    code = _coloured(source)
    return f"<details open><summary>{escape(summary)}</summary><pre>{code}</pre></details>"


def _table(columns: list[Column]) -> str:
    heads = ""
    cells = []
    for column in columns:
        if column.is_text:
            heads += f'<th style="{TEXT_CELL}">{escape(column.head)}</th>'
            cells.append([f'<td style="{TEXT_CELL}">{escape(cell)}</td>' for cell in column.cells])
        else:
            heads += f'<th style="{NUMBER_HEAD}">{escape(column.head)}</th>'
            numbers = aligned_cells(column)
            cells.append([f'<td style="{NUMBER_CELL}">{escape(cell)}</td>' for cell in numbers])
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    table = f"<table><thead><tr>{heads}</tr></thead><tbody>\n{body}\n</tbody></table>"
    return f'<div class="table">{table}</div>'


def _coloured(source: str) -> str:
    line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", source))]
    pieces = []
    done = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind = _kind_of(token)
        if kind:
            line, column = token.start
            start = line_starts[line - 1] + column
            pieces.append(escape(source[done:start]))
            pieces.append(f'<span class="{kind}">{escape(token.string)}</span>')
            done = start + len(token.string)
    return "".join(pieces) + escape(source[done:])


def _kind_of(token: tokenize.TokenInfo) -> str:
    if token.type in (tokenize.COMMENT, tokenize.STRING, tokenize.NUMBER):
        return tokenize.tok_name[token.type].lower()
    if token.type == tokenize.NAME and keyword.iskeyword(token.string):
        return "keyword"
    return ""
