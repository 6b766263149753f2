"""Gene sets, from a GMT file or from the GO-slim mapping of the Saccharomyces Genome Database."""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path

from somics.errors import InputError

# SGD files a gene under the root of an ontology to say that nothing is known of it.
_GO_ROOTS = {"GO:0003674", "GO:0005575", "GO:0008150"}


def gene_key(name: object) -> str:
    """The form in which identifiers are compared. GEO's `A /// B` stands for its first gene."""
    return str(name).partition("///")[0].strip().upper()


class GeneSets(Mapping[str, tuple[str, ...]]):
    """The genes of each term, and optionally `aliases`: the gene that another name stands for."""

    def __init__(
        self, members: Mapping[str, Iterable[str]], aliases: Mapping[str, str] | None = None
    ) -> None:
        self._members = {term: tuple(dict.fromkeys(genes)) for term, genes in members.items()}
        genes = {gene for genes in self._members.values() for gene in genes}
        self._keys = {gene_key(name): gene_key(gene) for name, gene in (aliases or {}).items()}
        self._keys |= {key: key for key in map(gene_key, genes)}
        self._keys.pop("", None)

    def knows(self, name: object) -> bool:
        """Whether this is one of the genes, under any of its names."""
        return gene_key(name) in self._keys

    def resolve(self, name: object) -> str:
        """The key that all the names of one gene share."""
        key = gene_key(name)
        return self._keys.get(key, key)

    def __getitem__(self, term: str) -> tuple[str, ...]:
        return self._members[term]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def read_gene_sets(path: str | PathLike[str]) -> GeneSets:
    """Read a GMT file or SGD's `go_slim_mapping.tab`, plain or gzipped. The content tells which."""
    opener = gzip.open if Path(path).suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        lines = [[cell.strip() for cell in cells] for cells in csv.reader(file, delimiter="\t")]
    sets = _go_slim(lines) if any(map(_is_go_slim, lines)) else _gmt(lines)
    if not sets:
        raise InputError(f"{path}: no gene sets; expected a GMT file or SGD's GO-slim mapping")
    return sets


def _is_go_slim(cells: list[str]) -> bool:
    return len(cells) > 5 and bool(re.fullmatch(r"GO:\d+", cells[5]))


def _go_slim(lines: list[list[str]]) -> GeneSets:
    members, aliases = defaultdict(list), {}
    for orf, gene, sgd_id, _, term, go_id, *_ in filter(_is_go_slim, lines):
        aliases |= {gene: orf, sgd_id: orf, orf: orf}
        if go_id not in _GO_ROOTS:
            members[f"{term} ({go_id})"].append(orf)
    return GeneSets(members, aliases)


def _gmt(lines: list[list[str]]) -> GeneSets:
    return GeneSets({cells[0]: filter(None, cells[2:]) for cells in lines if any(cells[2:])})
