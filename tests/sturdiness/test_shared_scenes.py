"""What another thread may do at the worst moment, done at just that moment."""

import weakref

import numpy as np
import pygame

import tilewright as tw
from tests.draw.maps import RED, block, plain_map
from tests.motion.maps import drawn
from tilewright.kernel.atlas import Atlas
from tilewright.motion.layer_colliders import CellColliders


def test_the_kernel_is_given_the_size_of_the_cells_that_it_is_given(monkeypatch):
    (tilemap := drawn("#... ....")).infinite, for_kernel, sizes = True, CellColliders.for_kernel, []

    def after_growing(self):
        if not sizes:
            self.layer[40, 40] = self.layer[0, 0]
        source = for_kernel(self)
        sizes.append((source.size, source.cells.shape[::-1]))
        return source

    monkeypatch.setattr(CellColliders, "for_kernel", after_growing)
    assert tw.Scene(tilemap).is_solid((8, 8))
    assert sizes[0] == ((4, 2), (4, 2))


def test_a_sprites_sheet_lasts_until_the_kernel_has_read_it(monkeypatch):
    sheet, replace_all = tw.Tileset("sheet", 16, 16, tw.Image(block(RED))), Atlas.replace_all
    pixels, is_alive = weakref.ref(sheet.image.pixels), []

    def after_swapping(self, *arguments):
        sheet.image = tw.Image(np.zeros((16, 16, 4), np.uint8))
        is_alive.append(pixels() is not None)
        replace_all(self, *arguments)

    monkeypatch.setattr(Atlas, "replace_all", after_swapping)
    sprite = type("Sprite", (), {"image": sheet[0], "rect": (0, 0, 16, 16)})
    tw.View(plain_map()).draw(screen := pygame.Surface((16, 16)), [sprite])
    assert is_alive == [True]
    assert screen.get_at((8, 8))[:3] == RED


def test_a_platformer_that_has_lost_its_controller_on_the_way_still_arrives():
    scene = tw.Scene(drawn("........ ........ ########"), movement="platform")
    hero = scene.spawn(at=(8, 32), size=(10, 14))
    assert hero.walk_to((6, 1))
    entity = hero._entity
    entity.controller, entity.state.climb = None, 0  # As a restore does, before it sets the route.
    kinds = [event.kind for _ in range(200) for event in scene.update(16)]
    assert (kinds, hero.cell) == (["arrived"], (6, 1))
