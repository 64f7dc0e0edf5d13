"""Test points for several inputs, where a grid would need far too many."""

from itertools import count, islice

import numpy as np

from bias_variance_lessons.numerics.arguments import Array


def spread_points(point_count: int, d: int) -> Array:
    """Return points (point_count, d) that fill the unit cube more evenly than random ones.

    This is Halton's sequence. Input j of point i is i in the j-th prime base, with its digits
    mirrored behind the point: in base 2, that gives 0.1, 0.01, 0.11, 0.001, …
    """
    primes = (k for k in count(2) if all(k % divisor for divisor in range(2, k)))
    bases = np.array(list(islice(primes, d)))
    numbers = np.arange(1, point_count + 1)[:, None]
    points = np.zeros((point_count, d))
    for place in range(1, point_count.bit_length() + 1):
        numbers, digits = np.divmod(numbers, bases)
        points += digits / bases.astype(float) ** place
    return points
