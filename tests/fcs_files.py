"""Write FCS files byte by byte, with the liberties that instruments take."""

from pathlib import Path

import numpy as np


def fcs_bytes(events, names, keywords=None, *, formats="<f4", version="3.1", text="", more=""):
    """`names` are `channel` or `channel:marker`. A keyword that is None is left out.

    `formats` are NumPy's, with "u3" for 24 bits; `text` and `more` go as they are into the TEXT
    segment and its supplement.
    """
    events = np.asarray(events, float)
    formats = [formats] * len(names) if isinstance(formats, str) else formats
    kinds = [{"f4": "F", "f8": "D"}.get(form[1:], "I") for form in formats]
    data = np.hstack([_column(*pair) for pair in zip(events.T, formats, strict=True)]).tobytes()
    first = 8192 * (1 + len(str(keywords)) // 2048)
    last = first + len(data) - 1
    pairs = {
        "$BEGINDATA": first,
        "$ENDDATA": last,
        "$BEGINSTEXT": 7000 if more else 0,
        "$ENDSTEXT": 6999 + len(more) if more else 0,
        "$BYTEORD": "1,2,3,4" if formats[0][0] == "<" else "4,3,2,1",
        "$DATATYPE": kinds[0],
        "$MODE": "L",
        "$NEXTDATA": 0,
        "$PAR": len(names),
        "$TOT": len(events),
    }
    for n, (name, form, kind) in enumerate(zip(names, formats, kinds, strict=True), 1):
        channel, _, marker = name.partition(":")
        own = {"N": channel, "S": marker or None, "B": 8 * int(form[2]), "E": "0,0", "R": 262144}
        own["DATATYPE"] = None if kind == kinds[0] else kind
        pairs |= {f"$P{n}{letters}": value for letters, value in own.items()}
    pairs = {name: str(v) for name, v in (pairs | (keywords or {})).items() if v is not None}
    body = "/" + text + "".join(f"{name}/{v.replace('/', '//')}/" for name, v in pairs.items())
    offsets = (58, 57 + len(body.encode()), first, last, 0, 0)
    header = f"FCS{version}    " + "".join(f"{offset:8}" for offset in offsets)
    return ((header + body).encode().ljust(7000) + more.encode()).ljust(first) + data


def _column(values, form):
    if form[1:] != "u3":
        return values.astype(form)[:, None].view(np.uint8)
    wide = _column(values, form[0] + "u4")
    return wide[:, :3] if form[0] == "<" else wide[:, 1:]


def write_fcs(path, *arguments, **options):
    Path(path).write_bytes(fcs_bytes(*arguments, **options))
    return Path(path)


def stained(events=600, markers=3, noise=50.0, bright=8000.0, seed=0):
    """Return three populations, each bright in one of the first markers, and which is which."""
    rng = np.random.default_rng(seed)
    kind = np.arange(events) % 3
    light = bright * np.eye(markers)[kind] * rng.lognormal(0, 0.3, (events, markers))
    return light + rng.normal(0, noise, light.shape), kind
