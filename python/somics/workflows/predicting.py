"""Apply a fitted model to new rows."""

from dataclasses import replace
from typing import Any

from sklearn.base import is_classifier, is_regressor

from somics._text import log
from somics.assignment import Assigner, assign
from somics.io.fcs import is_fcs
from somics.io.files import PathLike
from somics.results.findings import Findings
from somics.steps.pipeline import apply_steps, binned_assembly, final_step, steps_of
from somics.workflows.domain import require_same_scale, rows_outside
from somics.workflows.fcs_copies import require_fcs, with_fcs
from somics.workflows.fitting import describe, log_quality
from somics.workflows.genomes import with_names
from somics.workflows.inputs import Data, Reading, file_name, load_for_model, signature_options
from somics.workflows.models import Model, load_model
from somics.workflows.rules import cite_rules
from somics.workflows.running import naming, options_for, paths_in, workflow
from somics.workflows.sequences import require_sequences, with_sequences


@workflow("predict", Reading, fits=False)
def predict(
    model: Model,
    data: Data,
    *,
    any_scale: bool = False,
    window: int | None = None,
    bins: bool = False,
    write_fcs: bool = False,
    threads: int | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Apply a model, with its preprocessing, to new rows, as `somics predict` does.

    Features are matched by name. Those that the model's steps leave out may be absent.

    `data`, `bins`, `write_fcs`, `threads` and `output` are as in `map_table`.

    Parameters
    ----------
    model : Result, fitted estimator or Pipeline, or the path of a model or of its folder
    any_scale : bool, default False
        Go on with a table that seems to be on another scale than the training table.
    window : int, optional
        For FASTA files: the length of a window, if not the model's; 0 takes each record whole.
    **options
        How to take the input, such as `transpose`, `labels` and `metadata`; see `Reading`.

    Returns
    -------
    Result
        If a workflow fitted the model, `assignments["outside"]` marks the rows that are unlike
        anything that it was trained on.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from somics import train
    >>> wines = load_wine(as_frame=True).frame
    >>> trained = train(wines[::2], labels="target")
    >>> predict(trained, wines[1::2], labels="target").quality["accuracy"] > 0.9
    True
    """
    reading = options_for(Reading, options)
    if reading.keep:
        raise ValueError("`keep` does not apply: the model says which columns are features")
    if bins:
        require_sequences(data)
    if write_fcs:
        require_fcs(data)
    signature = signature_options(data, window=window)
    fitted = load_model(model)
    estimator = final_step(fitted)
    if not (isinstance(estimator, Assigner) or is_classifier(estimator) or is_regressor(estimator)):
        raise ValueError(f"the model ends in a {type(estimator).__name__}, which predicts nothing")
    if assembly := binned_assembly(fitted):
        raise ValueError(
            f"the axes of this map are those of {assembly}, so it places no other contigs; "
            "to name sequences, make a map of reference genomes"
        )
    stored = dict(vars(fitted).get("reading_", {}))
    spillover, paths = stored.pop("spillover", None), paths_in(data)
    if reading.spillover is None and paths and all(map(is_fcs, paths)):
        reading = replace(reading, spillover=spillover)
    signature = stored | signature | ({"step": None} if signature else {})

    table = load_for_model(fitted, data, reading, signature)
    steps = ", ".join(name for name, _ in steps_of(fitted)) or "none"
    log.info("Preprocessing: %s (as stored in the model)", steps)
    with naming(file_name(data)):
        rows = apply_steps(fitted, table)
        assignment = assign(estimator, rows)
        findings = describe(fitted, table, rows, assignment)
        for name, column in cite_rules(fitted, table).items():
            findings.assignments[name] = column
        if (outside := rows_outside(fitted, rows, assignment)) is not None:
            if not any_scale:
                require_same_scale(fitted, table, float(outside.mean()))
            findings.assignments["outside"] = outside
            findings = replace(
                findings, quality={**findings.quality, "outside": int(outside.sum())}
            )
    findings = with_names(findings, table, data, signature)
    log_quality(findings)
    if write_fcs:
        findings = with_fcs(findings, data)
    return with_sequences(findings, data) if bins else findings
