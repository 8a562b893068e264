import pygame
import pytest

import tilewright as tw
from tests.formats.ldtk import building as ldtk
from tests.motion import maps
from tests.scene.making import named, play, properties, walk, with_objects
from tests.scene.tiled import line, thing, write_tmj
from tilewright.model.objects import MapObject, ObjectLayer

FIELD = "........ " * 4


def scene_of(folder, *objects, rows=FIELD, actors=None, **more):
    return tw.Scene(tw.load(write_tmj(folder / "m.tmj", rows, *objects, **more)), actors=actors)


def centres(actor, steps, ms):
    return [(actor.scene.update(ms), actor.center)[1] for _ in range(steps)]


def test_objects_become_actors_by_class(tmp_path):
    made = []
    scene = scene_of(
        tmp_path,
        thing(1, "Ann", 16, 32, fields={"type": "NPC", "gid": 3}, facing="left", solid=True, age=9),
        thing(2, "bat", 48, 0, fields={"type": "Cave Bat"}),
        thing(3, "rock", 64, 0, fields={"type": "npc"}, actor=False),
        thing(4, "barrel", 80, 16, fields={"gid": 3}),
        actors={"cave_bat": made.append},
    )
    ann, bat = scene.actors
    assert made == [bat] == [scene.actor("bat")]
    assert (ann.rect, ann.facing, ann.solid) == ((16, 16, 16, 16), (-1, 0), True)
    assert (ann.picture.id, ann.properties["age"]) == (2, 9)
    assert scene.hidden == {ann.source, bat.source}
    with pytest.raises(KeyError, match="Ann"):
        scene.actor("rock")


def test_a_tiles_shapes_are_its_box(tmp_path):
    feet = {"id": 2, "objectgroup": {"objects": [thing(1, "", 2, 10, 8, 6)]}}
    npc = thing(1, "big", 16, 48, 32, 32, fields={"type": "npc", "gid": 3})
    actor = scene_of(tmp_path, npc, tiles=[feet]).actor("big")
    assert (actor.rect, actor.image_rect) == ((20, 36, 16, 12), (16, 16, 32, 32))
    assert actor.solid


@pytest.mark.parametrize(
    ("shape", "xs"), [("polyline", [8, 40, 40, 40, 8, 40]), ("polygon", [8, 40, 40, 8, 8, 40])]
)
def test_a_polyline_is_walked_there_and_back_and_a_polygon_round(tmp_path, shape, xs):
    corners = [(8, 8), (40, 8), (40, 40), (8, 40)][: 3 if shape == "polyline" else 4]
    guard = thing(1, "guard", 0, 0, patrol="beat", speed=32)
    actor = scene_of(tmp_path, guard, line(2, "beat", corners, shape)).actor("guard")
    seen = centres(actor, 510, 10)[::100]
    assert [x for x, _ in seen] == pytest.approx(xs, abs=1)


def test_a_patrol_is_used_where_it_now_is(tmp_path):
    guard = {"cell": [4, 0], "patrol": [[1, 0]], "speed": 24, "on_use": "say Halt"}
    _, hero = play(tmp_path, with_objects("@....", guard=guard))
    hero.facing = 1, 0
    assert named(walk(hero, "use -"), "say") == []
    assert named(walk(hero, "- " * 48 + "use"), "say") == ["Halt"]


def test_a_platform_carries_its_rider(tmp_path):
    lift = thing(1, "lift", 0, 48, 32, 4, fields={"type": "platform"}, patrol="rail", speed=20)
    scene = scene_of(tmp_path, lift, line(2, "rail", [(16, 50), (96, 50)]))
    hero = scene.spawn(at=(16, 48), size=(8, 8))
    walk(hero, "- " * 101)
    assert hero.rect.midbottom == (56, 48)


def test_a_patrol_that_names_nothing_is_reported_and_an_odd_one_ignored(tmp_path):
    with pytest.raises(tw.MapError, match=r"object 'guard'.*no object 'beat'"):
        scene_of(tmp_path, thing(1, "guard", 0, 0, patrol="beat"))
    with pytest.raises(tw.MapError, match="not an object or a list of points"):
        play(tmp_path, with_objects("@.", guard={"cell": [1, 0], "patrol": ["12", "34"]}))
    assert scene_of(tmp_path, thing(1, "guard", 0, 0, patrol=True)).actors == []


def test_ldtk_entities_patrol_their_points(tmp_path):
    points = ldtk.field("patrol", "Array<Point>", [{"cx": 3, "cy": 0}])
    icon = {"tilesetUid": 1, "x": 4, "y": 0, "w": 4, "h": 4}
    mob = ldtk.entity("Mob", "m", points, px=[2, 4], height=4, __tile=icon)
    level = ldtk.level("cave", ldtk.layer("things", "Entities", entityInstances=[mob]))
    mob = tw.Scene(tw.load(ldtk.save(tmp_path, level))).actor("Mob")
    assert (mob.class_name, mob.picture.id) == ("Mob", 1)
    assert [x for x, _ in centres(mob, 301, 10)[::150]] == pytest.approx([2, 14, 2], abs=1)


def test_poses_come_from_a_tileset(tmp_path):
    poses = {2: "idle", 3: "walk_right", 7: "walk_up"}
    tiles = [{"id": n, "type": "elf", "properties": properties(pose=p)} for n, p in poses.items()]
    scene = scene_of(tmp_path, tiles=tiles)
    elf = scene.spawn(scene.tilemap.tilesets[0][2], at=(64, 40))
    shown = [(elf.picture.id, elf.picture.flip_x)]
    for keys in ("right", "left", "up", "- " * 10):
        walk(elf, keys)
        shown.append((elf.picture.id, elf.picture.flip_x))
    assert shown == [(2, False), (3, False), (3, True), (7, False), (2, False)]


def test_poses_come_from_a_sheet(tmp_path):
    poses = tw.Poses.from_sheet(pygame.Surface((8, 8)), (4, 4), 100, walk=[1, 2], sleep=[3])
    scene = scene_of(tmp_path)
    hero = scene.spawn(poses, at=(64, 40))
    assert (hero.rect.size, hero.picture.get_offset()) == ((4, 4), (4, 0))
    walk(hero, "right", ms=100)
    assert hero.picture.get_offset() == (0, 4)
    hero.pose = "sleep"
    assert hero.picture.get_offset() == (4, 4)


def test_walking_to_a_cell_goes_round_a_new_wall(tmp_path):
    scene, hero = play(tmp_path, "@.... ....#", movement="walk")
    assert hero.walk_to((4, 0))
    scene.update(20)
    layer = scene.tilemap.layers["map"]
    layer[2, 0] = layer[4, 1]
    assert [event.kind for event in walk(hero, "- " * 100)] == ["arrived"]
    assert hero.cell == (4, 0)


def test_falling_out_is_reported_once(tmp_path):
    _, hero = play(tmp_path, "@. .#", movement="platform")
    assert [event.kind for event in walk(hero, "- " * 60)] == ["fell"]


def test_an_actor_spawned_on_upper_ground_is_on_the_upper_plane():
    assert maps.box_on(maps.scene_of("^S."), (0, 0)).plane == 1


def test_someone_spoken_to_turns_and_waits(tmp_path):
    talker = thing(1, "Ann", 32, 16, fields={"type": "npc"}, on_use="say You have {gems}.")
    scene = scene_of(tmp_path, talker)
    ann, hero = scene.actor("Ann"), scene.spawn(at=(24, 32), size=(8, 8))
    ann.patrol([(120, 24)], speed=20, repeat="once")
    scene.flags["gems"], hero.facing = 3, (1, 0)
    hero.use()
    assert [event.name for event in scene.update(0) if event.kind == "say"] == ["You have 3."]
    assert (centres(ann, 25, 100)[-1], ann.facing) == ((40, 24), (-1, 0))
    assert (centres(ann, 10, 100)[-1], ann.facing) == ((59, 24), (1, 0))


def test_the_hero_takes_up_the_starts_light(tmp_path):
    scene = scene_of(tmp_path, thing(1, "start", 16, 16, light=40))
    hero = scene.spawn(at="start", size=(8, 8))
    hero.move(30, 0)
    assert [light._position(scene._zone.collision) for light in scene.lights] == [hero.center]


def test_walkers_take_turns_by_name_not_by_age(tmp_path):
    """A restore makes actors in another order, and must not change who gets somewhere first."""
    ends = []
    for names in ("ab", "ba"):
        scene = scene_of(tmp_path)
        for name in names:
            walker = scene.spawn(
                at=({"a": 20, "b": 60}[name], 32), size=(8, 8), name=name, solid=True
            )
            walker.patrol([(80 - walker.center[0], 28)], speed=300)
        scene.update(100)
        ends.append([scene.actor(name).rect.x for name in "ab"])
    assert ends == [[46, 54]] * 2


def test_spawn_takes_an_object_as_it_takes_its_name():
    tilemap = maps.drawn("... ...")
    things = tilemap.layers.add(ObjectLayer("things", offset=(3, 0)))
    second = [things.add(MapObject("nest", x, 0, 16, 16)) for x in (0, 16)][1]
    assert tw.Scene(tilemap).spawn(None, second, (4, 4)).rect.midbottom == (27, 16)


def test_spawn_says_that_a_file_name_is_no_picture():
    with pytest.raises(TypeError, match=r"pygame\.image\.load"):
        tw.Scene(maps.drawn("...")).spawn("hero.png", size=(4, 4))
