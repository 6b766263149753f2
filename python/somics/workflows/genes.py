"""Add to a map of genes the portraits of its samples, and its spots."""

from dataclasses import replace

import numpy as np
import pandas as pd

from somics._text import count_of, listing, log
from somics.assays import Overrides
from somics.data import Table
from somics.data.blocks import of_each_row
from somics.data.design import MAX_GROUPS, Design, factors
from somics.results.examine import winners_of
from somics.results.expression import By, GeneMap, centered, choose_design
from somics.results.findings import Findings
from somics.som.portraits import find_spots, portraits
from somics.steps import Log2, StandardizeRows
from somics.steps.pipeline import apply_steps, final_step, steps_of
from somics.steps.row_filters import row_deviations

_MOST, _MUCH = 0.8, 0.3  # of a variance, or of a height


def check_by(rows: Table, by: By) -> None:
    """Refuse a wrong `by` before the map is trained."""
    if by:
        Design.of(rows.column_info, by)


def with_portraits(
    findings: Findings, table: Table, rows: Table, by: By, overrides: Overrides
) -> Findings:
    """Return the findings on a `table` of genes, which the steps made `rows`, with their spots."""
    if not isinstance(rows.values, np.ndarray):
        log.info("No portraits: the table is too large to hold")
        return findings
    assert findings.model is not None
    lattice, steps = final_step(findings.model).lattice, [s for _, s in steps_of(findings.model)]
    scales = np.ones(len(rows))
    if steps and isinstance(steps[-1], StandardizeRows):
        scales = of_each_row(row_deviations, apply_steps(findings.model[:-1], table).values)
    winners = winners_of(findings.assignments, lattice.columns)
    hits = np.bincount(winners[winners >= 0], minlength=lattice.nodes)
    values = centered(rows.values, scales)
    design = choose_design(rows.column_info, by or overrides.average, overrides.batch)
    of_samples = portraits(values, winners, lattice)
    spots = find_spots(design.means(of_samples), hits, lattice)

    of_gene = np.where(winners >= 0, spots[winners], -1)
    profiles = pd.DataFrame(values, copy=False).groupby(of_gene).mean().drop(-1, errors="ignore")
    levels = pd.DataFrame(design.means(profiles.to_numpy()), columns=design.names)
    singles = [Design.of(rows.column_info, [name]) for name in factors(rows.column_info)]
    simpler = [d for d in singles if not design.columns or d.columns[0] in design.columns]
    simpler.sort(key=lambda design: len(design.groups))
    summary = pd.DataFrame(
        {
            "genes": np.bincount(of_gene[of_gene >= 0]),
            "nodes": np.bincount(spots[spots >= 0]),
            "high_in": [_high_in(row[None], design, simpler) for row in profiles.to_numpy()],
            "height": levels.max(axis=1),
        }
    )
    tables = {"spots": summary.rename_axis("spot"), "spot_profiles": levels.rename_axis("spot")}
    unit = "log2 fold change" if any(isinstance(step, Log2) for step in steps) else "centred value"
    genes = GeneMap(of_samples.astype(np.float32), spots, scales.astype(np.float32), unit)

    choices = _grouping(design, rows.column_info)
    for line in choices:
        log.info(line)
    log.info(f"Spots: {len(summary)}, with {count_of(int(summary['genes'].sum()), 'gene')}")
    return replace(
        findings,
        assignments=findings.assignments.assign(spot=of_gene),
        tables={**findings.tables, **tables},
        summary={**findings.summary, "choices": [*findings.summary["choices"], *choices]},
        kept={**findings.kept, "genes": vars(genes)},
    )


def _high_in(profile: np.ndarray, design: Design, simpler: list[Design]) -> str:
    """Name the groups in which a profile is high, by the first grouping that accounts for it."""
    # In a cohort, much of any variance lies between the samples of one group.
    enough = design.explained(profile) * (_MOST if len(design.groups) <= MAX_GROUPS else _MUCH)
    chosen = next((other for other in simpler if other.explained(profile) >= enough), design)
    levels = pd.Series(chosen.means(profile)[0], chosen.names).sort_values(ascending=False)
    high = levels.index[levels >= min(levels.max(), _MOST * levels.max())].tolist()
    return "; ".join(high[:2]) + (f" and {len(high) - 2} more" if len(high) > 2 else "")


def _grouping(design: Design, sheet: pd.DataFrame) -> list[str]:
    if design.columns:
        outside = int((design.codes < 0).sum())
        rest = f"; {count_of(outside, 'sample')} in none" if outside else ""
        return [f"Groups of samples: {len(design.groups)}, by {' and '.join(design.columns)}{rest}"]
    if not (names := [str(name) for name in factors(sheet)]):
        return []
    return [f"Groups of samples: none is evident; `by` may name {listing(names, 8)}"]
