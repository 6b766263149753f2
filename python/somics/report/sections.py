"""The further parts of a map's page. Each function gives None for a result of another kind."""

from collections.abc import Callable

from somics.report.bins_section import bins_section
from somics.report.genomes_section import genomes_section
from somics.report.page import Section
from somics.report.shown import Shown
from somics.report.study_section import study_section
from somics.som.base import BaseSOM

SECTIONS: list[Callable[[Shown, BaseSOM], Section | None]] = [
    study_section,
    bins_section,
    genomes_section,
]
