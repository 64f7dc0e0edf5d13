"""Which rule for choosing a degree is steadier from one shuffle to the next?

`resampling` has the script's steps ready to import. best() is the position of the lowest error, and
simplest_close() is that of the one-standard-error rule's choice.
"""

from collections import Counter

import numpy as np

from linear_models import polynomial
from resampling import cross_validate, make_splits

x, y = np.loadtxt("data/auto_mpg.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
degrees = range(1, 11)
rng = np.random.default_rng(0)

best: Counter[int] = Counter()
simplest: Counter[int] = Counter()
for _ in range(100):
    cv = cross_validate(polynomial(degrees), x, y, make_splits(len(y), 10, rng))
    best[degrees[cv.best()]] += 1
    simplest[degrees[cv.simplest_close()]] += 1
print("The lowest error chooses (degree, times):", best.most_common())
print("The one-standard-error rule chooses:", simplest.most_common())
