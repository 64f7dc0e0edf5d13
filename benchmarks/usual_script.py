"""Lesson 01 as it is usually written: draw and fit one training set at a time."""

import numpy as np

NOISE_STD = 0.3
LAMBDAS = [0, 1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1, 10]


def target(x):
    return np.sin(2 * np.pi * x)


def features(x, degree):
    return np.vander(2 * x - 1, degree + 1, increasing=True)


def fit(Phi, y, lam):
    if lam == 0:
        return np.linalg.lstsq(Phi, y, rcond=None)[0]
    penalty = len(y) * lam * np.eye(Phi.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(Phi.T @ Phi + penalty, Phi.T @ y)


def experiment(rng, degree, n, lam=0, repeats=2000, test_points=1000):
    """Return training error, bias², variance, and mean, median and 90th centile test error."""
    x_test = rng.uniform(size=test_points)
    f_test = target(x_test)
    Phi_test = features(x_test, degree)
    preds = np.empty((repeats, test_points))
    train = np.empty(repeats)
    test = np.empty(repeats)
    for r in range(repeats):
        x = rng.uniform(size=n)
        y = target(x) + rng.normal(0, NOISE_STD, n)
        Phi = features(x, degree)
        theta = fit(Phi, y, lam)
        preds[r] = Phi_test @ theta
        train[r] = np.mean((Phi @ theta - y) ** 2)
        test[r] = np.mean((preds[r] - f_test - rng.normal(0, NOISE_STD, test_points)) ** 2)
    bias2 = np.mean((preds.mean(axis=0) - f_test) ** 2)
    variance = preds.var(axis=0).mean()
    return train.mean(), bias2, variance, test.mean(), *np.percentile(test, [50, 90])


def main(repeats=2000):
    rng = np.random.default_rng(0)
    for degree in range(10):
        print(degree, *experiment(rng, degree, 30, repeats=repeats))
    for lam in LAMBDAS:
        print(lam, *experiment(rng, 14, 15, lam, repeats))
    for degree in (1, 3, 5, 7):
        for n in (30, 100, 300, 1000):
            print(degree, n, *experiment(rng, degree, n, repeats=400, test_points=2000))


if __name__ == "__main__":
    main()
