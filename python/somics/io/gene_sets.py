"""Gene sets: GMT, GMX, GO's annotation files (GAF), and SGD's GO-slim mapping."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from somics.errors import InputError
from somics.io.files import PathLike, read_lines, reading
from somics.io.grid import Grid, split_lines

# A gene is filed under the root of an ontology to say that nothing is known of it.
_GO_ROOTS = {"GO:0003674", "GO:0005575", "GO:0008150"}
_GO_ID = re.compile(r"GO:\d+", re.IGNORECASE)
_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,})\.\d+(_\d+)?(_PAR_Y)?")
_DESCRIPTION = re.compile(r"|n/?a|null|none|-|https?:.*|[^/]* [^/].*", re.IGNORECASE)


def gene_key(name: object) -> str:
    """The form in which identifiers are compared.

    GEO's `A /// B` stands for its first gene, and an Ensembl id loses its version.
    """
    key = str(name).partition("///")[0].strip().upper()
    return versioned[1] if (versioned := _VERSIONED.fullmatch(key)) else key


class GeneSets(Mapping[str, tuple[str, ...]]):
    """The genes of each term, and optionally `aliases`: the gene that another name stands for.

    Examples
    --------
    >>> sorted(GeneSets({"repair": ["TP53", "ATM"]})["repair"])
    ['ATM', 'TP53']
    """

    def __init__(
        self, members: Mapping[str, Iterable[str]], aliases: Mapping[str, str] | None = None
    ) -> None:
        self._members = {term: tuple(dict.fromkeys(genes)) for term, genes in members.items()}
        listed = np.fromiter(chain.from_iterable(self._members.values()), object)
        self._codes, spellings = pd.factorize(listed, use_na_sentinel=False)
        self._genes = pd.Index(list(map(gene_key, spellings)), dtype=object)
        self._keys = {gene_key(name): gene_key(gene) for name, gene in (aliases or {}).items()}
        self._keys |= {key: key for key in self._genes}
        self._keys.pop("", None)

    def knows(self, name: object) -> bool:
        """Whether this is one of the genes, under any of its names."""
        return gene_key(name) in self._keys

    def resolve(self, name: object) -> str:
        """The key that all the names of one gene share."""
        key = gene_key(name)
        return self._keys.get(key, key)

    def places_among(self, keys: Iterable[str]) -> np.ndarray:
        """The position of each term's each gene among some distinct `keys`, or -1; term by term."""
        return np.asarray(pd.Index(list(keys), dtype=object).get_indexer(self._genes)[self._codes])

    def __getitem__(self, term: str) -> tuple[str, ...]:
        return self._members[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def read_gene_sets(path: PathLike) -> GeneSets:
    """Read gene sets from a file, compressed or not. The content tells its format.

    Parameters
    ----------
    path : path
        A GMT or GMX file, with or without descriptions; a GAF file, in which a gene is known by
        its symbol, its id and its synonyms; or SGD's `go_slim_mapping.tab`, in which it is known
        by its ORF, its name and its SGD id.

    Examples
    --------
    >>> import somics
    >>> somics.simulate("genes", "input")
    >>> list(read_gene_sets("input/sets.gmt"))[:2]
    ['early', 'middle']
    """
    with reading(path):
        grid = split_lines(["" if line[:1] == "!" else line for line in read_lines(path)])
        grid = grid.without(grid.starting_with("#"))
        sets = _parse(grid, ".gmx" in Path(path).name.lower()) if grid else None
        if not sets or (grid.separator == " " and grid.usual_width > 1):
            raise InputError(
                "no gene sets; expected GAF, GMX, SGD's GO-slim mapping or a GMT file, which has "
                "a line per set: a name, a description and the genes, with tabs between"
            )
    return sets


def _parse(grid: Grid, named_gmx: bool) -> GeneSets:
    if any(
        len(cells) > 12 and _has_go_id(cells, 4) for cells in map(grid.cells, range(len(grid))[:20])
    ):
        return _gaf(grid)
    rows = [list(map(sys.intern, grid.filled_cells(row))) for row in range(len(grid))]
    if mapping := [cells for cells in rows if _has_go_id(cells, 5)]:
        return _go_slim(mapping)
    # A title fills one cell. Below the names, a GMX file has a whole row of descriptions.
    start = next((i for i, cells in enumerate(rows) if len(cells) > 1), 0)
    below = rows[start + 1 : start + 2]
    described = any(len(cells) > 1 and all(map(_DESCRIPTION.fullmatch, cells)) for cells in below)
    if named_gmx or (described and len(below[0]) == len(rows[start])):
        columns = zip_longest(*rows[start:], fillvalue="")
        return _listed({f"column {i}": cells for i, cells in enumerate(columns, 1)})
    return _listed({f"line {n}": cells for n, cells in zip(grid.lines, rows, strict=True)})


def _has_go_id(cells: list[str], column: int) -> bool:
    return len(cells) > column and bool(_GO_ID.fullmatch(cells[column]))


def _gaf(grid: Grid) -> GeneSets:
    members = defaultdict(list)
    ids: dict[str, str] = {}
    synonyms = defaultdict(set)
    for line, row in zip(grid.lines, grid.rows, strict=True):
        cells = [cell.strip() for cell in row.split("\t", 11)]
        if len(cells) < 12 or not _has_go_id(cells, 4):
            if ids:
                raise InputError(f"line {line} is no annotation, with a GO id in column 5 of 17")
            continue
        gene, term = sys.intern(cells[2] or cells[1]), cells[4].upper()
        ids[cells[1]] = ids[gene] = gene
        for synonym in cells[10].split("|"):
            synonyms[gene_key(synonym)].add(gene)
        if "NOT" not in cells[3].upper().split("|") and term not in _GO_ROOTS:
            members[term].append(gene)
    unshared = {name: min(genes) for name, genes in synonyms.items() if len(genes) == 1}
    return GeneSets(members, unshared | ids)


def _go_slim(rows: list[list[str]]) -> GeneSets:
    members = defaultdict(list)
    aliases: dict[str, str] = {}
    for orf, gene, sgd_id, _, term, go_id, *_ in rows:
        aliases |= {gene: orf, sgd_id: orf, orf: orf}
        if go_id.upper() not in _GO_ROOTS:
            members[f"{term} ({go_id})"].append(orf)
    return GeneSets(members, aliases)


def _listed(lists: Mapping[str, Sequence[str]]) -> GeneSets:
    """Make sets of lists, by their place in the file: a name, perhaps a description, and genes."""
    first = 2 if _are_described([cells for cells in lists.values() if any(cells[2:])]) else 1
    members: dict[str, list[str]] = {}
    for place, cells in lists.items():
        genes = [gene for gene in cells[first:] if gene]
        if genes and members.setdefault(cells[0], genes) != genes:
            raise InputError(f"{place} repeats the set {cells[0]!r} with other genes")
    return GeneSets(members)


def _are_described(lists: list[Sequence[str]]) -> bool:
    """Say whether the second cells are descriptions: they are unless most are spelled as genes."""
    sample = {gene for cells in lists[:200] for gene in cells[2:50]}
    shapes = set(map(_shape, sample))
    like_genes = [
        _shape(second) in shapes
        and not _DESCRIPTION.fullmatch(second)
        and second not in (name, str(len(genes)))
        for name, second, *genes in lists
    ]
    repeated = len(lists) > 1 and len({cells[1] for cells in lists}) == 1
    return repeated or 2 * sum(like_genes) <= len(lists)


def _shape(name: str) -> tuple[bool, ...]:
    return name.isupper(), name.islower(), name.isdigit(), ":" in name, "_" in name
