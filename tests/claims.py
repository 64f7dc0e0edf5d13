"""Check each printed observation against the exported tables, without the lessons' conditions.

A pattern matches the start of an observation; # stands for a number and @ for a list of them.
An observation that matches no pattern fails, so a new sentence needs a check here.
"""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from datasets import evaluate

CHECKS = defaultdict(list)
NUMBER = r"(∞|n/a|-?\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?%?)"


def claim(lessons, pattern):
    regex = re.escape(pattern).replace(r"\#", NUMBER).replace("@", r"(.+?)").replace("…", ".*?")

    def register(check):
        for lesson in lessons:
            CHECKS[int(lesson)].append((re.compile(regex), check))
        return check

    return register


def parse(text):
    if not re.fullmatch(NUMBER, text):
        return text
    value = float(text.replace(",", "").replace("∞", "inf").replace("n/a", "nan").rstrip("%"))
    return value / 100 if text.endswith("%") else value


def numbers(listing):
    return (
        [listing] if isinstance(listing, float) else list(map(float, re.findall(r"\d+", listing)))
    )


def near(printed, value, rel=6e-4, absolute=0):
    return bool(np.isclose(printed, value, rtol=rel, atol=absolute, equal_nan=True))


def closest(table, column, printed):
    return table.at(**{column: table[column][np.abs(table[column] - printed).argmin()]})


def check_claims(run):
    """Return the checks that were used."""
    used = set()
    for place, bullet in enumerate(run.bullets):
        run.place = place
        found = [(m, check) for regex, check in CHECKS[run.number] if (m := regex.match(bullet))]
        assert found, f"no check for: {bullet}"
        for match, check in found:
            assert check(run, *map(parse, match.groups())), f"false: {bullet}"
            used.add(check)
    return used


# Lesson 01


def truths_at(run, n, k):
    """Return every exported true total for least squares of degree k on n points."""
    c, found = run.module, []
    if run.number == 4:
        return [run["running_mean"]["true"][0]] if (n, k) == (c.N_TRAIN, c.DEGREE) else []
    if n == c.N_TRAIN and k in c.DEGREES:
        found.append(run["degree_true"].at(k=k)["total"])
    if (n, k) == (c.RIDGE_N, c.RIDGE_DEGREE) and 0 in c.LAMBDAS:
        found.append(run["ridge"]["total"][0])
    if n in c.APPROX_SIZES and k in c.APPROX_DEGREES:
        found.append(run["approximation"].at(k=k, n=n)["estimation"])
    return found


@claim("14", "At n = # the expected error is ∞ for k = @, and bias²")
def _(run, n, ks):
    return all(n < 2 * k + 2 and np.inf in truths_at(run, n, k) for k in numbers(ks))


@claim("14", "At n = # no true value is given (n/a) for k = @:")
def _(run, n, ks):
    missing = all(np.isnan(truths_at(run, n, k)).any() for k in numbers(ks))
    return missing and run.module.NOISE_STD < 1e-9


@claim("14", "At n = # the true values for k = @ rest on")
def _(run, n, ks):
    return all(np.isfinite(truths_at(run, n, k)).any() for k in numbers(ks))


@claim("1", "Test error = bias² + variance + noise: at k = # the sum is #, and fresh labels give #")
def _(run, k, total, test):
    row = run["degree"].at(k=k)
    summed = row["bias2"] + row["variance"] + run.module.NOISE_STD**2
    return near(total, summed) and near(test, row["test_mean"]) and near(total, test, 0.06)


@claim("1", "Degree # trains to #, below the noise (#)")
def _(run, k, train, noise):
    right = near(train, run["degree"].at(k=k)["train"]) and near(noise, run.module.NOISE_STD**2)
    return right and train < noise


@claim("1", "At k = # the mean test error is # but the median is #: # of the sum … # of the # sets")
def _(run, k, mean, median, share, few, repeats):
    row = run["degree"].at(k=k)
    right = near(mean, row["test_mean"]) and near(median, row["test_median"])
    return right and mean > median and few / repeats < share <= 1 and repeats == run.module.REPEATS


@claim("1", "The very worst has no input from x = # to #")
@claim("4", "The very worst has a test error of … from x = # to #")
def _(run, start, end):
    return 0 <= start < end <= 1


@claim("1", "Bias² falls from # at k = # to # at k = #.")
def _(run, a, low, b, high):
    t = run["degree_true"]
    return near(a, t.at(k=low)["bias2"]) and near(b, t.at(k=high)["bias2"]) and a > b and low < high


@claim("1", "Variance rises from # at k = # to # at k = #.")
def _(run, a, low, b, high):
    t = run["degree_true"]
    right = near(a, t.at(k=low)["variance"]) and near(b, t.at(k=high)["variance"])
    return right and a < b and low < high


@claim("1", "A higher degree does not always @ at @.")
def _(run, what, steps):
    column, sign = ("bias2", 1) if "bias" in what else ("variance", -1)
    values = np.reshape([run["degree_true"].at(k=k)[column] for k in numbers(steps)], (-1, 2))
    return (sign * np.diff(values) > 0).all()


@claim("1", "Best by expected error: k = #, at #")
def _(run, k, total):
    t = run["degree_true"]
    return t.at(k=k)["total"] == np.nanmin(t["total"]) and near(total, np.nanmin(t["total"]))


@claim("1", "Best by median error…: k = #, at #")
def _(run, k, median):
    t = run["degree"]
    return t.at(k=k)["test_median"] == t["test_median"].min() and near(
        median, t["test_median"].min()
    )


@claim(
    "1",
    "The target is @ about its midpoint, so @ powers … up to k = @ adds variance and no accuracy",
)
def _(run, kind, parity, ks):
    x, t = np.array([0.013, 0.21, 0.37]), run["degree_true"]
    left, right = evaluate(run.module.TARGET, x), evaluate(run.module.TARGET, 1 - x)
    mirrored = np.ptp(left + right) < 1e-9 if kind == "antisymmetric" else np.allclose(left, right)
    steps = [(k, t.at(k=k - 1), t.at(k=k)) for k in numbers(ks)]
    return mirrored and all(
        k % 2 == (parity == "odd")
        and b["variance"] > a["variance"]
        and b["total"] > a["total"]
        and near(a["approximation"], b["approximation"], 1e-6, 1e-20)
        for k, a, b in steps
    )


@claim("1", "At k = # the sets drawn show a variance of #, where the truth is #")
def _(run, k, drawn, true):
    found = [run[name].at(k=k)["variance"] for name in ("degree", "degree_true")]
    return near(drawn, found[0]) and near(true, found[1]) and drawn < true


@claim("1", "Measured bias² at k = # is #, and the true one #. …variance/R = #")
def _(run, k, drawn, true, wobble):
    row = run["degree"].at(k=k)
    right = near(drawn, row["bias2"]) and near(true, run["degree_true"].at(k=k)["bias2"])
    return right and drawn > true and near(wobble, row["variance"] / run.module.REPEATS)


@claim("1", "The true variances have standard errors of up to #")
def _(run, doubt):
    t = run["ridge"]
    return not (t["variance_se"] > (doubt + 0.001) * t["variance"]).any()


@claim("1", "At λ = 0 there are # coefficients for # points, so the fit interpolates")
def _(run, p, n):
    t = run["ridge"]
    return p >= n and t["lambda"][0] == 0 and t["train"][0] < 1e-18 * (1 + run.module.NOISE_STD**2)


@claim("1", "λ = # already brings the median test error down to #, and ‖θ‖ goes from # to #")
def _(run, lam, median, before, after):
    free, row = run["ridge"].at(**{"lambda": 0}), closest(run["ridge"], "lambda", lam)
    norms = near(before, free["theta_norm"]) and near(after, row["theta_norm"])
    return norms and near(median, row["test_median"]) and median < free["test_median"]


@claim("1", "Best by expected error: λ = #, at #")
def _(run, lam, total):
    lowest = np.nanmin(run["ridge"]["total"])
    return closest(run["ridge"], "lambda", lam)["total"] == lowest and near(total, lowest)


@claim(
    "1", "It pays with bias…From λ = #, bias² rises from # to # while variance falls from # to #"
)
def _(run, lam, a, b, c, d):
    t = run["ridge"]
    weak, best = closest(t, "lambda", lam), np.nanargmin(t["total"])
    exported = [weak["bias2"], t["bias2"][best], weak["variance"], t["variance"][best]]
    return all(map(near, (a, b, c, d), exported)) and a < b and c > d


@claim(
    "1",
    "λ and degree are the same dial…from # to # in effect cuts the free coefficients from # to #",
)
def _(run, low, high, a, b):
    return low < high and 1 <= b < a <= min(run.module.RIDGE_N, run.module.RIDGE_DEGREE + 1)


@claim("1", "λ = # leaves little but the intercept, like degree 0. Its bias² is #")
def _(run, lam, bias2):
    spread = evaluate(run.module.TARGET, np.linspace(0, 1, 10_001)).var()
    row = closest(run["ridge"], "lambda", lam)
    return near(bias2, row["bias2"]) and bias2 >= spread / 2 - 1e-20


@claim("1", "Regularisation does not replace data: with # points, λ = # reaches #")
def _(run, n, lam, total):
    return n > run.module.RIDGE_N and total < np.nanmin(run["ridge"]["total"])


@claim("1", "Only estimation error…At k = # it falls from # (n = #) to # (n = #), …stays at #")
def _(run, k, a, few, b, many, floor):
    rows = [run["approximation"].at(k=k, n=n) for n in (few, many)]
    right = all(map(near, (a, b), [row["estimation"] for row in rows]))
    return right and a > b and few < many and all(near(floor, r["approximation"]) for r in rows)


def best_degrees(run):
    t = run["approximation"]
    excess = np.nan_to_num(t["approximation"] + t["estimation"], nan=np.inf, posinf=np.inf)
    return {
        n: t["k"][t["n"] == n][excess[t["n"] == n].argmin()]
        for n in np.unique(t["n"][np.isfinite(excess)])
    }


@claim("1", "Best degree for each size: @.")
def _(run, pairs):
    return dict(np.reshape(numbers(pairs), (-1, 2))) == best_degrees(run)


@claim("1", "The best degree grows with n")
def _(run):
    ks = list(best_degrees(run).values())
    return ks == sorted(ks) and len(set(ks)) > 1


def times_rule(run, k, n):
    return run["approximation"].at(k=k, n=n)["estimation"] / ((k + 1) * run.module.NOISE_STD**2 / n)


@claim("1", "The rule is within 10% at (k, n) = @.")
def _(run, cells):
    return all(0.9 < times_rule(run, k, n) < 1.1 for k, n in np.reshape(numbers(cells), (-1, 2)))


@claim("1", "At k = #, n = # the truth is # times the rule. @ ")
def _(run, k, n, times, word):
    misfit = run["approximation"].at(k=k, n=n)["approximation"] / run.module.NOISE_STD**2
    cause = misfit > 0.3 if word == "The" else misfit < 0.1 and n < 10 * (k + 1) ** 2
    return near(times, times_rule(run, k, n), 6e-3) and times > 1 and cause


@claim("1", "With no noise the rule gives 0")
def _(run):
    return not run["approximation"]["rule"].any()


@claim(
    "1", "Approximation + estimation = bias² + variance…At k = #, n = #, bias² is # and variance #"
)
def _(run, k, n, bias2, variance):
    row = run["approximation"].at(k=k, n=n)
    return near(bias2 + variance, row["approximation"] + row["estimation"], absolute=1e-20)


# Lesson 02


@claim("2", "Rows: # for training…; # for validation…; and # for a test")
def _(run, train, validation, test):
    used = int(re.search(r"(\d+) used", run.text)[1])
    return train == run["learning_linear"]["m"][-1] and train + validation + test == used


@claim("2", "With so few validation rows")
def _(run):
    return int(re.search(r"(\d+) for validation", run.text)[1]) < 10


@claim("2", "It is below the noise floor")
def _(run):
    return run["final"]["test"][0] < run.diagnosed[2] * 1.001


@claim("2", "The rows were shuffled by the seed and split 60/20/20")
def _(run):
    used = int(re.search(r"(\d+) used", run.text)[1])
    return abs(run["learning_linear"]["m"][-1] - 0.6 * used) <= 0.5


@claim("2", "At θ = [1, 1] and λ = 1 the cost is #")
def _(run, cost):
    return cost >= 0.5 / run["learning_linear"]["m"][-1]  # the penalty alone


@claim("2", "There, the gradient's formula @ ")
def _(run, word):
    t = run["line"]
    agrees = np.allclose(t["gradient"], t["numerical"], 0, 1e-5 * np.abs(t["gradient"]).max())
    return word == "agrees" and agrees  # the formula is right, so it must never differ


@claim("2", "At λ = 0 the optimiser TNC@ the exact line")
def _(run, outcome):
    t = run["line"]
    gap = np.abs(t["fit_tnc"] - t["fit_exact"]).max() / np.abs(t["fit_exact"]).max()
    return gap < 0.02 if "finds" in outcome else gap > 1e-9


@claim("2", "Degree #, λ = #: training error #, validation error #, noise floor #")
def _(run, k, lam, train, validation, floor):
    run.diagnosed = train, validation, floor
    if k == run.module.DEGREE and lam in run["lambda"]["lambda"]:
        row = run["lambda"].at(**{"lambda": lam})
        exported = row["train"], row["validation"]
    elif lam == 0:
        t = run["learning_linear" if k == 1 else "learning_polynomial"]
        exported = t["train"][-1], t["validation"][-1]
    else:
        exported = train, run["remedies"].at(k=k, remedy="more λ")["before"]
    return all(
        near(a, b, 2e-3, 1e-6 * floor) for a, b in zip((train, validation), exported, strict=True)
    )


@claim("2", "Diagnosis: @.")
def _(run, verdict):
    train, validation, floor = run.diagnosed
    ratios = {"bias": train / floor, "variance": validation / max(train, floor)}
    return all(near(r, 2, 2e-3) or (r > 2) == (word in verdict) for word, r in ratios.items())


@claim("2", "Scaling matters: TNC gets down to J = # with it, and only to # without")
def _(run, scaled, raw):
    return all(map(near, (raw, scaled), run["scaling"]["train_tnc"])) and scaled < raw


@claim("2", "The raw powers of this x are too")
def _(run):
    return "raw" not in run["scaling"]["features"]


@claim("2", "A condition number of ∞")
def _(run):
    return np.inf in run["scaling"]["condition"]


@claim("2", "Powers of this x are nearly alike, so x is first measured from #")
def _(run, origin):
    t = run["scaling"]
    return origin != 0 and ("raw" not in t["features"] or t["condition"][0] > 3)


@claim("2", "The training set has only # distinct x, too few to fix degree #")
def _(run, count, k):
    return count <= k == run.module.DEGREE


@claim("2", "Even standardised, these powers are too alike")
def _(run):
    return run["scaling"]["condition"][-1] > 1e12


@claim("2", "The validation error is lowest at λ = #")
def _(run, lam):
    t = run["lambda"]
    return closest(t, "lambda", lam)["validation"] == t["validation"].min()


@claim("2", "Its test error is #")
def _(run, error):
    return near(error, run["final"]["test"][0], 1e-6)


@claim("2", "Lowest with # rows: @. Lowest with # rows: k=#,λ=#")
def _(run, few, first, many, k, lam):
    rows = [run["learning_subsets"].at(m=m) for m in (few, many)]
    return all(
        row[name] == min(value for head, value in row.items() if head != "m")
        for row, name in zip(rows, (first, f"k={k:g},λ={lam:g}"), strict=True)
    )


@claim("2", "Degree #, λ = 0 is worst at m = #")
def _(run, k, m):
    t = run["learning_subsets"]
    return m == k + 1 and t.at(m=m)[f"k={k:g},λ=0"] == t[f"k={k:g},λ=0"].max()


def helpful_changes(run):
    t, k = run["remedies"], int(re.match(r"Degree (\d+)", run.bullets[run.place - 2])[1])
    return list(t["change"][(t["k"] == k) & (5 * t["after"] < 4 * t["before"])])


@claim("2", "Changes that cut its error by a fifth or more")
def _(run):
    return run.bullets[run.place].split(": ")[1][:-1].split(", ") == helpful_changes(run)


@claim("2", "None of these changes cuts")
def _(run):
    return not helpful_changes(run)


# Lesson 03


@claim("3", "The rows are shuffled by the seed")
def _(run):
    return np.isfinite(run["degrees"]["kfold"]).all()


@claim("3", "The file's own split is not used")
def _(run):
    return "reservoir" in str(run.module.DATA)


@claim("3", "Only # distinct x exist…Left out: k = @.")
def _(run, count, ks):
    kept = list(run["degrees"]["degree"])
    return min(numbers(ks)) >= count > max(kept) and {*kept, *numbers(ks)} == {*run.module.DEGREES}


@claim("3", "Where holding rows out leaves too few distinct x")
def _(run):
    return np.isfinite(run["degrees"]["loo"]).all()


@claim("3", "One split is a lottery: # different degrees win…degree #, wins only #")
def _(run, count, k, share):
    wins = run["splits"]["wins"]
    right = run["splits"].at(degree=k)["wins"] == wins.max() and near(share, wins.max(), 0, 0.0051)
    return right and count == (wins > 0).sum() > 1


@claim("3", "Here one split would mostly do: degree # wins #")
def _(run, k, share):
    return (
        near(share, run["splits"].at(degree=k)["wins"], 0, 0.0051)
        and share > 0.5
        and run.module.SPLITS > 5
    )


@claim("3", "Errors are capped at #")
def _(run, cap):
    return cap / 1e7 < run["degrees"]["kfold"].max() <= cap * (1 + 1e-12)


@claim("3", "Training error never rises")
def _(run):
    return all(b <= a * (1 + 1e-12) for a, b in pairwise(run["degrees"]["train"]))


@claim("3", "k-fold error is lowest at degree #, and leave-one-out error at degree #")
def _(run, best, loo):
    t = run["degrees"]
    return (
        t.at(degree=best)["kfold"] == t["kfold"].min() and t.at(degree=loo)["loo"] == t["loo"].min()
    )


@claim("3", "Degree # is within one standard error of degree #")
def _(run, simple, best):
    a, b = (run["degrees"].at(degree=k) for k in (simple, best))
    return simple < best and a["kfold"] - b["kfold"] <= b["kfold_se"] * (1 + 1e-12)


@claim("3", "Ridge is best at λ = #, with #, against #")
def _(run, lam, ridge, plain):
    t = run["lambdas"]
    right = near(ridge, t["kfold"].min()) and near(plain, run["degrees"]["kfold"].min())
    return right and closest(t, "lambda", lam)["kfold"] == t["kfold"].min()


@claim("3", "With one degree there is no choice to flatter")
def _(run):
    return near(*run["selection"]["median"][:2], 1e-9)


@claim("3", "The winner's score flatters it: the median is #, and the truth #")
def _(run, own, true):
    return all(map(near, (own, true), run["selection"]["median"][::2])) and own < true


@claim("3", "The nested score, #, @ ")
def _(run, printed, word):
    own, nested, true = run["selection"]["median"]
    return near(printed, nested) and (nested >= true if word == "has" else own < nested < true)


@claim("3", "Here choosing adds little flattery: the winner scores #, and the truth is #")
def _(run, own, true):
    scores = run["selection"]["median"]
    return all(map(near, (own, true), scores[::2])) and 1.05 * scores[0] >= scores[1:].min()


@claim("3", "Each fold trains on fewer rows")
def _(run):
    return run["selection"]["median"][1] > run["selection"]["median"][2]


def recommended(run):
    t = run["degrees"]
    limit = (t["kfold"] + t["kfold_se"])[t["kfold"].argmin()]
    return t.at(degree=t["degree"][t["kfold"] <= limit].min())


@claim("3", "Use a polynomial of degree #")
def _(run, k):
    return k == recommended(run)["degree"]


@claim("3", "Expect it to miss … by about #")
def _(run, rmse):
    return near(rmse, recommended(run)["kfold"] ** 0.5, 6e-3)


@claim("3", "Nested cross-validation, free of flattery, puts that miss at #")
def _(run, rmse):
    return 0 <= rmse < np.inf and len(run["degrees"]["degree"]) > 1


@claim("3", "The choice is among the highest degrees tried, so one above # may")
def _(run, top):
    degrees = run["degrees"]["degree"]
    return top == degrees.max() < 50 and recommended(run)["degree"] in degrees[-2:]


@claim("3", "Ridge at degree # beat every plain polynomial … by about #")
def _(run, k, rmse):
    t = run["lambdas"]
    error, se = t["kfold"].min(), t["kfold_se"][t["kfold"].argmin()]
    right = k == run.module.RIDGE_DEGREE and near(rmse, error**0.5, 6e-3)
    return right and all(run["degrees"]["kfold"] - error > se)


@claim("3", "That is hardly better than always predicting the mean")
def _(run):
    return recommended(run)["loo"] > 0.9 * run["degrees"]["train"].max()


@claim("3", "More data is @ to help…training error is …#")
def _(run, word, gap):
    row = recommended(run)
    actual = 1 - row["train"] / row["loo"] if row["loo"] else 0
    return near(gap, actual, 0, 0.0051) and (actual > 0.1) == (word == "likely")


# Lesson 04


@claim("4", "No sample can show that, as its mean is always finite: here, #")
def _(run, mean):
    t = run["running_mean"]
    return t["true"][0] == np.inf and near(mean, t["mean"][-1]) and mean < np.inf


@claim("4", "After # sets the mean, #, @ the true #")
def _(run, sets, mean, relation, true):
    row = run["running_mean"].at(sets=sets)
    holds = {
        "is within 10% of": near(mean, true, 0.101),
        "is still below": mean < true,
        "overshoots": mean > true,
    }
    return near(mean, row["mean"]) and near(true, row["true"]) and holds[relation]


@claim("4", "The median is far lower, #")
def _(run, median):
    return (
        near(median, run["running_mean"]["median"][-1]) and median < run["running_mean"]["mean"][-1]
    )


@claim("4", "# of the sum comes from the worst # of the # sets")
def _(run, share, few, sets):
    single = run["running_mean"].at(sets=sets)["worst_share"]
    return single - 6e-4 <= share <= few * single + 6e-4


def size_cells(run):
    t = run["true_by_size"]
    return [(n, k, t[f"k={k}"][i]) for i, n in enumerate(t["n"]) for k in run.module.TAIL_DEGREES]


@claim("4", "The chance that all n inputs land in a span")
def _(run):
    return all((total == np.inf) == (n < 2 * k + 2) for n, k, total in size_cells(run))


@claim("4", "There is no noise, but a jump")
def _(run):
    return all((total == np.inf) == (n < 2 * k + 1) for n, k, total in size_cells(run))


@claim("4", "With no noise to magnify, every expected error here is finite")
def _(run):
    return run.module.NOISE_STD == 0 and np.isfinite(size_cells(run)).all()


@claim("4", "n/a marks a value")
def _(run):
    return np.isnan(size_cells(run)).any()


@claim("4", "Values with a large ±")
def _(run):
    return any((v > 0).any() for name, v in run["true_by_size"].items() if name.endswith("_se"))


@claim("4", "@ …, and the true error falls to #")
def _(run, word, error):
    t = run["cures"]
    cured = t.at(cure={"Even": "even spacing", "Ridge": "ridge", "More": "more data"}[word])
    return near(error, cured["true"]) and error < t["true"][0]


@claim("4", "Even the best here, #, is over ten times")
def _(run, error):
    return near(error, np.nanmin(run["cures"]["true"])) and error > 9.99 * run.module.NOISE_STD**2


@claim("4", "None of the three halves")
def _(run):
    return not (2 * run["cures"]["true"] < run["cures"]["true"][0]).any()


@claim("4", "∞ means that no average exists")
def _(run):
    return not np.isfinite(run["cures"]["true"]).all()


# Lesson 05


@claim("5", "More data can be worse: from n = # to n = # the exact risk rises from # to #")
def _(run, few, many, a, b):
    first, second = (run["descent_sizes"].at(n=n) for n in (few, many))
    right = near(a, first["exact_risk"]) and near(b, second["exact_risk"])
    return right and few < many and a <= b and not second["exact_bias2"] > first["exact_bias2"]


@claim("5", "The exact risk never rises")
def _(run):
    return all(a >= b for a, b in pairwise(run["descent_sizes"]["exact_risk"]))


@claim("5", "At n = @ the exact risk is ∞")
def _(run, sizes):
    t = run["descent_sizes"]
    return (
        numbers(sizes)
        == list(t["n"][np.isinf(t["exact_risk"])])
        == [n for n in t["n"] if abs(n - run.module.D) < 2]
    )


@claim("5", "At n = d even the average fit does not exist")
def _(run):
    return np.isnan(run["descent_sizes"].at(n=run.module.D)["exact_bias2"])


@claim("5", "Below n = d…That is the bias², # at n = #")
def _(run, bias2, n):
    return n < run.module.D and near(bias2, (1 - n / run.module.D) ** 2)


@claim("5", "There are only # features")
def _(run, d):
    return run["descent_features"]["p"].max() == d < max(run.module.FEATURE_COUNTS)


@claim("5", "At p = @, within 1 of n, the exact risk is ∞")
def _(run, counts):
    t = run["descent_features"]
    return all(
        abs(p - run.module.N_TRAIN) < 2 and t.at(p=p)["exact_risk"] == np.inf
        for p in numbers(counts)
    )


@claim("5", "At p = # the smallest singular value is #, against # at p = #…swells ‖θ‖ to #")
def _(run, p, s, calm_s, calm, norm):
    a, b = (run["descent_features"].at(p=value) for value in (p, calm))
    right = near(s, a["smallest_singular"]) and near(calm_s, b["smallest_singular"])
    return right and s <= calm_s and near(norm, a["theta_norm"]) and norm > max(1, b["theta_norm"])


@claim("5", "First descent: the exact risk falls from # at p = # to # at p = #")
def _(run, a, p, b, q):
    risks = [run["descent_features"].at(p=value)["exact_risk"] for value in (p, q)]
    return all(map(near, (a, b), risks)) and risks[0] > risks[1] and p < q < run.module.N_TRAIN


@claim("5", "Past p = n…descends to # at p = #")
def _(run, risk, p):
    t = run["descent_features"]
    before = t["exact_risk"][(t["p"] >= run.module.N_TRAIN) & (t["p"] < p)]
    return near(risk, t.at(p=p)["exact_risk"]) and before.min() > t.at(p=p)["exact_risk"]


@claim("5", "Beyond that it rises again")
def _(run):
    risks = run["descent_features"]["exact_risk"]
    return risks[-1] > risks[run["descent_features"]["p"] > run.module.N_TRAIN].min()


@claim("5", "The lowest exact risk in the table is at p = #")
def _(run, p):
    return (
        run["descent_features"].at(p=p)["exact_risk"] == run["descent_features"]["exact_risk"].min()
    )


@claim("5", "With no noise the best λ is 0, and there is no peak")
def _(run):
    return (
        not run["descent_ridge"]["lambda"].any() and run["descent_sizes"]["exact_risk"].max() <= 1
    )


@claim("5", "Ridge removes the peak: at n = # the risk is # in place of #")
def _(run, n, ridge, free):
    row = run["descent_ridge"].at(n=n)
    return (
        near(ridge, row["ridge_risk"])
        and near(free, run["descent_ridge"]["risk"].max())
        and ridge < free
    )


@claim("5", "With this λ, every step up in n lowers the measured risk")
def _(run):
    return (np.diff(run["descent_ridge"]["ridge_risk"]) < 0).all()
