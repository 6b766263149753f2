"""`somics map`: a batch-learning self-organizing map."""

import re
from typing import Any

import click

import somics
from somics.cli import options
from somics.cli.kmers import signature


def _parse_shape(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d+)(?:\s*[xX\u00d7,]\s*(\d+))?\s*", text)):
        raise click.BadParameter(f"{text!r} is not ROWSxCOLUMNS, such as 20x30, nor one number")
    return (int(match[1]), int(match[2])) if match[2] else int(match[1])


clusters = options.together(
    click.option(
        "-k",
        "--clusters",
        "k",
        metavar="N|N-M|auto",
        callback=options.counts,
        help="Group the nodes into N clusters; without it, each is one. A range, or auto, lets "
        "the data choose, and may find that there is one cluster.",
    ),
    click.option(
        "--grouping",
        type=click.Choice(["connected", "density"]),
        help="Make regions of like size, or populations that may be rare.  "
        "[default: density for cytometry, else connected]",
    ),
)

write_fcs = click.option(
    "--write-fcs",
    is_flag=True,
    help="For FCS: also write copies with each event's cluster and node.",
)

som = options.together(
    click.option(
        "--shape",
        metavar="RxC",
        callback=_parse_shape,
        help="Rows x columns. One number is the columns (XSIZE), and the rows follow from PCA.  "
        "[default: about 5 sqrt(rows) nodes; for cytometry at most 20x20]",
    ),
    clusters,
    click.option(
        "--epochs", metavar="N", type=click.IntRange(0), default=30, help="Passes over the data."
    ),
    click.option(
        "--topology",
        type=click.Choice(["rectangular", "hexagonal"]),
        default="rectangular",
        help="The lattice.",
    ),
    click.option("--toroidal", is_flag=True, help="Join opposite borders."),
    click.option(
        "--metric",
        type=click.Choice(["euclidean", "cosine", "correlation"]),
        help="Under the last two, only a profile's shape counts.  [default: euclidean]",
    ),
    click.option(
        "--neighborhood",
        type=click.Choice(["gaussian", "square"]),
        help="'square' is the BL-SOM paper's rule.  [default: gaussian]",
    ),
    click.option(
        "--init",
        metavar="pca|random|MODEL",
        default="pca",
        help="The initial weights. MODEL is a saved map.",
    ),
    click.option(
        "--radius",
        metavar="X",
        type=float,
        help="The first width in cells; the paper's beta(1).  [default: a quarter of the map]",
    ),
    click.option(
        "--final-radius",
        metavar="X",
        type=float,
        help="The Gaussian's last width.  [default: 0.5; for cytometry 0.35]",
    ),
    click.option("--learning-rate", metavar="X", type=float, help="The paper's alpha(1)."),
    click.option(
        "--subsample/--no-subsample",
        default=True,
        help="Let a large table's epochs learn from a sample of its rows.",
    ),
)


@click.command("map")
@options.source
@options.output()
@som
@options.preprocessing
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    callback=lambda _, __, names: list(names) or None,
    help="For genes: group the samples by this column of the sheet; repeatable.  "
    "[default: where the sheet leaves no doubt]",
)
@click.option(
    "--simplesom",
    is_flag=True,
    help="Use the paper's rule and no preprocessing, and also write SimpleSOM's four files.",
)
@signature()
@options.bins
@write_fcs
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Train on the Dask cluster there. Its workers must see a large file at the same path.",
)
@options.seed
@options.threads
def command(**arguments: Any) -> None:
    """Lay a table's rows out on a self-organizing map.

    TABLE may also be FASTA files, which are cut into windows, or several FCS files. A large
    .npy or Parquet file is read in blocks. A fit that was stopped goes on when it is run again.
    """
    somics.map_table(**arguments)
