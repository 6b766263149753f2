"""The default Gaussian neighbourhood beside the BL-SOM paper's rule, on real data."""

import somics
from timing import DATA, print_table


def main() -> None:
    yeast = somics.read_table(DATA / "yeast" / "spellman-combined.txt.gz").data
    tables = {
        "Yeast genes, 19 x 21": (yeast.dropna(axis=1, how="all"), (19, 21)),
        "Genome windows, 17 x 44": (somics.kmer_profiles(sorted(DATA.glob("genomes/*"))), (17, 44)),
    }
    rows = []
    for name, (X, shape) in tables.items():
        for rule in ("gaussian", "square"):
            som = somics.BatchSOM(shape, neighborhood=rule).fit(X)
            errors = f"{som.quantization_error(X):.4g}", f"{som.topographic_error(X):.2f}"
            rows.append([name, rule, *errors])
    print_table(["Table and map", "Rule", "Quantization error", "Topographic error"], rows)


if __name__ == "__main__":
    main()
