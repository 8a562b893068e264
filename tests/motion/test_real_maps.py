"""A hero in other people's maps."""

import json

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import FRAME_MS, box_at, drawn
from tests.places import ROOT, SHARED, needs_shared
from tilewright.model.conventions import movement_of

CONFORMANCE, MAGE = SHARED / "conformance", SHARED / "classics" / "mage"


def real_maps():
    listing = CONFORMANCE / "cases.json"
    cases = json.loads(listing.read_text("utf-8")) if listing.exists() else []
    return [(case["map"], case["level"]) for case in cases if "/own/" not in case["map"]]


def load(ending):
    [path] = {path for path, _ in real_maps() if path.endswith(ending)}
    return tw.load(CONFORMANCE / path)


def walls_as_drawn(tilemap):
    """The boxes that the author marked, read without the engine's words."""
    walls = [thing.rect for thing in tilemap.objects if thing.class_name == "collision"]
    for layer in tilemap.cell_layers:
        if hasattr(layer, "meanings"):
            named = layer.meanings.items()
            marked = np.isin(layer.cells, [n for n, it in named if it.class_name == "walls"])
        else:
            marked = (layer.cells > 0) & (layer.name == "Collision" and layer.data is None)
        for y, x in np.argwhere(marked).tolist():
            walls.append(layer.grid.bounds(tw.Rect(x, y, 1, 1)).moved(*layer.total_offset))
    return np.array([wall.edges for wall in walls]).reshape(-1, 4)


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(("path", "level"), real_maps())
def test_a_hero_starts_in_the_open_and_the_walls_hold(path, level):
    scene = tw.Scene(tw.load(CONFORMANCE / path, level=level))
    grid, walls = scene.tilemap.grid, walls_as_drawn(scene.tilemap)
    hero = scene.spawn(size=(grid.tile_width // 2, grid.tile_height // 2))
    rng, places = np.random.default_rng(0), set()
    for _ in range(30):
        controls = tw.Controls(*(rng.random(5) < 0.4).tolist())
        for _ in range(15):
            assert hero.fits(*hero.rect.topleft)
            left, top, right, bottom = hero.rect.edges
            assert (
                not ((walls[:, :2] < (right, bottom)) & (walls[:, 2:] > (left, top))).all(1).any()
            )
            hero.steer(controls, 2 * FRAME_MS)
            scene.update(2 * FRAME_MS)
            places.add(hero.rect)
    assert len(places) > 20


@needs_shared
@pytest.mark.parametrize(
    ("ending", "movement"),
    [
        ("map_with_ladders.json", "platform"),
        ("pymunk_test_map.json", "platform"),
        ("demo_platformer/demo.tmx", "platform"),
        ("Typical_2D_platformer_example.ldtk", "platform"),
        ("Typical_TopDown_example.ldtk", "walk"),
        ("009-1.tmx", "walk"),
        ("route4.tmx", "walk"),
    ],
)
def test_the_guessed_movement_and_that_the_start_has_a_floor(ending, movement):
    hero = tw.Scene(tilemap := load(ending)).spawn(size=(8, 8))
    assert movement_of(tilemap) == movement
    assert movement == "walk" or not hero.move(0, 2000)[0].is_edge


def test_a_start_is_found_where_only_walls_are_drawn():
    hero = tw.Scene(drawn("..... .###. .###. .###. .....")).spawn(size=(8, 8))
    assert hero.fits(*hero.rect.topleft)


def blaze_floors(special):
    """Each unbroken stretch of floor with a slope in it, as its first x and its heights."""
    profiles = json.loads((MAGE / "floors.json").read_text("utf-8"))
    stretches, ending_at = [], {}
    for x, y in np.argwhere(np.isin(special.T, list(map(int, profiles)))).tolist():
        tops = [32 * y + 31 - height for height in profiles[str(special[y, x])]]
        joins = (ending_at.pop((x, tops[0] + gap), None) for gap in (0, 1, -1, 2, -2))
        stretch = next(filter(None, joins), None)
        if stretch is None:
            stretches.append(stretch := (32 * x, []))
        stretch[1].extend(tops)
        ending_at[x + 1, tops[-1]] = stretch
    return [(left, tops) for left, tops in stretches if len(set(tops)) > 2]


@needs_shared
@pytest.mark.parametrize("speed", [pytest.param(220, marks=pytest.mark.slow), 700])
@pytest.mark.parametrize("way", [1, -1])
def test_blazes_slopes_are_run_both_ways(speed, way):
    tilemap = tw.load(MAGE / "Level_1.Map", rules=ROOT / "examples" / "blaze" / "rules.toml")
    scene, width, covered = tw.Scene(tilemap), 20, 0
    stretches = blaze_floors(tilemap.layers["special"].cells)
    for left, tops in stretches:
        first, last = (0, len(tops) - width)[::way]
        hero = box_at(scene, left + first, min(tops[first : first + width]) - 28, width, 28)
        hero.triggers, hero.controller = False, tw.Platformer(speed, acceleration=1e6)
        while way * (last - (x := hero.rect.x - left)) > 0:
            assert hero.on_ground, hero.rect
            assert abs(hero.rect.bottom - min(tops[x : x + width])) <= 2, hero.rect
            hero.steer(tw.Controls.held("right" if way > 0 else "left"), FRAME_MS)
            assert hero.rect.x != left + x, hero.rect
        covered += len(tops)
    assert covered > 8000


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("way", ["right", "left"])
def test_a_jumping_hero_falls_through_none_of_blazes_floors(way):
    tilemap = tw.load(MAGE / "Level_1.Map", rules=ROOT / "examples" / "blaze" / "rules.toml")
    scene, rng, grounded = tw.Scene(tilemap), np.random.default_rng(0), 0
    for left, tops in blaze_floors(tilemap.layers["special"].cells):
        start = (0 if way == "right" else len(tops) - 20) + int(rng.integers(-10, 10))
        hero = box_at(scene, left + start, min(tops[max(start, 0) : start + 20]) - 28, 20, 28)
        hero.triggers, hero.controller = False, tw.Platformer(300, 1e6, 1800, fall_speed=640)
        while 0 < hero.rect.right - left < len(tops) + 20 and hero.step_clear():
            x, before = hero.rect.x - left, hero.rect
            assert hero.rect.bottom <= max(tops[max(x, 0) : x + 20]) + 2, hero.rect
            hero.steer(tw.Controls.held(way)._replace(jump=rng.random() < 0.04), FRAME_MS)
            grounded += hero.on_ground
            if hero.rect == before:
                break
    assert grounded > 500
