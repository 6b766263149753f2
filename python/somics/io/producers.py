"""The layouts of the programs that write most tables, known by their headings."""

import re
from dataclasses import dataclass, replace

import numpy as np

from somics._text import count_of, quoted
from somics.data.table import Table
from somics.io.headings import as_words

_MOST_COLUMNS = 20_000  # a wider table has its genes in columns, as none of these programs do
_MOST_ROWS = 1 << 20


@dataclass(frozen=True)
class Producer:
    """A layout. Headings are regular expressions over lower-case words, as `as_words` gives."""

    name: str
    headings: tuple[str, ...] = ()  #: all of these are in the header
    samples: tuple[str, ...] = ()  #: the first that fits some columns tells the samples
    annotations: str = ""  #: where `samples` fits none: the columns that are no samples
    kind: str | None = None  #: what the values are, unless they were transformed since
    other_rows: str = ""  #: how the names of the rows that are no genes or proteins start
    flags: str = ""  #: the columns in which "+" marks such a row


PRODUCERS = (
    Producer(
        "MaxQuant",
        ("(majority )?protein ids|leading (razor )?proteins?|lfq intensity .+",),
        (
            "lfq intensity .+",
            r"reporter intensity corrected \d+ .+",
            r"reporter intensity corrected \d+",
            r"reporter intensity \d.*",
            "ratio h l normalized .+",
            "intensity .+",
            "ibaq (?!peptides).+",
        ),
        kind="proteomics",
        other_rows="REV__|CON__",
        flags="reverse|(potential )?contaminant|only identified by site",
    ),
    Producer(
        "DIA-NN",
        ("protein group", "protein names|genes"),
        annotations="n (proteotypic )?sequences|proteotypic|precursor charge",
        kind="proteomics",
    ),
    Producer(
        "FragPipe",
        ("protein id", "protein probability|combined total peptides"),
        (".+ max ?lfq intensity", ".+(?<! unique)(?<! total) intensity"),
        kind="proteomics",
        other_rows="rev_|contam_",
    ),
    Producer("Spectronaut", (".+ pg quantity",), (".+ pg quantity",), kind="proteomics"),
    Producer(
        "Proteome Discoverer",
        ("accession", "abundances? .+"),
        ("abundances normalized .+", r"abundance f\d.*"),
        kind="proteomics",
    ),
    Producer("MZmine", ("row m z",), (".+ peak area", ".+ peak height"), "row .+"),
    Producer("MZmine", ("datafile .+",), ("datafile .+ area", "datafile .+ height")),
    Producer(
        "XCMS",
        ("mzmin", "mzmax", "rtmin", "rtmax"),
        annotations="(mz|rt)(med|min|max)?|npeaks|fold|tstat|pvalue|anova|pcgroup|ms level",
    ),
    Producer(
        "featureCounts",
        ("chr", "start", "end", "strand", "length"),
        (".+ (bam|sam|cram)",),
        "start|end|length",
        "counts",
    ),
    Producer("RSEM", ("effective length", "expected count"), ("expected count",), kind="counts"),
    Producer("Salmon", ("effective ?length", "num ?reads"), ("num ?reads",), kind="counts"),
    Producer("kallisto", ("eff length", "est counts"), ("est counts",), kind="counts"),
    Producer("nf-core/rnaseq", ("gene id", "gene name|transcript id s|tx"), kind="counts"),
    Producer(
        "DESeq2",
        ("base ?mean", "log2 ?fold ?change"),
        annotations="base ?mean.*|log2 ?fold ?change.*|lfc ?se.*|stat|[ps]value.*|padj.*",
    ),
    Producer(
        "edgeR or limma",
        ("log ?fc", "p ?value"),
        annotations="log ?fc.*|log ?cpm|ave ?expr|lr|[tfb]|p ?value|adj p val|fdr",
    ),
    Producer("QIIME", ("otu id",), kind="counts"),
    Producer("STAR", kind="counts", other_rows="N_(unmapped|multimapping|noFeature|ambiguous)$"),
    Producer(
        "htseq-count",
        kind="counts",
        other_rows="__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)$",
    ),
)


def as_produced(table: Table) -> Table:
    """Leave only the samples and genes of a table whose producer is known."""
    if table.shape[1] > _MOST_COLUMNS or len(table) > _MOST_ROWS:
        return table
    header = [table.row_info.index.name or "", *table.row_info.columns, *table.features]
    words = {name: as_words(name) for name in map(str, header)}
    lines = "\n".join(words.values())
    for producer in PRODUCERS:
        if not all(re.search(f"^({heading})$", lines, re.M) for heading in producer.headings):
            continue
        others = _other_rows(table, producer, words)
        if not (producer.headings or others.any()):
            continue
        if not (samples := _samples(table, producer, words)) or others.all():
            continue
        if others.any():
            names = quoted(table.row_info.index[others])
            done = f"Left out {count_of(others.sum(), 'row')} that {producer.name} marks: {names}"
            table = replace(table.take(np.flatnonzero(~others)), history=(*table.history, done))
        table = table.set_aside(
            {*table.features} - samples, f"no samples in {producer.name}'s layout"
        )
        table = replace(table, samples="columns", expected=table.expected or producer.kind)
    return table


def _samples(table: Table, producer: Producer, words: dict[str, str]) -> set[str]:
    def fitting(pattern: str) -> set[str]:
        return {name for name in table.features if re.fullmatch(pattern, words[name])}

    others = fitting(producer.annotations) if producer.annotations else set()
    return next(filter(None, map(fitting, producer.samples)), {*table.features} - others)


def _other_rows(table: Table, producer: Producer, words: dict[str, str]) -> np.ndarray:
    found, names = np.zeros(len(table), bool), table.row_info.index
    if producer.other_rows and names.inferred_type == "string":
        found |= np.asarray(names.str.match(f"(?:{producer.other_rows})", na=False))
    for name, column in table.row_info.items():
        if producer.flags and re.fullmatch(producer.flags, words[str(name)]):
            found |= column.isin(["+"]).to_numpy()
    return found
