"""The command-line options, which are the same in every lesson."""

import argparse
import ast
import sys
from collections.abc import Collection
from math import inf
from pathlib import Path

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.tables import STYLES
from bias_variance_lessons.output.text import LANGUAGES, join, tr, use_language

FORMATS = ("png", "svg", "pdf")


def use_language_option() -> list[str]:
    """Switch to the language of --lang or of the locale, and return the other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?", const="")
    options, rest = parser.parse_known_args(sys.argv[1:])
    use_language(options.lang)
    _check_choice("--lang", options.lang, LANGUAGES)
    return rest


def parse_options(question: str, demos: int, reads_data: bool) -> argparse.Namespace:
    """Read the options. A script with no demos takes only --seed, --set and --lang."""
    use_language_option()  # first, since the help and the error messages are written in it
    try:
        options, unknown = _parser(question, demos, reads_data).parse_known_args(sys.argv[1:])
    except argparse.ArgumentError as error:
        raise InputError(
            "{option} has a missing or wrong value. See --help.", option=error.argument_name
        ) from None
    if unknown:
        raise InputError("Unknown option {option}. See --help.", option=unknown[0])
    if demos:
        _check_choice("--format", options.format, FORMATS)
        _check_choice("--tables", options.tables, STYLES)
        _check_choice("--demo", options.demo, range(1, demos + 1))
        if options.show and options.no_figures:
            raise InputError("--show and --no-figures contradict each other. Choose one.")
    return options


def parse_setting(setting: str, names: Collection[str]) -> tuple[str, object]:
    """Read NAME=VALUE without running any code. A word or a path needs no quotes."""
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not equals or name not in names:
        raise InputError("--set takes NAME=VALUE, with one of {names}.", names=join(names))
    try:
        match ast.parse(text, mode="eval").body:
            case ast.Call(ast.Name("range"), bounds, []):
                return name, range(*map(ast.literal_eval, bounds))
            case literal:
                return name, ast.literal_eval(literal)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        if name != "DATA" and not text.isidentifier():
            raise InputError(
                "--set takes plain values, lists and range(…). For this {name}, edit the script.",
                name=name,
            ) from None
        return name, inf if text == "inf" else text


def _check_choice(option: str, value: object, allowed: Collection[object]) -> None:
    if value not in (None, *allowed):
        raise InputError("{option} must be one of {allowed}.", option=option, allowed=join(allowed))


def _path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:  # ~name, where there is no such user
        return Path(text)


def _parser(question: str, demos: int, reads_data: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=tr(question), add_help=False, allow_abbrev=False, exit_on_error=False
    )
    add = parser.add_argument_group(tr("options")).add_argument
    add("-h", "--help", action="help", help=tr("show this help"))
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=tr("change a constant for this run; may be repeated"),
    )
    add("--seed", type=int, metavar="N", help=tr("use this seed in place of SEED"))
    add("--lang", metavar="|".join(LANGUAGES), help=tr("the language (default: the locale's)"))
    if demos:
        add("--demo", type=int, metavar="N", help=tr("run this demo alone"))
        add("--tables", default="text", metavar="|".join(STYLES), help=tr("how tables are printed"))
        add("--csv", type=_path, metavar="DIR", help=tr("save each table here as CSV"))
        add("--no-figures", action="store_true", help=tr("print the tables and draw nothing"))
        add(
            "--figures",
            type=_path,
            default="figures",
            metavar="DIR",
            help=tr("save the figures here (default: figures)"),
        )
        add("--format", default="png", metavar="|".join(FORMATS), help=tr("the figures' file type"))
        add("--show", action="store_true", help=tr("also open the figures in windows"))
    if reads_data:
        add(
            "--data", type=_path, metavar="FILE", help=tr("use this text table, .xlsx or .mat file")
        )
        add(
            "--x",
            action="append",
            default=[],
            metavar="COLUMN",
            help=tr("the input column, by name or by number from 1; in lesson 08, a list: A,B,C"),
        )
        add("--y", metavar="COLUMN", help=tr("the column to predict"))
        add("--group", metavar="COLUMN", help=tr("keep a group's rows on one side of every split"))
        add("--time", metavar="COLUMN", help=tr("train on the past, and test on what follows"))
        add(
            "--encoding",
            default="utf-8-sig",
            metavar="NAME",
            help=tr("the file's encoding, such as gbk (default: UTF-8)"),
        )
    return parser
