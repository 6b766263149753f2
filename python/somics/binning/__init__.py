"""Sort the contigs of a metagenome into genomes, by their words and their depths."""

from somics.binning.binner import Binning, find_bins

__all__ = ["Binning", "find_bins"]
