"""Lesson 11, exercise 4: the labellings of two intervals."""

from itertools import combinations_with_replacement

import numpy as np

counts = {}
for n in range(1, 8):
    x = np.arange(n) + 0.5
    labellings = set()
    for a, b, c, d in combinations_with_replacement(range(n + 1), 4):  # the four ends, in order
        is_inside = ((a < x) & (x < b)) | ((c < x) & (x < d))
        labellings.add(tuple(is_inside))
    counts[n] = len(labellings)
    print(f"{n} points: {counts[n]} of {2**n} labellings")
