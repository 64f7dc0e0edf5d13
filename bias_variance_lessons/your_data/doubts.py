"""What could spoil a table's scores, and the answer once it is put right.

There are three kinds of doubt: wild rows, a leak, and repeated subjects. Only the user can say
whether one is a mistake, so the main answer keeps the table as it is, and a second answer does not.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.estimate import clearly_below
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.holding_out import group_repeats
from bias_variance_lessons.your_data.leaks import Leak, find_leak
from bias_variance_lessons.your_data.next_steps import in_short, one_model_in_short
from bias_variance_lessons.your_data.own_models import OnRows
from bias_variance_lessons.your_data.quoting import paragraph
from bias_variance_lessons.your_data.subjects import Subjects, find_subjects
from bias_variance_lessons.your_data.wild_rows import describe_wild_rows, wild_rows

MUCH_WORSE = 1.25  # on new subjects, an error this many times that on known ones is worth a word


class Doubt(NamedTuple):
    """One thing that could spoil the scores."""

    cause: str
    condition: str  # opens the second answer, as in "Without that row"
    data: Data | None  # the table with this doubt and the earlier ones put right, if any is left
    about_subjects: bool = False


class SecondAnswer(NamedTuple):
    """A doubt that matters, in words."""

    cause: str
    answer: str  # empty if too little of the table is left to give one


def find_doubts(data: Data) -> list[Doubt]:
    """Look for each kind of doubt in turn, in the table as the one before has left it."""
    doubts = []
    rows = wild_rows(data)
    if len(rows):
        doubts.append(_without_rows(data, rows.tolist()))
        data = doubts[-1].data or data
    subjects = find_subjects(data)
    # A subject's id, or its age, can give y away merely because the subject has been seen.
    leak = find_leak(replace(data, groups=subjects.codes.astype(float)) if subjects else data)
    if leak:
        doubts.append(_without_leak(data, leak))
        data = doubts[-1].data or data
        subjects = find_subjects(data)  # the leak may have hidden them
    if subjects:
        doubts.append(_by_subject(data, subjects))
    return doubts


def _without_rows(data: Data, rows: list[int]) -> Doubt:
    if len(rows) == 1:
        condition = tr("Without {row}", row=data.row_name(rows[0]))
    else:
        condition = tr("Without those {count:,} rows", count=len(rows))
    others = data.take(np.delete(np.arange(len(data.y)), rows))
    return Doubt(describe_wild_rows(data, np.array(rows)), condition, group_repeats(others))


def _without_leak(data: Data, leak: Leak) -> Doubt:
    cause = tr(
        "{cause} If you would not know that much when you predict, this is a leak, and the errors "
        "are too good to be true.",
        cause=leak.cause,
    )
    if data.file:
        cause = paragraph([cause, tr("To leave an input out, name the others with --x.")])
    names = [data.names[j] for j in leak.columns]
    condition = tr("Without {columns}", columns=join(names))
    if len(names) == len(data.inputs):
        return Doubt(cause, condition, None)
    return Doubt(cause, condition, group_repeats(_without_inputs(data, leak.columns)))


def _by_subject(data: Data, subjects: Subjects) -> Doubt:
    cause = tr(
        "Rows with the same {name} resemble one another, and it has only {count:,} values. Each "
        "model is tested on values that it has met in training, so the errors hold only for "
        "those. If you will predict for new ones, add {option}.",
        name=subjects.name,
        count=subjects.codes.max() + 1,
        option=as_option(data, "--group", "groups", subjects.name),
    )
    condition = tr("For new values of {name}", name=subjects.name)
    if data.names == [subjects.name]:
        return Doubt(cause, condition, None, about_subjects=True)
    grouped = replace(data, groups=subjects.codes.astype(float), group_name=subjects.name)
    own_column = [j for j, name in enumerate(data.names) if name == subjects.name]
    return Doubt(cause, condition, _without_inputs(grouped, own_column), about_subjects=True)


def _without_inputs(data: Data, columns: list[int]) -> Data:
    kept = [j for j in range(len(data.inputs)) if j not in columns]
    return replace(data, x=data.x[:, kept], inputs=[data.inputs[j] for j in kept])


def as_option(data: Data, option: str, argument: str, column: str) -> str:
    """Return what a user types to name a column: to the lesson, or else to `diagnose`."""
    if data.file:
        return f"{option} {column}" if column.isidentifier() else f'{option} "{column}"'
    return f"{argument}={column}" if column.startswith("X[") else f"{argument}=X[{column!r}]"


def second_answers(
    doubts: Sequence[Doubt],
    findings: Sequence[Finding],
    folds: int,
    seed: int,
    own_models: Callable[[Data], Mapping[str, OnRows]],
    wanted: Sequence[str] = (),
) -> list[SecondAnswer]:
    """Compare the models again for each doubt.

    `own_models` binds the user's own to a table. `wanted` names any others that they asked about.
    """
    answers = []
    conditions = []
    for doubt in doubts:
        if doubt.data is None:
            answers.append(SecondAnswer(doubt.cause, ""))
            continue
        own = own_models(doubt.data)
        choice = comparison.recommend(findings)
        quoted = [choice.name, *own, *wanted]
        # The main answer's stream, so a user who makes the change gets these very numbers.
        rng = np.random.default_rng([seed, 1])
        try:
            new_findings = comparison.compare_briefly(doubt.data, folds, rng, own, quoted, wanted)
        except InputError:  # too few rows or groups are left
            answers.append(SecondAnswer(doubt.cause, ""))
            continue
        if doubt.about_subjects and not _is_much_worse(choice, new_findings):
            continue
        conditions.append(doubt.condition)
        answer = _answer(conditions, doubt.data, new_findings, quoted)
        answers.append(SecondAnswer(doubt.cause, answer))
        findings = new_findings
    return answers


def _is_much_worse(before: Finding, findings: Sequence[Finding]) -> bool:
    """Say whether the same model does far worse in these findings."""
    same = [finding for finding in findings if finding.name == before.name]
    after = same[0] if same else comparison.lowest(findings)
    return after.cv > MUCH_WORSE * before.cv and clearly_below(float(before.cv), after.cv)


def _answer(conditions: list[str], data: Data, findings: list[Finding], others: list[str]) -> str:
    """Give the new advice, and say how the models named in `others` now fare."""
    choice = comparison.recommend(findings)
    sentences = [in_short(data, findings)]
    for finding in findings:
        if finding.name in others and finding is not choice:
            sentences.append(one_model_in_short(finding))
    advice = paragraph(sentences)
    if len(conditions) == 1:
        return tr("{condition}: {advice}", condition=conditions[0], advice=advice)
    return tr("{condition} as well: {advice}", condition=conditions[-1], advice=advice)
