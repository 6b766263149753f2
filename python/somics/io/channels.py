"""What a cytometer's channels measure, from their names, their markers and $PnTYPE."""

import re
from collections.abc import Collection, Sequence

import pandas as pd

#: The roles of channels that say nothing of a cell's markers, whatever the panel.
NO_STAIN = ("time", "scatter", "record")
#: FlowJo's and others' mark on a channel that has been compensated.
COMPENSATED = re.compile(r"^(FJ)?Comp[-_. ]|^<(?=.*>)", re.IGNORECASE)

_ELEMENTS = (
    "Y|Zr|Nb|Mo|Ru|Rh|Pd|Ag|Cd|In|Sn|Sb|Te|I|Xe|Cs|Ba|La|Ce|Pr|Nd|Sm|Eu|Gd|Tb|Dy|Ho|Er|Tm|Yb|Lu|Hf"
    "|Ta|W|Re|Os|Ir|Pt|Au|Hg|Tl|Pb|Bi|Sr|Kr|Ar|BCKG"
)
_MASS = r"[89]\d|1\d\d|20\d"
#: An isotope that a mass cytometer counts: Nd142Di, (Nd142)Dd or 142Nd.
METAL = re.compile(
    rf"\(?(?<![A-Za-z\d])(?:({_ELEMENTS})({_MASS})|({_MASS})({_ELEMENTS}))\)?(?:D[id])?(?![A-Za-z\d])"
)
# With no such ending, I100 or 96W could be anything.
_METAL_TAG = re.compile(
    rf"(?:{_ELEMENTS})(?:{_MASS})\)?D[id](?![a-z])|(?<![A-Za-z\d])(?:{_MASS})(?=[A-Z][a-z])(?:{_ELEMENTS})(?![a-z])"
)


def _words(pattern: str) -> re.Pattern[str]:
    """Match whole words only, in any case. An underscore parts words."""
    return re.compile(rf"(?<![a-z\d])(?:{pattern})(?![a-z\d])", re.IGNORECASE)


_BY_CHANNEL = {
    "time": _words(r"^time(stamp)?\d*|^hdr.t|^t[lm]sw"),
    "scatter": _words(r"[vbr]?[fs]sc\d*[ahw]?|^[fs]s\d*|scatter|light.?loss|^extinction"),
    "record": _words(
        r"^hdr|^(event|cell)s?.?(length|#|number|num|no|count|id|index|info)|^events?$|^index$"
        r"|^(sample|file|orig(inal)?|batch|well|gate).?(id|number|num|no|index|name)"
        r"|^(center|offset|width|residual|amplitude|doublet|pulse.?width|trigger.?pulse.?width)$"
        r"|^(bead|bc.separation|mahalanobis).?dist|^(sort|drop.?phase|saturated|waveform)"
        r"|^(somics|flowsom|phenograph|umap|t.?sne|opt.?sne)\d*|^(meta)?cluster(.?id)?$"
        # The shape of a cell's image
        r"|^(size|eccentricity|diffusivity|(max|total).intensity|(long|short).axis.moment"
        r"|radial.moment|center.of.mass|delta.com|correlation)"
    ),
}
_BY_MARKER = {
    "barcode": _words(r"barcod(e|ing)s?\d*|^bc[-_. ]?\d+|^mcb\d*"),
    "DNA": _words(r"^dna[-_. ]?\d?|intercalator|iridium|^hoe[cs]\w+|draq5"),
    "viability": _words(
        r"viab\w*|live\w{0,5}dead|live|dead|^l[-_./ ]?d|cisplatin|cis.?pt|zombie|7.?aad|^dapi|^pi$"
        r"|propidium|sytox|fv[sd]\d*|ghost"
    ),
    "bead": _words(r"beads?\d*|^eq\d?"),
    "unlabelled": _words(r"^(empty|blank|unused|environ\w*|background)$"),
}
_BY_TYPE = {
    "time": "time",
    "forward scatter": "scatter",
    "side scatter": "scatter",
    "electronic volume": "scatter",
    "index": "record",
    "classification": "record",
}
# Palladium and iridium are not put on antibodies that tell cells apart; the others may be.
_BY_METAL = {"Pd": "barcode", "Ir": "DNA"}
_BY_BARE_METAL = {"Pt": "viability", "Rh": "viability", "Ce": "bead"}
_PULSE = re.compile(r"(.+?)[-_. ]([AHW]|[AH]Lin|[AH]Log|Area|Height|Width|Lin|Log)", re.IGNORECASE)


def describe_channels(
    channels: Sequence[str],
    markers: Sequence[str],
    types: Sequence[str] | None = None,
    logarithmic: Sequence[bool] | None = None,
) -> pd.DataFrame:
    """Return each channel's `channel`, `marker`, short `display` name and `role`.

    The role is "marker", one of `NO_STAIN`, "barcode", "DNA", "viability", "bead", "unlabelled"
    for a metal on no antibody, or "duplicate" for another reading of a dye.
    """
    types = [kind.lower().replace("_", " ") for kind in types or [""] * len(channels)]
    labels = list(map(_label, channels, markers))
    roles = list(map(_role, channels, markers, labels, types))
    if "marker" not in roles:  # the stain is then what was studied
        roles = [role if role in NO_STAIN else "marker" for role in roles]
    stains = [at for at, role in enumerate(roles) if role == "marker"]
    if 2 * sum(bool(labels[at]) for at in stains) > len(stains):
        roles = [
            "unlabelled" if r == "marker" and not n else r
            for r, n in zip(roles, labels, strict=True)
        ]
    # Living cells are barcoded with CD45 on several metals, most often cadmium and platinum.
    cd45 = [at for at in stains if labels[at] == "CD45" and re.search("Cd|Pt", channels[at])]
    for at in cd45 if len(cd45) > 2 else ():
        roles[at] = "barcode"
    for at in _duplicates(channels, types, logarithmic or [False] * len(channels)):
        roles[at] = "duplicate" if roles[at] == "marker" else roles[at]

    short = pd.Series([label or channel for label, channel in zip(labels, channels, strict=True)])
    short = short.mask(pd.Series(roles).isin(NO_STAIN), pd.Series(channels))
    short = short.mask(
        short.duplicated(keep=False), pd.Series(list(map(full_name, channels, markers)))
    )
    about = {"channel": channels, "marker": [marker or None for marker in markers]}
    return pd.DataFrame({**about, "display": short, "role": roles}, dtype=object)


def describe_headings(headings: Sequence[str]) -> pd.DataFrame:
    """Do the same for an export, headed `channel`, `channel:marker` or `channel :: marker`."""
    parts = [re.split(r"\s*:+\s*(?![^(]*\))|___", heading, maxsplit=1) for heading in headings]
    return describe_channels([p[0] for p in parts], ["".join(p[1:]) for p in parts])


def is_mass(names: Collection[str]) -> bool:
    """Say whether most of these channels are named after metals."""
    return 2 * sum(1 for name in names if _METAL_TAG.search(name)) > len(names)


def full_name(channel: str, marker: str) -> str:
    """Name a channel as a feature."""
    return channel if marker in ("", channel) else f"{channel}:{marker}"


def plain(name: str) -> str:
    """Reduce a name to what survives R's and FlowJo's rewriting of it."""
    return re.sub(r"[\W_]", "", name).casefold()


def _label(channel: str, marker: str) -> str:
    """Return what is stained, without its metal; "" if a metal is all that is named."""
    label = METAL.sub("", marker or COMPENSATED.sub("", channel).replace(">", ""))
    return label.strip("_-: ")


def _role(channel: str, marker: str, label: str, kind: str) -> str:
    if kind in _BY_TYPE:
        return _BY_TYPE[kind]
    for role, pattern in _BY_CHANNEL.items():
        if pattern.search(COMPENSATED.sub("", channel)):
            return role
    if _BY_CHANNEL["scatter"].match(marker) or marker.lower() == "time":  # on a channel like "P1"
        return "time" if marker.lower() == "time" else "scatter"
    # A dump channel such as "CD14/CD19/Dead" is a marker too.
    for role, pattern in _BY_MARKER.items():
        if pattern.search(label) and (role == "barcode" or not re.search(r"CD\d", label)):
            return role
    metal = METAL.search(channel) or METAL.search(marker)
    by_metal = _BY_METAL if label else _BY_METAL | _BY_BARE_METAL
    return by_metal.get(metal[1] or metal[4], "marker") if metal else "marker"


def _duplicates(
    channels: Sequence[str], types: Sequence[str], logarithmic: Sequence[bool]
) -> list[int]:
    """Find the pulse widths, and every reading of a dye but the best.

    That is the compensated one, the one from a logarithmic amplifier, and the area, in this order.
    """
    unmixed = "unmixed fluorescence" in types
    found = [at for at, kind in enumerate(types) if unmixed and kind == "raw fluorescence"]
    readings: dict[str, list[tuple[tuple[bool, int, bool], int]]] = {}
    for at, channel in enumerate(channels):
        name = COMPENSATED.sub("", channel).replace(">", "")
        pulse = _PULSE.fullmatch(name)
        dye, feature = (pulse[1], pulse[2].upper()) if pulse else (name, "A")
        if feature[0] == "W":
            found.append(at)
        else:
            # Guava's HLog is the logarithm of its HLin, and no reading of its own.
            wide = (logarithmic[at] or feature == "LOG") - (feature[1:] == "LOG")
            merit = bool(COMPENSATED.match(channel)), wide
            readings.setdefault(dye, []).append(((*merit, feature[0] == "A"), at))
    return found + [at for dye in readings.values() for merit, at in dye if merit < max(dye)[0]]
