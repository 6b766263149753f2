"""Put a page together: its template, style, scripts and data, in one file."""

import base64
import dataclasses
import html
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from somics.io.files import PathLike
from somics.io.output import write_file
from somics.report.colors import NO_VALUE, NO_VALUE_COLOR, NO_VALUE_LABEL
from somics.report.figures import quality_figures
from somics.report.shown import Shown
from somics.results.findings import Findings
from somics.results.significance import SIGNIFICANT_FDR
from somics.steps.pipeline import steps_of

ASSETS = Path(__file__).parent / "assets"

# The scripts of a page are joined into one module, in which each sees those before it.
_SHARED_SCRIPTS = ("page", "canvas", "legend", "members")

MAX_TERMS_PER_CLUSTER = 25

_ENRICHMENT = '<script type="application/json" id="enrichment">'


@dataclasses.dataclass(frozen=True)
class Report:
    """The viewer as one page, `html`. It shows itself in a notebook.

    Examples
    --------
    >>> import somics
    >>> somics.make_report(somics.BatchSOM((1, 2)).fit([[0], [9]]), [[0], [9]]).save("map.html")
    """

    html: str = dataclasses.field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the page to a file, which opens in any browser and needs no network."""
        write_file(path, self.html)

    def _repr_html_(self) -> str:
        return (
            '<iframe title="somics report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 860px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


@dataclasses.dataclass(frozen=True)
class Section:
    """A further part of a map's page. Its `scripts` run after the map's, and find `data[name]`."""

    name: str  # Its template is NAME.html, which finds this object as `section`.
    scripts: Sequence[str] = ()
    data: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    parts: Mapping[str, Any] = dataclasses.field(default_factory=dict)


def _encode(value: Any) -> Any:
    """Give JSON what it lacks. An array becomes its bytes, which page.js views as a typed array."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return vars(value)
    if value.dtype.kind == "i":
        value = value.astype(np.int16 if abs(value).max(initial=0) < 2**15 else np.int32)
    return {"dtype": value.dtype.name, "base64": base64.b64encode(value.tobytes()).decode()}


def to_script(data: Any) -> str:
    """Write JSON that cannot end the script element that holds it."""
    text = json.dumps(
        data, default=_encode, separators=(",", ":"), allow_nan=False, ensure_ascii=False
    )
    return text.replace("<", r"\u003c")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(ASSETS)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def render(
    kind: str,
    scripts: Sequence[str],
    shown: Shown,
    facts: Sequence[str],
    data: Mapping[str, Any],
    **parts: Any,
) -> Report:
    """Fill the template `kind` with its `parts`, and give its own `scripts` their `data`."""
    code = [(ASSETS / f"{name}.js").read_text("utf-8") for name in (*_SHARED_SCRIPTS, *scripts)]
    no_value = {"code": NO_VALUE, "color": NO_VALUE_COLOR, "label": NO_VALUE_LABEL}
    page = _templates().get_template(f"{kind}.html")
    return Report(
        page.render(
            title=shown.findings.title or f"somics {kind}",
            facts=facts,
            choices=_choices(shown.findings),
            notes=shown.notes,
            style=(ASSETS / "style.css").read_text("utf-8"),
            script="\n".join(code),
            data=to_script({**data, "no_value": no_value, "fdr": SIGNIFICANT_FDR}),
            enrichment=_terms(shown.findings.tables.get("enrichment")),
            figures=quality_figures(shown.findings.quality),
            **parts,
        )
    )


def _choices(findings: Findings) -> list[str]:
    """Say what a workflow chose, or of a user's own Pipeline what its steps are called."""
    steps = [] if findings.model is None else steps_of(findings.model)
    said = findings.summary.get("choices") or [name.replace("_", " ") for name, _ in steps]
    return [choice[:1].upper() + choice[1:].replace("`", "") for choice in said]


def significant_terms(table: pd.DataFrame | None, of: str) -> list[tuple[int, Any]] | None:
    """List the best terms of each cluster or spot, from a table of `somics.enrich.enrich`."""
    if table is None:
        return None
    significant = table[table["fdr"] <= SIGNIFICANT_FDR].sort_values("p_value", kind="stable")
    columns = ["term", "overlap", "size", "fdr"]
    return [
        (int(str(number)), terms[columns].head(MAX_TERMS_PER_CLUSTER).to_numpy(object).tolist())
        for number, terms in significant.groupby(of, observed=True)
        if str(number).isdecimal()
    ]


def _terms(table: pd.DataFrame | None) -> str:
    clusters = significant_terms(table, "cluster")
    return to_script(None if clusters is None else {"fdr": SIGNIFICANT_FDR, "clusters": clusters})


def with_enrichment(html: str, table: pd.DataFrame) -> str:
    """Return a finished page with each cluster's enriched terms, in place of any earlier ones.

    `table` is that of `somics.enrich.enrich`. The page gets each cluster's 25 best terms among
    those with an FDR of at most 0.05.

    Examples
    --------
    >>> import somics
    >>> som = somics.BatchSOM((1, 2), n_clusters=2).fit([[0], [9]])
    >>> terms = somics.enrich.enrich(["a", "b"], som.labels_, {"first": ["a"]}).table
    >>> html = with_enrichment(somics.make_report(som, [[0], [9]]).html, terms)
    """
    # No user's text can pose as the element, since each "<" in it is escaped.
    before, element, rest = html.partition(_ENRICHMENT)
    if not element:
        raise ValueError("this page is not a report of somics, so it has no place for the terms")
    return before + element + _terms(table) + rest[rest.index("<") :]
