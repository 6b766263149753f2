"""What a workflow returns."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from somics._text import count_of, listing, log
from somics.io.files import PathLike
from somics.report import Report, draw
from somics.results.annotate import annotate
from somics.results.findings import Findings
from somics.results.folder import read_folder, write_folder

if TYPE_CHECKING:
    from anndata import AnnData

    from somics.workflows.enriching import Genes


class Result(Findings):
    """What a workflow found. As the last value of a notebook cell, it shows its report.

    A Result never changes: what follows one, such as `enrich`, returns another.

    Attributes
    ----------
    assignments : DataFrame
        A line per row of the input, under its name, with the columns of assignments.tsv.
    quality : dict
        The figures that say how well the model fits.
    tables : dict of DataFrames
        Each is NAME.tsv in the folder.
    model : Pipeline
        The fitted steps and estimator. The folder of a prediction holds none, so loaded it is None.
    summary : dict
        What was run, read and chosen: the rest of summary.json.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from somics import map_table
    >>> map_table(load_wine().data, k=3).save("wines")
    >>> Result.load("wines").assignments["cluster"].nunique()
    3
    """

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read the folder that `save` or a command wrote."""
        return cls(**read_folder(Path(folder)))

    def save(self, folder: PathLike) -> None:
        """Write the folder that the command writes. An earlier result there is replaced whole."""
        page = self.report.html if self.fitted and self.report else None
        log.info("Wrote %s: %s", folder, listing(write_folder(self, Path(folder), page), 12))

    @cached_property
    def report(self) -> Report | None:
        """The viewer, if there is one for this kind of model."""
        return None if self.shown is None or self.model is None else draw(self)

    def annotate(self, adata: "AnnData", prefix: str = "somics_") -> None:
        """Add the assignments to `adata.obs`, as `somics_cluster` and the like, joined by name.

        If the rows of the result are the AnnData's variables, they go to `adata.var`.
        """
        annotate(self.assignments, adata, prefix)

    def enrich(
        self,
        gene_sets: PathLike | Mapping[str, Iterable[str]],
        *,
        genes: "Genes" = None,
        table: PathLike | None = None,
        min_size: int = 1,
        max_size: int | None = None,
        background: Literal["annotated", "all"] = "annotated",
    ) -> Self:
        """Return the result with the table `enrichment`, and with the terms in its report.

        Parameters
        ----------
        gene_sets : path or mapping
            A GMT, GMX or GAF file or SGD's GO-slim mapping, or the genes of each term.
        genes : str, path or Series, optional
            Each row's gene, if the ids are probes: an annotation, a two-column file, or the genes.
            By default the ids, or an annotation that matches better.
        table : path, optional
            A table with the annotations, if the result's input lacked them.
        min_size, max_size : int
            Test only the sets with this many measured genes.
        background : {"annotated", "all"}, default "annotated"
            Test against the clustered genes that are in some set, or against all of them.
        """
        from somics.workflows.enriching import enriched  # SciPy's statistics are slow to load

        return enriched(self, gene_sets, genes, table, min_size, max_size, background)

    def __repr__(self) -> str:
        rows, tables = count_of(len(self.assignments), "row"), ", ".join(self.tables) or "none"
        return f"<Result of {self.summary.get('command')}: {rows}; tables: {tables}>"

    def _repr_html_(self) -> str | None:
        return None if self.report is None else self.report._repr_html_()
