"""Checks on the rows, the ladder of models, the verdict and the forecast."""
