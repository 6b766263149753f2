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

    from somics.io.cluster_names import Names
    from somics.io.sheets import Sheet
    from somics.workflows.enriching import Genes
    from somics.workflows.regrouping import Count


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
        min_size : int, default 1
        max_size : int, optional
            Test only the sets with from `min_size` to `max_size` measured genes.
        background : {"annotated", "all"}, default "annotated"
            Test against the clustered genes that are in some set, or against all of them.
        """
        from somics.workflows.enriching import enriched  # SciPy's statistics are slow to load

        return enriched(self, gene_sets, genes, table, min_size, max_size, background)

    def regroup(
        self, k: "Count | None" = None, *, names: "Names | None" = None, grouping: str | None = None
    ) -> Self:
        """Return the result of the same map with other clusters, or with names for them.

        No input is read. Tables that the new clusters outdate are made anew, or else dropped.

        Parameters
        ----------
        k, grouping : optional
            As in `map_table`. By default the grouping stays as it is.
        names : mapping, Series, DataFrame or path, optional
            A name for each cluster, or for some, by its number or its present name. Clusters with
            the same name merge. The model keeps the names, so `predict` gives them too.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from somics import map_table
        >>> three = map_table(load_iris().data).regroup(3)
        >>> three.regroup(names={0: "a", 1: "b", 2: "b"}).assignments["name"].nunique()
        2
        """
        from somics.workflows.regrouping import regrouped

        return regrouped(self, k, names, grouping)

    def compare(
        self,
        by: str,
        *,
        paired: str | None = None,
        reference: str | None = None,
        sample: str | None = None,
        metadata: "Sheet | None" = None,
    ) -> Self:
        """Return the result with the table `comparison`, and with the differences in its report.

        Each cluster's log2 share of a sample, and its median of each state marker, is tested by
        Welch's or the paired t-test. The sample is the unit, never the cell. `fdr` is Benjamini
        and Hochberg's, over the whole table.

        Parameters
        ----------
        by : str
            The column of the sample sheet, or the annotation, that holds the conditions.
        paired : str, optional
            The column that pairs the samples, such as their patient.
        reference : str, optional
            The condition that each other one is compared with. By default one that is called
            control or the like, or else the first in the alphabet.
        sample : str, optional
            The column that tells each cell's sample. By default a sample is a file.
        metadata : path or DataFrame, optional
            A sample sheet, if the result was made without it.

        Examples
        --------
        >>> import somics
        >>> somics.simulate("cells", "input")
        >>> files = sorted(Path("input").glob("*.fcs"))
        >>> study = somics.map_table(files, metadata="input/samples.tsv", k=6)
        >>> table = study.compare("condition", paired="donor").tables["comparison"]
        """
        from somics.results.comparison import compared, with_sheet  # SciPy's statistics are slow

        result = self if metadata is None else with_sheet(self, metadata)
        return compared(result, by, paired, reference, sample)

    def __repr__(self) -> str:
        rows, tables = count_of(len(self.assignments), "row"), ", ".join(self.tables) or "none"
        return f"<Result of {self.summary.get('command')}: {rows}; tables: {tables}>"

    def _repr_html_(self) -> str | None:
        return None if self.report is None else self.report._repr_html_()
