"""Compare models on the same folds, in five steps.

splits = split(data, folds, rng)
curves = grow_curves(data, splits, rng)
findings = judge(curves)
findings = forecast(findings, data)
best = recommend(findings)
"""

from collections.abc import Mapping, Sequence
from math import ceil, nan
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import count
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below
from bias_variance_lessons.numerics.splitting import Split, make_splits
from bias_variance_lessons.output import tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import ladder, verdict
from bias_variance_lessons.your_data.curves import MOST_SCORED, SHARES, Curves, train_and_score
from bias_variance_lessons.your_data.encoding import most_training_rows, width
from bias_variance_lessons.your_data.findings import ClassScores, Finding
from bias_variance_lessons.your_data.forecast import Forecast
from bias_variance_lessons.your_data.forecast import forecast as extend
from bias_variance_lessons.your_data.ladder_notes import notes_on
from bias_variance_lessons.your_data.own_models import OnRows
from bias_variance_lessons.your_data.uncertainty import scatter_only

MULTIPLES = (1, 2, 4)  # of the present rows, for the forecast
MOST_FOLDS = 20
MOST_CUTS = 5
STEADY = 400  # a smaller table is cut again, until about so many rows have been held out
ENOUGH_GROUPS = 100  # a large table's folds are used until they hold so many
ROWS_PER_COLUMN = 3  # with fewer training rows than this for each column, a table is wide
SLIGHT = 0.02  # a simpler model is recommended for this share more error, if it could be luck
NEGLIGIBLE = 0.005  # and for this share more, even if it could not


class Comparison(NamedTuple):
    findings: list[Finding]  # the ladder's, simplest first, and then the models of one's own
    notes: list[str]


def split(data: Data, folds: int, rng: np.random.Generator) -> list[Split]:
    """Cut the rows into folds. A small table is cut several times over, to steady its curves."""
    splits = _cut_once(data, folds, rng)
    if data.time is None:
        cuts = min(round(5 * STEADY / (len(data.y) * folds)), MOST_CUTS)
        for _ in range(cuts - 1):
            splits += _cut_once(data, folds, rng)
    most = most_training_rows(data.x, data.is_category)
    return [Split(train[-most:], test) for train, test in splits]


def _cut_once(data: Data, folds: int, rng: np.random.Generator) -> list[Split]:
    """Return the folds, or on a large table as few of them as measure the error well."""
    if not 2 <= count("folds", folds) <= MOST_FOLDS:
        raise InputError("There must be from 2 to {most} folds.", most=MOST_FOLDS)
    n = len(data.y)
    classes = data.y if data.y_labels else None
    if data.time is not None:
        if n > 2 * MOST_SCORED:
            folds = 2
        elif data.groups is not None:  # each stretch of time is then tested in two halves
            folds = max(2, ceil(folds / 2))
        return list(make_splits(n, folds, rng, data.groups, data.time))

    splits = list(make_splits(n, folds, rng, data.groups, classes=classes))
    for used in range(1, len(splits)):
        tested = np.concatenate([split.test for split in splits[:used]])
        has_groups_enough = data.groups is None or len(set(data.groups[tested])) >= ENOUGH_GROUPS
        if len(tested) >= MOST_SCORED and has_groups_enough:
            return splits[:used]
    return splits


def grow_curves(
    data: Data,
    splits: Sequence[Split],
    rng: np.random.Generator,
    own: Mapping[str, OnRows] | None = None,
    wanted: Sequence[str] = (),
) -> Curves:
    """Train the ladder and the `own` models on growing shares of each split's training rows.

    A model of the ladder that is `wanted` is tried even where it would be skipped.
    """
    for name in own or {}:
        if name in ladder.NAMES:
            raise InputError("The ladder has a model named {name}. Rename yours.", name=name)
    curves = train_and_score(data, splits, SHARES, ladder.rungs_for(data, wanted), own or {}, rng)
    return curves._replace(notes=notes_on(data, len(splits), curves))


def judge(curves: Curves) -> list[Finding]:
    """Score each model, and give its verdict."""
    descriptions = {str(rung.name): tr(rung.description) for rung in ladder.ON_Y + ladder.ON_LOG_Y}
    errors = [curves.error(curves.squared, model) for model in range(len(curves.names))]
    best = min(errors)
    floor = _noise_floor(curves, errors)
    findings = []
    for i, name in enumerate(curves.names):
        train_curve = curves.squared.train[i]
        misses = curves.squared.held_out[i]
        has_half = len(misses) > 1 and not np.isnan(misses[-2]).any()
        finding = Finding(
            name=name,
            description=descriptions.get(name, ""),
            train=float(train_curve[-1]),
            cv=errors[i],
            cv_on_half=curves.error(curves.squared, i, -2) if has_half else Estimate(nan),
            verdict=_verdict(name, float(train_curve[-1]), errors[i], best, floor),
            forecast=[],
            no_forecast="",
            sizes=curves.sizes,
            train_curve=train_curve,
            cv_curve=misses.mean(axis=1),
            misses=misses[-1],
            rows=curves.rows,
            units=curves.units,
            classes=_class_scores(curves, i),
        )
        findings.append(finding)
    return findings


def _noise_floor(curves: Curves, errors: list[Estimate]) -> float:
    """Return the lowest error. Under time, that holds drift as well as noise, so go lower."""
    best = int(np.argmin(errors))
    if not curves.is_forward:
        return errors[best]
    halfway = float(curves.squared.train[best, -1] + errors[best]) / 2
    return min(errors[best], halfway)


def _verdict(
    name: str, train: float, cv: Estimate, best: Estimate, floor: float
) -> verdict.Verdict:
    found = verdict.judge(train, cv, best, floor)
    # The mean cannot learn noise, though it seems to where later rows vary more than earlier ones.
    if name == "mean" and found.diagnosis in (verdict.HIGH_VARIANCE, verdict.BOTH):
        return found._replace(diagnosis=verdict.HIGH_BIAS)
    return found


def _class_scores(curves: Curves, model: int) -> ClassScores | None:
    classes = curves.named.shape[1]
    if not classes:
        return None
    wrong = curves.wrong.held_out[model]
    codes = curves.y.astype(int)
    return ClassScores(
        error_rate=curves.error(curves.wrong, model),
        train_curve=curves.wrong.train[model],
        cv_curve=wrong.mean(axis=1),
        forecast=[],
        members=np.bincount(codes, minlength=classes).astype(float),
        found=np.bincount(codes, 1 - wrong[-1], classes).astype(float),
        named=curves.named[model],
    )


def forecast(findings: Sequence[Finding], data: Data) -> list[Finding]:
    """Extend each model's curve to MULTIPLES of the present rows, where that can be trusted."""
    rows = [len(data.y) * multiple for multiple in MULTIPLES]
    columns = width(data.x, data.is_category)
    choice = recommend(findings)
    leader = _with_forecast(choice, rows, _why_no_forecast(choice, data, columns))
    extended = []
    for finding in findings:
        if finding is not choice:
            finding = _with_floors(finding, leader)
        extended.append(_with_forecast(finding, rows, _why_no_forecast(finding, data, columns)))
    return extended


def _with_floors(finding: Finding, leader: Finding) -> Finding:
    classes = finding.classes
    if classes and leader.classes:
        classes = classes._replace(floor=_floor(classes, leader.classes))
    return finding._replace(floor=_floor(finding, leader), classes=classes)


def _floor(curves: Finding | ClassScores, leader: Finding | ClassScores) -> float:
    """Return how low to forecast a model that trails the recommended one.

    A model that is catching up falls steeply until it meets the noise, which its own curve does
    not show. So it passes the leader only as far as the midpoint of its own two errors.
    """
    halfway = (curves.train_curve[-1] + curves.cv_curve[-1]) / 2
    return float(np.fmin(halfway, leader.forecast[-1].error))


def _with_forecast(finding: Finding, rows: list[int], reason: str) -> Finding:
    def ahead(curves: Finding | ClassScores, now: Estimate) -> list[Forecast]:
        if reason:
            return [Forecast(n, nan, nan, nan, nan, nan, nan) for n in rows]
        cv = scatter_only(now)
        return extend(finding.sizes, curves.train_curve, curves.cv_curve, cv, rows, curves.floor)

    classes = finding.classes
    if classes:
        classes = classes._replace(forecast=ahead(classes, classes.error_rate))
    return finding._replace(
        forecast=ahead(finding, finding.cv), no_forecast=reason, classes=classes
    )


def _why_no_forecast(finding: Finding, data: Data, columns: int) -> str:
    if np.count_nonzero(~np.isnan(finding.cv_curve)) < 2:
        return tr("The model fails on fewer rows, and a forecast needs at least two sizes.")
    if data.time is not None and older_rows_hurt(finding):
        return tr(
            "Older rows hurt: the model does clearly better on the recent half of its training "
            "rows than on all of them. The pattern drifts, so train on recent rows, and do not "
            "expect a longer history to help."
        )
    if finding.sizes[-1] < ROWS_PER_COLUMN * columns:
        return tr(
            "The table is wide: {rows:,} training rows for {columns:,} columns, counting one for "
            "each category. Learning curves can still rise or drop sharply there, so they cannot "
            "be extended.",
            rows=round(finding.sizes[-1]),
            columns=columns,
        )
    return ""


def older_rows_hurt(finding: Finding) -> bool:
    """Under time, say whether the recent half of the training rows clearly beats all of them."""
    return clearly_below(finding.cv_on_half, finding.cv)


def lowest(findings: Sequence[Finding]) -> Finding:
    """Return the model with the lowest cross-validated error."""
    return min(findings, key=lambda finding: finding.cv)


def recommend(findings: Sequence[Finding]) -> Finding:
    """Return the model with the lowest error, or a simpler one that all but equals it.

    The simpler one may lose by 0.5%, or by up to 2% if that is within the standard error of the
    paired difference. The mean is kept until the best model beats it by more than luck could.
    """
    candidates = [finding for finding in findings if not _may_peak(finding)]
    best = lowest(candidates)
    mean = findings[0]
    gain = verdict.share_removed(mean.cv, best.cv)
    if not best.beats(mean) and not verdict.is_worthwhile(gain):
        return mean
    for finding in candidates:
        lost = verdict.share_removed(finding.cv, best.cv)
        if lost <= NEGLIGIBLE or lost <= min(SLIGHT, lost.se):
            return finding
    return best


def _may_peak(finding: Finding) -> bool:
    """Say whether this is least squares with so many columns that it fits much of the noise.

    Its error peaks where the rows equal the columns, so a fit to all the rows could be far worse
    than the folds' fits. Ridge does as well, and has no such peak.
    """
    return finding.name == "linear" and finding.cv > verdict.WIDE_GAP * finding.train


def best_with_more_rows(findings: Sequence[Finding]) -> Finding:
    """Return the recommended model, or one that should overtake it by the last forecast.

    The best of many forecasts is a lucky one. So a rival must win if its own gain is the least
    in its range, and also if the recommended model's is the most. It must also win by enough to
    be worth a change.
    """
    choice = recommend(findings)
    expected = choice.forecast[-1].error
    at_best = choice.forecast[0].error * (1 - choice.forecast[-1].gain_high)
    to_beat = min(at_best, (1 - verdict.WORTHWHILE) * expected)
    rivals = []
    for finding in findings:
        at_worst = finding.forecast[0].error * (1 - finding.forecast[-1].gain_low)
        if finding.forecast[-1].error < to_beat and at_worst < expected:
            rivals.append(finding)
    return min(rivals, key=lambda finding: finding.forecast[-1].error, default=choice)


def compare(
    data: Data,
    folds: int,
    rng: np.random.Generator,
    own: Mapping[str, OnRows] | None = None,
    wanted: Sequence[str] = (),
) -> Comparison:
    """Split, grow the curves, judge and forecast."""
    curves = grow_curves(data, split(data, folds, rng), rng, own, wanted)
    return Comparison(forecast(judge(curves), data), curves.notes)


def compare_briefly(
    data: Data,
    folds: int,
    rng: np.random.Generator,
    own: Mapping[str, OnRows],
    quoted: Sequence[str],
    wanted: Sequence[str] = (),
) -> list[Finding]:
    """Give the numbers of `compare`, sparing the curves of the ladder's other models.

    Only the recommended model and the `quoted` ones are fitted to fewer rows.
    """

    def shortlist(at_full_size: Curves) -> list[str]:
        return [recommend(judge(at_full_size)).name, *quoted]

    splits = split(data, folds, rng)
    rungs = ladder.rungs_for(data, wanted)
    curves = train_and_score(data, splits, SHARES, rungs, own, rng, shortlist)
    return forecast(judge(curves), data)
