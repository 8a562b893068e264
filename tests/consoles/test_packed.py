"""A packed map draws, collides and behaves as its source, or is refused with the cell."""

import dataclasses
import datetime
import io
import json
import random
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import tilewright as tw
from tests.consoles import art
from tests.consoles.test_spectrum import CRYPT, text_map
from tests.places import DATA, ROOT, SHARED, needs_shared
from tilewright import consoles
from tilewright.formats.loading import read
from tilewright.formats.packed import layout, records
from tilewright.model.animation import Animation
from tilewright.model.derived_tiles import DerivedTiles, TileOverride
from tilewright.model.objects import EntityRef
from tilewright.model.tiles import TileInfo
from tilewright.model.values import ClassValue, Color, ObjectRef
from tilewright.motion.controls import KEY_NAMES, Controls

FIXTURE = DATA / "packed" / "format-1.packed"
HARBOUR = ROOT / "src" / "tilewright" / "demo" / "harbour.tmx"


def maps_in(folder):
    cases = json.loads((folder / "cases.json").read_text()) if folder.is_dir() else []
    return sorted({folder / case["map"] for case in cases})


def packed(source, folder):
    consoles.export(source, "packed", name="map").write(folder)
    return read(folder / "map.packed")


def sections_of(data):
    """Read as docs/packed.md says, with none of the project's code."""
    magic, version, count, checksum = struct.unpack_from("<8sIII", data)
    assert (magic, version, checksum) == (b"TWPACKED", 1, zlib.crc32(data[20:]))
    entries = struct.iter_unpack("<4sII", data[20 : 20 + 12 * count])
    return [(tag, data[offset : offset + length]) for tag, offset, length in entries]


def tables_of(source):
    sections = sections_of(consoles.export(source, "packed", name="map").files["map.packed"])
    return dict(reversed(sections))


def assert_draws_alike(source, again, times=(0, 130, 777, 60_001)):
    for first, second in zip(tw.World.of(source), tw.World.of(again), strict=True):
        assert (first.name, first.rect) == (second.name, second.rect)
        rect = (0, 0, *np.minimum(first.tilemap.picture_rect.size, 1024).tolist())
        for ms in times:
            pictures = (tw.render(room.tilemap, rect, ms, True) for room in (first, second))
            assert np.array_equal(*pictures)


def named(tile):
    return tile and (tile.tileset.name, tile.id, tile.flip_x, tile.flip_y, tile.flip_diagonal)


def history(source, seed, steps):
    """All that a hero who wanders, jumps about and asks the way comes across."""
    chance, scene, seen = random.Random(seed), tw.Scene(source, strict=False), []
    grid = scene.tilemap.grid
    by_cell = scene.movement == "cell"
    size = (grid.tile_width, grid.tile_height) if by_cell else (5, 3)
    hero = scene.spawn(size=size)

    def anywhere():
        area = hero.room.tilemap.area
        return area.x + chance.randrange(area.w), area.y + chance.randrange(area.h)

    for step in range(steps):
        if step % 6 == 0:
            held = Controls.held(*chance.sample(KEY_NAMES, 2))
        if step % 30 == 29:
            scene.warp(hero, anywhere())
            seen.append(scene.path(hero, anywhere(), diagonal=step % 60 == 29))
        contacts = hero.steer(held, 40)
        contacts += [] if by_cell else hero.move(chance.uniform(-9, 9), chance.uniform(-9, 9))
        seen += [(each.normal, each.cell, named(each.tile)) for each in contacts]
        seen += [(e.kind, e.name, e.value, e.spot and e.spot.rect) for e in scene.update(40)]
        seen += [(actor.rect, actor.plane, actor.room.name) for actor in scene.actors]
    return seen, scene.flags, len(scene.problems)


def assert_same(source, folder, steps=120, **drawing):
    again = packed(source, folder)
    assert isinstance(again, tw.World) == isinstance(source, tw.World)
    assert_draws_alike(source, again, **drawing)
    first, second = history(source, 0, steps), history(again, 0, steps)
    assert first == second
    assert_draws_alike(source, again, times=[0])  # With whatever behaviours have changed.
    return first


OURS = [*maps_in(DATA / "conformance"), *sorted(DATA.glob("reports/*/*.[tl][md][xt]*"))]


@pytest.mark.parametrize("path", OURS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_our_maps(path, tmp_path):
    assert_same(read(path), tmp_path, steps=40, times=(0, 777))


@pytest.mark.parametrize("path", [CRYPT, pytest.param(HARBOUR, marks=pytest.mark.slow)])
def test_games(path, tmp_path):
    assert_same(read(path), tmp_path, steps=900)


def test_an_ldtk_world(tmp_path):
    shutil.copy(HARBOUR.with_name("terrain.png"), tmp_path)
    assert_same(read(shutil.copy(ROOT / "docs" / "files" / "castle.ldtk", tmp_path)), tmp_path)


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("path", maps_in(SHARED / "conformance"), ids=lambda path: path.name)
def test_other_people_s_maps(path, tmp_path):
    assert_same(read(path), tmp_path, steps=30, times=[777])


def test_format_1_still_opens():
    old, source = tw.load_world(FIXTURE), tw.load_world(FIXTURE.with_suffix(".toml"))
    assert_draws_alike(source, old)
    seen, flags, problems = history(old, 1, 900)
    assert (seen, flags, problems) == history(source, 1, 900)
    assert flags["gems"]
    assert not problems


def tiles_with(*properties, side=16):
    cells = [art.cell(art.colors(5, n), n, side) for n in range(len(properties))]
    return art.tileset(cells, **{f"t{n}": each for n, each in enumerate(properties)})


def test_the_cells_and_atlas_alone_draw_the_map():
    tiles = tiles_with({}, {}, {})
    row = [tiles[2].turned(n).flipped(x=flip) for flip in (False, True) for n in range(4)]
    tilemap = art.tilemap(tiles, ground=[[*row, None, 0]])
    tables = tables_of(tilemap)
    atlas = np.asarray(PIL.Image.open(io.BytesIO(tables[b"PICT"])))
    cells = np.frombuffer(tables[b"CELL"], "<u2").tolist()
    assert atlas.shape == (1024, 1024, 4)
    assert cells[:4] + cells[-2:] == [0x0001, 0x4001, 0x8001, 0xC001, 0xFFFF, 0]
    drawn = []
    for cell in cells:
        turned = np.rot90(atlas[:16, 16 * (cell & 0xFFF) :][:, :16], -(cell >> 14))
        flipped = turned[:: -1 if cell & 0x2000 else 1, :: -1 if cell & 0x1000 else 1]
        drawn.append(flipped if cell != 0xFFFF else np.zeros((16, 16, 4)))
    np.testing.assert_array_equal(np.hstack(drawn), tw.render(tilemap))


def test_all_sixteen_orientations_are_read_as_documented():
    tile = tiles_with({})[0]
    for bits, raw in enumerate(layout.orientations(hexagonal=False)):
        wanted = tile.turned(bits >> 2).flipped(bool(bits & 1), bool(bits & 2))
        assert art.tilemap(tile.tileset, a=[[wanted]]).layers["a"].raw(0, 0) == raw | 1


def test_the_tables_have_each_tile_as_it_is_on_its_layer():
    tiles = tiles_with({}, {"quarters": "0145"}, {"on_use": 'say "a b"; add gems 1'}, {}, {})
    tiles[3].shapes.append(tw.MapObject(shape="polygon", points=((0, 0), (16, 0), (0, 16))))
    tiles[4].shapes.append(tw.MapObject("", 0, 10, 16, 6))
    tiles.animate(0, Animation.timed([1, 0], [70, 90]))
    tables = tables_of(art.tilemap(tiles, ground=[[0, 1, 2, 3, 4]], walls=[[0, *[None] * 4]]))
    description = json.loads(tables[b"DESC"])
    assert tables[b"COLL"] == struct.pack("<6H", 0, 0x0145, 0, 0x1440, 0x0011, 0x1111)
    assert [tile.get("inexact", False) for tile in description["tiles"]] == [0, 0, 0, 0, 1, 0]
    assert tables[b"BHVR"] == bytes([0, 0, 1, 0, 0, 0])
    assert description["behaviours"] == [{"on_use": [["say", '"a b"'], ["add", "gems", "1"]]}]
    assert tables[b"ANIM"] == struct.pack(
        "<14I", 0, 1000, 2, 1, 70, 0, 90, 5, 1000, 2, 1, 70, 0, 90
    )


def changed(data, tag, change):
    return layout.file_bytes([(t, change(d) if t == tag else d) for t, d in sections_of(data)])


def test_load_takes_colliders_and_behaviours_from_the_tables(tmp_path):
    tiles = tiles_with(
        {"quarters": "0145", "On Use": "add a"}, {"collides": True, "on_use": "add b"}
    )
    data = consoles.export(art.tilemap(tiles, ground=[[0, 1]]), "packed").files["art.packed"]
    data = changed(
        changed(data, b"COLL", lambda _: b"\x11\x00\x00\x00"), b"BHVR", lambda _: b"\2\1"
    )
    (tmp_path / "level.bin").write_bytes(data)
    assert [tile.properties for _, tile in tw.load(tmp_path / "level.bin").layers[0]] == [
        {"quarters": "0011", "On Use": "add b"},
        {"collides": False, "on_use": "add a"},
    ]


def test_only_used_tiles_come_along_with_their_own_ids(tmp_path):
    chain = [{"on_use": "set_tile 2"}, {}, {"on_use": "animate spark then=$next", "next": 7}]
    tiles = tiles_with(
        *chain, {"name": "spark"}, {}, {}, {}, {"on_use": "plant rose"}, {"name": "rose"}
    )
    tiles.animate(3, Animation.timed([4, 5], 50))
    again = packed(art.tilemap(tiles, ground=[[0]]), tmp_path)
    assert [tile.id for tile in again.tilesets["art"]] == [0, 2, 3, 4, 5, 7, 8]


def test_properties_keep_their_types(tmp_path):
    tilemap = art.tilemap(tiles_with({}, {}), ground=[[0]])
    tilemap.path = tmp_path / "source.tmx"
    values = [None, True, 2**70, 1.0, float("inf"), "é\0", (1, (2,)), {"table": {"x": [1]}}]
    values += [Color(1, 2, 3), ObjectRef(4), EntityRef("a", "b"), tmp_path / "music" / "a.ogg"]
    values += [ClassValue("Door", {"open": False}), datetime.datetime(2001, 2, 3, 4, 5)]
    tilemap.properties = {"values": values, "tile": tilemap.tilesets[0][1].turned()}
    properties = packed(tilemap, tmp_path).properties
    assert [(type(each), each) for each in properties["values"]] == [(type(v), v) for v in values]
    assert properties["values"][-2].class_name == "Door"
    assert named(properties["tile"]) == ("art", 1, True, False, True)


@pytest.mark.parametrize(
    ("kind", "record", "left_out"),
    [
        (
            tw.Tileset,
            records.TilesetRecord,
            "image margin spacing tiles transformations wang_sets declared_count",
        ),
        (tw.TileMap, records.RoomRecord, "limits"),
        (tw.MapObject, records.ObjectRecord, "template"),
        (tw.ObjectLayer, records.ObjectsRecord, ""),
        (tw.ImageLayer, records.ImageRecord, "image"),
        (TileInfo, records.TileRecord, "image image_rect probability"),
    ],
)
def test_no_field_of_the_model_is_forgotten(kind, record, left_out):
    fields = {each.name for each in dataclasses.fields(kind) if each.init}
    assert fields - {
        *record.__struct_fields__,
        "path",
        "place",
        "_as_read",
        "source",
    } == set(left_out.split())


def numbered(count, side=16):
    """A row of 64 distinct tiles after another."""
    rows = -(-count // 64)
    sheet = np.full((rows * side, 64 * side, 4), 255, np.uint8)
    sheet[::side, ::side, :2] = np.dstack(np.mgrid[:rows, :64])
    tilemap = tw.TileMap(64, rows, tw.SquareGrid(side, side))
    first = tilemap.tilesets.add(tw.Tileset("many", side, side, tw.Image(sheet)))
    with tilemap.add_tile_layer("ground").edit() as cells:
        cells.flat[:count] = first + np.arange(count)
    return tilemap


def test_4096_tiles_fill_the_atlas_in_order(tmp_path):
    tilemap = numbered(4096)
    atlas = np.asarray(PIL.Image.open(io.BytesIO(tables_of(tilemap)[b"PICT"])))
    np.testing.assert_array_equal(atlas, tw.render(tilemap))
    tilemap.layers[0][63, 63] = tilemap.layers[0][63, 63].turned(3)
    assert_draws_alike(tilemap, packed(tilemap, tmp_path), [0])


def with_a_large_number():
    tilemap = numbered(1)
    tilemap.layers.add(tw.DataLayer("heights", np.array([[65535, 65536]], np.uint32)))
    return tilemap


def with_behaviours(count):
    tilemap = numbered(count, 8)
    for number in range(count):
        tilemap.tilesets[0][number].properties["on_use"] = f"add gems {number}"
    return tilemap


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: numbered(4097, 8), r"cell \(0, 64\).*4,097 tiles.*4,096"),
        (lambda: numbered(1025, 32), r"cell \(0, 16\).*1024x1024"),
        (lambda: with_behaviours(256), r"cell \(63, 3\).*256 behaviours.*255"),
        (with_a_large_number, r"'heights', cell \(1, 0\).*65,535"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_cell(make, message):
    with pytest.raises(consoles.DoesNotFit, match=message) as caught:
        consoles.export(make(), "packed")
    assert (caught.value.report.picture[..., :3] == (255, 0, 64)).all(axis=2).any()


def test_the_maps_behind_doors_are_exported_too(tmp_path):
    (tmp_path / "deep").mkdir()
    text_map(tmp_path / "deep", {"cave": "U."}, {"U": {"on_enter": "warp map=../game.toml"}})
    door = {"D": {"on_enter": "warp start map=$to; add doors", "to": "deep/game.toml"}}
    paths = consoles.export(text_map(tmp_path, {"a": "..D"}, door), "packed").write(
        tmp_path / "out"
    )
    assert [path.name for path in paths[::3]] == ["game.packed", "game-2.packed"]
    scene, rooms = tw.Scene(tw.load_world(paths[0])), []
    hero = scene.spawn()
    for step in 8, -8, 8:
        hero.move(step, 0)
        scene.update(1)
        rooms.append(scene.room.name)
    assert (rooms, scene.flags["doors"]) == (["cave", "a", "cave"], 2)


def test_a_door_to_a_missing_map_is_refused(tmp_path):
    path = text_map(tmp_path, {"a": "..D"}, {"D": {"on_enter": "warp map=cave.toml"}})
    with pytest.raises(consoles.DoesNotFit, match=r"cell \(2, 0\).*cave.toml does not exist"):
        consoles.export(path, "packed")


@pytest.mark.slow
def test_the_demo_s_cellar_is_behind_its_door(tmp_path):
    pictures = []
    for source in read(HARBOUR), packed(HARBOUR, tmp_path):
        scene = tw.Scene(source)
        hero = scene.spawn(size=(10, 6))
        scene.flags["key"] = True
        x, y = scene.tilemap.object("door").rect.midbottom
        hero.place(x - 5, y + 2)
        hero.move(0, -10)
        hero.use()
        scene.update(1)
        pictures.append((scene.room.name, hero.rect, tw.render(scene.tilemap).tobytes()))
    assert pictures[0][0] == "cellar"
    assert pictures[0] == pictures[1]


def test_tiles_that_follow_numbers_are_frozen_unless_a_behaviour_changes_them(tmp_path):
    tilemap = art.tilemap(tiles_with({}, {}), ground=[[0, 0]])
    numbers = tilemap.layers.add(tw.DataLayer("gems", np.array([[0, 5]], np.uint32)))
    DerivedTiles(tilemap.layers[0], tilemap.tilesets[0]).follow(
        numbers, {5: TileOverride((1, None), (99, 99))}
    )
    assert_same(tilemap, tmp_path)
    assert "no longer follow" in consoles.budget(tilemap, "packed").notes[0]
    numbers.info(5).properties["on_enter"] = "remove"
    with pytest.raises(consoles.DoesNotFit, match=r"'gems', cell \(1, 0\).*`remove`"):
        consoles.export(tilemap, "packed")


def test_a_picture_becomes_a_map_of_its_distinct_tiles(tmp_path):
    picture = art.picture([art.cell(art.GREYS, seed % 3, 16) for seed in range(8)], 4)
    again = packed(tw.Image(picture), tmp_path)
    assert len(again.tilesets[0]) == 3
    np.testing.assert_array_equal(tw.render(again), picture)


def test_a_value_that_no_file_can_hold_is_named():
    tilemap = numbered(1)
    tilemap.layers[0].offset = 1e30, 0
    with pytest.raises(tw.MapError, match=r"cannot hold.*offset"):
        consoles.export(tilemap, "packed")
    tilemap.properties["callback"] = print
    with pytest.raises(tw.MapError, match="cannot hold the property value"):
        consoles.export(tilemap, "packed")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "does not begin"),
        (lambda data: data[:-1], "checksum"),
        (lambda data: data[:8] + b"\2" + data[9:], "format 2.*Upgrade"),
        (lambda data: data[:12] + b"\xff" * 4 + data[16:], "directory"),
        (lambda data: changed(data, b"CELL", lambda d: b"\xfe\x0f" + d[2:]), r"\(0, 0\).*4094"),
        (lambda data: changed(data, b"CELL", lambda d: d[2:]), "wrong length"),
        (lambda data: changed(data, b"ANIM", lambda d: d[:-4]), "cut short"),
        (lambda data: changed(data, b"DESC", lambda d: b"[" * 100_000), "damaged"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    (tmp_path / "bad.packed").write_bytes(damage(FIXTURE.read_bytes()))
    with pytest.raises(tw.MapError, match=message):
        tw.load(tmp_path / "bad.packed")


def test_limits_apply():
    with pytest.raises(tw.MapError, match="number of cells"):
        tw.load(FIXTURE, limits=tw.Limits(cells=10))


def spots_in(data):
    for key in data.keys() if isinstance(data, dict) else range(len(data)):
        yield data, key
        yield from spots_in(data[key]) if isinstance(data[key], dict | list) else ()


@pytest.mark.parametrize("source", [FIXTURE, pytest.param(CRYPT, marks=pytest.mark.slow)])
def test_any_wrong_value_in_the_description_raises_only_map_error(tmp_path, source):
    data = consoles.export(source, "packed", name="map").files["map.packed"]
    chance, path, refused = random.Random(0), Path(tmp_path, "map.packed"), 0
    for _ in range(100):
        description = json.loads(dict(sections_of(data))[b"DESC"])
        holder, key = chance.choice(list(spots_in(description)))
        holder[key] = chance.choice(
            [-1, 0, 1, 4095, 2**28, 1e300, "", None, [], {}, {"tile": 9**9}]
        )
        text = json.dumps(description).encode()
        path.write_bytes(changed(data, b"DESC", lambda _, text=text: text))
        try:
            tw.render(tw.load(path), (0, 0, 32, 32))
        except tw.MapError:
            refused += 1
    assert 30 < refused < 100


def test_a_dual_grid_adds_no_margin(tmp_path):
    island = tw.TileMap(4, 3, tw.SquareGrid(8, 8))
    ground, pixels = island.add_tile_layer("ground"), np.full((32, 32, 4), 255, np.uint8)
    tw.add_terrain(ground, "sand", tw.Tileset("sand", 8, 8, tw.Image(pixels)), "dual_grid")
    ground.paint([(0, 0), (3, 2)], "sand")
    assert np.array_equal(tw.render(packed(island, tmp_path)), tw.render(island))
