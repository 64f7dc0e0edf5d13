"""The command-line options, which are the same in every lesson."""

import argparse
import ast
from collections.abc import Collection, Sequence
from math import inf
from pathlib import Path

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.terminal import TABLE_STYLES
from bias_variance_lessons.output.text import LANGUAGES, current_language, join, tr, use_language

FORMATS = ("png", "svg", "pdf")
# The suffixes that --save takes, and the types of figure that each form can show.
FORMS = {".html": ("png", "svg"), ".md": FORMATS, ".tex": ("png", "pdf"), ".ipynb": ("png",)}
ENCODING = "utf-8-sig"
INFINITY = ("inf", "np.inf", "math.inf")  # the ways in which the scripts write it


def use_language_option(arguments: Sequence[str]) -> list[str]:
    """Switch to the language of --lang or of the locale, and return the other arguments."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?", const="")
    options, rest = parser.parse_known_args(arguments)
    use_language(options.lang)
    _check_choice("--lang", options.lang, LANGUAGES)
    return rest


def parse_options(
    arguments: Sequence[str], question: str, demos: int, constants: Collection[str]
) -> argparse.Namespace:
    """Read the options. A script with no demos takes only --seed, --set and --lang."""
    use_language_option(arguments)  # first, since the help and the errors are written in it
    try:
        options, unknown = _parser(question, demos, constants).parse_known_args(arguments)
    except argparse.ArgumentError as error:
        raise InputError(
            "{option} has a missing or wrong value. See --help.", option=error.argument_name
        ) from None
    if unknown:
        raise InputError("Unknown option {option}. See --help.", option=unknown[0])
    if demos:
        _check_choice("--format", options.format, FORMATS)
        _check_choice("--tables", options.tables, TABLE_STYLES)
        _check_choice("--demo", options.demo, range(1, demos + 1))
        if options.show and options.no_figures:
            raise InputError("--show and --no-figures contradict each other. Choose one.")
        if options.save:
            _check_form(options.save.suffix.lower(), options.format)
    return options


def notebook_arguments(options: argparse.Namespace) -> list[str]:
    """Return the options with which a notebook says what this run said, apart from constants."""
    arguments = [f"--lang={current_language()}"]
    if options.questions:
        arguments.append("--questions")
    if options.no_figures:
        arguments.append("--no-figures")
    if "data" in options:
        if options.data:
            arguments.append(f"--data={options.data.resolve()}")
        for name in ("sheet", "y", "group", "time"):
            if getattr(options, name) is not None:
                arguments.append(f"--{name}={getattr(options, name)}")
        arguments += [f"--x={columns}" for columns in options.x]
        arguments += [f"--categories={columns}" for columns in options.categories]
        if options.encoding != ENCODING:
            arguments.append(f"--encoding={options.encoding}")
    return arguments


def parse_setting(setting: str, names: Collection[str]) -> tuple[str, object]:
    """Read NAME=VALUE without running any code. A word or a path needs no quotes."""
    name, equals, text = setting.partition("=")
    name = name.strip()
    text = text.strip()
    if not equals or name not in names:
        raise InputError("--set takes NAME=VALUE, with one of {names}.", names=join(names))
    try:
        return name, _plain_value(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        if name == "DATA" or text.isidentifier():
            return name, text
        raise InputError(
            "--set takes plain values, lists and range(…). For this {name}, edit the script.",
            name=name,
        ) from None


def _plain_value(node: ast.expr) -> object:
    """Return a literal, inf, a list of those, or a range. Anything else is a ValueError."""
    match node:
        case ast.Call(ast.Name("range"), bounds, []):
            return range(*map(ast.literal_eval, bounds))
        case ast.List(entries) | ast.Tuple(entries):
            return [_plain_value(entry) for entry in entries]
        case _ if ast.unparse(node) in INFINITY:
            return inf
    return ast.literal_eval(node)


def _check_choice(option: str, value: object, allowed: Collection[object]) -> None:
    if value is not None and value not in allowed:
        raise InputError("{option} must be one of {allowed}.", option=option, allowed=join(allowed))


def _check_form(suffix: str, file_type: str) -> None:
    if suffix not in FORMS:
        raise InputError("--save takes a file that ends in one of {allowed}.", allowed=join(FORMS))
    if file_type not in FORMS[suffix]:
        raise InputError(
            "With a {suffix} file, --format must be one of {allowed}.",
            suffix=suffix,
            allowed=join(FORMS[suffix]),
        )


def _path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:  # ~name, where there is no such user
        return Path(text)


def _parser(question: str, demos: int, constants: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=tr(question), add_help=False, allow_abbrev=False, exit_on_error=False
    )
    _add_run_options(parser, demos, constants)
    if demos:
        _add_output_options(parser)
    if "DATA" in constants:
        _add_data_options(parser)
    return parser


def _add_run_options(
    parser: argparse.ArgumentParser, demos: int, constants: Collection[str]
) -> None:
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
    if "GOAL" in constants:
        add("--goal", type=float, metavar="ERROR", help=tr("say how many rows reach this error"))
    add("--lang", metavar="|".join(LANGUAGES), help=tr("the language (default: the locale's)"))
    if demos:
        add("--demo", type=int, metavar="N", help=tr("run this demo alone"))


def _add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(tr("output")).add_argument
    add(
        "--save",
        type=_path,
        metavar="FILE",
        help=tr("also save the lesson as a page (.html), handout (.md, .tex) or notebook (.ipynb)"),
    )
    add("--questions", action="store_true", help=tr("leave out the observations, for homework"))
    styles = "|".join(TABLE_STYLES)
    add("--tables", default="text", metavar=styles, help=tr("how tables are printed"))
    add("--csv", type=_path, metavar="DIR", help=tr("save each table here as CSV"))
    add("--no-figures", action="store_true", help=tr("print the tables and draw nothing"))
    add(
        "--figures",
        type=_path,
        metavar="DIR",
        help=tr("save the figures here (default: figures)"),
    )
    add("--format", default="png", metavar="|".join(FORMATS), help=tr("the figures' file type"))
    add("--show", action="store_true", help=tr("also open the figures in windows"))


def _add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(tr("your own data")).add_argument
    add("--data", type=_path, metavar="FILE", help=tr("use this text table, .xlsx or .mat file"))
    add("--sheet", metavar="NAME", help=tr("the sheet of a workbook to read"))
    add(
        "--x",
        action="append",
        default=[],
        metavar="COLUMN",
        help=tr("the input column, by name or by number from 1; in lesson 08, a list: A,B,C"),
    )
    add("--y", metavar="COLUMN", help=tr("the column to predict"))
    add(
        "--categories",
        action="append",
        default=[],
        metavar="A,B",
        help=tr("read these columns as categories, even if they hold numbers"),
    )
    add("--group", metavar="COLUMN", help=tr("keep a group's rows on one side of every split"))
    add("--time", metavar="COLUMN", help=tr("train on the past, and test on what follows"))
    add(
        "--encoding",
        default=ENCODING,
        metavar="NAME",
        help=tr("the file's encoding, such as gbk (default: UTF-8)"),
    )
