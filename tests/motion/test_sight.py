"""Lines of sight and fields of view, and the `opaque` keyword that they follow."""

import itertools
import math

import numpy as np
import pytest

import tilewright as tw
from tests.motion.maps import GRIDS, SIGHT, box_on, drawn, polygon, random_map, scene_of, tile
from tests.motion.oracle import Pixels, cells_of
from tilewright.cli import main


def scattered(rng, side, glyphs="..........##gs/"):
    return " ".join(map("".join, rng.choice(list(glyphs), (side, side))))


def cells_in(seen):
    return {(x + seen.origin[0], y + seen.origin[1]) for y, x in np.argwhere(seen.mask).tolist()}


def passes(scene):
    """Whether the way, and the view, are clear from the first cell to the third."""
    return scene.path((0, 0), (2, 0)) is not None, scene.can_see((8, 8), (40, 8))


@pytest.mark.parametrize("kind", ["cells", "shapes"])
@pytest.mark.parametrize("name", GRIDS)
def test_a_field_of_view_is_symmetric_and_is_what_can_be_seen(name, kind):
    rng, grid = np.random.default_rng(list(GRIDS).index(name)), GRIDS[name]
    tilemap = drawn(scattered(rng, 11), SIGHT, grid) if kind == "cells" else random_map(rng, grid)
    scene = tw.Scene(tilemap)
    centers = {cell: scene.room.center_of(cell) for cell in cells_of(tilemap.area)}
    clear = [cell for cell, center in centers.items() if scene.can_see(center, center)]
    near, far = ({cell: scene.field_of_view(cell, radius) for cell in clear} for radius in (4, 30))
    for a, b in itertools.combinations(clear, 2):
        assert (b in near[a]) == (a in near[b])
        assert (b in far[a]) == (a in far[b]) == scene.can_see(centers[a], centers[b])
    assert 0.1 < np.mean([len(each) for each in far.values()]) / len(centers) < 0.95


@pytest.mark.parametrize("name", ["orthogonal", "isometric", "hexagonal x"])
def test_sight_ends_at_the_first_opaque_pixel_on_either_plane(name):
    rng = np.random.default_rng(2)
    scene = tw.Scene(random_map(rng, GRIDS[name]))
    pixels, rect = Pixels(scene.tilemap), scene.tilemap.rect
    eye = scene.spawn(None, rect.center, (2, 2))
    for eye.plane in [0, 1] * 100:
        eye.place(*rng.uniform(rect.topleft, rect.bottomright))
        end = tuple(rng.uniform(rect.topleft, rect.bottomright))
        assert scene.can_see(eye, end) == (pixels.hit(eye.center, end, eye.plane) == 1)


def test_a_far_field_of_view_is_what_can_be_seen():
    scene = scene_of(scattered(np.random.default_rng(0), 120, "." * 150 + "#/"))
    eye = box_on(scene, (57, 63), (3, 3))
    seen = scene.visible_cells(eye, 256)
    for cell in cells_of(scene.tilemap.area)[::3]:
        if scene.can_see(center := scene.room.center_of(cell), center):
            assert (cell in seen) == scene.can_see(eye, center)


def test_the_array_keeps_to_the_map_and_goes_wherever_cells_do():
    scene = scene_of("....... ...#... ....... .......")
    mask, origin = seen = scene.visible_cells((2, 1), 2)
    assert (mask.dtype, mask.shape, origin) == (np.bool_, (4, 5), (0, 0))
    assert ((3, 1) in seen, (4, 1) in seen, (-1, 1) in seen) == (True, False, False)
    seen = scene.visible_cells((5, 2), 1)
    assert (seen.origin, cells_in(seen)) == ((4, 1), {(5, 2), (4, 2), (6, 2), (5, 1), (5, 3)})
    scene.fog.reveal(seen)
    assert {(x, y) for y, x in np.argwhere(scene.fog.read())} == cells_in(seen)
    assert not scene.visible_cells((-50, 2**20), 3).mask.size
    assert scene.field_of_view((2, 1), 0) == {(2, 1)}


@pytest.mark.parametrize("radius", [-1, 257, math.nan])
def test_a_wrong_radius_is_refused(radius):
    with pytest.raises(ValueError, match="radius must be from 0 to 256"):
        scene_of("..").visible_cells((0, 0), radius)


def test_across_a_seam_the_array_holds_the_maps_own_cells():
    scene = tw.Scene(drawn("......#.. .........", properties={"wrap": "across"}))
    mask, origin = scene.visible_cells((0, 0), 4)
    assert origin == (0, 0)
    assert "".join(".#"[each] for each in mask[0].tolist()) == "#####.###"


def test_rooms_and_chunks_give_the_view_of_one_map():
    rows = scattered(np.random.default_rng(3), 24, "............#gs").split()
    one = tw.Scene(whole := drawn(" ".join(rows), SIGHT))
    halves = [
        tw.Room(f"r{x}", drawn(" ".join(row[x : x + 12] for row in rows), SIGHT), (16 * x, 0))
        for x in (0, 12)
    ]
    (world := tw.World(halves)).adjoining = True
    endless = tw.TileMap(0, 0, whole.grid, infinite=True)
    endless.tilesets.add(drawn(".", SIGHT).tilesets[0])
    layer = endless.add_tile_layer("main")

    def fill(area):
        with layer.edit(area) as cells:
            cells[:] = whole.layers[0].read(area)

    endless.generate(fill, chunk=8)
    for scene in (tw.Scene(world), tw.Scene(endless)):
        for eye in cells_of(tw.Rect(8, 8, 8, 8)):
            assert cells_in(scene.visible_cells(eye, 8)) == one.field_of_view(eye, 8)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ({"solid": True}, (False, False)),
        ({"solid": True, "opaque": True}, (False, False)),
        ({"solid": True, "opaque": False}, (False, True)),
        ({"wall": "yes", "opaque": "no"}, (False, True)),
        ({"Opaque": True}, (True, False)),
        ({"opaque": False}, (True, True)),
        ({"water": True, "opaque": True}, (False, False)),
        ({"one_way": True, "opaque": True}, (True, False)),
        ({"passable": True, "opaque": True}, (True, False)),
    ],
)
@pytest.mark.parametrize("on", ["tile", "layer", "object"])
def test_what_blocks_the_way_and_what_the_view(said, expected, on):
    tilemap = drawn("..." if on == "object" else ".x.", {"x": said if on == "tile" else {}})
    if on == "layer":
        tilemap.layers[0].properties.update(said)
    if on == "object":
        things = tilemap.layers.add(tw.ObjectLayer("things"))
        things.add(tw.MapObject("", 16, 0, 16, 16, properties=said))
    scene = tw.Scene(tilemap, movement="walk")
    assert passes(scene) == expected
    assert ((2, 0) in scene.visible_cells((0, 0), 5)) == expected[1]
    assert (1, 0) in scene.visible_cells((0, 0), 5)
    assert (scene.raycast((8, 8), (40, 8)) is None) == said.keys().isdisjoint({"solid", "wall"})


def test_a_tile_keeps_its_layers_kind_and_edits_count_at_once():
    tilemap = drawn(".x.", {"x": {"opaque": False}})
    tilemap.layers[0].name = "walls"
    assert passes(scene := tw.Scene(tilemap)) == (False, True)
    del tile(tilemap, "x").properties["opaque"]
    assert passes(scene) == (False, False)


def test_shapes_are_what_is_opaque():
    assert passes(scene_of(".x.", {"x": {"quarters": "1111", "opaque": False}})) == (False, True)
    tilemap = drawn(".x.", {"x": polygon((0, 0), (16, 0), (16, 10), (0, 10))})
    scene, said = tw.Scene(tilemap), tile(tilemap, "x").properties
    said.update(opaque=False)
    assert passes(scene) == (False, True)
    said.update(opaque=True, solid=False)
    assert passes(scene) == (True, False)
    assert scene.can_see((8, 12), (40, 12))


def test_a_doorway_opens_a_wall_but_neither_it_nor_glass_clears_what_it_overlaps():
    for under, over, is_clear in ("#", "p", True), ("s", "p", False), ("#", "g", False):
        tilemap = drawn(f".{under}.", SIGHT | {"p": {"passable": True}})
        tilemap.add_tile_layer("over")[1, 0] = tile(tilemap, over)
        assert passes(tw.Scene(tilemap))[1] == is_clear


def test_an_eye_in_smoke_sees_only_its_own_cell():
    assert scene_of("... .s. ...", SIGHT).field_of_view((1, 1), 3) == {(1, 1)}


def test_an_opaque_actor_hides_what_is_behind_it_and_is_saved(tmp_path):
    def with_a_door():
        tilemap = drawn("..... .....")
        door = tw.MapObject("door", 32, 0, 16, 16, properties={"actor": True, "opaque": True})
        tilemap.layers.add(tw.ObjectLayer("things")).add(door)
        return tw.Scene(tilemap)

    scene = with_a_door()
    door, hero = scene.actor("door"), box_on(scene, (0, 0), name="hero")
    scene.fog.add_eye(hero)
    door.solid = True
    assert [scene.fog[x, 0] for x in (2, 4)] == [tw.Visibility.VISIBLE, tw.Visibility.UNSEEN]
    assert scene.can_see(hero, door)
    assert scene.can_see(door, hero)
    door.move(0, 16)
    assert scene.fog[4, 0] == tw.Visibility.VISIBLE
    door.opaque, hero.opaque = False, True
    scene.save(tmp_path / "slot.json")
    (later := with_a_door()).restore(tmp_path / "slot.json")
    assert (later.actor("door").opaque, later.actor("hero").opaque) == (False, True)
    assert later.fog[4, 1] == tw.Visibility.VISIBLE
    later.actor("door").opaque = True
    assert later.fog[4, 1] == tw.Visibility.REMEMBERED


def test_files_and_commands_know_the_keyword(tmp_path, capsys):
    tilemap = drawn(".g. .s. .#.", SIGHT)
    for name in ("map.tmx", "map.toml"):
        tw.save(tilemap, tmp_path / name, drop=True)
        scene = tw.Scene(tw.load(tmp_path / name))
        assert [scene.can_see((8, y), (40, y)) for y in (8, 24, 40)] == [True, False, False]
        assert [scene.is_solid((24, y)) for y in (8, 24, 40)] == [True, False, True]
    (tmp_path / "map.tmx.rules.toml").write_text("format = 1\n[layers]\nmain.opaque = false\n")
    assert tw.Scene(tw.load(tmp_path / "map.tmx")).can_see((8, 40), (40, 40))
    main(["info", str(tmp_path / "map.tmx")])
    assert "opaque = False" in capsys.readouterr().out
    path = tmp_path / "map.toml"
    path.write_text(path.read_text().replace("opaque", "opaqe"))
    main(["check", str(path)])
    assert "Did you mean 'opaque'?" in "".join(capsys.readouterr())
