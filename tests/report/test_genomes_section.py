import somics
from reference.assembly import genome


def test_a_click_on_a_track_lists_the_windows_there(view, tmp_path):
    (tmp_path / "a.fa").write_text(f"><i>\n{genome(0, 105_000)}\n>b\n{genome(1, 60_000)}\n")
    viewer = view(somics.map_table(tmp_path / "a.fa").report.html)
    width = viewer.page.locator("#tracks").bounding_box()["width"]
    viewer.page.click("#tracks", position={"x": width / 2, "y": 30})
    assert viewer.listed() == ["<i>:50000"]
