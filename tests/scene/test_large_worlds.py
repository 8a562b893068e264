"""Worlds too large to keep: the index of rooms, and unloading."""

import gc
import json
import random
import weakref

import pygame
import pytest

import tilewright as tw
from tests.autotile import making
from tests.scene.making import properties
from tests.scene.tiled import line, thing, write_tmj, write_world
from tilewright.model.baseline import baseline_of
from tilewright.model.rect_index import RectIndex
from tilewright.scene import rooms, spawner

SIDE = 128  # Of a room, in pixels.
FLOOR = "........ " * 3 + "...#.... " + "........ " * 4
WALLS = {"type": "tilelayer", "id": 3, "name": "collision", "width": 8, "height": 8}
WALLS["data"] = [0] * 63 + [2]
SIGN = thing(1, "sign", 96, 16, on_enter="add reads")
LOOT = {"name": "loot", "type": "class", "propertytype": "Loot", "value": {"gold": 1}}
CHEST = thing(2, "chest", 16, 96, fields={"properties": [LOOT]})
COIN = thing(3, "coin", 64, 80, on_enter="remove; add coins")
GUARD = thing(4, "guard", 16, 32, fields={"gid": 3}, patrol="beat", light=40)
BEAT = line(5, "beat", [(24, 24), (100, 24)])


@pytest.fixture(autouse=True)
def few_spare_rooms(monkeypatch):
    monkeypatch.setattr(rooms, "SPARE_ROOMS", 2)


def write_grid(folder, columns, rows=1, objects=lambda x, y: (SIGN, CHEST), share=True):
    """Rooms named `x_y`. A place for which `objects` gives `None` is a gap."""
    maps = []
    for y in range(rows):
        for x in range(columns):
            if (own := objects(x, y)) is None:
                continue
            path = write_tmj(folder / f"{x}_{y}.tmj", FLOOR, *own, layers=[WALLS])
            if share:
                data = json.loads(path.read_text())
                (folder / "sheet.tsj").write_text(json.dumps(data["tilesets"][0]))
                data["tilesets"] = [{"firstgid": 1, "source": "sheet.tsj"}]
                path.write_text(json.dumps(data))
            box = {"x": x * SIDE, "y": y * SIDE, "width": SIDE, "height": SIDE}
            maps.append({"fileName": path.name, **box})
    (folder / "all.world").write_text(json.dumps({"type": "world", "maps": maps}))
    return folder / "all.world"


def begin(path, **options):
    scene = tw.Scene(tw.load_world(path, **options))
    return scene, scene.spawn(at=(8, 72), size=(8, 8), name="hero")


def walk(hero, columns, view=None):
    for _ in range(abs(columns) * 4):
        assert not hero.move(SIDE / 4 * (1 if columns > 0 else -1), 0)
        hero.scene.update(16)
        if view:
            view.draw(pygame.Surface((160, 128)))


def test_the_index_finds_what_a_scan_does():
    rng, index, rects = random.Random(1), RectIndex(), {}

    def any_rect():
        width, height = (2 ** rng.randrange(12) + rng.randrange(3) for _ in "wh")
        return tw.Rect(rng.randrange(-3000, 3000), rng.randrange(-3000, 3000), width, height)

    for _ in range(600):
        if rng.random() < 0.3 and len(rects) > 1:
            index.discard(gone := rng.choice(list(rects)))
            del rects[gone]
        else:
            rects[key := rng.randrange(300)] = any_rect()
            index.put(key, rects[key])
        area = any_rect()
        assert sorted(index.meeting(area)) == sorted(k for k in rects if rects[k].overlap(area))
        assert index.bounds == tw.Rect.around(rects.values())


def test_gaps_are_walls_and_rooms_are_floor_all_over_a_large_world():
    rng, grid = random.Random(2), tw.SquareGrid(16, 16)
    places = {(x, y) for x in range(40) for y in range(40) if rng.random() < 0.7} | {(0, 0)}
    world = tw.World(
        tw.Room(str(at), lambda: tw.TileMap(2, 2, grid), (at[0] * 32, at[1] * 32), (32, 32))
        for at in sorted(places)
    )
    hero = tw.Scene(world).spawn(at=(8, 8), size=(4, 4))
    tried = [(rng.randrange(-1, 41), rng.randrange(-1, 41)) for _ in range(100)]
    for x, y in tried:
        assert hero.fits(x * 32 + 14, y * 32 + 14) == ((x, y) in places)
    assert sum(room.is_loaded for room in world) <= len(places & set(tried)) + 1


@pytest.mark.parametrize("share", [True, False])
def test_far_rooms_are_freed_and_come_back(tmp_path, share):
    scene, hero = begin(write_grid(tmp_path, 60, share=share))
    far = weakref.ref(baseline_of(scene.world["9_0"].tilemap))  # One to the map would keep it.
    walk(hero, 59)
    gc.collect()
    assert far() is None
    assert sum(room.is_loaded for room in scene.world) < 20
    walk(hero, -50)
    assert scene.tilemap.layers["collision"] in scene.hidden
    hero.place(9 * SIDE + 100, 0)
    assert hero.move(0, 30) == []
    scene.update(16)
    assert scene.flags["reads"] == 1
    assert scene.is_solid((9 * SIDE + 56, 56))


def test_a_view_lets_go_of_rooms_without_waiting_for_the_collector(tmp_path):
    statue = thing(6, "statue", 32, 32, fields={"gid": 3})
    scene, hero = begin(write_grid(tmp_path, 90, objects=lambda x, y: (SIGN, statue)))
    gc.disable()
    try:
        walk(hero, 88, tw.View(scene, follow=hero))
    finally:
        gc.enable()
    assert sum(room.is_loaded for room in scene.world) < 50


HOLDS = {
    "map": lambda tilemap: tilemap,
    "layer": lambda tilemap: tilemap.layers["ground"],
    "group": lambda tilemap: tilemap.layers,
    "object": lambda tilemap: tilemap.object("sign"),
    "properties": lambda tilemap: tilemap.object("sign").properties,
    "member": lambda tilemap: tilemap.object("chest").properties["loot"],
    "tileset": lambda tilemap: tilemap.tilesets[0],
    "entry": lambda tilemap: tilemap.tilesets[0].info(1),
    "shapes": lambda tilemap: tilemap.tilesets[0].info(3).shapes,
    "terrain sets": lambda tilemap: tilemap.tilesets[0].wang_sets,
    "signal": lambda tilemap: tilemap.changes,
}


@pytest.mark.parametrize("share", [True, False])
@pytest.mark.parametrize("part", HOLDS.values(), ids=HOLDS)
def test_what_the_game_holds_stays_the_rooms_own(tmp_path, part, share):
    scene, hero = begin(write_grid(tmp_path, 24, share=share))
    held = part(scene.world["4_0"].tilemap)
    walk(hero, 23)
    assert not scene.world["5_0"].is_loaded
    assert part(scene.world["4_0"].tilemap) is held


PARTS = [HOLDS[name] for name in ("map", "layer", "group", "object", "tileset", "entry")]


def test_private_attributes_and_subclasses_outlive_unloading(tmp_path):
    class Chest(tw.MapObject):
        pass

    scene, hero = begin(write_grid(tmp_path, 24, share=False))
    others = list(scene.world)[1:]
    for room, part in zip(others, PARTS, strict=False):
        part(room.tilemap)._seen = True
    others[6].tilemap.object("chest").__class__ = Chest
    walk(hero, 23)
    assert not others[7].is_loaded
    assert all(part(room.tilemap)._seen for room, part in zip(others, PARTS, strict=False))
    assert isinstance(others[6].tilemap.object("chest"), Chest)


@pytest.mark.parametrize("refer", [weakref.ref, lambda part: weakref.ref(part, print)])
def test_weak_references_stay_true(tmp_path, refer):
    scene, hero = begin(write_grid(tmp_path, 24, share=False))
    pairs = list(zip(list(scene.world)[1:], PARTS, strict=False))
    references = [refer(part(room.tilemap)) for room, part in pairs]
    walk(hero, 23)
    gc.collect()
    assert not scene.world["8_0"].is_loaded
    assert [each() for each in references] == [part(room.tilemap) for room, part in pairs]


def test_a_room_comes_back_as_it_was_whatever_became_of_its_file(tmp_path):
    scene, hero = begin(write_grid(tmp_path, 24))
    walk(hero, 23)
    assert not any(scene.world[name].is_loaded for name in ("3_0", "4_0"))
    (tmp_path / "3_0.tmj").unlink()
    write_tmj(tmp_path / "4_0.tmj", "##")
    walk(hero, -23)
    assert all(scene.world[name].tilemap.object("chest") for name in ("3_0", "4_0"))


def test_a_map_that_the_game_put_in_a_room_stays(tmp_path):
    names = [write_tmj(tmp_path / f"{n}.tmj", FLOOR).name for n in range(24)]
    scene, hero = begin(write_world(tmp_path / "all.world", SIDE, SIDE, *names))
    room = scene.world["3"]
    assert room.tilemap.name == "3"
    room.tilemap = tw.load(tmp_path / "0.tmj")
    walk(hero, 23)
    assert not scene.world["4"].is_loaded
    assert room.tilemap.name == "0"


def test_a_worlds_rooms_are_read_as_a_dictionary_is(tmp_path):
    table = tw.load_world(write_grid(tmp_path, 3)).rooms
    plain = dict(table)
    assert table.copy() == table | {} == {} | table == plain
    assert list(reversed(table)) == list(reversed(table.keys())) == ["2_0", "1_0", "0_0"]
    assert next(reversed(table.values())) is next(reversed(table.items()))[1] is plain["2_0"]


def test_a_broken_room_is_read_afresh_once_it_is_mended(tmp_path):
    world = tw.load_world(write_grid(tmp_path, 2))
    (tmp_path / "1_0.tmj").write_text("{")
    with pytest.raises(tw.MapError):
        world["1_0"].tilemap  # noqa: B018
    write_tmj(tmp_path / "1_0.tmj", FLOOR)
    assert world["1_0"].tilemap.width == 8


def test_a_field_with_a_limit_covers_only_what_it_can_reach(tmp_path):
    road = {"id": 2, "properties": properties(cost=0.25)}
    write_tmj(tmp_path / "plain.tmj", FLOOR)
    write_tmj(tmp_path / "road.tmj", "22222222 " * 8, tiles=[road])
    places = [(x, 0) for x in range(20)] + [(100, 100)]
    maps = [
        {"fileName": "road.tmj" if x > 1 else "plain.tmj", "x": x * SIDE, "y": y * SIDE}
        | {"width": SIDE, "height": SIDE}
        for x, y in places
    ]
    (tmp_path / "all.world").write_text(json.dumps({"type": "world", "maps": maps}))
    scene, _ = begin(tmp_path / "all.world")
    near, whole = scene.distance_field((0, 4), limit=40), scene.distance_field((0, 4))
    found = [near.distance((x, 4)) for x in range(160)]
    true = [whole.distance((x, 4)) for x in range(160)]
    assert found == [each if each <= 40 else float("inf") for each in true]
    assert found[100] < 40
    assert near.distances.size < whole.distances.size / 4


def test_rooms_that_do_not_adjoin_share_the_clock(tmp_path):
    world = tw.load_world(write_grid(tmp_path, 4))
    world.adjoining = False
    scene = tw.Scene(world)
    _, idle, friend = (scene.spawn(at=(8, 72), size=(8, 8)) for _ in range(3))
    scene.warp(idle, (1, 1), room="1_0")
    scene.warp(friend, (1, 1), room="2_0")
    idle.triggers = False
    assert friend.walk_to((5, 1))
    scene.update(5000)
    assert friend.cell == (5, 1)
    idle.move(3, 0)
    assert idle.moving
    scene.update(5000)
    assert not idle.moving


def endless_room(folder):
    land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
    ground, things = land.add_tile_layer("ground"), land.layers.add(tw.ObjectLayer("things"))
    grass = land.tilesets.cell(tw.load_tileset(folder / "sheet.png", 16)[2])

    def fill(area):
        with ground.edit(area) as cells:
            cells[:] = grass
        things.add(tw.MapObject(f"rock {area.x} {area.y}", area.x * 16, area.y * 16))

    land.generate(fill)
    return tw.Room("wilds", land, (0, 1000))


@pytest.mark.parametrize("adjoining", [True, False])
def test_an_added_endless_room_is_saved_as_its_edits(tmp_path, adjoining):
    def start():
        world = tw.load_world(tmp_path / "all.world")
        world.adjoining = adjoining
        scene = tw.Scene(world)
        return scene, scene.spawn(at=(8, 72), size=(8, 8))

    write_grid(tmp_path, 2)
    (scene, hero), slot = start(), tmp_path / "slot"
    scene.world.add(endless_room(tmp_path))
    scene.warp(hero, (2, 2), room="wilds")
    scene.tilemap.layers["ground"][500, 500] = None
    scene.tilemap.object("rock 480 480").layer = None
    scene.save(slot)
    assert slot.stat().st_size < 10_000
    scene.reset()
    gc.collect()
    assert "wilds" not in scene.world.rooms
    later = start()[0]
    with pytest.raises(tw.MapError, match="'wilds' must first be added"):
        later.restore(slot)
    later.world.add(endless_room(tmp_path))
    for each in (scene, later):
        each.restore(slot)
        ground = each.tilemap.layers["ground"]
        assert (ground[500, 500], ground[501, 500].id, ground[-900, 900].id) == (None, 2, 2)
        each.update(16)
        names = [thing.name for thing in each.tilemap.objects]
        assert (names.count("rock 0 0"), names.count("rock 480 480")) == (1, 0)


def test_a_room_that_became_endless_after_it_was_added_is_refused(tmp_path):
    scene, _ = begin(write_grid(tmp_path, 2))
    land = tw.TileMap(8, 8, tw.SquareGrid(16, 16), infinite=True)
    scene.world.add(tw.Room("wilds", land, (0, 1000)))
    land.generate(lambda area: None)
    with pytest.raises(TypeError, match="endless before it is added"):
        scene.save(tmp_path / "slot")


def test_held_cells_and_listeners_stay_live(tmp_path):
    scene, hero = begin(write_grid(tmp_path, 24))
    world, heard = scene.world, []
    cells = world["3_0"].tilemap.layers["ground"].cells[2:]
    world["4_0"].tilemap.changes.subscribe(heard.append)
    world["5_0"].tilemap.layers["ground"].watch(lambda *edit: heard.append(edit))
    world["6_0"].when_loaded(heard.append)
    walk(hero, 23)
    for name in ("3_0", "4_0", "5_0", "6_0"):
        world[name].tilemap.layers["ground"][0, 2] = None
    assert (cells[0, 0], len(heard)) == (0, 3)


def test_every_kind_of_change_outlives_unloading(tmp_path):
    scene, hero = begin(write_grid(tmp_path, 24, share=False))
    world = scene.world
    walk(hero, 8)
    world["2_0"].tilemap.layers["ground"][0, 0] = None
    world["3_0"].tilemap.object("chest").properties["loot"]["gold"] = 9
    world["4_0"].tilemap.tilesets[0].info(1).properties["hard"] = True
    world["5_0"].tilemap.object("sign").read_by = ["hero"]
    scene.hidden.remove(world["6_0"].tilemap.layers["collision"])
    walk(hero, 15)
    assert not world["7_0"].is_loaded
    assert world["2_0"].tilemap.layers["ground"][0, 0] is None
    assert world["3_0"].tilemap.object("chest").properties["loot"]["gold"] == 9
    assert world["4_0"].tilemap.tilesets[0].info(1).properties["hard"]
    assert world["5_0"].tilemap.object("sign").read_by == ["hero"]
    assert world["6_0"].tilemap.layers["collision"] not in scene.hidden


def test_an_edit_to_an_unloaded_room_reaches_a_distance_field(tmp_path):
    scene, hero = begin(write_grid(tmp_path, 30))
    field = scene.distance_field((0, 4))
    assert field.distance((60, 4)) == 60
    walk(hero, 29)
    ground = scene.world["3_0"].tilemap.layers["ground"]
    for y in range(8):
        ground[0, y] = ground[3, 3]
    assert field.distance((60, 4)) == float("inf")


def test_a_wide_search_does_not_load_the_same_rooms_again_and_again(tmp_path):
    scene, hero = begin(write_grid(tmp_path, 30))
    field, loads = scene.distance_field(hero), []
    for room in scene.world:
        room._loads.subscribe(loads.append)
    for _ in range(40):
        walk(hero, 1 if hero.rect.x < SIDE else -1)
        assert field.distance((230, 4)) > 200
    assert len(loads) < 70


def test_autotiled_ldtk_levels_are_freed_too(tmp_path):
    content = making.random_project(random.Random(3))
    levels = [content["levels"][0] | {"identifier": f"L{n}", "worldX": n * 2000} for n in range(16)]
    path = making.write_project(tmp_path, content | {"levels": levels, "worldLayout": "Free"})
    scene = tw.Scene(tw.load_world(path))
    hero, first = scene.spawn(size=(2, 2)), tw.render(scene.world["L3"].tilemap)
    for room in scene.world:
        scene.warp(hero, (1, 1), room=room.name)
        scene.update(16)
    assert not scene.world["L3"].is_loaded
    assert (tw.render(scene.world["L3"].tilemap) == first).all()


def test_a_map_that_the_game_makes_is_made_once():
    made = []

    def make():
        made.append(None)
        return tw.TileMap(8, 8, tw.SquareGrid(16, 16))

    scene = tw.Scene(
        tw.World(tw.Room(str(n), make, (n * SIDE, 0), (SIDE, SIDE)) for n in range(30))
    )
    hero = scene.spawn(at=(8, 72), size=(8, 8))
    walk(hero, 29)
    walk(hero, -29)
    assert len(made) == 30


def test_reading_a_room_again_does_not_count_against_the_limits(tmp_path):
    path = write_grid(tmp_path, 24)
    size = sum(each.stat().st_size for each in tmp_path.iterdir())
    scene, hero = begin(path, limits=tw.Limits(total_bytes=size + 2000))
    for way in (23, -23, 23):
        walk(hero, way)
    assert scene.room.name == "23_0"


def test_far_patrols_pause_and_their_actors_stay(tmp_path):
    scene, hero = begin(write_grid(tmp_path, 40, objects=lambda x, y: (GUARD, BEAT) * (x == 1)))
    walk(hero, 1)
    guard = scene.actor("guard")
    walk(hero, 38)
    at = guard.rect
    scene.update(500)
    assert (guard.alive, guard.rect) == (True, at)
    guard.place(*hero.rect.moved(-30, 0).topleft)
    surface, view = pygame.Surface((160, 128)), tw.View(scene, follow=hero)
    view.draw(surface)
    assert surface.get_at(tuple(map(int, view.to_screen(guard.center))))[:3] == (255, 0, 0)
    guard.place(*at.topleft)
    walk(hero, -38)
    assert guard.rect != at
    assert scene.actor("guard") is guard


@pytest.mark.parametrize("seed", range(3))
def test_a_walk_with_unloading_and_saves_equals_one_without(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(spawner, "_RESTING_CELLS", 32)
    rng = random.Random(seed)
    kinds = [(SIGN, CHEST), (SIGN,), (), (COIN,), (GUARD, BEAT), None]
    plan = {(x, y): rng.choice(kinds[: 5 if y == 0 else 6]) for x in range(36) for y in range(2)}
    path, slot = write_grid(tmp_path, 36, 2, lambda *at: plan[at], seed % 2), tmp_path / "slot"
    (plain, _), (scene, _) = begin(path), begin(path)
    plain._rooms.spare, freed = 10**6, set()
    views = {}
    for each in (plain, scene) if seed == 2 else ():
        each.fog.add_eye(each.hero, 6)
    for turn in range(60):
        number = rng.getrandbits(32)
        seen = [act(each, random.Random(number), turn, views) for each in (plain, scene)]
        assert seen[0] == seen[1]
        freed |= {room.name for room in scene.world if room._freed_path}
        if rng.random() < 0.15:
            scene.save(slot)
            if rng.random() < 0.5:
                scene = begin(path)[0]
            else:
                act(scene, random.Random(~number), turn + 100, views)
            scene.restore(slot)
    assert freed
    assert not plain._rooms.unloaded
    assert contents(scene) == contents(plain)


def act(scene, rng, turn, views):
    """Do something at random, and return all that can then be seen."""
    hero, world, events = scene.hero, scene.world, []
    room = world[rng.choice(list(world.rooms))]
    match rng.choice("warp warp warp walk walk run dig loot add remove".split()):  # noqa: SIM905
        case "warp":
            scene.warp(hero, (4, 4), room=room.name)
        case "walk":
            events.append(hero.walk_to((rng.randrange(-12, 20), rng.randrange(8)), speed=900))
        case "run":
            events.append(len(hero.move(rng.randrange(-900, 900), rng.randrange(-30, 30))))
        case "dig":
            room.tilemap.layers["ground"][rng.randrange(4), 5] = room.tilemap.tilesets[0][1]
        case "loot":
            for each in room.tilemap.objects:
                each.properties.get("loot", {})["gold"] = turn
        case "add":
            tilemap = tw.TileMap(8, 8, tw.SquareGrid(16, 16))
            tiles = room.tilemap.tilesets[0]
            tilemap.add_tile_layer("ground")[turn % 4, 1] = tiles[1]
            world.add(tw.Room(f"new {turn}", tilemap, (turn * SIDE // 2 * 2, -SIDE)))
        case "remove" if room not in (hero.room, scene.room):
            world.remove(room)
    for _ in range(10):
        events += [(each.kind, each.name) for each in scene.update(50)]
    hero.stop()
    surface = pygame.Surface((300, 200))
    if scene not in views:
        views[scene] = tw.View(scene, follow=hero)
    if turn % 3 == 0:
        views[scene].draw(surface)
    near = sorted((each.name, each.rect) for each in scene.actors_in(hero.rect.grown(128, 128)))
    return events, near, scene.room.name, dict(scene.flags), pygame.image.tobytes(surface, "RGB")


def contents(scene):
    return [
        (
            room.name,
            [tile and tile.id for tile in map(ground.__getitem__, CELLS)],
            [(each.name, each.properties) for each in room.tilemap.objects],
        )
        for room in scene.world
        if (ground := room.tilemap.layers["ground"]) is not None
    ]


CELLS = [(x, y) for x in range(8) for y in range(8)]
