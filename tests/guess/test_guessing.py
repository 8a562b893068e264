"""What is guessed, judged by how a scene then plays."""

import random
import re

import numpy as np
import pytest

import tilewright as tw
from tests.guess.maps import (
    EMPTY,
    FIELD,
    LEDGES,
    ROOM,
    box,
    guessed,
    layer,
    objects,
    properties,
    solid_rows,
    write_map,
)
from tests.places import ROOT
from tests.scene.tiled import write_world
from tilewright.guess.masks import largest_region
from tilewright.guess.words import Sense, sense_of, words_in


def only(x, y, glyph="b"):
    return [row[:x] + glyph + row[x + 1 :] if n == y else row for n, row in enumerate(EMPTY)]


def start_cell(scene):
    return scene.spawn(None, size=(4, 4)).cell


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("playerSpawn_2", "player spawn"),
        ("playerspawn", "player spawn"),
        ("NPCStart", "npc start"),
        ("One-Way", "oneway"),
        ("Colisión", "colision"),
        ("nonblocking", "non blocking"),
    ],
)
def test_names_come_apart_into_words(name, words):
    assert " ".join(words_in(name)) == words


@pytest.mark.parametrize(
    ("name", "blocks"),
    [
        *[(name, True) for name in ("wall_left", "Stone Walls", "isBlocked", "not_walkable")],
        *[(name, False) for name in ("wall torch", "no_collision", "collectibles", "wallet")],
    ],
)
def test_a_word_is_read_in_its_place(name, blocks):
    assert bool(sense_of(name) & (Sense.COLLIDER | Sense.WALL)) == blocks


def test_the_largest_region_is_joined_by_edges():
    rows = ["#.#.##", "#.#..#", "###.#.", "....#."]
    mask = np.array([[glyph == "#" for glyph in row] for row in rows])
    assert largest_region(mask, mask).sum() == 7
    assert largest_region(mask, np.arange(24).reshape(4, 6) == 22).sum() == 2


@pytest.mark.parametrize("name", ["collision", "Terrain", "Tile Layer 1", "地面"])
def test_ground_and_ledges_under_a_sky_are_a_side_view(tmp_path, name):
    parts = layer("", FIELD), layer(name, LEDGES), objects("things", box("player", 1, 5))
    scene = guessed(write_map(tmp_path, *parts))
    assert (scene.movement, solid_rows(scene)) == ("platform", LEDGES)


@pytest.mark.parametrize("name", ["collision", "Murs", "Tile Layer 2"])
def test_walls_round_a_floor_are_seen_from_above(tmp_path, name):
    things = objects("things", box("player", 8, 3), box("cat", 2, 4))
    scene = guessed(write_map(tmp_path, layer("a", FIELD), layer(name, ROOM), things))
    assert (scene.movement, solid_rows(scene)) == ("walk", ROOM)


def test_one_layer_may_hold_everything(tmp_path):
    for rows, movement in (LEDGES, "platform"), (ROOM, "walk"):
        painted = layer("a", [row.replace(".", "b") for row in rows])
        scene = guessed(write_map(tmp_path, painted, name=f"{movement}.tmx"))
        assert (scene.movement, solid_rows(scene)) == (movement, rows)


def test_an_island_is_not_a_cliff(tmp_path):
    island = [*EMPTY[:2], *["gggggggggg.."] * 6]
    things = objects("things", box("player", 2, 4), box("cat", 6, 5), box("hut", 8, 6))
    scene = guessed(write_map(tmp_path, layer("Ground", island), things))
    assert (scene.movement, solid_rows(scene)) == ("walk", EMPTY)


def test_flowers_on_the_grounds_layer_do_not_block(tmp_path):
    rows = [*LEDGES[:5], ".f.rr..b..f.", *LEDGES[6:]]
    scene = guessed(write_map(tmp_path, layer("Terrain", rows)))
    assert solid_rows(scene)[5] == "...rr..r...."


def test_a_slanted_grid_is_seen_from_above(tmp_path):
    things = objects("things", box("mainPlayer", 2, 3))
    scene = guessed(write_map(tmp_path, layer("Ground", LEDGES), things, orientation="isometric"))
    assert scene.movement == "walk"
    assert tw.start_of(scene.tilemap).rect == scene.tilemap.object("mainPlayer").rect


@pytest.mark.parametrize(
    ("parts", "tiles"),
    [
        ([objects("things", box("blocker", 5, 3), box("cat", 1, 1))], ""),
        ([objects("things", box("wall12", 5, 3))], ""),
        ([objects("things", box("", 5, 3, more='type="Obstacle"'))], ""),
        ([objects("things", box("", 5, 3, inside=properties(collidable=True)))], ""),
        ([objects("MAP_COLLISION_LAYER", box("", 5, 3))], ""),
        ([objects("Obstacles", box("wall", 5, 3), box("zombie", 1, 1))], ""),
        ([objects("things", box("wall", 5, 3), box("bounds", 0, 0, 12, 7))], ""),
        ([layer("water_blocking", only(5, 3)), layer("water_nonblocking", only(1, 1))], ""),
        ([layer("b", only(5, 3))], f'<tile id="2">{properties(isBlocked=True)}</tile>'),
    ],
)
def test_what_is_named_as_blocking_blocks(tmp_path, parts, tiles):
    scene = guessed(write_map(tmp_path, layer("floor", FIELD), *parts, tiles=tiles))
    assert solid_rows(scene, "b") == only(5, 3)


def test_a_rule_reaches_one_of_two_layers_of_a_name(tmp_path):
    parts = layer("Ground", FIELD, 'id="1"'), objects("Ground", box("", 0, 6, 12, 2), more='id="2"')
    path = write_map(tmp_path, properties(movement="platform"), *parts)
    assert solid_rows(guessed(path)) == [*EMPTY[:6], *LEDGES[6:]]


def test_wallpaper_is_not_solid_beside_a_collision_layer(tmp_path):
    path = write_map(tmp_path, layer("wall", FIELD), layer("collision", LEDGES))
    assert solid_rows(guessed(path)) == LEDGES


def test_platforms_among_colliders_are_one_way(tmp_path):
    shapes = objects("Collisions", box("", 0, 6, 12, 2), box("", 3, 3, 3, more='type="Platform"'))
    scene = guessed(write_map(tmp_path, layer("a", LEDGES), shapes))
    hero = scene.spawn(None, at=(64, 90), size=(4, 4))
    assert not hero.move(0, -80)
    assert hero.move(0, 80)
    assert hero.rect.bottom == 48


def test_what_a_map_says_stands(tmp_path):
    said = properties(movement="walk"), layer("Terrain", LEDGES), layer("trees", only(1, 1))
    tiles = f'<tile id="1">{properties(solid=True)}</tile>'
    path = write_map(tmp_path, *said, objects("things", box("start", 2, 2)), tiles=tiles)
    assert tw.guess_rules(tw.load(path)) == []


@pytest.mark.parametrize("path", ["src/tilewright/demo/harbour.tmx", "examples/cliffs/cliffs.tmx"])
def test_maps_in_our_own_words_need_no_rules(path):
    tilemap = tw.load(ROOT / path)
    usual = {"movement": tw.Scene(tw.load(ROOT / path)).movement}
    assert [rule for rule in tw.guess_rules(tilemap) if rule.keywords != usual] == []


@pytest.mark.parametrize(
    "marker",
    [
        objects("things", box("start point", 1, 6)),
        objects("things", box("enemy_start", 9, 1), box("mainPlayer", 1, 6)),
        objects("things", box("Slime", 9, 1, more='type="spawn"'), box("spawn_from_cave", 1, 6)),
        objects("things", box("", 1, 6, inside=properties(isPlayer=True))),
        objects("playerSpawnLocation", box("", 1, 6)),
        objects(
            "things", box("a", 9, 1, more='type="door"'), box("main", 1, 6, more='type="door"')
        ),
        layer("start", only(1, 6)),
    ],
)
def test_play_begins_at_the_likeliest_marker(tmp_path, marker):
    assert start_cell(guessed(write_map(tmp_path, layer("floor", FIELD), marker))) == (1, 6)


def test_the_hero_takes_a_markers_picture_but_not_a_doors(tmp_path):
    for name, is_hero in ("mainPlayer", True), ("main door", False):
        things = objects("things", box(name, 1, 7, more='gid="4"'))
        scene = guessed(write_map(tmp_path, layer("floor", FIELD), things, name=f"{name}.tmx"))
        assert start_cell(scene) == (1, 6)
        assert bool(tw.start_of(scene.tilemap).icon) == is_hero
        assert scene.tilemap.object(name).visible != is_hero


def test_an_unmarked_start_is_in_view_or_on_the_ground(tmp_path):
    roof = [EMPTY[0], *["...bbbbbb..."] * 6, EMPTY[0]]
    x, y = start_cell(guessed(write_map(tmp_path, layer("Ground", FIELD), layer("Over", roof))))
    assert roof[y][x] == "."
    x, y = start_cell(guessed(write_map(tmp_path, layer("Ground", LEDGES), name="side.tmx")))
    assert LEDGES[y][x] + LEDGES[y + 1][x] == ".r"


def test_each_room_of_a_world_starts_at_its_own_marker(tmp_path):
    for name, x in ("a.tmx", 1), ("b.tmx", 9):
        write_map(
            tmp_path, layer("Terrain", LEDGES), objects("o", box("P1 start", x, 5)), name=name
        )
    scene = guessed(write_world(tmp_path / "all.world", 192, 128, "a.tmx", "b.tmx"))
    assert [tw.start_of(room.tilemap).x for room in scene.world] == [16, 144]
    assert scene.is_solid((192 + 8, 120))


def test_collision_tiles_show_only_if_they_are_the_art(tmp_path):
    holed = [row.replace(".", "g").replace("r", ".") for row in ROOM]
    cases = [
        (holed, "collisions", EMPTY, False),
        (FIELD, "collisions", EMPTY, True),
        (FIELD, "blocked", ROOM, True),
        (FIELD, "blocked", EMPTY, False),
    ]
    for number, (floor, name, art, hidden) in enumerate(cases):
        parts = layer("floor", floor), layer("art", art), layer(name, ROOM)
        scene = guessed(write_map(tmp_path, *parts, name=f"{number}.tmx"))
        assert (scene.tilemap.layers[name] in scene.hidden) == hidden


def test_foreign_properties_are_renamed_and_kept(tmp_path):
    tiles = f'<tile id="0">{properties(Floor="2")}</tile>'
    parts = properties(Ambient="#c0000000"), layer("a", FIELD)
    tilemap = guessed(write_map(tmp_path, *parts, tiles=tiles)).tilemap
    assert (tilemap.traits.ambient, tilemap.properties["own_Ambient"]) == (None, "#c0000000")
    assert tilemap.tilesets[0][0].properties == {"own_Floor": "2"}


def test_a_dark_map_with_lights_stays_dark(tmp_path):
    lamp = objects("things", box("lamp", 2, 2, inside=properties(light=40)))
    path = write_map(tmp_path, properties(ambient="#101020"), layer("a", FIELD), lamp)
    assert guessed(path).tilemap.traits.ambient


@pytest.mark.parametrize("seed", range(40))
def test_any_guess_loads_and_gives_its_reasons(tmp_path, seed):
    pick = random.Random(seed)
    names = ["", "wall*", 'so"lid\n[map]', "start", "Ground", "a/b", "player #1", "ladder", "ü.x"]
    size = pick.choice([(1, 1), (2, 9), (12, 8)])

    def some_layer():
        if pick.random() < 0.5:
            rows = ["".join(pick.choices("..grf", k=size[0])) for _ in range(size[1])]
            return layer(pick.choice(names), rows)
        places = ([pick.randint(-3, 14) for _ in range(4)] for _ in range(pick.randrange(4)))
        return objects(pick.choice(names), *(box(pick.choice(names), *each) for each in places))

    layers = [some_layer() for _ in range(pick.randrange(5))]
    grid = pick.choice(["orthogonal"] * 3 + ["isometric", "staggered"])
    path = write_map(tmp_path, *layers, size=size, orientation=grid)
    tilemap = tw.load(path)
    before, rules = tw.describe(tilemap), tw.guess_rules(tilemap)
    assert tw.describe(tilemap) == before
    assert guessed(path).spawn(None, size=(2, 2))
    comments = re.findall(r"^# .*\.$", tw.rules_path(path).read_text("utf-8"), re.MULTILINE)
    assert len(comments) >= len(rules) > 0
