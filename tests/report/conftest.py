import shutil

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def genes():
    """Three groups of 40 profiles with a few gaps, and each one's group."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(3), 40)
    centers = np.array([[3, 0, -3, 0, 1], [-3, 3, 0, 1, 0], [0, -3, 3, -1, -1]])
    values = centers[groups] + rng.normal(size=(120, 5))
    values[::17, 2] = np.nan
    names = [f"gene{number:03}" for number in range(120)]
    table = pd.DataFrame(values, names, ["heat", "cold", "salt", "acid", "dark"])
    return table, pd.Series(np.array(["early", "late", "middle"])[groups], names, name="phase")


@pytest.fixture(scope="package")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable)


class Viewer:
    """A report in the browser, handled as a reader would."""

    def __init__(self, page):
        self.page = page

    def text(self, selector):
        return self.page.inner_text(selector)

    def listed(self):
        return self.page.locator("#members tbody td:first-child").all_text_contents()

    def download(self, selector):
        with self.page.expect_download() as download:
            self.page.click(selector)
        return download.value.path()

    def downloaded_members(self):
        return pd.read_csv(self.download("#download"), sep="\t", dtype={"id": str})

    def centers(self, shape, hexagonal=False):
        """Where each node lies, as shares of the map's width and height."""
        row, column = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
        if not hexagonal:
            return np.column_stack([(column + 0.5) / shape[1], (row + 0.5) / shape[0]])
        x = (column + 0.5 + row % 2 / 2) / (shape[1] + 0.5)
        return np.column_stack([x, (3 * row + 2) / (3 * shape[0] + 1)])

    def point(self, share):
        box = self.page.locator("#cells").bounding_box()
        return box["x"] + share[0] * box["width"], box["y"] + share[1] * box["height"]

    def colors(self, shares, canvas="#cells"):
        return self.page.locator(canvas).first.evaluate(
            """(canvas, shares) => {
                const { width, height } = canvas;
                const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
                return shares.map(([x, y]) => {
                    const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
                    const hex = (value) => value.toString(16).padStart(2, "0");
                    return "#" + [...data.slice(at, at + 3)].map(hex).join("");
                });
            }""",
            np.asarray(shares).tolist(),
        )


@pytest.fixture
def view(browser, tmp_path):
    """Open a page from a file. The test fails on any error, dialog or request for more."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(20_000)
    faults = []

    def open_page(html, width=1400):
        path = tmp_path / f"report{len(context.pages)}.html"
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 1000})
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda asked: asked.url != path.as_uri() and faults.append(asked.url))
        page.goto(path.as_uri())
        return Viewer(page)

    yield open_page
    context.close()
    assert faults == []
