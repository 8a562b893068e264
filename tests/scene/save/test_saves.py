import json
import random
import shutil

import pytest

import tilewright as tw
from tests.places import DATA
from tests.scene.making import named, play, row, start, walk, write_map
from tests.scene.runs import GAMES, act, begin, seen, state
from tests.scene.tiled import thing, write_tmj

MOVES = ["right"] * 4 + ["left", "up", "down", "right jump", "right down", "use", ""]
SEEDS = [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]


def script(dice):
    steps = []
    while len(steps) < 60:
        if dice.random() < 0.25:
            steps.append((dice.choice(["seek", "dash", "dash", "spawn"]), 16))
        steps += [(dice.choice(MOVES), dice.choice([16.7, 33, 90]))] * dice.randint(1, 6)
    return steps


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", GAMES)
def test_saving_at_any_step_and_going_on_equals_never_stopping(tmp_path, game, seed):
    """Each step is saved before or after its update."""
    path, dice = GAMES[game](tmp_path), random.Random(seed)
    halves = [(is_update, *step) for step in script(dice) for is_update in (False, True)]

    def go_on(scene, first):
        for is_update, keys, ms in halves[first:]:
            yield seen(scene, scene.update(ms)) if is_update else act(scene, keys, ms)

    expected, saver = list(go_on(begin(path), 0)), begin(path)
    for number, result in enumerate(go_on(saver, 0), 1):
        assert result == expected[number - 1]
        saver.save(tmp_path / f"{number}.json")
    for number in dice.sample(range(1, len(halves)), 6):
        for scene in (begin(path), saver):
            scene.restore(tmp_path / f"{number}.json")
            for result, wanted in zip(go_on(scene, number), expected[number:], strict=True):
                assert result == wanted, (number, scene is saver)


def test_a_new_scene_saves_almost_nothing(tmp_path):
    saved = state(tw.Scene(tw.load_world(GAMES["tiled"](tmp_path))), tmp_path)
    assert saved.keys() == {"kind", "format", "map", "time_ms", "room", "attributes"}


def test_the_games_own_changes_are_kept(tmp_path):
    path = write_tmj(tmp_path / "m.tmj", "...", thing(1, "sign", 0, 0, text="Hi"))
    scene, hero = start(path)
    tilemap, scene.ambient = scene.tilemap, (1, 2, 3)
    scene.data["bag"], hero.properties["health"] = ["rope", {"gold": 3}], 2
    tilemap.layers["ground"].opacity = 0.5
    tilemap.layers["ground"][2, 0] = flipped = tw.Tile(tilemap.tilesets[0], 3, flip_x=True)
    tilemap.object("sign").properties["text"] = "Bye"
    tilemap.layers["things"].add(tw.MapObject("bomb", 4, 5, tile=flipped))
    scene.save(tmp_path / "save.json")

    scene, hero = start(path)
    scene.restore(tmp_path / "save.json")
    tilemap, ground = scene.tilemap, scene.tilemap.layers["ground"]
    assert (scene.data, hero.properties) == ({"bag": ["rope", {"gold": 3}]}, {"health": 2})
    assert (ground.opacity, ground[2, 0].id, ground[2, 0].flip_x) == (0.5, 3, True)
    assert (tilemap.object("sign").properties["text"], scene.ambient) == ("Bye", (1, 2, 3))
    assert tilemap.object("bomb").tile == ground[2, 0]


def test_an_edit_to_a_room_not_yet_visited_is_kept(tmp_path):
    path = write_map(tmp_path / "m.toml", {"a": {"map": "@"}, "b": {"map": ".."}})
    scene, _ = start(path)
    scene.world["b"].tilemap.layers["map"][1, 0] = None
    scene.save(tmp_path / "save.json")
    scene, _ = start(path)
    scene.restore(tmp_path / "save.json")
    assert scene.world["b"].tilemap.layers["map"][1, 0] is None


def test_a_hero_that_was_removed_comes_back_as_the_same_actor(tmp_path):
    scene, hero = play(tmp_path, "@.")
    hero.image = picture = object()
    scene.save(tmp_path / "save.json")
    hero.image = scene.tilemap.tilesets[0][0]
    hero.remove()
    for _ in range(300):
        scene.spawn().remove()
    scene.restore(tmp_path / "save.json")
    assert (scene.actors, scene.hero, hero.image) == ([hero], hero, picture)


def test_what_cannot_be_saved_leaves_the_last_save(tmp_path):
    scene, _ = play(tmp_path, "@.")
    scene.save(save := tmp_path / "save.json")
    before = save.read_bytes()
    for value in (object(), [print], {"deep": {1: open}}):
        scene.data["odd"] = value
        with pytest.raises(TypeError, match=r"cannot be saved: scene.data\[.odd.\]"):
            scene.save(save)
    assert save.read_bytes() == before


@pytest.fixture
def saved(tmp_path):
    """A map's path and data, and a save in which a cell is set, a key gone and a chest open."""
    key = thing(1, "key", 16, 16, fields={"gid": 3}, on_enter="remove; set_tile 3 at=3,0")
    chest = thing(2, "chest", 16, 16, fields={"gid": 3, "type": "npc"}, on_enter="set_tile 7")
    path = write_tmj(tmp_path / "m.tmj", "....", key, chest, thing(3, "start", 0, 0))
    scene, hero = start(path)
    hero.move(16, 0)
    scene.update(16)
    scene.save(tmp_path / "save.json")
    return path, json.loads(path.read_text()), tmp_path / "save.json"


def test_a_save_outlives_cosmetic_edits(saved):
    path, data, save = saved
    ground, things = data["layers"]
    data["tilesets"] = [
        data["tilesets"][0] | {"name": "new"},
        data["tilesets"][0] | {"firstgid": 9},
    ]
    ground |= {"name": "floor", "data": [14, 9, 9, 9], "opacity": 0.5}
    data["layers"].insert(0, ground | {"id": 7, "name": "under"})
    key, chest, marker = things["objects"]
    things["objects"] = [thing(8, "vase", 0, 0), chest | {"gid": 11, "x": 32}, key, marker]
    path.write_text(json.dumps(data))

    scene, hero = start(path)
    scene.restore(save)
    floor, chest = scene.tilemap.layers["floor"], scene.actor("chest")
    assert [(floor[x, 0].tileset.name, floor[x, 0].id) for x in (0, 3)] == [
        ("sheet", 5),
        ("sheet", 3),
    ]
    assert [each.name for each in scene.tilemap.objects] == ["vase", "chest", "start"]
    assert (floor.opacity, chest.picture.id, chest.rect.x, hero.cell) == (0.5, 7, 32, (1, 0))


def test_a_text_maps_save_outlives_new_glyphs(tmp_path):
    scene, hero = play(tmp_path, "@o.", {"o": {"on_enter": "set_tile +"}, "+": {}})
    walk(hero, "right")
    scene.save(tmp_path / "save.json")
    scene, _ = play(tmp_path, "@on", {"n": {}, "+": {}, "o": {}})
    scene.restore(tmp_path / "save.json")
    assert row(scene) == ".+n"


def shrink(data):
    data["width"] = 3
    data["layers"][0] |= {"width": 3, "data": [1] * 3}


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (shrink, r"cell \(3, 0\) is outside layer ground"),
        (lambda data: data["layers"][0].update(name="other", id=9), "has no layer ground"),
        (lambda data: data["tilesets"][0].update(name="other"), "no tile 3 in a tileset 'sheet'"),
    ],
)
def test_a_save_that_cannot_apply_says_why_and_changes_nothing(saved, edit, cause):
    path, data, save = saved
    edit(data)
    data["layers"][1]["objects"][0]["properties"] = []
    path.write_text(json.dumps(data))
    scene, _ = start(path)
    scene.flags["mine"], scene.tilemap.layers[0][0, 0] = 1, None
    before = state(scene, path.parent)
    with pytest.raises(tw.MapError, match=rf"save\.json: the save no longer fits.*{cause}"):
        scene.restore(save)
    assert state(scene, path.parent) == before


def test_a_save_of_another_map_says_so(saved, tmp_path):
    with pytest.raises(tw.MapError, match=r"no room 'm' \(it was saved from 'm'\)"):
        play(tmp_path, "@.")[0].restore(saved[2])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format":2', '"format":3', "has format 3"),
        ("tilewright save", "recipe", "not a tilewright save"),
        ('"time_ms":16', '"time_ms":-1', "damaged.*time_ms"),
        (",8,8]", ",0,8]", "damaged: actor 'hero'.*box"),
        ("}\n", "", r"save\.json"),
    ],
)
def test_a_damaged_save_is_refused(saved, old, new, cause):
    path, _, save = saved
    save.write_text(save.read_text().replace(old, new))
    with pytest.raises(tw.MapError, match=cause):
        start(path)[0].restore(save)


def test_a_save_of_format_1_still_opens(tmp_path):
    """Never write these two files again: players have saves like this one."""
    shutil.copytree(DATA / "saves", tmp_path, dirs_exist_ok=True)
    scene, hero = start(tmp_path / "keep.toml", (6, 6))
    scene.restore(tmp_path / "format-1.json")
    assert (scene.room.name, hero.rect, scene.time_ms) == ("yard", (99, 26, 6, 6), 2260)
    assert (scene.flags, scene.data) == ({"gems": 2, "lamp": True}, {"bag": ["rope"]})
    assert ([each.rect for each in scene.actors if each.name == "guard"], row(scene, 3)) == (
        [(109, 24, 8, 8)],
        "..2..s...#",
    )
    assert "gate" not in [each.name for each in scene.world["hall"].tilemap.objects]
    assert named(scene.update(300), "animation") == ["pop"]
