import pygame
import pytest

import tilewright as tw
from tests.formats.ldtk import building as ldtk
from tests.scene.making import named, play, row, start, walk
from tests.scene.tiled import line, thing, write_tmj, write_world

TWO = {"a": {"map": "..... ..@.. .....", "east": "b"}, "b": {"map": "..... " * 3, "west": "a"}}


def test_walking_through_an_exit_keeps_the_other_coordinate(tmp_path):
    scene, hero = play(tmp_path, TWO, movement="walk")
    hero.move(100, 0)
    assert named(scene.update(16), "room") == ["b"]
    assert hero.rect.moved(-scene.room.rect.x, -scene.room.rect.y).topleft == (0, 8)
    assert named(walk(hero, "- - left left"), "room") == ["a"]


def test_a_platformer_falls_into_the_room_below(tmp_path):
    rooms = {"a": {"map": "#@# #.#", "south": "b"}, "b": {"map": "#.# ###"}}
    _, hero = play(tmp_path, rooms, movement="platform")
    assert [event[:2] for event in walk(hero, "- " * 50)] == [("room", "b")]
    assert hero.on_ground


def test_what_lies_inside_a_doorway_is_entered(tmp_path):
    rooms = TWO | {"b": {"map": "..... .o... .....", "west": "a"}}
    scene, hero = play(tmp_path, rooms, {"o": {"on_enter": "add gems; set_tile 1"}})
    walk(hero, "right right")
    assert scene.flags["gems"] == 1
    assert named(walk(hero, "left right"), "room") == ["a", "b"]
    assert (row(scene, 1), scene.flags["gems"]) == (".1...", 1)


def street(folder, count, *objects):
    """Rooms of 40 by 2 cells. Each but the first has the objects."""
    names = [f"r{n}.tmj" for n in range(count)]
    for n, name in enumerate(names):
        write_tmj(folder / name, ("." * 40 + " ") * 2, *objects if n else ())
    return write_world(folder / "m.world", 640, 32, *names)


def test_rooms_load_when_approached(tmp_path):
    scene, hero = start(street(tmp_path, 5))
    scene.update(16)
    assert [room.is_loaded for room in scene.world][2:] == [False] * 3
    assert hero.move(1280, 0) == []
    assert named(scene.update(16), "room") == ["r2"]


def test_a_broken_room_is_reported_when_reached_and_play_goes_on(tmp_path):
    scene, hero = start(street(tmp_path, 2, thing(1, "", 0, 0, on_use="bogus")))
    hero.move(700, 0)
    with pytest.raises(tw.MapError, match=r"r1\.tmj.*bogus"):
        scene.update(16)
    assert hero.move(-700, 0) == []
    assert named(scene.update(16), "room") == ["r1", "r0"]


def test_what_a_view_shows_does_not_change_the_run(tmp_path):
    guard = thing(1, "guard", 0, 16, fields={"gid": 3}, patrol="beat")
    path, places = street(tmp_path, 3, guard, line(2, "beat", [(8, 8), (600, 8)])), []
    for watched in (False, True):
        scene, hero = start(path)
        if watched:
            tw.View(scene).draw(pygame.Surface((1920, 32)))
            assert len(scene.actors) == 3
        for _ in range(100):
            hero.move(10, 0)
            scene.update(20)
        places.append([actor.rect.x for actor in scene.actors])
    assert places[0] == places[1]
    assert places[0][2] > 1280


def test_ldtk_neighbours_adjoin_and_depths_are_joined_by_warps(tmp_path):
    def level(name, x, depth, neighbours, *entities):
        links = [{"dir": way, "levelIid": f"iid-{other}"} for way, other in neighbours.items()]
        things = ldtk.layer("things", "Entities", entityInstances=list(entities))
        return ldtk.level(name, things, worldX=x, worldY=0, worldDepth=depth, __neighbours=links)

    back = ldtk.field("to", "EntityRef", {"levelIid": "iid-yard", "entityIid": "up"})
    up = ldtk.entity("Ladder", "up", ldtk.field("on_use", "String", "warp Hatch room=above"))
    down = ldtk.entity("Hatch", "down", back, ldtk.field("on_use", "String", "warp $to"))
    levels = level("gate", 0, 0, {"e": "yard"}), level("yard", 16, 0, {">": "loft"}, up)
    path = ldtk.save(tmp_path, *levels, level("loft", 16, 1, {"<": "yard"}, down))
    scene = tw.Scene(tw.load_world(path))
    hero = scene.spawn(at=(8, 12), size=(2, 2))
    hero.move(16, 0)
    assert named(walk(hero, "- use - use"), "room") == ["yard", "loft", "yard"]
    assert (hero.rect.midbottom, tw.check(path)) == ((24, 12), [])


@pytest.fixture
def town(tmp_path):
    (tmp_path / "town").mkdir()
    out = thing(1, "start", 16, 0, on_enter="warp door map=town/square.tmj")
    write_tmj(tmp_path / "inn.tmj", "...", out)
    door = thing(1, "door", 32, 0, on_enter="warp map=../inn.tmj")
    write_tmj(tmp_path / "town" / "square.tmj", "...", door, thing(2, "start", 0, 0))
    write_tmj(tmp_path / "town" / "lane.tmj", "...")
    return write_world(tmp_path / "town" / "m.world", 48, 16, "square.tmj", "lane.tmj")


def test_a_door_leads_to_another_file_and_back_to_the_same_room(town):
    scene, hero = start(town)
    square = scene.room
    hero.move(30, 0)
    assert (named(scene.update(16), "room"), hero.rect.midbottom) == (["inn"], (24, 16))
    assert scene.update(16) == []
    hero.move(16, 0)
    hero.move(-16, 0)
    scene.update(16)
    assert (scene.room, hero.rect.midbottom) == (square, (40, 16))


def test_doors_are_confined_to_the_root(town):
    assert "outside the root" in str(*tw.check(town, root=town.parent))
    world = tw.load_world(town, root=town.parent)
    with pytest.raises(tw.MapError, match=r"object 'door'.*outside the root"):
        tw.Scene(world)
    scene = tw.Scene(world, strict=False)
    hero = scene.spawn(size=(8, 8))
    with pytest.raises(tw.MapError, match="outside the root"):
        scene.warp(hero, map="../inn.tmj")
    hero.move(30, 0)
    scene.update(16)
    assert scene.room.name == "square"


def test_a_warp_with_no_place_finds_open_ground(tmp_path):
    scene, hero = play(tmp_path, TWO | {"b": {"map": "##### ####. #####"}})
    scene.warp(hero, room="b")
    assert (scene.room.name, hero.cell) == ("b", (4, 1))


@pytest.mark.parametrize(
    ("transition", "shares"),
    [("flick", [0, 1, 1, 1]), ("slide", [0, 0, 0.5, 1]), ("seamless", [0.25, 0.75, 0.75, 0.75])],
)
def test_how_the_view_changes_room(tmp_path, transition, shares):
    """By the share of the picture that the red room takes."""
    write_tmj(tmp_path / "grey.tmj", "....", transition=transition)
    write_tmj(tmp_path / "red.tmj", "2222", transition=transition)
    scene = tw.Scene(
        tw.load_world(write_world(tmp_path / "w.world", 64, 16, "grey.tmj", "red.tmj"))
    )
    hero = scene.spawn(at=(48, 8), size=(2, 2))
    view, surface, seen = tw.View(scene, follow=hero), pygame.Surface((64, 16), depth=32), []
    for dx, ms in [(0, 0), (32, 0), (0, 200), (0, 200)]:
        hero.move(dx, 0)
        scene.update(ms)
        view.draw(surface)
        seen.append((pygame.surfarray.array3d(surface) == (255, 0, 0)).all(axis=2).mean())
    assert seen == shares
