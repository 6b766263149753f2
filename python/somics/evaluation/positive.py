"""Which of two classes is the one that a study looks for, going by their names."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_CONTROLS = (
    "background baseline benign blank con control controls ctl ctr ctrl decoy decoys dmso hc "
    "healthy mock naive normal normals placebo ref reference scramble scrambled sham vehicle "
    "wild wildtype wt"
)
_NEGATIVES = (
    "absent false inactive inactives neg negative negatives none other others rest "
    "unaffected unexposed uninfected unmutated unstim unstimulated untreated"
)
_POSITIVES = (
    "abnormal active actives affected cancer case cases disease diseased malignant mut mutant "
    "mutated patient patients pos positive positives present treated true tumor tumour "
    "unhealthy yes"
)
# A control outweighs a negative: of "normal" and "ER-negative", the tumour is looked for.
_WEIGHTS = {
    word: weight
    for words, weight in ((_CONTROLS, -2), (_NEGATIVES, -1), (_POSITIVES, 1))
    for word in words.split()
}
_NEGATIONS = ("never", "no", "non", "not", "un", "without")
# These begin many other words, such as "notch" and "invasive": they negate only the other class.
_PREFIXES = (*_NEGATIONS, "a", "im", "in", "ir")
_NEGATING_NON = re.compile(r"^non(?!e$|o$|sense|an[eo]|agen)(?=.)")


def positive_class(classes: ArrayLike) -> Any:
    """Return which of two classes counts as positive, or None if there are not two.

    A name such as "control", "WT", "decoy", "non-toxic" or "ER-" is negative, and one such as
    "case" or "mutant" positive. Where the names do not tell, the later in order is positive, as 1
    is after 0.

    Examples
    --------
    >>> positive_class(["mutant", "wild-type"])
    'mutant'
    """
    names = np.unique(classes).tolist()
    if len(names) != 2:
        return None
    first, second = map(str, names)
    return names[0] if _weight(first, second) > _weight(second, first) else names[1]


def _weight(name: str, other: str) -> int:
    """Add up how positive the words of a name sound."""
    words = _words(name)
    plain = _words(other)
    if any("".join(words) == prefix + "".join(plain) for prefix in _PREFIXES) and plain:
        words = ["not", *plain]
    # A sign at the end, but not that of a genotype such as +/+.
    sign = re.search(r"(?<!/)([-+])\)?$", name.strip())
    total = 0 if sign is None else 1 if sign[1] == "+" else -1
    remaining = iter(words)
    for word in remaining:
        if word in _NEGATIONS:
            total += 1 if _WEIGHTS.get(next(remaining, ""), 0) < 0 else -1
        elif word == "free":
            total = min(total, 0) - 1  # "tumour-free"
        else:
            total += _WEIGHTS.get(word, 0)
    return total


def _words(name: str) -> list[str]:
    """Split at separators, at a capital after a small letter, and after a negating "non"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return [part for word in words for part in _NEGATING_NON.sub("non ", word).split()]
