"""Which rule for choosing a degree is steadier from one shuffle to the next?"""

from collections import Counter

import numpy as np

from bias_variance_lessons.your_data.advice import plain_polynomials
from resampling import cross_validate, make_splits

x, y = np.loadtxt("data/auto_mpg.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
degrees, rng = range(1, 11), np.random.default_rng(0)
best: Counter[int] = Counter()
simplest: Counter[int] = Counter()
for _ in range(100):
    cv = cross_validate(plain_polynomials(degrees), x, y, make_splits(len(y), 10, rng))
    best[degrees[int(cv.best())]] += 1
    simplest[degrees[int(cv.simplest_close())]] += 1
print("best:", best.most_common())
print("1-SE:", simplest.most_common())
