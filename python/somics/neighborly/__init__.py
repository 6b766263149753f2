"""Neighborly SOM, a classifier whose regions read as rules, and its neighbour search."""

from somics.neighborly.classifier import NeighborlySOM
from somics.neighborly.search import neighbors_within

__all__ = ["NeighborlySOM", "neighbors_within"]
