"""The GPU draws a map that wraps as the CPU does."""

import pytest

from tests.draw.gpu.pictures import assert_view_matches
from tests.scene.test_wrapping import Land


@pytest.mark.parametrize("zoom", [1, 2])
def test_a_wrapping_map_is_drawn_as_on_the_cpu(gpu, zoom):
    land = Land("square", "both", seed=1, tiled=False)
    land.scene.fog.add_eye(land.hero, 9, through_walls=True)
    land.view.zoom = zoom
    for turn, x in enumerate((0, 70, -100_000)):
        land.view.center = x, -x
        assert_view_matches(gpu, land.view)
        land.edit(0, turn)
        assert_view_matches(gpu, land.view)
