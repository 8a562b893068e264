"""What a game keeps on its actors: instances of its classes, child actors and controllers."""

import dataclasses
import datetime
import random
from types import SimpleNamespace

import pygame
import pytest

import tilewright as tw
from tests.places import ROOT

MAP = ROOT / "src" / "tilewright" / "demo" / "harbour.tmx"


class Bag:
    def __init__(self):
        self.items = []


class Dash:
    def __init__(self):
        self.base = tw.Platformer()

    def step(self, actor, controls, ms):
        return self.base.step(actor, controls, ms)


class Tower(tw.Actor):
    def __init__(self):
        self.gun, self.flag = (self.scene.spawn(pygame.Surface((n, n))) for n in (4, 6))


@dataclasses.dataclass
class Stats:
    level: int = 1


def new_game():
    scene = tw.Scene(tw.load(MAP))
    hero = scene.spawn(size=(8, 8))
    hero.bag, hero.dice, hero.quest = Bag(), random.Random(1), SimpleNamespace(stage=0)
    hero.frames, hero.controller = {"walk": ([pygame.Surface((1, 1))], 100)}, Dash()
    scene.update(16)
    return scene, hero


def next_day(scene, path):
    scene.save(path / "slot")
    scene, hero = new_game()
    scene.restore(path / "slot")
    return scene, hero


def test_instances_come_back_and_whatever_holds_one_still_does(tmp_path):
    scene, hero = new_game()
    hero.bag.items.append("key")
    hero.quest.stage, hero.met = 2, datetime.date(2001, 2, 3)
    hero.controller.base.jump_height, _ = 80, hero.dice.random()
    scene.save(tmp_path / "slot")
    later, twin = new_game()
    bag = twin.bag
    later.restore(tmp_path / "slot")
    assert (twin.bag, bag.items, twin.quest.stage, twin.met) == (bag, ["key"], 2, hero.met)
    assert (twin.dice.random(), twin.controller.base.jump_height) == (hero.dice.random(), 80)
    assert isinstance(twin.frames["walk"][0][0], pygame.Surface)


def test_an_instance_on_an_objects_actor_is_saved_when_only_its_insides_change(tmp_path):
    def start():
        tilemap = tw.load(MAP)
        tilemap.layers.add(layer := tw.ObjectLayer("folk"))
        layer.add(tw.MapObject("elf", 8, 8, 8, 8, class_name="elf"))
        return tw.Scene(tilemap, actors={"elf": lambda elf: elf.properties.update(bag=Bag())})

    scene = start()
    scene.actor("elf").properties["bag"].items.append("bow")
    scene.save(tmp_path / "slot")
    (scene := start()).restore(tmp_path / "slot")
    assert scene.actor("elf").properties["bag"].items == ["bow"]


def test_data_that_was_put_among_pictures_is_refused_unless_its_name_is_private(tmp_path):
    scene, hero = new_game()
    hero.loot = [{"count": 3, "icon": pygame.Surface((1, 1))}]
    with pytest.raises(TypeError, match=r"loot\[0\]\['icon'\] is a Surface"):
        scene.save(tmp_path / "slot")
    hero._loot = vars(hero).pop("loot")
    assert not hasattr(next_day(scene, tmp_path)[1], "_loot")


def test_a_dataclass_may_gain_a_field(tmp_path, monkeypatch):
    scene, hero = new_game()
    hero.stats = Stats(5)
    scene.save(tmp_path / "slot")
    fields = [("level", int), ("spells", list, dataclasses.field(default_factory=list))]
    grown = dataclasses.make_dataclass("Stats", fields)
    grown.__module__ = __name__
    monkeypatch.setitem(globals(), "Stats", grown)
    scene.restore(tmp_path / "slot")
    assert hero.stats == grown(5, [])


def test_what_a_constructor_spawns_is_not_doubled_and_stays_gone_if_removed(tmp_path):
    scene, _ = new_game()
    tower = scene.spawn(cls=Tower, name="tower")
    tower.gun.remove()
    tower.flag.place(30, 40)
    count = len(scene.actors)
    for _ in range(3):
        scene, _ = next_day(scene, tmp_path)
        tower = scene.actor("tower")
        assert (len(scene.actors), tower.gun.alive) == (count, False)
        assert (tower.flag.rect.topleft, tower.flag.image.get_width()) == ((30, 40), 6)


def test_a_restore_goes_back_to_the_controller_that_was_saved(tmp_path):
    scene, hero = new_game()
    hero.controller = slow = tw.Walker(40)
    scene.save(tmp_path / "slot")
    hero.controller = fast = tw.Walker(120)
    scene.restore(tmp_path / "slot")
    assert (hero.controller is slow, fast.speed) == (True, 120)
