"""`somics train`: cross-validate a classifier beside its baselines, then fit it on everything."""

from typing import Any

import click

import somics
from somics.cli import options

#: Parameters of the classifiers. Those left out keep the classifier's default.
settings = options.together(
    click.option(
        "--networks",
        metavar="N",
        type=click.IntRange(1),
        help="The networks that vote; 1 gives the shortest list of rules.  [default: 15, or 8]",
    ),
    click.option(
        "--radius",
        metavar="X",
        type=click.FloatRange(0),
        help="neighborly: the radius, in quartiles of each feature.  [default: from the data]",
    ),
    click.option(
        "--max-attributes",
        metavar="N",
        type=click.IntRange(1),
        help="neighborly: the most features in a rule.  [default: 12]",
    ),
    click.option(
        "--hidden",
        metavar="N",
        type=click.IntRange(1),
        multiple=True,
        callback=lambda _context, _option, sizes: sizes or None,
        help="mlmvn: the neurons of a hidden layer. May be repeated.  [default: 32]",
    ),
    click.option(
        "--solver",
        type=click.Choice(["backprop", "least_squares"]),
        help="mlmvn: how the weights are corrected.  [default: backprop]",
    ),
)


@click.command("train")
@options.source
@options.output()
@click.option(
    "--model",
    type=click.Choice(["neighborly", "mlmvn"]),
    default="neighborly",
    help="Neighborly SOM gives rules; MLMVN suits expression tables.",
)
@settings
@click.option(
    "--select",
    metavar="N",
    type=click.IntRange(0),
    help="Keep the N features that part the classes best, by ANOVA; 0 keeps all.  "
    "[default: 200 if features outnumber objects]",
)
@click.option(
    "--protocol",
    type=click.Choice(["stratified", "subsampling", "leave-one-out"]),
    default="stratified",
    help="The cross-validation. The last two train on equally many objects of each class.",
)
@click.option(
    "--folds",
    metavar="N",
    type=click.IntRange(2),
    help="The number of test sets.  [default: 5, or 10 for subsampling]",
)
@click.option(
    "--positive", metavar="CLASS", help="The class that sensitivity is about.  [default: by name]"
)
@options.preprocessing
@options.seed
@options.threads
def command(**arguments: Any) -> None:
    """Learn to predict the classes in --labels, and measure how well that works.

    The model is cross-validated beside its paper's baselines, with all preprocessing and selection
    inside the folds. It is then fitted on all labelled rows, and saved for `somics predict`.
    """
    somics.train(**arguments)
