from pathlib import Path

import pytest

import somics
from reference.assembly import assembly, write


@pytest.mark.parametrize("with_depth", [True, False])
def test_a_bin_or_a_box_selects_contigs_to_save(view, tmp_path, with_depth):
    contigs = assembly({"<b>a</b>": (1, [30]), "b": (2, [5])}, 400_000)
    fasta, depth = write(contigs, tmp_path)
    result = somics.bin_contigs(fasta, depth if with_depth else None)
    viewer = view(result.report.html)
    page = viewer.page

    def saved():
        return Path(viewer.download("#save-names")).read_text().splitlines()

    page.click("#bins tbody tr:nth-child(2)")
    assert saved() == result.tables["bins"].query("bin == 1")["record"].tolist()
    page.locator("#contigs").scroll_into_view_if_needed()
    box = page.locator("#contigs").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / (2 if with_depth else 1))
    page.mouse.up()
    assert set(saved()) == set(contigs.query("s0 > 15" if with_depth else "s0 > 0").index)
