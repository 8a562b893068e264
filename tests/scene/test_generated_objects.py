"""The objects that an endless map's `fill` adds."""

import gc
import json
import random
import weakref
from collections import Counter

import pygame
import pytest

import tilewright as tw
from tests.autotile.making import sheet
from tests.places import DATA
from tilewright.model import conventions


def begin():
    land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
    floor, things = land.add_tile_layer("floor"), land.layers.add(tw.ObjectLayer("things"))

    def fill(area):
        for _ in range(2):
            things.add(tw.MapObject(x=area.x * 16, y=area.y * 16, class_name="chest"))

    land.generate(fill)
    return tw.Scene(land, actors={"chest": lambda chest: None}), floor


def test_a_new_chunk_looks_only_at_its_own_objects(monkeypatch):
    (scene, floor), asked = begin(), []
    floor.read((0, 0, 640, 32))
    count, normalize = len(scene.actors), conventions.normalize
    monkeypatch.setattr(conventions, "normalize", lambda x: asked.append(x) or normalize(x))
    assert floor[5000, 0] is None
    assert len(scene.actors) == count + 2
    assert len(asked) < 10


def test_namesakes_keep_their_own_state_whatever_was_visited_first(tmp_path):
    (scene, floor), (later, other) = begin(), begin()
    floor.read((0, 0, 96, 32))
    for number, chest in enumerate(scene.actors):
        chest.gold = number
    scene.save(tmp_path / "slot")
    other.read((64, 0, 96, 32))
    later.restore(tmp_path / "slot")
    saved = sorted((each.gold, each.rect) for each in scene.actors)
    assert sorted((each.gold, each.rect) for each in later.actors if vars(each)) == saved
    later.update(16)
    counts = Counter(each.rect for each in later.actors)
    assert len(counts) > 4
    assert set(counts.values()) == {2}


class Brain:
    def __init__(self, actor):
        self.actor, self.fear, self.dice = actor, 0, random.Random(1)


class Wilds:
    """Along row 0 of chunks, each has a lit chest, a tree, and a bat that patrols its own line."""

    def __init__(self, seed=1, early=False):
        self.map = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
        self.sheet, self.seed, self.floor = sheet(), seed, self.map.add_tile_layer("floor")
        self.map.tilesets.add(self.sheet)
        self.things = self.map.layers.add(tw.ObjectLayer("things"))
        self.map.generate(self.fill)
        if early:
            self.floor.read((0, 0, 64, 1))
        self.scene = tw.Scene(self.map, actors={"chest": self.set_up})
        self.hero = self.scene.spawn(at=(8, 400), size=(4, 4))
        self.view, self.screen = tw.View(self.scene, follow=self.hero), pygame.Surface((64, 64))

    def fill(self, area):
        seed = self.seed or self.scene.data["seed"]
        dice, x = random.Random(f"{seed} {area.topleft}"), area.x * 16
        self.floor[area.x + dice.randrange(32), area.y + dice.randrange(32)] = self.sheet[1]
        if area.y == 0:
            loot = {"light": 20, "loot": [seed]}
            add, name = self.things.add, f"chest {area.x // 32}"
            add(tw.MapObject(name, x + 40, 40, 8, 8, class_name="chest", properties=loot))
            add(tw.MapObject(f"tree {area.x // 32}", x + 90, 90, tile=self.sheet[2]))
            add(tw.MapObject("way", x + 9, 9, shape="polyline", points=((0, 0), (490, 0))))
            add(tw.MapObject("bat", x + 9, 9, 4, 4, properties={"patrol": "way", "speed": 900}))

    def set_up(self, chest):
        chest.brain, chest.game = Brain(chest), self

    def walk(self, chunk):
        while (dx := min(max(chunk * 512 + 8 - self.hero.center[0], -256), 256)) != 0:
            self.hero.move(dx, 0)
            self.scene.update(16)
            self.view.draw(self.screen)

    def go_away(self):
        """Far enough, and for long enough, that all that can go has gone."""
        self.scene.teleport(self.hero, (8, 90_000))
        for _ in range(5):
            self.scene.update(16)
            self.view.draw(self.screen)
            self.map._generator._sweep()
            self.map._generator.objects.see_off()

    def come_back(self):
        self.scene.teleport(self.hero, (8, 400))
        self.floor.read((0, 0, 96, 1))

    def names(self, chunks=3):
        return sorted(e.name for e in self.things if e.name[0] in "ct" and 0 <= e.x < 512 * chunks)


def test_a_long_walk_keeps_and_saves_only_what_is_near(tmp_path):
    game = Wilds()
    game.walk(1)
    first = weakref.ref(game.scene.actor("chest 0"))
    game.walk(150)
    gc.collect()
    assert first() is None
    assert game.things.count < 4 * 80
    assert len(game.scene.actors) == game.things.count / 2 + 1 == 2 * len(game.scene.lights) + 1
    assert len(game.scene.hidden) == len(game.scene.actors) - 1
    assert sum(each.moving for each in game.scene.actors) < 9
    game.scene.save(tmp_path / "slot")
    assert "chest" not in str(json.loads((tmp_path / "slot").read_text())["actors"])


def test_moving_actors_bring_no_more_without_end():
    game = Wilds()
    for _ in range(100):
        for actor in game.scene.actors:
            actor.move(0, 0.01), actor.on_ground
        game.scene.update(100)
    assert 0 < game.things.count < 4 * 9


def test_patrols_follow_their_own_chunks_line():
    game = Wilds()
    game.floor.read((0, 0, 96, 1))
    bats = [each for each in game.scene.actors if each.name == "bat"]
    game.scene.update(100)
    assert sorted(each.center for each in bats) == [(x + 96, 9) for x in (0, 512, 1024)]


def test_objects_are_stacked_alike_in_any_order_of_visits():
    orders = []
    for columns in (0, 32, 64), (64, 0, 32):
        game = Wilds()
        game.things.add(tw.MapObject("own"))
        for x in columns:
            game.floor[x, 0]
        orders.append([(each.name, each.x) for each in game.things])
    assert orders[0] == orders[1]
    assert orders[0][-1] == ("own", 0)


def chest(game):
    return game.scene.actor("chest 1")


def tree(game):
    return game.map.object("tree 1")


TOUCHES = {
    "place": (lambda g: chest(g).place(3, 4), lambda g: chest(g).rect.topleft == (3, 4)),
    "attribute": (lambda g: setattr(chest(g), "hp", 2), lambda g: getattr(chest(g), "hp", 0) == 2),
    "instance": (lambda g: setattr(chest(g).brain, "fear", 2), lambda g: chest(g).brain.fear == 2),
    "dice": (
        lambda g: chest(g).brain.dice.seed(5),
        lambda g: chest(g).brain.dice.getstate() == random.Random(5).getstate(),
    ),
    "list": (
        lambda g: chest(g).source.properties["loot"].clear(),
        lambda g: not chest(g).source.properties["loot"],
    ),
    "actor removed": (
        lambda g: chest(g).remove(),
        lambda g: "chest 1" not in [each.name for each in g.scene.actors],
    ),
    "object removed": (lambda g: g.things.remove(tree(g)), lambda g: "tree 1" not in g.names()),
    "object moved": (lambda g: setattr(tree(g), "x", 7), lambda g: tree(g).x == 7),
    "object hidden": (lambda g: g.scene.hidden.add(tree(g)), lambda g: tree(g) in g.scene.hidden),
    "light": (
        lambda g: setattr(next(e for e in g.scene.lights if e.at is chest(g)), "radius", 3),
        lambda g: [e.radius for e in g.scene.lights if e.at is chest(g)] == [3],
    ),
    "light's attribute": (
        lambda g: setattr(next(e for e in g.scene.lights if e.at is chest(g)), "fuel", 3),
        lambda g: [vars(e).get("fuel") for e in g.scene.lights if e.at is chest(g)] == [3],
    ),
    "in data": (
        lambda g: g.scene.data.update(goal=chest(g)),
        lambda g: g.scene.data.get("goal") is chest(g),
    ),
}


@pytest.mark.parametrize("kind", TOUCHES)
def test_what_was_touched_outlives_its_chunk_and_is_saved(kind, tmp_path):
    (touch, is_touched), game = TOUCHES[kind], Wilds()
    game.come_back()
    game.scene.save(tmp_path / "before")
    assert not is_touched(game)
    touch(game)
    names = game.names()
    game.go_away()
    assert set(game.names()) <= {"chest 1", "tree 1"}
    assert len(game.names()) < 2
    game.scene.save(tmp_path / "after")
    for each, slot in (game, None), (Wilds(), "after"), (game, "before"), (game, "after"):
        if slot:
            each.scene.restore(tmp_path / slot)
        each.come_back()
        assert is_touched(each) == (slot != "before")
        assert slot == "before" or each.names() == names


HOLDS = {
    "actor": chest,
    "object": tree,
    "properties": lambda game: chest(game).properties,
    "a list in them": lambda game: chest(game).properties["loot"],
    "a list of its object's": lambda game: chest(game).source.properties["loot"],
    "part of an instance": lambda game: chest(game).brain.dice,
    "instance": lambda game: chest(game).brain,
    "light": lambda game: next(each for each in game.scene.lights if each.at is chest(game)),
    "weak key": lambda game: weakref.WeakKeyDictionary({chest(game): 1}),
    "crowd": lambda game: game.scene.crowd([chest(game)]),
}


@pytest.mark.parametrize("kind", HOLDS)
def test_what_is_held_stays_until_it_is_let_go(kind):
    game = Wilds()
    game.come_back()
    held, name = [HOLDS[kind](game)], "tree 1" if kind == "object" else "chest 1"
    thing = weakref.ref(game.map.object(name))
    game.go_away()
    assert game.names() == [name]
    assert kind == "object" or game.scene.actors_in((552, 40, 8, 8)) == [chest(game)]
    assert len(game.scene.lights) == (kind != "object")
    game.come_back()
    assert game.map.object(name) is thing()
    assert game.names().count(name) == 1
    held.clear()
    game.go_away()
    assert game.names() == []


def test_an_edited_chunk_lets_its_objects_go_and_come_again():
    game = Wilds()
    game.come_back()
    game.floor[33, 3], names = game.sheet[3], game.names()
    game.go_away()
    assert game.names() == []
    game.come_back()
    assert (game.names(), game.floor[33, 3]) == (names, game.sheet[3])


def test_a_change_is_kept_on_a_map_with_no_scene():
    land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
    floor, things = land.add_tile_layer("floor"), land.layers.add(tw.ObjectLayer("things"))
    land.generate(lambda at: at.y or things.add(tw.MapObject(str(at.x // 2), at.x * 16)), chunk=64)
    floor.read((0, 0, 128, 1))
    things["32"].properties["seen"] = True
    assert not any(floor[64 * n, 900] for n in range(800))
    assert [(each.name, each.properties) for each in things] == [("32", {"seen": True})]


def test_a_save_is_refused_on_other_land_and_nothing_changes(tmp_path):
    game, other = Wilds(seed=1), Wilds(seed=2)
    game.scene.save(tmp_path / "slot")
    other.come_back()
    chest(other).hp, other.floor[3, 3], other.scene.data["day"] = 4, other.sheet[3], 2
    with pytest.raises(
        tw.MapError, match=r"other land: fill now makes other cells on layer 'floor'"
    ):
        other.scene.restore(tmp_path / "slot")
    assert (chest(other).hp, other.floor[3, 3]) == (4, other.sheet[3])
    assert other.scene.data == {"day": 2}


def test_a_seed_in_the_saves_data_brings_its_land_back(tmp_path):
    def begin(seed):
        game = Wilds(seed=5)
        game.scene.reset()
        game.seed, game.scene.data["seed"] = None, seed
        game.hero = game.scene.spawn(at=(8, 400), size=(4, 4))
        game.come_back()
        return game

    game, other = begin(1), begin(2)
    chest(game).hp, game.floor[3, 3] = 4, game.sheet[3]
    game.scene.save(tmp_path / "slot")
    chest(other).hp, other.floor[70, 3] = 9, other.sheet[3]
    text = (tmp_path / "slot").read_text()
    (tmp_path / "bad").write_text(text.replace('"attributes"', '"nonsense"'))
    with pytest.raises(tw.MapError, match="damaged"):
        other.scene.restore(tmp_path / "bad")
    other.come_back()
    assert (chest(other).hp, chest(other).properties["loot"], other.names()) == (
        9,
        [2],
        game.names(),
    )
    other.scene.restore(tmp_path / "slot")
    other.come_back()
    assert (other.floor.read((-64, -64, 192, 192)) == game.floor.read((-64, -64, 192, 192))).all()
    assert (chest(other).hp, other.names()) == (4, game.names())
    assert {each.properties["loot"][0] for each in other.scene.actors if each.class_name} == {1}


def test_an_update_may_add_layers_and_classes_but_not_move_what_is_there(tmp_path):
    class Richer(Wilds):
        def fill(self, area):
            self.things.add(tw.MapObject("", area.x * 16, area.y * 16, class_name=self.new_class))
            super().fill(area)

    game = Wilds()
    game.come_back()
    chest(game).hp = 4
    game.scene.save(tmp_path / "slot")
    Richer.new_class = "flower"
    (richer := Richer()).scene.restore(tmp_path / "slot")
    assert chest(richer).hp == 4
    Richer.new_class = "chest"
    with pytest.raises(tw.MapError, match="other objects of class 'chest'"):
        Richer().scene.restore(tmp_path / "slot")


def test_a_save_that_holds_generated_objects_whole_still_loads(tmp_path):
    game, slot = Wilds(early=True), DATA / "saves" / "generated-objects-whole.json"
    for _ in range(2):
        game.scene.restore(slot)
        game.floor.read((0, 0, 160, 1))
        assert game.names(5) == [
            *(f"chest {n}" for n in range(5)),
            *(f"tree {n}" for n in (0, 2, 3, 4)),
        ]
        assert (chest(game).hp, game.scene.actor("chest 2").hp) == (1, 2)
        game.scene.save(slot := tmp_path / "slot")
        game = Wilds(early=True)


def test_a_fill_that_does_not_repeat_itself_is_refused_at_the_save(tmp_path):
    game = Wilds()
    game.come_back()
    game.seed = 2
    with pytest.raises(TypeError, match="fill does not make the chunk at cell"):
        game.scene.save(tmp_path / "slot")


def seasonal():
    """A world whose `fill` reads a tile, a layer and a flag from the scene."""
    land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
    land.tilesets.add(tiles := sheet())
    floor = land.add_tile_layer("floor")

    def fill(area):
        is_snowy = scene.flags.get("snow") == area.x // 32
        scene.data["layer"][area.topleft] = tiles[3] if is_snowy else scene.data["grass"]

    land.generate(fill)
    scene = tw.Scene(land)
    scene.data.update(layer=floor, grass=tiles[1])
    scene.spawn(at=(40, 40), size=(4, 4))
    return scene, floor, tiles


def test_fill_is_checked_with_just_the_saves_data_and_flags(tmp_path):
    scene, floor, tiles = seasonal()
    scene.save(tmp_path / "slot")
    scene.flags["snow"], scene.data["grass"] = 0, tiles[2]
    scene.restore(tmp_path / "slot")
    assert (floor[0, 0], scene.flags) == (tiles[1], {})


@pytest.mark.parametrize("chunk", [20, 21])
def test_a_save_tries_every_chunk_that_its_restore_will(chunk, tmp_path):
    scene, floor, tiles = seasonal()
    for x in range(40):
        floor[x * 32, 9] = tiles[2]
    scene.flags["snow"] = chunk
    with pytest.raises(TypeError, match=rf"cell \({chunk * 32}, 0\)"):
        scene.save(tmp_path / "slot")


def test_a_generated_objects_sprite_leaves_with_it_unless_it_has_changed(tmp_path):
    class Sign:
        def __init__(self, thing):
            self.thing, self.picture, self.reads = thing, pygame.Surface((1, 1)), 0

    class Signposted(Wilds):
        def fill(self, area):
            if area.y == 0:
                thing = self.things.add(tw.MapObject(f"sign {area.x // 32}", area.x * 16, 0))
                thing.sign = Sign(thing)

    game, later = Signposted(), Signposted()
    game.come_back()
    game.things["sign 1"].sign.reads = 2
    game.go_away()
    assert [thing.name for thing in game.things] == ["sign 1"]
    game.scene.save(tmp_path / "slot")
    later.come_back()
    later.things["sign 2"].sign.reads = 5
    later.scene.restore(tmp_path / "slot")
    later.come_back()
    assert [later.things[f"sign {n}"].sign.reads for n in range(3)] == [0, 2, 0]


def order(game):
    game.come_back()
    return [each.name for each in game.things if each.name[0] == "t" and 0 <= each.x < 1536]


def by_adding(layer, thing):
    layer.add(thing)


def by_listing(layer, thing):
    layer.set_objects([*(each for each in layer if each is not thing), thing])


@pytest.mark.parametrize("bring_to_top", [by_adding, by_listing])
def test_an_object_that_was_brought_to_the_top_stays_there(bring_to_top, tmp_path):
    game = Wilds()
    game.come_back()
    game.scene.save(tmp_path / "before")
    bring_to_top(game.things, game.things["tree 0"])
    game.scene.save(tmp_path / "near")
    game.go_away()
    assert game.names() == ["tree 0"]
    game.scene.save(tmp_path / "far")
    assert order(game) == ["tree 1", "tree 2", "tree 0"]
    for slot in "near", "far":
        (later := Wilds()).scene.restore(tmp_path / slot)
        later.go_away()
        assert order(later) == ["tree 1", "tree 2", "tree 0"]
    game.scene.restore(tmp_path / "before")
    assert order(game) == ["tree 0", "tree 1", "tree 2"]
    game.go_away()
    assert game.names() == []


def test_so_does_one_that_was_on_top_already_when_later_chunks_come(tmp_path):
    (scene, floor), (later, other) = begin(), begin()
    floor[0, 0]
    (layer := scene.tilemap.layers["things"]).add(layer[-1])
    scene.save(tmp_path / "slot")
    later.restore(tmp_path / "slot")
    for each in floor, other:
        each[32, 0]
        assert [e.x for e in each.tilemap.objects if e.y == 0 <= e.x < 1024] == [0, 512, 512, 0]


class Hop:
    def __init__(self):
        self.stops = [1, 2]

    def step(self, actor, controls, ms):
        pass


def steered(controller):
    class Steered(Wilds):
        def set_up(self, chest):
            chest.controller = controller()

    game = Steered()
    game.come_back()
    return game


@pytest.mark.parametrize(
    ("kind", "part"),
    [
        (tw.Walker, lambda each: each),
        (Hop, lambda each: each),
        (Hop, lambda each: each.step),
        (Hop, lambda each: each.stops),
        (Hop, lambda each: weakref.WeakKeyDictionary({each: 1})),
    ],
)
def test_an_actor_whose_controller_is_held_stays_until_that_is_let_go(kind, part):
    game = steered(kind)
    held = [part(chest(game).controller)]
    game.go_away()
    assert game.names() == ["chest 1"]
    held.clear()
    game.go_away()
    assert game.names() == []


def test_a_controller_that_many_share_keeps_no_more_than_one_of_them():
    game = steered(lambda shared=Hop(): shared)  # noqa: B008
    game.go_away()
    assert sum(each.class_name == "chest" for each in game.scene.actors) <= 1
