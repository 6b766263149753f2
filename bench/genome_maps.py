"""Maps of genomes: whitening, naming new pieces, and finding foreign windows.

Every other stretch of 100 kb is mapped, and the rest is named in pieces of 2 kb.
"""

import tempfile
from pathlib import Path

import numpy as np

import somics
from binning import ALL, UNSEEN
from timing import print_table

STRETCH, PIECE, ISLAND = 100_000, 2000, 40_000


def write(folder, genome, records):
    folder.mkdir(exist_ok=True)
    path = folder / genome.name
    path.write_bytes(b"".join(b">%d\n%s\n" % r for r in enumerate(records)))
    return path


def half(folder, genomes, side):
    for genome in genomes:
        bases = b"".join(genome.records())
        starts = range(side * STRETCH, len(bases) - STRETCH, 2 * STRETCH)
        yield write(folder / str(side), genome, [bases[at : at + STRETCH] for at in starts])


def naming(folder, name, genomes):
    known, new = (list(half(folder, genomes, side)) for side in (0, 1))
    plain, white = (somics.map_table(known, transform=how) for how in ("none", "auto"))
    found = somics.predict(white, new, window=PIECE).assignments
    novel = somics.predict(somics.map_table(known[::2]), new[1::2], window=PIECE).assignments
    shares = [
        *(result.quality["node_purity"] for result in (plain, white)),
        (found["genome"] == found["file"]).mean(),
        *((part["genome"] == "unknown").mean() for part in (found, novel)),
    ]
    return name, *(f"{share:.1%}" for share in shares)


def island_windows(folder, host, donor):
    """Put some of `donor` into `host`; say which of its windows are among the 5% most foreign."""
    bases, island = host.records()[0], donor.records()[0][STRETCH : STRETCH + ISLAND]
    path = write(folder, host, [bases[: 3 * STRETCH] + island + bases[3 * STRETCH :]])
    scores = somics.map_table(path).tables["foreignness"].set_index("position")["foreignness"]
    return scores.loc[3 * STRETCH : 3 * STRETCH + ISLAND - 1] > scores.quantile(0.95)


with tempfile.TemporaryDirectory() as scratch:
    print_table(
        ["Genomes", "Node purity, plain", "Whitened", "Named", "Unknown", "Unknown, if not mapped"],
        [naming(Path(scratch), *case) for case in [("23 set aside", UNSEEN), ("All 46", ALL)]],
    )
    pairs = zip(UNSEEN, UNSEEN[7:] + UNSEEN[:7], strict=True)
    hits = np.concatenate([island_windows(Path(scratch), *pair) for pair in pairs])
    print(f"{hits.sum()} of {len(hits)} inserted windows are among their host's 5% most foreign")
