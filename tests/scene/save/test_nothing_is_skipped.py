"""Whatever a game keeps, and wherever: a change to it comes back, or `save` refuses it."""

import array
import collections
import contextlib
from decimal import Decimal

import numpy as np
import pygame
import pytest

import tilewright as tw
from tests.autotile.making import sheet
from tilewright.model.tiles import WangSet


class Counter:
    n = 0


class Animator(Counter):
    def __init__(self):
        self.picture, self.n = pygame.Surface((1, 1)), 0


class Timer(Animator):
    def __call__(self):
        pass


class Icon(pygame.Surface):
    def __init__(self):
        super().__init__((1, 1))
        self.n = 0


class Box(pygame.Rect):
    n = pygame.Rect.x


class Bag(dict):
    def __init__(self):
        self.n = 0


class Purse(Animator):
    def __init__(self):
        super().__init__()
        self.n = Decimal(0)


class Glide(Animator):
    def step(self, actor, controls, ms):
        pass


class Game:
    """`value` is put in a place before the scene is made, or else before its first update."""

    def __init__(self, place="", value=None, early=False):
        self.map, self.sheet, self.own = tw.TileMap(8, 8, tw.SquareGrid(16, 16)), sheet(), sheet()
        self.map.tilesets.add(self.sheet)
        self.sheet.info(3).shapes.append(tw.MapObject(width=3, height=3))
        self.sheet.wang_sets.append(WangSet("paths", "corner", [], {}, "", {}))
        self.numbers = self.map.layers.add(tw.DataLayer("numbers", np.zeros((8, 8), np.uint32)))
        self.world, self.light, self.place = tw.World.of(self.map), tw.Light((0, 0)), place
        if early:
            self.table["kept"] = value
        self.scene = tw.Scene(self.world)
        self.hero = self.scene.spawn(self.own[1], at=(20, 20), controller=Glide())
        self.scene.lights.append(self.light)
        if place and not early:
            self.table["kept"] = value
        self.scene.update(16)

    @property
    def table(self):
        owner = self.place.removesuffix(" properties")
        thing = {
            "tileset": lambda: self.sheet,
            "tile": lambda: self.sheet.info(1),
            "shape": lambda: self.sheet.info(3).shapes[0],
            "terrain": lambda: self.sheet.wang_sets[0],
            "number": lambda: self.numbers.meanings.info(1),
            "room": lambda: self.world.start,
            "controller": lambda: self.hero.controller,
        }.get(owner, lambda: getattr(self, owner))()
        return vars(thing) if owner == self.place else thing.properties


SET_UP = ["map", "tileset", "tile", "number", "world"]
PLACES = [
    *((f"{owner} properties", True) for owner in SET_UP),
    *((owner, early) for owner in (*SET_UP, "room") for early in (True, False)),
    ("hero", False),
    ("controller", False),
]


@pytest.mark.parametrize(("place", "early"), PLACES)
@pytest.mark.parametrize("kind", [Counter, Animator, Timer, Icon])
def test_an_instances_data_comes_back(kind, place, early, tmp_path):
    game = Game(place, kind(), early)
    game.table["kept"].n = 1
    game.scene.save(tmp_path / "slot")
    game.table["kept"].n = 2
    for each in game, Game(place, kind(), early):
        each.scene.restore(tmp_path / "slot")
        assert each.table["kept"].n == 1


@pytest.mark.parametrize("place", ["tile properties", "tileset", "world properties", "room"])
def test_a_new_game_has_an_instance_as_it_was_set_up(place):
    game = Game(place, animator := Animator(), early=True)
    animator.n = 1
    game.scene.reset()
    assert (game.table["kept"], animator.n) == (animator, 0)


@pytest.mark.parametrize("place", ["world", "room", "light", "tileset", "tile", "number"])
def test_an_attribute_is_saved_and_one_given_since_goes(place, tmp_path):
    game = Game(place, 0)
    game.table["kept"] = game.scene.data["also"] = [1]
    game.scene.save(tmp_path / "slot")
    game.table.update(kept=2, later=3)
    for each in game, Game(place, 0):
        each.scene.restore(tmp_path / "slot")
        assert each.table["kept"] == [1]
        assert each.table["kept"] is each.scene.data["also"]
        assert "later" not in each.table


def test_a_save_that_knew_no_attributes_of_rooms_leaves_them(tmp_path):
    Game().scene.save(slot := tmp_path / "slot")
    slot.write_text(slot.read_text().replace(',"attributes":[]', ""))
    (game := Game("room", 7)).scene.restore(slot)
    assert game.world.start.kept == 7


@pytest.mark.parametrize(
    "place", ["light", "own", "shape", "shape properties", "terrain properties"]
)
def test_an_instance_with_pictures_is_refused_where_none_is_set_up(place, tmp_path):
    with pytest.raises(TypeError, match="kept"):
        Game(place, Animator(), early=True).scene.save(tmp_path / "slot")


def first_of(items):
    return next(iter(items))


@pytest.mark.parametrize(
    "place", ["map properties", "map", "tile properties", "hero", "controller"]
)
@pytest.mark.parametrize(
    ("make", "counter_in"),
    [
        (lambda: {Counter()}, first_of),
        (lambda: {Animator()}, first_of),
        (lambda: {Counter(): 1}, first_of),
        (lambda: {Animator(): 1}, first_of),
        (lambda: collections.UserList([Counter()]), first_of),
        (lambda: Box(0, 0, 1, 1), None),
        (Bag, None),
        (Purse, None),
    ],
)
def test_any_other_value_is_saved_unchanged_and_no_change_is_lost(
    make, counter_in, place, tmp_path
):
    game, later = (Game(place, make(), early="properties" in place) for _ in range(2))
    counter_in = counter_in or (lambda value: value)
    game.scene.save(tmp_path / "slot")
    counter_in(game.table["kept"]).n += 1
    with contextlib.suppress(TypeError):
        game.scene.save(tmp_path / "changed")
    if (tmp_path / "changed").exists():
        later.scene.restore(tmp_path / "changed")
        assert counter_in(later.table["kept"]).n == 1


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937, np.random.Philox])
def test_numpys_generators_and_pythons_arrays_are_data(bits, tmp_path):
    def begin():
        return Game("hero", (np.random.Generator(bits(1)), array.array("h", [0])))

    game, later = begin(), begin()
    game.hero.kept[0].random()
    game.hero.kept[1].append(5)
    game.scene.save(tmp_path / "slot")
    later.scene.restore(tmp_path / "slot")
    assert later.hero.kept[0].random() == game.hero.kept[0].random()
    assert later.hero.kept[1] == array.array("h", [0, 5])


@pytest.mark.parametrize("value", [Decimal(3), {"icon": pygame.Surface((1, 1)), "damage": 3}])
def test_what_is_given_to_an_actor_spawned_during_play_is_refused_if_not_data(value, tmp_path):
    game = Game()
    game.scene.spawn(at=(9, 9), size=(1, 1)).stats = value
    with pytest.raises(TypeError, match=r"\.stats holds data"):
        game.scene.save(tmp_path / "slot")


def test_a_controller_that_a_new_run_would_lack_is_refused(tmp_path):
    class Local:
        step = Glide.step

    game = Game()
    game.hero.controller = Glide()
    game.scene.save(tmp_path / "slot")
    other = game.scene.spawn(at=(9, 9), size=(1, 1))
    for controller, cause in (Glide(), "holds 'picture'"), (Local(), "is local"):
        other.controller = controller
        with pytest.raises(TypeError, match=cause):
            game.scene.save(tmp_path / "slot")


def test_a_built_in_controller_with_a_sound_on_it_is_made_again(tmp_path):
    game, later = Game(), Game()
    game.hero.controller = tw.Walker(33)
    game.hero.controller.on_step = print
    game.scene.save(tmp_path / "slot")
    later.scene.restore(tmp_path / "slot")
    assert later.hero.controller.speed == 33


def test_numpys_numbers_keep_their_types_so_that_arithmetic_goes_on_alike(tmp_path):
    game, later = Game(), Game()
    numbers = [np.float32(0.1), np.float64("inf"), np.uint8(250), np.uint64(2**64 - 1), np.True_]
    game.hero.kept, game.hero.controller = numbers, tw.Stepper(np.float32(50))
    game.hero.steer(tw.Controls.held("right"), 16)
    game.scene.save(tmp_path / "slot")
    later.scene.restore(tmp_path / "slot")
    assert [(type(n), n) for n in later.hero.kept] == [(type(n), n) for n in numbers]
    assert vars(later.hero.controller) == vars(game.hero.controller)


def test_data_beside_a_thing_of_another_scene_is_refused(tmp_path):
    game, stranger = Game(), Game().hero
    game.hero.rival = stranger
    game.scene.save(tmp_path / "slot")
    game.hero.memory = {"gold": 5, "rival": stranger}
    with pytest.raises(TypeError, match=r"memory\['rival'\] is an actor of another scene"):
        game.scene.save(tmp_path / "slot")
