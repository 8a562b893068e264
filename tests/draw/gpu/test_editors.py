"""Text objects and LDtk's parallax scaling look as they do on a surface."""

import pytest

import tilewright as tw
from tests.draw.gpu.pictures import assert_same
from tests.draw.maps import filled, noise, noisy_map, sheet


@pytest.mark.parametrize("zoom", [1, 2.5, 0.4])
@pytest.mark.parametrize("speed", [0.5, 0.7, 1.5])
def test_a_scaled_layer_and_text(gpu, zoom, speed):
    tilemap = noisy_map()
    far = filled(tilemap, "far", sheet(noise(16, 16, 9))[0].turned(), parallax=(speed, 1))
    far.parallax_scaling, far[3, 3] = True, None
    words = tw.Text("Inn", color=tw.Color(255, 0, 0, 200))
    tilemap.layers.add(tw.ObjectLayer("signs")).add(tw.MapObject("", 80, 80, 40, 20, text=words))
    view = tw.View(tilemap, zoom, text=True)
    view.center = 91.3, 88.6
    assert_same(gpu, view.frame((150, 100), time_ms=0), (150, 100))
