"""SimpleSOM's feature map, one node at a time."""

import numpy as np


def feature_map(values, winners, nodes):
    """Name each node's colour for one feature; None where no member has a value."""
    observed = values[~np.isnan(values)]
    names = []
    for node in range(nodes):
        members = values[(winners == node) & ~np.isnan(values)]
        if len(members) == 0:
            names.append(None)
        elif all(members > observed.mean()):
            names.append("red" if any(members > observed.mean() + observed.std()) else "pink")
        elif all(members < observed.mean()):
            names.append("blue" if any(members < observed.mean() - observed.std()) else "sky blue")
        else:
            names.append("white")
    return names


def comparison(first, second):
    """Name each node's colour in the comparison of two feature maps."""
    low, high = ("sky blue", "blue"), ("pink", "red")

    def color(before, after):
        if before is None or after is None:
            return None
        if before in low and after in high:
            return "red"
        return "blue" if before in high and after in low else "white"

    return [color(*pair) for pair in zip(first, second, strict=True)]


COLORS = {
    "red": "#c5283d",
    "pink": "#f7b9b7",
    "white": "#ffffff",
    "sky blue": "#a9d6ee",
    "blue": "#2166ac",
    None: "#dfe2e6",
}
