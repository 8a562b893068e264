import io

import numpy as np
import pytest

from tilewright import LimitError, Limits
from tilewright.terrain import HeightField, Landscape, to_glb


def test_a_standard_reader_finds_what_the_view_shows():
    trimesh = pytest.importorskip("trimesh")
    land = Landscape.generate(9153)
    scene = trimesh.load(io.BytesIO(to_glb(land)), file_type="glb", process=False)
    assert len(scene.graph.nodes_geometry) == 1 + len(land.objects)

    def corners(node):
        transform, mesh = scene.graph[node]
        return trimesh.transform_points(scene.geometry[mesh].vertices, transform) * (1, 1, -1)

    ground = trimesh.Trimesh(**trimesh.triangles.to_kwargs(scene.geometry["ground"].triangles))
    assert ground.is_volume  # Closed, with every face outwards.
    surface = {(x, land[x, z], z) for x in range(32) for z in range(32)}
    assert surface <= set(map(tuple, corners("ground").tolist()))
    boxes, triangles = land._triangles()
    for piece, box in zip(land.objects, boxes, strict=True):
        drawn = triangles[box["first"] :][: box["count"], ::-1].reshape(-1, 3)
        assert corners(f"{piece.kind.label} {piece.slot}") == pytest.approx(drawn, abs=1e-4)


def test_the_size_is_checked_first():
    with pytest.raises(LimitError, match="mesh"):
        to_glb(HeightField(np.zeros((30, 30)), limits=Limits(file_bytes=10_000)))
