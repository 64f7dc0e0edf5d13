"""Any text as LaTeX. Latin and Greek letters and the signs of mathematics need no package."""

import re
import unicodedata

_SIGNS = {
    "±": r"\pm",
    "∞": r"\infty",
    "→": r"\to",
    "←": r"\leftarrow",
    "↔": r"\leftrightarrow",
    "×": r"\times",
    "·": r"\cdot",
    "≈": r"\approx",
    "≠": r"\ne",
    "≥": r"\ge",
    "≤": r"\le",
    "≫": r"\gg",
    "≪": r"\ll",
    "√": r"\surd",
    "∑": r"\sum",
    "∂": r"\partial",
    "∇": r"\nabla",
    "∈": r"\in",
    "∝": r"\propto",
    "′": "'",
    "‖": r"\|",
    "−": "-",
    "~": r"\sim",
    "<": "<",
    ">": ">",
    "|": "|",
    "\\": r"\backslash",
    "ς": r"\varsigma",
}
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True))
_COMMANDS = (
    {char: f"${command}$" for char, command in _SIGNS.items()}
    | {char: f"$\\{name}$" for char, name in _GREEK.items()}
    | {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*-"}  # these mean something after \\, or in pairs
    | {"^": r"\^{}", "`": r"\`{}", "\u00a0": "~"}
)
_SHIFTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
_ACCENTS = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0303": r"\tilde"}
_IN_EVERY_FONT = "ßæÆøØœŒłŁı°£€§µ¼½¾÷«»¿¡©®…–—‘’“”•"
# A letter with an accent of mathematics, a run of Greek or Cyrillic letters, or one character.
_PIECE = re.compile("[A-Za-z][\u0302-\u0304]|[\u0370-\u052f\u1f00-\u1fff]+|.", re.DOTALL)


def escaped(text: str, other_letters: str = "{}") -> str:
    """Write text as text. `other_letters` is the template for those that need another font."""
    pieces = []
    for piece in _PIECE.findall(unicodedata.normalize("NFC", text)):
        written = _in_plain_latex(piece)
        if written is None:
            written = piece if is_chinese(piece[0]) else other_letters.format(piece)
        pieces.append(written)
    return "".join(pieces)


def is_chinese(char: str) -> bool:
    """Say whether a character is Chinese or Japanese, or their punctuation."""
    return "\u2e80" <= char <= "\u9fff" or "\uff00" <= char <= "\uffef"


def _in_plain_latex(piece: str) -> str | None:
    if all(char in _COMMANDS for char in piece):
        return "".join(_COMMANDS[char] for char in piece)
    if len(piece) == 2 and piece[0].isascii():
        return f"${_ACCENTS[piece[1]]}{{{piece[0]}}}$"
    if len(piece) > 1:
        return None
    kind = unicodedata.decomposition(piece).partition(" ")[0]
    if kind in _SHIFTS:
        plain = _in_plain_latex(unicodedata.normalize("NFKC", piece))
        return plain and f"{_SHIFTS[kind]}{{{plain}}}"
    is_latin = piece < "\u0180" and unicodedata.normalize("NFD", piece)[0].isascii()
    return piece if is_latin or piece in _IN_EVERY_FONT else None
