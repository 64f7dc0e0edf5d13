"""Tables to paste into a handout. Each column is its head and then its cells."""

import re

_MATHS = {
    "λ": r"\lambda", "θ": r"\theta", "σ": r"\sigma", "β": r"\beta", "ρ": r"\rho", "π": r"\pi",
    "±": r"\pm", "∞": r"\infty", "→": r"\to", "×": r"\times", "≈": r"\approx", "≥": r"\ge",
    "≤": r"\le", "≫": r"\gg", "‖": r"\|", "²": "^2", "−": "-", "~": r"\sim", "<": "<", ">": ">",
    "|": "|", "\\": r"\backslash",
}  # fmt: skip
_LATEX = str.maketrans(
    {char: f"${command}$" for char, command in _MATHS.items()}
    | {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*-"}  # these mean something after \\, or in pairs
    | {"^": r"\^{}"}
)


def as_markdown(columns: list[list[str]], is_text: list[bool]) -> str:
    escaped = [[re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell) for cell in c] for c in columns]
    head, *body = zip(*escaped, strict=True)
    rule = [":---" if text else "---:" for text in is_text]
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])


def as_latex(columns: list[list[str]], is_text: list[bool]) -> str:
    rows = zip(*columns, strict=True)
    head, *body = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in rows)
    sides = "".join("l" if text else "r" for text in is_text)
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}"])
