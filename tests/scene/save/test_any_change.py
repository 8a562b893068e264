"""Whatever a game has changed, a save gives an equal scene or is refused with nothing changed."""

import copy
import json
import pickle
import random
import shutil

import pytest

import tilewright as tw
from tests.autotile import making
from tests.places import ROOT
from tests.scene.runs import GAMES
from tests.scene.save.changes import Changer, first_difference, seen_scene
from tests.scene.tiled import thing, write_tmj

SEEDS = [
    *range(4),
    *(pytest.param(n, marks=pytest.mark.slow) for n in range(4, 12)),
]


def ldtk_game(folder):
    shutil.copytree(ROOT / "docs" / "files", folder, dirs_exist_ok=True)
    for picture in (ROOT / "src" / "tilewright" / "demo").glob("*.png"):
        shutil.copy(picture, folder)
    return folder / "castle.ldtk"


def chests_game(folder):
    loot = {
        "name": "loot",
        "type": "list",
        "value": [{"type": "string", "value": v} for v in ("key", "gem")],
    }
    things = [
        thing(1, "start", 16, 16, light=20),
        thing(2, "chest", 48, 16, fields={"properties": [loot]}),
        thing(3, "mimic", 64, 32, fields={"type": "npc", "gid": 3, "properties": [loot]}),
        thing(4, "lamp", 80, 16, light=40),
    ]
    walls = {
        "type": "tilelayer",
        "id": 4,
        "name": "collision",
        "width": 8,
        "height": 4,
        "data": [0] * 31 + [2],
    }
    group = {"type": "group", "id": 3, "name": "inside", "layers": [walls]}
    return write_tmj(
        folder / "chests.tmj", "..2...3. .#....4. ....23.. 7..6....", *things, layers=[group]
    )


WORLDS = {"walk": GAMES["walk"], "tiled": GAMES["tiled"], "numbers": GAMES["numbers"]}
WORLDS |= {"chests": chests_game, "ldtk": ldtk_game}
WORLDS |= {"auto-layers": making.auto_layer_game, "terrains": making.terrain_game}


def load(path):
    return tw.load_world(
        path, **{"rules": path.with_name("rules.toml")} if path.suffix == ".map" else {}
    )


def begin(world):
    scene = tw.Scene(world, strict=False)
    scene.spawn(size=(6, 6))
    return scene


def change(scene, folder, seed, count, refers_to_actors=True):
    other = tw.load(write_tmj(folder / "other.tmj", "."))
    other.tilesets[0].name = "carried"
    changer = Changer(scene, random.Random(seed), other)
    changer.count, changer.refers_to_actors = seed % 50, refers_to_actors
    return [changer.change() for _ in range(count)]


def save(scene, path):
    """Only a reference to a layer that the game has made and removed cannot come back."""
    try:
        scene.save(path)
    except TypeError as error:
        assert "in none of the scene's maps" in str(error)  # noqa: PT017
        pytest.skip("refused")


def assert_equal(scene, expected):
    if difference := first_difference(seen_scene(scene), expected):
        pytest.fail(difference)


def play_on(scene):
    events = []
    for _ in range(4):
        for actor in scene.actors:
            if actor.steered_by:
                actor.steer(tw.Controls.held("right"), 40)
        events += [(each.kind, each.name, each.spot.cell) for each in scene.update(40)]
    return events


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("world", WORLDS)
def test_a_save_gives_an_equal_scene(tmp_path, world, seed):
    """In a new run, in the running scene after more changes, and in a second scene on its maps."""
    path, slot = WORLDS[world](tmp_path), tmp_path / "slot.json"
    scene = begin(first := load(path))
    change(scene, tmp_path, seed, 45)
    save(scene, slot)
    expected = seen_scene(scene)
    events, later = play_on(scene), seen_scene(scene)

    def check(restored):
        restored.restore(slot)
        assert_equal(restored, expected)
        restored.save(tmp_path / "again.json")
        assert play_on(restored) == events
        assert_equal(restored, later)
        (third := begin(load(path))).restore(tmp_path / "again.json")
        assert_equal(third, expected)

    check(begin(load(path)))
    change(scene, tmp_path, seed + 1020, 25)
    check(scene)
    change(scene, tmp_path, seed + 2040, 15)
    check(tw.Scene(first, strict=False))


@pytest.mark.parametrize("seed", SEEDS[:2] + SEEDS[6:])
@pytest.mark.parametrize("world", WORLDS)
def test_a_second_scene_saves_what_the_first_changed_too(tmp_path, world, seed):
    path, slot = WORLDS[world](tmp_path), tmp_path / "slot.json"
    change(begin(shared := load(path)), tmp_path, seed, 30, refers_to_actors=False)
    second = tw.Scene(shared, strict=False)
    change(second, tmp_path, seed + 30, 10)
    save(second, slot)
    (fresh := tw.Scene(load(path), strict=False)).restore(slot)
    assert_equal(fresh, seen_scene(second))


@pytest.mark.parametrize("seed", SEEDS[:2] + SEEDS[6:])
@pytest.mark.parametrize("world", WORLDS)
def test_reset_equals_loading_again(tmp_path, world, seed):
    path = WORLDS[world](tmp_path)
    scene, fresh = begin(load(path)), begin(load(path))
    change(scene, tmp_path, seed, 45)
    scene.reset()
    scene.spawn(size=(6, 6))
    assert play_on(scene) == play_on(fresh)
    assert_equal(scene, seen_scene(fresh))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
@pytest.mark.parametrize("world", WORLDS)
def test_a_copy_of_a_used_world_runs_and_resets_by_itself(tmp_path, world, duplicate):
    path = WORLDS[world](tmp_path)
    scene = begin(load(path))
    scene.tilemap.layers.of(tw.TileLayer)[0][1, 1] = None
    play_on(scene)
    before, twin = seen_scene(scene), tw.Scene(duplicate(scene.world), strict=False)
    change(twin, tmp_path, 3, 20)
    twin.reset()
    assert_equal(twin, seen_scene(tw.Scene(load(path))))
    assert_equal(scene, before)


def damage(dice, value):
    """Change one place somewhere in some JSON."""
    places = []

    def walk(each):
        for key in each if isinstance(each, dict) else range(len(each)):
            places.append((each, key))
            if isinstance(each[key], dict | list):
                walk(each[key])

    walk(value)
    owner, key = dice.choice(places)
    other = dice.choice(places)
    if dice.random() < 0.2:
        del owner[key]
    else:
        odd = [None, -1, 1, 99, 2**40, 0.5, "", "0", "+1", [], {}, True, other[0][other[1]]]
        owner[key] = copy.deepcopy(dice.choice(odd))


@pytest.mark.parametrize("seed", SEEDS[:1] + SEEDS[9:])
@pytest.mark.parametrize("world", ["chests", "numbers", "walk"])
def test_a_damaged_save_applies_or_changes_nothing(tmp_path, world, seed):
    path, slot, dice = WORLDS[world](tmp_path), tmp_path / "slot.json", random.Random(seed)
    change(scene := begin(load(path)), tmp_path, seed, 40)
    save(scene, slot)
    text, scene, refused = slot.read_text(), begin(load(path)), 0
    before = seen_scene(scene)
    for _ in range(60):
        damage(dice, saved := json.loads(text))
        slot.write_text(json.dumps(saved))
        try:
            scene.restore(slot)
        except tw.MapError:
            refused += 1
            assert_equal(scene, before)
        else:
            scene.update(16)
            scene = begin(load(path))
    assert 15 < refused < 60
