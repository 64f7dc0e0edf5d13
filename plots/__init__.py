"""The figures, in plain Matplotlib: one file a lesson, and one style."""
