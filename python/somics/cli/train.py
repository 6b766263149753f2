"""`somics train`: cross-validate a model beside its baselines, then fit it on everything."""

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
        help="The networks that vote.  [default: by the number of rows]",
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
        help="neighborly: the most features in a region.  [default: 24]",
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
@click.option("--target", metavar="NAME", help="The number to predict, in place of --labels.")
@click.option(
    "--groups",
    metavar="NAME",
    help="Keep the rows of each group, such as a patient or a scaffold, in one fold.",
)
@click.option(
    "--model",
    type=click.Choice(["neighborly", "mlmvn", "map"]),
    help="Neighborly SOM gives rules; MLMVN suits expression tables; a map can be looked at.  "
    "[default: neighborly, or mlmvn for --target]",
)
@settings
@click.option(
    "--select",
    metavar="N",
    type=click.IntRange(0),
    help="Keep the N features that go best with the class or target; 0 keeps all.  "
    "[default: 200, or 1000 for mlmvn, if features outnumber rows]",
)
@click.option(
    "--protocol",
    type=click.Choice(["stratified", "subsampling", "leave-one-out"]),
    default="stratified",
    help="The cross-validation. The last two train on equally many rows of each class.",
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
@click.option(
    "--decision",
    type=click.Choice(["probable", "balanced"]),
    help="Predict the most probable class, or weigh each probability against its class's "
    "frequency.  [default: balanced for neighborly, else probable]",
)
@options.preprocessing
@options.seed
@options.threads
def command(**arguments: Any) -> None:
    """Learn to predict the classes in --labels, or the number --target, and measure how well.

    The model is cross-validated beside a forest and a linear model, with all preprocessing and
    selection inside the folds. It is then fitted on all rows, and saved for `somics predict`.
    """
    somics.train(**arguments)
