"""HDF5 files: which format one holds, and how much of it may be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from somics.io.files import PathLike, decoding, import_extra
from somics.io.foreign import not_read
from somics.io.limits import TEXT_BYTES, check_expansion

if TYPE_CHECKING:
    from h5py import File, HLObject  # type: ignore[import-untyped]

_SUFFIXES = (".h5ad", ".h5", ".hdf5", ".loom", ".h5mu", ".h5seurat")

# Other formats, by an entry at the top of the file.
_FOREIGN = {
    "row_attrs": ("loom", "convert it to .h5ad, as with anndata.io.read_loom"),
    "mod": ("MuData", "save one modality as .h5ad"),
    "assays": ("h5Seurat", "convert it to .h5ad"),
    "observation": ("BIOM", "use biom convert --to-tsv"),
    "umi": ("10x molecule information", "use filtered_feature_bc_matrix.h5"),
}


def is_hdf5(path: PathLike) -> bool:
    return Path(path).suffix.lower() in _SUFFIXES


@contextmanager
def open_hdf5(path: PathLike) -> Iterator["File"]:
    """Open a file, unless it is known to be in a format that is not read."""
    h5py = import_extra("h5py", "h5ad")
    with decoding("HDF5"), h5py.File(path, "r") as file:
        for entry in _FOREIGN.keys() & file.keys():
            raise not_read(*_FOREIGN[entry])
        yield file


def check_entries(file: "File", entries: Iterable[str]) -> None:
    """Refuse entries that declare far more data than the file holds."""
    h5py = import_extra("h5py", "h5ad")
    sizes = []

    def measure(_: str, item: "HLObject") -> None:
        if isinstance(item, h5py.Dataset):
            text = TEXT_BYTES * (item.dtype.kind in "OS")
            sizes.append((item.size or 0) * (item.dtype.itemsize + text))

    for entry in entries:
        if isinstance(item := file[entry], h5py.Group):
            item.visititems(measure)
        measure(entry, item)
    check_expansion(sum(sizes), Path(file.filename))
