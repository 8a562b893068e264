"""Whatever happens to an event animation, it ends exactly once."""

import pytest

import tilewright as tw
from tests.scene.making import named, play, row, start, walk, write_map
from tests.scene.tiled import thing, write_tmj


def ended(events):
    return [event.spot.cell for event in events if event.kind == "animation"]


@pytest.mark.parametrize(("then", "after"), [("restore", "."), ("clear", " "), ("#", "#")])
def test_frames_then_an_ending(tmp_path, then, after):
    scene, _ = play(tmp_path, ".@")
    scene.animate("map", (0, 0), "pop", then)
    seen = [(row(scene)[0], named(scene.update(100), "animation")) for _ in range(4)]
    assert seen == [("1", []), ("2", []), ("3", ["pop"]), (after, [])]


def test_a_full_pool_ends_the_oldest(tmp_path):
    scene, _ = start(write_map(tmp_path / "m.toml", "...@"), max_animations=2)
    for x in range(3):
        scene.animate("map", (x, 0), "pop", "#")
    assert (row(scene), ended(scene.update(0))) == ("#11.", [(0, 0)])
    assert (ended(scene.update(300)), row(scene)) == ([(1, 0), (2, 0)], "###.")


def test_a_second_start_ends_the_first(tmp_path):
    scene, _ = play(tmp_path, ".@")
    scene.animate("map", (0, 0), "pop", "#")
    scene.update(150)
    scene.animate("map", (0, 0), "pop")
    assert (ended(scene.update(299)), row(scene)) == ([(0, 0)], "3.")
    assert (ended(scene.update(1)), row(scene)) == ([(0, 0)], "#.")


def test_a_long_frame_ends_them_in_order(tmp_path):
    animations = {"slow": {"frames": ["1"], "ms": 900}, "quick": {"frames": ["2"], "ms": 10}}
    scene, _ = play(tmp_path, "..@", animations=animations)
    scene.animate("map", (0, 0), "slow", "#")
    scene.animate("map", (1, 0), "quick", "#")
    assert (named(scene.update(1e9), "animation"), row(scene)) == (["quick", "slow"], "##.")


@pytest.mark.parametrize("in_bulk", [False, True])
def test_an_edit_ends_it_and_stays(tmp_path, in_bulk):
    scene, _ = play(tmp_path, "..#@")
    layer = scene.tilemap.layers["map"]
    for x in range(2):
        scene.animate(layer, (x, 0), "pop", "clear")
    if in_bulk:
        with layer.edit() as cells:
            cells[0, 0] = cells[0, 2]
    else:
        layer[0, 0] = layer[2, 0]
    assert ended(scene.update(0)) == [(0, 0)]
    assert (ended(scene.update(300)), row(scene)) == ([(1, 0)], "# #.")


def test_leaving_the_room_ends_it(tmp_path):
    rooms = {"a": {"map": "... .@. ...", "east": "b"}, "b": {"map": "... ... ..."}}
    scene, hero = play(tmp_path, rooms)
    first = scene.tilemap.layers["map"]
    scene.animate(first, (0, 0), "pop", "clear")
    assert ended(walk(hero, "right")) == [(0, 0)]
    assert (first[0, 0], len(scene._animations)) == (None, 0)


def test_a_cell_that_is_playing_sets_nothing_off_again(tmp_path):
    scene, hero = play(tmp_path, "@o.", {"o": {"on_enter": "animate pop; add gems"}})
    walk(hero, "right" + " -" * 30)
    assert (scene.flags["gems"], row(scene)) == (1, ".o.")


def test_bad_calls_say_what_is_wrong(tmp_path):
    scene, _ = play(tmp_path, ".@")
    for cell, name, cause in [
        ((0, 0), "pup", "no such animation"),
        ((0, 0), None, "has no animation"),
        ((5, 0), "pop", "outside"),
    ]:
        with pytest.raises(ValueError, match=cause):
            scene.animate("map", cell, name)
    assert len(scene._animations) == 0


@pytest.fixture(params=["object", "actor"])
def chest(request, tmp_path):
    """The scene, and a function that gives the tile shown."""
    words = {"on_use": "animate spark then=3", "actor": request.param == "actor"}
    chest = thing(1, "chest", 0, 16, fields={"gid": 3}, **words)
    lever = thing(2, "lever", 16, 0, on_use="set_tile 7 at=chest")
    scene = tw.Scene(tw.load(write_tmj(tmp_path / "m.tmj", "..", chest, lever)))
    scene.click((8, 8))
    scene.update(0)
    if request.param == "actor":
        return scene, lambda: scene.actor("chest").picture.id
    return scene, lambda: scene.tilemap.object("chest").tile.id


def test_objects_and_actors_play_too(chest):
    scene, shown = chest
    assert [(shown(), scene.update(100))[0] for _ in range(3)] == [5, 6, 3]


def test_an_edit_to_an_object_or_actor_stays(chest):
    scene, shown = chest
    scene.click((24, 8))
    events = scene.update(0) + scene.update(100) + scene.update(500)
    assert (named(events, "animation"), shown()) == (["spark"], 7)


def test_an_actor_keeps_its_poses(tmp_path):
    npc = thing(1, "npc", 0, 0, fields={"type": "npc"}, on_use="animate spark")
    scene = tw.Scene(tw.load(write_tmj(tmp_path / "m.tmj", "..", npc)))
    scene.actor("npc").image = poses = tw.Poses({"idle": scene.tilemap.tilesets[0][2]})
    scene.click((8, 8))
    scene.update(0)
    assert scene.actor("npc").picture.id == 5
    scene.update(200)
    assert scene.actor("npc").image is poses
