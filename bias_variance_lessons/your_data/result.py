"""What `diagnose` returns: numbers, sentences, and a table and a plot for a notebook."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.output import page, terminal
from bias_variance_lessons.output.blocks import Block, Observation
from bias_variance_lessons.output.tables import as_grid
from bias_variance_lessons.output.text import one_line, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import comparison, next_steps
from bias_variance_lessons.your_data.curve_panels import draw_curves
from bias_variance_lessons.your_data.doubts import SecondAnswer
from bias_variance_lessons.your_data.finding_tables import comparison_rows, comparison_to_print
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.forecast import Forecast, RowsNeeded
from bias_variance_lessons.your_data.goals import rows_for_goal
from bias_variance_lessons.your_data.quoting import paragraph
from bias_variance_lessons.your_data.verdict_reasons import verdict_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis:
    """The ladder of models on one table. Errors are mean squared errors, and print as roots."""

    _data: Data
    findings: list[Finding]  # the ladder's, simplest first, and then a model of one's own
    _given: Finding | None
    _doubts: list[SecondAnswer]
    _remarks: list[str]

    @property
    def recommended(self) -> Finding:
        """The model to use."""
        return comparison.recommend(self.findings)

    @property
    def model(self) -> Finding:
        """The model that was passed to `diagnose`, or else the recommended one."""
        return self._given or self.recommended

    @property
    def train(self) -> float:
        return self.model.train

    @property
    def cv(self) -> Estimate:
        return self.model.cv

    @property
    def error_rate(self) -> Estimate | None:
        """The share of held-out rows that get the wrong class, or None for a quantity."""
        return self.model.classes.error_rate if self.model.classes else None

    @property
    def diagnosis(self) -> str:
        return str(self.model.verdict.diagnosis)

    @property
    def forecast(self) -> list[Forecast]:
        return self.model.forecast

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A row for each model, ready for `pandas.DataFrame`."""
        return comparison_rows(self.findings)

    @property
    def advice(self) -> list[str]:
        """What to do next, in sentences."""
        present = self._given or next_steps.least_squares(self.findings)
        sentences = next_steps.advice(self._data, self.findings, present)
        if self._given is None:
            return sentences
        is_explained = bool(self._given.no_forecast) and self._given.no_forecast in sentences
        if self._given is not self.recommended and not is_explained:
            sentences.append(next_steps.if_you_keep(self._given))
        verdict = verdict_of(self._given)
        return [sentence for sentence in [verdict, *sentences] if sentence]

    @property
    def notes(self) -> list[str]:
        """What could spoil the scores, and then how the table was read and split."""
        return self._warnings + self._remarks

    @property
    def _warnings(self) -> list[str]:
        return [paragraph(doubt) for doubt in self._doubts]

    def rows_for(self, error: float) -> RowsNeeded:
        """Return the rows that `model` needs to reach an RMSE, or with classes an error rate."""
        return rows_for_goal(self.model, error, len(self._data.y))

    def plot(self) -> Figure:
        """Draw the learning curves of `model`, and of the recommended model if that is another."""
        from matplotlib import pyplot

        from bias_variance_lessons.output.figures import styled

        shown = [self.model]
        if self.model is not self.recommended:
            shown.append(self.recommended)
        figure = pyplot.figure(layout="constrained")
        with styled() as draw:
            draw(figure, partial(draw_curves, findings=shown))
        if "inline" in pyplot.get_backend():  # Jupyter would show it twice: as open, and returned
            pyplot.close(figure)
        return figure

    def __repr__(self) -> str:
        parts = ["\n".join(map(terminal.plain_text, blocks)) for blocks in self._parts()]
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        html = "".join(page.written(block, {}) for blocks in self._parts() for block in blocks)
        html = html.replace("</ul><ul>", "")
        return html.replace("$", "<span>$</span>")  # or Jupyter would read $…$ as a formula

    def _parts(self) -> list[list[Block]]:
        """Return what is shown: the answer first, then its table, then the small print."""
        answer = self.advice
        if self._doubts:
            answer = [*self._warnings, tr("What follows is for the table as it is."), *answer]
        legend = tr("The errors are root mean squares. The share removed is of their square.")
        return [
            [Observation(one_line(sentence)) for sentence in answer],
            [as_grid(comparison_to_print(self.findings))],
            [Observation(one_line(remark)) for remark in [legend, *self._remarks]],
        ]
