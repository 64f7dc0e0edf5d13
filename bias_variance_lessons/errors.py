"""Words that a helper hands up to be shown. `bias_variance_lessons.output.text` translates them."""


class Term(str):
    """A table cell or footnote: translated on the screen, and English in exported files."""


class InputError(ValueError):
    """A mistake in an argument, constant, option or file, told in one line that names the cause."""

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values) if values else template)
        self.template = template
        self.values = values
