import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.motion.maps import GRIDS, SIGHT, drawn
from tests.scene.tiled import thing, write_tmj

ROWS = "......... ......#.. ........."
FLOOR, DARK = (200, 200, 200), (50, 50, 50)


def lit(folder, *objects, **words):
    return tw.Scene(tw.load(write_tmj(folder / "m.tmj", ROWS, *objects, **words)))


def color_at(scene, x, zoom=1):
    surface = pygame.Surface((round(144 * zoom), round(48 * zoom)), depth=32)
    tw.View(scene, zoom).draw(surface)
    return pytest.approx(surface.get_at((round(x * zoom), round(24 * zoom)))[:3], abs=3)


def test_with_no_ambient_colour_lamps_change_nothing(tmp_path):
    assert color_at(lit(tmp_path, thing(1, "", 64, 16, light=40), ambient="rain.ogg"), 72) == FLOOR


@pytest.mark.parametrize("zoom", [0.25, 1, 3])
def test_a_lamp_lights_what_is_near(tmp_path, zoom):
    lamp = thing(1, "lamp", 64, 16, light=60, light_color="#ff0000")
    scene = lit(tmp_path, lamp, ambient="#404040")
    assert color_at(scene, 72, zoom) == (200, 50, 50)
    assert color_at(scene, 8, zoom) == DARK
    scene.tilemap.object("lamp").visible = False
    assert color_at(scene, 72, zoom) == DARK


def test_a_light_goes_with_its_actor(tmp_path):
    scene = lit(tmp_path)
    hero = scene.spawn(at=(8, 28), size=(8, 8))
    scene.ambient = (64, 64, 64)
    scene.lights.append(tw.Light(hero, 30, (255, 255, 255)))
    assert (color_at(scene, 8), color_at(scene, 48)) == (FLOOR, DARK)
    hero.move(40, 0)
    assert (color_at(scene, 8), color_at(scene, 48)) == (DARK, FLOOR)
    hero.remove()
    assert color_at(scene, 48) == DARK


def test_a_wall_casts_a_shadow_until_it_goes(tmp_path):
    lamp = thing(1, "", 64, 16, light=200, light_color="#ffffff", shadows=True)
    scene = lit(tmp_path, lamp, ambient="#404040")
    assert [color_at(scene, x) for x in (24, 98, 120)] == [FLOOR, (90, 60, 30), DARK]
    ground = scene.tilemap.layers["ground"]
    ground[6, 1] = ground[0, 0]
    assert color_at(scene, 120) == FLOOR


@pytest.mark.parametrize("zoom", [1, 0.5])
@pytest.mark.parametrize("name", ["orthogonal", "isometric", "hexagonal x"])
def test_light_falls_where_the_lamp_can_be_seen(name, zoom):
    rng = np.random.default_rng(1)
    glyphs = rng.choice(list("........#gs/"), (12, 12))
    tilemap = drawn(" ".join(map("".join, glyphs)), SIGHT, GRIDS[name])
    tilemap.layers[0].visible, depth = False, tilemap.grid.tile_height / 2
    scene, size = tw.Scene(tilemap), round(200 * zoom)
    view, surface = (
        tw.View(scene, zoom, clamp=False, background="white"),
        pygame.Surface((size,) * 2),
    )
    scene.ambient, outcomes = (0, 0, 0), []
    for y, x in np.argwhere(glyphs == ".")[::9]:
        lamp = np.floor(scene.room.center_of((x, y))) // 2 * 2
        scene.lights[:], view.center = [tw.Light(lamp, 100, "#ffffff", shadows=True)], lamp
        view.draw(surface)
        for pixel in rng.integers(size // 4, 3 * size // 4, (60, 2)).tolist():
            way = np.add(pixel, 0.5) / zoom - 100
            ends = lamp + way + np.array([(0, 0), (2, 2), (2, -2), (-2, 2), (-2, -2)]) / zoom
            short = ends - way / np.hypot(*way) * depth  # Light goes that far into a wall.
            in_sight = {scene.can_see(lamp, end) for end in (*ends, *short)}
            if len(in_sight) == 1 and np.hypot(*way) > depth + 4:  # It is near no edge.
                outcomes.append((in_sight.pop(), surface.get_at(pixel)[0] > 0))
    assert {*outcomes} == {(True, True), (False, False)}


def test_an_opaque_actor_casts_a_shadow_but_not_from_its_own_lamp(tmp_path):
    scene = lit(tmp_path, ambient="#404040")
    cloud, bearer = (scene.spawn(at=(x, 32), size=(8, 16)) for x in (40, 16))
    scene.lights.append(tw.Light(bearer, 400, "#ffffff", shadows=True))
    cloud.opaque = bearer.opaque = True
    assert (color_at(scene, 30), color_at(scene, 60)) == (FLOOR, DARK)
    cloud.move(0, 16)
    assert color_at(scene, 60) == FLOOR


def test_a_fixed_layer_is_not_darkened(tmp_path):
    scene = lit(tmp_path, ambient="#404040")
    scene.tilemap.add_tile_layer("hud", properties={"fixed": True})[0, 1] = scene.tilemap.tilesets[
        0
    ][2]
    assert color_at(scene, 8) == (255, 0, 0)


def test_darkness_leaves_alone_what_shows_through_the_map(tmp_path):
    scene = lit(tmp_path, ambient="#404040")
    scene.tilemap.layers["ground"][0, 0] = None
    surface = pygame.Surface((144, 48), depth=32)
    surface.fill("blue")
    tw.View(scene, clear=False).draw(surface)
    assert (surface.get_at((8, 8))[:3], surface.get_at((24, 8))[:3]) == ((0, 0, 255), DARK)


def test_lamps_that_keep_changing_look_right_and_take_bounded_memory(tmp_path):
    scene = lit(tmp_path, thing(1, "", 16, 16, light=20), ambient="#404040")
    scene.lights.append(torch := tw.Light((0, 24), 30, shadows=True))
    view, (kept, fresh) = tw.View(scene), [pygame.Surface((144, 48), depth=32) for _ in range(2)]
    for x in range(100):
        torch.at, torch.radius, view.zoom = (x, 24), 30 - x % 3, 0.5 if 40 < x < 45 else 1
        view.draw(kept), tw.View(scene, view.zoom).draw(fresh)
        assert kept.get_buffer().raw == fresh.get_buffer().raw
        assert view.frame((144, 48)).passes[-1].atlas.pixels_used < 4 * (40**2 + 60**2)


def test_a_still_lamp_that_scrolls_into_sight_is_whole(tmp_path):
    scene = lit(tmp_path, thing(1, "", 64, 16, light=70, shadows=True), ambient="#404040")
    whole, part = pygame.Surface((144, 48), depth=32), pygame.Surface((24, 16), depth=32)
    tw.View(scene).draw(whole)
    view = tw.View(scene)
    for view.topleft in [(0, 0), (0, 0), (9, 5), (100, 30), (60, 16)]:
        view.draw(part)
        expected = whole.subsurface(view.topleft, part.size)
        assert pygame.image.tobytes(part, "RGB") == pygame.image.tobytes(expected, "RGB")


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ((280, 200, -5), (255, 200, 0)),
        ([40.4, 259.7, 39.6], (40, 255, 40)),
        ("#ff8000", (255, 128, 0)),
        (pygame.Color("orange"), (255, 165, 0)),
    ],
)
def test_colours_given_in_code(tmp_path, given, meant):
    scene, expected = lit(tmp_path), tuple(channel * 200 / 255 for channel in meant)
    scene.ambient = given
    assert color_at(scene, 72) == expected
    scene.save(tmp_path / "save.json")
    (later := lit(tmp_path)).restore(tmp_path / "save.json")
    assert later.ambient == given
    scene.ambient = (0, 0, 0)
    scene.lights.append(tw.Light((72, 24), 200, given))
    assert color_at(scene, 72) == expected


@pytest.mark.parametrize("wrong", ["dusk", (1, 2)])
def test_a_wrong_colour_is_named(tmp_path, wrong):
    with pytest.raises(ValueError, match=r"a colour is \(red, green, blue\)"):
        lit(tmp_path).ambient = wrong


def test_a_still_lamp_is_whole_after_zooming_far_out(tmp_path):
    scene = lit(tmp_path, thing(1, "", 64, 16, light=70, shadows=True), ambient="#404040")
    view, (kept, fresh) = tw.View(scene), [pygame.Surface((72, 24), depth=32) for _ in range(2)]
    view.draw(kept)
    view.zoom = 0.5
    view.draw(kept), tw.View(scene, 0.5).draw(fresh)
    assert kept.get_buffer().raw == fresh.get_buffer().raw
