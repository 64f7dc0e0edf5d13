"""A file or a data frame becomes one table of typed columns."""
