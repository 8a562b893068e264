"""A save made before its map was edited finds the right things, or is refused."""

import json
import random

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.scene.making import named, row, start, walk, with_objects, write_map
from tests.scene.save.changes import first_difference, seen_scene
from tests.scene.tiled import thing, write_tmj

SIDE = 16


class Editor:
    """Edits a map's file as Tiled would, and keeps count of how far its contents have moved."""

    def __init__(self, folder, dice):
        self.dice, self.path, self.shift = dice, folder / "m.tmj", np.zeros(2, int)
        self.sheet = np.random.default_rng(1).integers(0, 256, (2 * SIDE, 4 * SIDE, 3), np.uint8)
        self.first_id, self.lost = 1, set()
        self.places = {
            name: np.array(dice.choices(range(8), k=70)).reshape(7, 10) for name in ("low", "high")
        }
        self.layers = [
            {"id": 1, "name": "floor", "of": "low"},
            {"id": 2, "name": "floor", "of": "high"},
        ]
        self.things = [thing(n, "coin", 16 * n, 32) for n in range(1, 6)]
        self.things.append(thing(6, "cat", 48, 64, fields={"type": "npc"}))

    def write(self):
        PIL.Image.fromarray(self.sheet).save(self.path.with_name("sheet.png"))
        columns, (height, width) = self.sheet.shape[1] // SIDE, self.places["low"].shape
        cell = {"tilewidth": SIDE, "tileheight": SIDE}
        tileset = cell | {"firstgid": self.first_id, "name": "sheet", "image": "sheet.png"}
        tilesets = [tileset | {"firstgid": 1, "name": "new"}] * (self.first_id > 1) + [tileset]
        layers = []
        for layer in self.layers:
            places = self.places.get(layer["of"], -np.ones((height, width), int))
            ids = np.where(places < 0, 0, places // 4 * columns + places % 4 + self.first_id)
            size = {"type": "tilelayer", "width": width, "height": height}
            layers.append(layer | size | {"data": ids.ravel().tolist(), "class": layer["of"]})
        layers.append({"type": "objectgroup", "id": 3, "name": "things", "objects": self.things})
        whole = {"width": width, "height": height, "tilesets": tilesets, "layers": layers}
        self.path.write_text(json.dumps(cell | whole))
        return self.path

    def resize(self):
        left, top, right, bottom = self.dice.choices([0, 0, 1, 3], k=4)
        fill = self.dice.choice([-1, 0])
        for name, places in self.places.items():
            self.places[name] = np.pad(places, ((top, bottom), (left, right)), constant_values=fill)
        for each in self.things:
            each["x"], each["y"] = each["x"] + SIDE * left, each["y"] + SIDE * top
        self.shift += left, top

    def repaint_cells(self):
        self.places["low"][self.dice.randrange(7), 7:9] = self.dice.randrange(8)

    def repaint_art(self):
        self.sheet[self.dice.randrange(2 * SIDE), :, 2] += 1

    def widen_sheet(self):
        self.sheet = np.pad(self.sheet, ((0, 0), (0, SIDE), (0, 0)))

    def add_tileset(self):
        self.first_id = 101

    def reorder_layers(self):
        self.layers.reverse()

    def rename_layer(self):
        self.dice.choice(self.layers)["name"] = self.dice.choice(["things", "ground", "floor"])

    def add_layer(self):
        self.layers.insert(0, {"id": 10 + len(self.layers), "name": "floor", "of": "none"})

    def delete_object(self):
        self.lost.add(self.things.pop(self.dice.randrange(len(self.things)))["id"])

    def add_object(self):
        self.things.insert(0, thing(20 + self.dice.randrange(10**6), "coin", 32, 32))

    def move_object(self):
        self.dice.choice(self.things)["y"] += 16


EDITS = [name for name in vars(Editor) if name[0] != "_" and name != "write"]


def layer_of(scene, name):
    return next(each for each in scene.tilemap.layers if each.class_name == name)


@pytest.mark.parametrize(
    "first_seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (60, 120, 180))]
)
def test_a_save_follows_any_edits_or_is_refused_whole(tmp_path, first_seed):
    refused = 0
    for seed in range(first_seed, first_seed + 60):
        editor = Editor(tmp_path, dice := random.Random(seed))
        scene = tw.Scene(tw.load(editor.write()))
        hero, tilemap = scene.spawn(at=(40, 40), size=(4, 4)), scene.tilemap
        layer_of(scene, "high")[2, 3] = tilemap.tilesets["sheet"][6]
        layer_of(scene, "low")[4, 4] = None
        tilemap.object(2).layer.remove(tilemap.object(2))
        tilemap.object(4).properties["rung"], tilemap.object(4).x = True, 5
        scene.actor("cat").move(3, 0)
        scene.save(tmp_path / "slot.json")

        for name in dice.choices(EDITS, k=dice.randint(1, 5)):
            getattr(editor, name)()
        scene = tw.Scene(tw.load(editor.write()))
        hero, before = scene.spawn(at=(8, 8), size=(4, 4)), seen_scene(scene)
        try:
            scene.restore(tmp_path / "slot.json")
        except tw.MapError as error:
            assert "no longer fits" in error.cause  # noqa: PT017
            assert first_difference(seen_scene(scene), before) is None
            refused += 1
            continue
        shift, things = editor.shift, {each.id: each for each in scene.tilemap.objects}
        tile = layer_of(scene, "high")[shift + np.array([2, 3])]
        assert (tile.tileset.name, tile.pixels[..., :3].tolist()) == (
            "sheet",
            editor.sheet[SIDE:, 2 * SIDE : 3 * SIDE].tolist(),
        ), seed
        assert layer_of(scene, "low")[shift + 4] is None, seed
        assert hero.rect.midbottom == tuple(40 + SIDE * shift), seed
        assert things.keys() == {each["id"] for each in editor.things} - {2}, seed
        rung = [(each.id, each.x) for each in things.values() if each.properties.get("rung")]
        assert rung == [(4, 5 + SIDE * shift[0])] * (4 not in editor.lost), seed
        cats = [each.rect.topleft for each in scene.actors if each.name == "cat"]
        assert cats == [tuple(SIDE * shift + (51, 64))] * (6 not in editor.lost), seed
    assert refused <= 6


def dig_then_edit(folder, before, after, things_before=(), things_after=()):
    """Where a hole at (1, 0) is after the map has been edited."""
    scene = tw.Scene(tw.load(write_tmj(folder / "m.tmj", before, *things_before)))
    scene.tilemap.layers[0][1, 0] = None
    scene.save(folder / "slot.json")
    scene = tw.Scene(tw.load(write_tmj(folder / "m.tmj", after, *things_after)))
    scene.restore(folder / "slot.json")
    return np.argwhere(scene.tilemap.layers[0].cells == 0)[:, ::-1].tolist()


@pytest.mark.parametrize(
    ("before", "after", "hole"),
    [
        ("..... ..2..", "....... ....2..", [3, 0]),
        ("..... ..2..", "....... ..2....", [1, 0]),
        ("..... ..2..", "..... ..... ..2..", [1, 1]),
        ("..... ..2..", "..... ....2", [1, 0]),
        ("..... .....", "....... .......", [1, 0]),
        ("23.75 6.372", "77777 77777", [1, 0]),
        ("23.756.. 6.3725.. 2736.5..", "..23.756 ..6.3725 ..2736.5", [3, 0]),
    ],
    ids=["left", "right", "up", "one tile moved", "plain", "repainted", "offset"],
)
def test_a_shift_is_told_from_a_repaint(tmp_path, before, after, hole):
    assert dig_then_edit(tmp_path, before, after) == [hole]


def test_objects_show_a_shift_of_a_plain_floor(tmp_path):
    things = [thing(1, "well", 16, 0)], [thing(1, "well", 48, 0)]
    assert dig_then_edit(tmp_path, "....", "......", *things) == [[3, 0]]


def test_a_room_that_is_both_resized_and_redrawn_is_refused(tmp_path):
    with pytest.raises(tw.MapError, match="contents of room 'm' have shifted"):
        dig_then_edit(tmp_path, "23.75 6.372", "7777777 7777777")


def test_a_text_maps_objects_are_found_by_name_whatever_their_order(tmp_path):
    def open_map(*names):
        objects = {name: {"cell": [ord(name) - 96, 0], "glyph": "1"} for name in names}
        return start(write_map(tmp_path / "m.toml", with_objects("@....", **objects)))[0]

    scene = open_map("a", "b", "c")
    scene.tilemap.object("b").layer.remove(scene.tilemap.object("b"))
    scene.save(tmp_path / "slot.json")
    (scene := open_map("d", "c", "b")).restore(tmp_path / "slot.json")
    assert {each.name for each in scene.tilemap.objects} == {"d", "c", "start"}


def test_objects_with_no_ids_are_found_by_place_or_refused(tmp_path):
    def coins(*xs):
        return tw.Scene(
            tw.load(write_tmj(tmp_path / "m.tmj", "......", *(thing(0, "coin", x, 0) for x in xs)))
        )

    def left_of(*xs):
        (scene := coins(*xs)).restore(tmp_path / "slot.json")
        return [each.x for each in scene.tilemap.objects]

    things = (scene := coins(0, 16, 32)).tilemap.object_layer("things")
    things.remove(things[1])
    scene.save(tmp_path / "slot.json")
    assert (left_of(16, 32), left_of(0, 32), left_of(0, 20, 32)) == ([32], [0, 32], [0, 32])
    with pytest.raises(tw.MapError, match="several objects called 'coin' have moved"):
        left_of(0, 20, 40)


def test_a_glyph_added_in_code_comes_back_beside_one_that_the_map_has_gained(tmp_path):
    scene, _ = start(write_map(tmp_path / "m.toml", "@."))
    glyphs = scene.tilemap.tilesets[0]
    picture = tw.Image(np.full((8, 8, 3), 7, np.uint8))
    glyphs.tiles[glyphs._id_span] = tw.TileInfo(
        properties={"glyph": "w", "on_enter": "say Wet"}, image=picture
    )
    scene.tilemap.layers[0][1, 0] = glyphs[glyphs._id_span - 1]
    scene.save(tmp_path / "slot.json")
    scene, hero = start(write_map(tmp_path / "m.toml", "@.nm", {"n": {}, "m": {}}))
    scene.restore(tmp_path / "slot.json")
    hero.move(8, 0)
    assert (row(scene), named(scene.update(1), "say")) == (".wnm", ["Wet"])


def saved_then_edited(folder, before, after, keys="", glyphs=None):
    scene, hero = start(write_map(folder / "m.toml", before, glyphs))
    walk(hero, keys)
    scene.update(700)
    scene.save(folder / "slot")
    scene, hero = start(write_map(folder / "m.toml", after, glyphs))
    scene.restore(folder / "slot")
    return scene, hero


def test_an_edit_is_not_put_on_another_cell_of_a_room_that_was_widened_in_the_middle(tmp_path):
    rows = "#1#2#3#1#2#3.@o. #2#1#3#3#2#1.... #3#3#1#2#1#2...."
    wider = " ".join(each[:13] + ".." + each[13:] for each in rows.split())
    with pytest.raises(tw.MapError, match=r"resized, and cell \(14, 0\)"):
        saved_then_edited(tmp_path, rows, wider, "right", {"o": {"on_enter": "set_tile ."}})


@pytest.mark.parametrize("after", ["@.###...", "@."])
def test_a_hero_is_not_left_in_a_new_wall_or_outside_a_smaller_room(tmp_path, after):
    _, hero = saved_then_edited(tmp_path, "@.......", after, "right right right")
    assert hero.fits(*hero.rect.topleft)


@pytest.mark.parametrize(("speed", "x"), [(20, 22), (10, 8)])
def test_a_guard_goes_on_with_its_patrol_unless_the_map_has_corrected_it(tmp_path, speed, x):
    def rooms(speed):
        guard = {"cell": [1, 1], "glyph": "1", "patrol": [[1, 1], [6, 1]], "speed": speed}
        return with_objects("@....... ........", guard=guard)

    guard = saved_then_edited(tmp_path, rooms(20), rooms(speed))[0].actor("guard")
    assert (guard.route.speed, guard.rect.x) == (speed, x)
