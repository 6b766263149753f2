"""Gene sets, from a GMT file or from the GO-slim mapping of the Saccharomyces Genome Database."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from somics.errors import InputError
from somics.io.files import PathLike, read_lines, reading
from somics.io.grid import split_lines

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


def read_gene_sets(path: PathLike) -> GeneSets:
    """Read a GMT file or SGD's `go_slim_mapping.tab`, compressed or not. The content tells which.

    In SGD's mapping a gene is known by its ORF, its name and its SGD id.
    """
    with reading(path):
        grid = split_lines(read_lines(path))
        rows = {line: grid.filled_cells(i) for i, line in enumerate(grid.lines)}
        rows = {line: cells for line, cells in rows.items() if not cells[0].startswith("#")}
        mapping = [cells for cells in rows.values() if _is_go_slim(cells)]
        sets = _go_slim(mapping) if mapping else _gmt(rows)
        if not sets or grid.separator == " ":
            raise InputError(
                "no gene sets; expected SGD's GO-slim mapping or a GMT file, which has a line per "
                "set: a name, a description and the genes, with tabs between"
            )
    return sets


def _is_go_slim(cells: list[str]) -> bool:
    return len(cells) > 5 and bool(re.fullmatch(r"GO:\d+", cells[5].upper()))


def _go_slim(rows: list[list[str]]) -> GeneSets:
    members = defaultdict(list)
    aliases: dict[str, str] = {}
    for orf, gene, sgd_id, _, term, go_id, *_ in rows:
        aliases |= {gene: orf, sgd_id: orf, orf: orf}
        if go_id.upper() not in _GO_ROOTS:
            members[f"{term} ({go_id})"].append(orf)
    return GeneSets(members, aliases)


def _gmt(rows: dict[int, list[str]]) -> GeneSets:
    members: dict[str, list[str]] = {}
    for line, cells in rows.items():
        genes = [gene for gene in cells[2:] if gene]
        if genes and members.setdefault(cells[0], genes) != genes:
            raise InputError(f"line {line} repeats the set {cells[0]!r} with other genes")
    return GeneSets(members)
