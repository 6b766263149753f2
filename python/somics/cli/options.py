"""The options that several commands share, as decorators."""

import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeAlias

import click

Function: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Function], Function]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)


def together(*options: Decorator) -> Decorator:
    """Join options into one decorator."""
    return lambda function: reduce(lambda result, option: option(result), options[::-1], function)


def output(**settings: Any) -> Decorator:
    """Add `-o DIR`."""
    return click.option(
        "-o",
        "--output",
        metavar="DIR",
        type=click.Path(file_okay=False, path_type=Path),
        required="default" not in settings,
        help="The folder for the result. An earlier result in it is replaced.",
        **settings,
    )


folder = click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)

threads = click.option(
    "--threads",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="Threads to use; the result is the same for any number.  [default: all]",
)

bins = click.option(
    "--bins", is_flag=True, help="For FASTA: also copy each record to bins/bin_N.fasta."
)

seed = click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    help="The seed of random draws.",
)


def counts(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    """Read a number of clusters, a range of them, or auto."""
    if text is None or text == "auto":
        return text
    if not (match := re.fullmatch(r"\s*(\d+)\s*(?:[-\u2013:]\s*(\d{1,4})\s*)?", text)):
        raise click.BadParameter(f"{text!r} is not a number, a range such as 5-20, or auto")
    first, last = int(match[1]), int(match[2] or match[1])
    if not 1 <= first <= last:
        raise click.BadParameter(f"{text!r} must be 1 or more, or a rising range of such counts")
    return first if first == last else range(first, last + 1)


missing_above = click.option(
    "--missing-above",
    metavar="X",
    type=float,
    help="Read larger values as missing. SimpleSOM does so at 10000.",
)

table = together(
    click.argument("data", metavar="TABLE...", nargs=-1, required=True, type=_FILE_OR_FOLDER),
    click.option(
        "--sheet",
        metavar="NAME",
        help="The sheet of a workbook.  [default: the first with a table]",
    ),
    click.option(
        "--layer",
        metavar="NAME",
        help="A layer of an .h5ad file, raw, or an embedding such as X_pca.  [default: X]",
    ),
    click.option(
        "--spillover",
        metavar="FILE|none",
        help="For FCS: a spillover matrix, or no compensation.  [default: each file's own]",
    ),
    click.option("--transpose", is_flag=True, help="Work on the file's columns, not its rows."),
    click.option(
        "--labels",
        metavar="NAME|FILE",
        help="The known classes: a column or annotation, a CLS file or a two-column file.",
    ),
    click.option(
        "--metadata",
        metavar="FILE",
        type=FILE,
        help="A sample sheet, joined by name. It tells which columns are samples.",
    ),
    click.option(
        "--features",
        metavar="X",
        multiple=True,
        help="Use only these columns: a name, a glob or a file of names. May be repeated.",
    ),
    click.option(
        "--ignore", metavar="X", multiple=True, help="Set these columns aside. May be repeated."
    ),
    click.option(
        "--missing",
        metavar="VALUE",
        multiple=True,
        help="Read this number, word or glob as missing. May be repeated. "
        "'none' keeps codes such as -9999 and extreme cells, which are otherwise found.",
    ),
    missing_above,
)

source = together(
    table,
    click.option(
        "--keep",
        metavar="X",
        multiple=True,
        help="Use columns that would be set aside, such as FSC-A. May be repeated.",
    ),
)

preprocessing = together(
    click.option(
        "--counts/--no-counts",
        default=None,
        help="The values are read counts: level the samples' depths and take the log.  "
        "[default: by the file and its values]",
    ),
    click.option(
        "--samples",
        type=click.Choice(["rows", "columns"]),
        help="Where the file has its samples.  [default: by the sheet, names or shape]",
    ),
    click.option(
        "--transform",
        type=click.Choice(["auto", "none", "log", "arcsinh"]),
        default="auto",
        help="The transform of each value.",
    ),
    click.option(
        "--cofactor",
        metavar="X",
        type=click.FloatRange(0, min_open=True),
        help="The divisor in arcsinh(x / cofactor).  [default: per channel for flow, 5 for mass]",
    ),
    click.option(
        "--top",
        metavar="N",
        type=click.IntRange(1),
        help="Use only the N most variable features, or genes if those are the rows.",
    ),
    click.option(
        "--batch",
        metavar="COLUMN",
        help="Remove the differences between the batches that this annotation names.",
    ),
    click.option(
        "--average",
        metavar="COLUMN",
        multiple=True,
        callback=lambda _, __, names: list(names) or None,
        help="Average the samples that agree in this column of the sheet. May be repeated.",
    ),
    click.option(
        "--scale",
        type=click.Choice(["auto", "none", "features", "rows", "center"]),
        default="auto",
        help="Z-score each feature or each row, or only centre each feature (or gene).",
    ),
)
