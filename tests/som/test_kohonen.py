"""The batch map against R's kohonen, from the same start. It needs `Rscript` and that package."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs

from somics import BatchSOM

SHAPE, LAYERS = (4, 6), [[0, 1], [2, 3, 4]]
SCRIPT = """
read <- function(name) as.matrix(read.table(name))
layers <- function(m) list(m[, 1:2], m[, 3:5])
som <- kohonen::supersom(
    layers(read("rows")), kohonen::somgrid(6, 4, "{topology}", "{neighborhood}"), rlen = 3,
    radius = c(1.2, 1.2), init = layers(read("start")), mode = "batch", dist.fcts = "sumofsquares",
    user.weights = scan("weights"), normalizeDataLayers = FALSE)
write.table(do.call(cbind, som$codes), "found", row.names = FALSE, col.names = FALSE)
"""


@pytest.fixture(scope="module")
def rscript():
    path = shutil.which("Rscript")
    if not path or subprocess.run([path, "-e", "library(kohonen)"], capture_output=True).returncode:
        pytest.skip("R's kohonen is not installed")
    return path


@pytest.mark.parametrize(
    ("topology", "ours", "theirs"),
    [("rectangular", "square", "bubble"), ("hexagonal", "gaussian", "gaussian")],
)
def test_three_epochs_on_two_layers(rscript, tmp_path, topology, ours, theirs):
    X = make_blobs(400, 5, centers=6, cluster_std=3, random_state=0)[0] * [1, 1, 50, 50, 50]
    start = weights = X[:24].reshape(*SHAPE, 5)
    # The square rule's first radius is one less than `radius`.
    radii = {"radius": 2.2} if ours == "square" else {"radius": 1.2, "final_radius": 1.2}
    options = {"topology": topology, "neighborhood": ours, "layers": LAYERS, **radii}
    for _ in range(3):
        weights = BatchSOM(init=weights, epochs=1, layer_weights=[3, 1], **options).fit(X).weights_

    np.savetxt(tmp_path / "rows", X)
    np.savetxt(
        tmp_path / "weights",
        [w / X[:, f].var(axis=0).sum() for w, f in zip((3, 1), LAYERS, strict=True)],
    )
    # kohonen shifts the even rows of a hexagonal map, so its map is the mirror image.
    np.savetxt(tmp_path / "start", start[:, ::-1].reshape(24, 5))
    script = SCRIPT.format(topology=topology, neighborhood=theirs)
    subprocess.run([rscript, "-e", script], cwd=tmp_path, check=True)
    found = np.loadtxt(tmp_path / "found").reshape(start.shape)[:, ::-1]
    assert_allclose(weights, found, atol=1e-8)
