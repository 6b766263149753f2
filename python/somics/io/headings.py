"""Headings under which numbers are not measurements."""

import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

_THINGS = (
    "gene|probe(.?set)?|transcript|protein|peptide|feature|locus|otu|metabolite|compound|molecule"
    "|sample|patient|subject|row|entrez(.?gene)?|pubchem"
)
IDENTIFIER = re.compile(
    rf"({_THINGS})([ _.]?(c?id|name|symbol|no|number)s?)?|(.*[ _.])?(id|name)"
    r"|[ucg]id|id_ref|identifier|symbol|y?orf|accession|",
    re.IGNORECASE,
)
COUNTER = re.compile(r"#|idx|index|n[or]\.|unnamed: 0", re.IGNORECASE)
CLASS = re.compile("class|label|group", re.IGNORECASE)
_CODE = re.compile("idx?$|^entrez", re.IGNORECASE)
_NAMED_CODE = re.compile(r"id|.+[ _.]id|entrez(.?gene)?(.?id)?|gene.?id", re.IGNORECASE)
_LOCATION = re.compile("chr|chrom|chromosome|strand", re.IGNORECASE)


def as_words(heading: str) -> str:
    """Spell a heading in lower-case words, so that R's dots and other marks make no difference."""
    return " ".join(re.findall(r"[^\W_]+", heading.lower()))


def heads_names(heading: str) -> bool:
    """Say whether a heading, which may be empty, is one that stands over the names of rows."""
    return bool(IDENTIFIER.fullmatch(heading) or COUNTER.fullmatch(heading))


def heads_annotation(heading: str, annotations: Collection[str]) -> bool:
    return heading in annotations or bool(CLASS.fullmatch(heading) or _LOCATION.fullmatch(heading))


def headed_as_text(header: Sequence[str], annotations: Collection[str]) -> NDArray[np.bool_]:
    """Mark the columns whose heading alone shows that they are not data."""
    aside = np.array([heads_annotation(heading, annotations) for heading in header])
    # "Protein" may well be a measurement and, further in, so may "Index" or "Sample".
    aside[0] |= heads_names(header[0]) and header[0].lower() != "protein"
    for i in {*range(len(header))[:3], len(header) - 1}:
        aside[i] |= heads_names(header[i]) and bool(_CODE.search(header[i]))
    aside |= np.array([bool(_NAMED_CODE.fullmatch(heading)) for heading in header])
    return aside
