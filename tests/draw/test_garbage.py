"""Drawing leaves nothing for the collector, whose pauses would show as stutter."""

import gc
import tracemalloc

import pygame
import pytest

import tilewright as tw
from tests.draw.maps import RED, noisy_map, sprite


@pytest.mark.parametrize("ambient", [None, (60, 70, 110)])
def test_frames_make_no_cycles_and_keep_no_memory(ambient):
    tilemap = noisy_map()
    tilemap.layers["ground"].y_sort = True
    tilemap.tilesets[0].animate(0, tw.Animation.timed([0, 1], 20))
    scene, torch = tw.Scene(tilemap), tw.Light((0, 0), 12, shadows=True)
    scene.ambient, scene.lights[:] = ambient, [torch, tw.Light((30, 20), 20)]
    view, surface = tw.View(scene if ambient else tilemap, zoom=2), pygame.Surface((64, 48), 0, 32)
    sprites = [sprite(RED, 5 * n, 3 * n) for n in range(20)]

    def memory_after(frames):
        for number in range(frames):
            view.topleft = torch.at = number % 50, number % 30
            view.draw(surface, sprites, 16 * number)
        return tracemalloc.get_traced_memory()[0]

    memory_after(1)
    gc.collect()
    gc.disable()
    tracemalloc.start()
    try:
        settled = memory_after(300)
        assert memory_after(300) - settled < 300 * 16  # Less than one object a frame.
        assert gc.collect() == 0
    finally:
        tracemalloc.stop()
        gc.enable()
