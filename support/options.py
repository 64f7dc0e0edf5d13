"""The command-line options, which are the same in every lesson."""

import argparse
import sys
from pathlib import Path

from .text import LANGUAGES, InputError, join, tr, use_language

FORMATS = ("png", "svg", "pdf")


def use_language_option() -> list[str]:
    """Switch to the language of --lang or of the locale, and return the other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?", const="")
    options, rest = parser.parse_known_args(sys.argv[1:])
    use_language(options.lang)
    _check_choice("--lang", options.lang, LANGUAGES)
    return rest


def parse_options(question: str, reads_data: bool) -> argparse.Namespace:
    use_language_option()  # first, since the help and the error messages are written in it
    try:
        options, unknown = _parser(question, reads_data).parse_known_args(sys.argv[1:])
    except argparse.ArgumentError as error:
        raise InputError(
            "{option} has a missing or wrong value. See --help.", option=error.argument_name
        ) from None
    if unknown:
        raise InputError("Unknown option {option}. See --help.", option=unknown[0])
    _check_choice("--format", options.format, FORMATS)
    if options.show and options.no_figures:
        raise InputError("--show and --no-figures contradict each other. Choose one.")
    return options


def _check_choice(option: str, value: str | None, allowed: tuple[str, ...]) -> None:
    if value not in (None, *allowed):
        raise InputError("{option} must be one of {allowed}.", option=option, allowed=join(allowed))


def _parser(question: str, reads_data: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=tr(question), add_help=False, allow_abbrev=False, exit_on_error=False
    )
    add = parser.add_argument_group(tr("options")).add_argument
    add("-h", "--help", action="help", help=tr("show this help"))
    add("--seed", type=int, metavar="N", help=tr("use this seed in place of SEED"))
    add("--no-figures", action="store_true", help=tr("print the tables and draw nothing"))
    add("--figures", type=Path, default="figures", metavar="DIR",
        help=tr("save the figures here (default: figures)"))
    add("--format", default="png", metavar="|".join(FORMATS), help=tr("the figures' file type"))
    add("--show", action="store_true", help=tr("also open the figures in windows"))
    add("--csv", type=Path, metavar="DIR", help=tr("save each table here as CSV"))
    add("--lang", metavar="|".join(LANGUAGES), help=tr("the language (default: the locale's)"))
    if reads_data:
        add("--data", type=Path, metavar="FILE", help=tr("use this text table or .mat file"))
        add("--x", metavar="COLUMN", help=tr("the input column, by name or by number from 1"))
        add("--y", metavar="COLUMN", help=tr("the column to predict"))
        add("--encoding", default="utf-8-sig", metavar="NAME",
            help=tr("the file's encoding, such as gbk (default: UTF-8)"))
    return parser
