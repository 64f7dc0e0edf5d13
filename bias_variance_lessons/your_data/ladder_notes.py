"""Tell the user how the ladder treated their table, and what it left out to save time."""

from bias_variance_lessons.output import join, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import ladder
from bias_variance_lessons.your_data.curves import MOST_SCORED, Curves
from bias_variance_lessons.your_data.encoding import most_levels, most_training_rows
from bias_variance_lessons.your_data.models import LANDMARKS


def notes_on(data: Data, folds: int, curves: Curves) -> list[str]:
    """Return translated sentences on curves that were grown on so many folds."""
    return _on_labels(data, curves) + _shortcuts(data, folds, curves)


def _on_labels(data: Data, curves: Curves) -> list[str]:
    """Name the columns of numbers that the models were also given as categories."""
    if not curves.labels:
        return []
    note = tr(
        "Ridge and the built-in models below it also get a yes/no input for each value of "
        "{columns}. Linear does not.",
        columns=join(data.names[j] for j in sorted(curves.labels)),
    )
    return [note]


def _shortcuts(data: Data, folds: int, curves: Curves) -> list[str]:
    """Say what was left out to save time."""
    notes = []
    if len(curves.rows) == MOST_SCORED < len(data.y):
        notes.append(
            tr(
                "The table is large, so errors are measured on a sample of {rows:,} held-out "
                "rows. Folds used: {folds}.",
                rows=MOST_SCORED,
                folds=folds,
            )
        )
    most = most_training_rows(data.x, data.is_category)
    if round(curves.sizes[-1]) == most:
        notes.append(tr("To save memory, no model trains on more than {rows:,} rows.", rows=most))
    if "kernel" not in curves.names or "boosting" not in curves.names:
        notes.append(
            tr(
                "{y} is exactly a weighted sum of the inputs, so no model can beat linear. To save "
                "time, the more flexible models are left out.",
                y=data.y_name,
            )
        )
    elif "neighbours" not in curves.names:
        notes.append(
            tr(
                "The neighbours model is left out, as it is slow on more than {rows:,} rows.",
                rows=ladder.LONG,
            )
        )
    if "kernel" in curves.names and curves.sizes[-1] > LANDMARKS:
        notes.append(
            tr("To save time, the kernel is approximated from {count} rows.", count=LANDMARKS)
        )
    levels = most_levels(round(curves.sizes[-1]))
    if sum(len(column.labels) for column in data.inputs) > levels:
        notes.append(
            tr(
                "The categories have over {count} labels between them. The linear model tells "
                "apart only the {count} commonest. The rest of the ladder uses them all.",
                count=levels,
            )
        )
    return notes
