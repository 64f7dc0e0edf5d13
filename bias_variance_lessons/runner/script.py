"""A lesson's script as text, cut into the pieces that a page or a notebook shows."""

import ast
import re
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import NamedTuple


class Piece(NamedTuple):
    """A statement at the top level, with its comments and the blank lines after it."""

    node: ast.stmt
    text: str

    @property
    def name(self) -> str:
        """Return the name that the statement defines, if there is just one."""
        match self.node:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                return name
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                return name
        return ""

    @property
    def kind(self) -> str:
        if isinstance(self.node, ast.Import | ast.ImportFrom):
            return "import"
        return "constant" if self.name.isupper() else "definition"


class Script:
    """The source of a lesson, with `settings` written in as the values of its constants."""

    def __init__(self, source: str, settings: Mapping[str, object]) -> None:
        self.pieces = []
        self.checks = []  # such as "LAMBDA=checks.positive"
        for piece in _pieces(source):
            if isinstance(piece.node, ast.If) and "__main__" in ast.unparse(piece.node.test):
                self.checks = _keywords_of_run(piece.node)
            elif piece.name in settings:
                self.pieces.append(_with_value(piece, settings[piece.name]))
            else:
                self.pieces.append(piece)

    def groups(self, without: Collection[str]) -> list[list[Piece]]:
        """Return the runs of imports, constants and definitions, but for the names in `without`."""
        pieces = [piece for piece in self.pieces if piece.name not in without]
        return [list(group) for _, group in groupby(pieces, key=lambda piece: piece.kind)]

    def constants(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind == "constant"]

    def named(self, name: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.name == name]

    def needed_by(self, name: str) -> list[Piece]:
        """Return a function and all the definitions that it leads to, in the script's order."""
        definitions = {piece.name: piece for piece in self.pieces if piece.kind == "definition"}
        needed = set()
        waiting = {name}
        while waiting:
            name = waiting.pop()
            if name in definitions and name not in needed:
                needed.add(name)
                nodes = ast.walk(definitions[name].node)
                waiting |= {node.id for node in nodes if isinstance(node, ast.Name)}
        return [piece for piece in self.pieces if piece.name in needed]


def text_of(pieces: Collection[Piece]) -> str:
    return "".join(piece.text for piece in pieces).rstrip()


def without_docstring(piece: Piece) -> Piece:
    """Leave out a demo's docstring, which states its result."""
    return piece._replace(text=re.sub(r'(?s)(?<=:\n) +""".*?"""\n', "", piece.text, count=1))


def _pieces(source: str) -> list[Piece]:
    module = ast.parse(source)
    nodes = module.body[1:] if ast.get_docstring(module) else module.body
    lines = re.findall(".*\n", source + "\n")
    starts = []
    for node in nodes:
        decorators = getattr(node, "decorator_list", [])
        start = min(part.lineno for part in [node, *decorators]) - 1
        while start > 0 and lines[start - 1].startswith("#"):
            start -= 1
        starts.append(start)
    ends = [*starts[1:], len(lines)]
    pieces = []
    for node, start, end in zip(nodes, starts, ends, strict=True):
        pieces.append(Piece(node, "".join(lines[start:end])))
    return pieces


def _keywords_of_run(main: ast.If) -> list[str]:
    for node in ast.walk(main):
        match node:
            case ast.Call(ast.Name("run"), _, keywords):
                return [ast.unparse(keyword) for keyword in keywords]
    return []


def _with_value(piece: Piece, value: object) -> Piece:
    """Replace the value of a constant, and keep its comments."""
    [node] = ast.parse(piece.text).body
    assert isinstance(node, ast.Assign | ast.AnnAssign) and node.value and node.end_lineno
    written = repr(value)
    if not isinstance(value, str):
        written = re.sub(r"\binf\b", 'float("inf")', written)
    lines = piece.text.encode().splitlines(keepends=True)  # columns are counted in bytes
    name = lines[node.lineno - 1].partition(b"=")[0]
    comment = lines[node.end_lineno - 1][node.end_col_offset :]
    lines[node.lineno - 1 : node.end_lineno] = [name + b"= " + written.encode() + comment]
    return piece._replace(text=b"".join(lines).decode())
