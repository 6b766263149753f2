"""The viewer: the time to make a report, its size, and how fast Chromium opens it and answers.

python bench/viewer.py [CASE...]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from somics import BatchSOM, make_report
from timing import best_of, print_table

# Rows, features and the map's shape; None is the default shape.
CASES = {
    "small": (6_178, 77, None),
    "genes": (55_000, 110, None),
    "samples": (110, 54_675, None),
    "million": (1_000_000, 16, (30, 30)),
    "large-map": (55_000, 110, (200, 200)),
}

# From the event's arrival until the frame that shows its result is done.
WATCH = """type => {
    window.answered = new Promise((resolve) => addEventListener(type, (event) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp))),
        { once: true, capture: true }));
}"""
NEXT_FRAME = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"


def simulate(rows, features):
    """Noisy profiles of rank 8, with names like those of probe sets."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 8)) @ rng.normal(size=(8, features))
    values += rng.normal(size=values.shape)
    index, columns = ([f"{200_000 + i}_s_at" for i in range(n)] for n in values.shape)
    return pd.DataFrame(values, index, columns)


def milliseconds(page, event, action, *arguments):
    page.evaluate(WATCH, event)
    action(*arguments)
    return page.evaluate("answered")


def measure(browser, path, rows, features, shape):
    X = simulate(rows, features)
    som = BatchSOM(shape=shape, epochs=3, n_clusters=None if shape else 8).fit(X)
    making, report = best_of(lambda: make_report(som, X, quality={}))
    report.save(path)

    page = browser.new_page(viewport={"width": 1440, "height": 900})
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.evaluate(NEXT_FRAME)
    opening = time.perf_counter() - start

    box = page.locator("#cells").bounding_box()
    points = np.random.default_rng(0).uniform(0.1, 0.9, (20, 2)) * (box["width"], box["height"])
    points += (box["x"], box["y"])
    clicks = [milliseconds(page, "pointerup", page.mouse.click, *point) for point in points]
    tabs = [milliseconds(page, "click", tab.click) for tab in page.locator("#tabs button").all()]
    page.click("#tabs [value=feature]")
    many = milliseconds(page, "click", page.click, "#legend >> text=Mixed")
    search = milliseconds(page, "input", page.fill, "#search", "2000")
    page.close()
    return [
        f"{rows:,} x {features:,}",
        " x ".join(map(str, som.hits_.shape)),
        f"{making:.2f}",
        f"{path.stat().st_size / 1e6:.1f}",
        f"{opening:.2f}",
        f"{np.median(clicks):.0f} / {max(clicks):.0f}",
        f"{many:.0f}",
        f"{max(tabs):.0f}",
        f"{search:.0f}",
    ]


def main():
    header = ["Table", "Map", "Make, s", "MB", "Open, s"]
    header += ["Node, ms", "Many nodes, ms", "View, ms", "Search, ms"]
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        browser.new_page().close()  # The first tab pays for the browser's own start.
        path = Path(folder, "report.html")
        print_table(header, (measure(browser, path, *CASES[c]) for c in sys.argv[1:] or CASES))


if __name__ == "__main__":
    main()
