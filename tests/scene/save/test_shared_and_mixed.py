"""Values that are held in two places, and instances that hold pictures beside their data."""

from dataclasses import dataclass, field

import pygame
import pytest

import tilewright as tw

TABLE = {"bat": 3}


class Animator:
    def __init__(self):
        self.frames = [(pygame.Surface((2, 2)), 100), (pygame.Surface((2, 2)), 120)]
        self.index, self.seen = 0, []


class Body(pygame.sprite.Sprite):
    def __init__(self):
        super().__init__()
        self.image, self.rect, self.hp = pygame.Surface((2, 2)), pygame.Rect(0, 0, 2, 2), 5


@dataclass
class Weapon:
    picture: object = field(default_factory=lambda: pygame.Surface((1, 1)))
    ammo: int = 6


class Brain:
    def __init__(self, scene):
        self.scene, self.mood = scene, "calm"


class Pet:
    fed = 0


class Flight:
    def __init__(self):
        self.anim = Animator()

    def step(self, actor, controls, ms):
        self.anim.index += 1


class Bat(tw.Actor):
    def __init__(self):
        self.wings, self.controller = Animator(), Flight()


class Game:
    def __init__(self):
        self.map = tw.TileMap(8, 8, tw.SquareGrid(8, 8))
        things = self.map.layers.add(tw.ObjectLayer("things"))
        for name in "abc":
            things.add(tw.MapObject(name, class_name="chest", properties={"items": ["key"]}))
        self.sign = things.add(tw.MapObject("sign", properties={"glow": Animator()}))
        self.scene, self.menu = tw.Scene(self.map, actors={"chest": self.set_up}), "closed"
        self.hero = hero = self.scene.spawn(at=(20, 20), size=(4, 4))
        hero.anims = {"idle": Animator(), "run": Animator()}
        hero.anim, hero.body, hero.weapon, hero.game = hero.anims["idle"], Body(), Weapon(), self
        hero.brain, hero.pet = Brain(self.scene), Pet()
        hero.controller, self.map.clouds = Flight(), Animator()
        self.sign.anims = [Animator(), Animator()]
        self.sign.anim, self.sign.game = self.sign.anims[0], self
        self.group = pygame.sprite.Group(hero.body)
        self.scene.update(16)

    def set_up(self, chest):
        chest.table, chest.opened_by = TABLE, []


def there_and_back(game, tmp_path):
    """The same game, and a new one, each restored from a save of it."""
    game.scene.save(tmp_path / "slot")
    for each in game, Game():
        each.scene.restore(tmp_path / "slot")
        yield each


def test_a_value_in_two_places_comes_back_as_one(tmp_path):
    game = Game()
    data, a, b = game.scene.data, game.scene.actor("a"), game.scene.actor("b")
    data["bag"] = game.hero.bag = game.hero.anim.seen = bag = [{"gems": 1}]
    data["nested"] = (1, {"first": bag[0]})
    data["open"], data["sheet"], data["pet"] = a.properties["items"], b.properties, game.hero.pet
    data["rules"], b.opened_by = TABLE, a.opened_by
    game.map.properties["visited"] = game.scene.flags["visited"] = {(1, 2)}
    for each in there_and_back(game, tmp_path):
        data, a, b = each.scene.data, each.scene.actor("a"), each.scene.actor("b")
        assert data["bag"] == [{"gems": 1}]
        assert data["bag"] is each.hero.bag is each.hero.anim.seen
        assert data["nested"][1]["first"] is data["bag"][0]
        assert data["open"] is a.properties["items"] is not b.properties["items"]
        assert data["sheet"] is b.properties
        assert data["pet"] is each.hero.pet
        assert data["rules"] is TABLE is a.table
        assert a.opened_by is b.opened_by is not each.scene.actor("c").opened_by
        assert each.map.properties["visited"] is each.scene.flags["visited"]


def test_two_values_that_became_one_after_the_save_are_two_again(tmp_path):
    game = Game()
    game.scene.save(tmp_path / "slot")
    assert '"shared"' not in (tmp_path / "slot").read_text()
    a, b = game.scene.actor("a"), game.scene.actor("b")
    b.opened_by = a.opened_by
    game.scene.restore(tmp_path / "slot")
    assert a.opened_by is not b.opened_by
    assert a.table is b.table is TABLE


def test_the_data_in_an_instance_with_pictures_is_put_back_in_place(tmp_path):
    game = Game()
    hero = game.hero
    hero.anim = hero.anims["run"]
    hero.anim.index, hero.body.hp, hero.body.rect.x, hero.weapon.ammo = 1, 2, 9, 0
    hero.brain.mood, game.menu = "cross", "saving"
    game.scene.save(tmp_path / "slot")
    hero.anim, hero.body.hp, hero.body.stunned, game.menu = hero.anims["idle"], 0, True, "loading"
    for each, menu in (game, "loading"), (Game(), "closed"):
        each.scene.restore(tmp_path / "slot")
        hero = each.hero
        assert hero.anim is hero.anims["run"]
        assert (hero.anim.index, hero.anims["idle"].index, hero.weapon.ammo) == (1, 0, 0)
        assert (hero.body.hp, hero.body.rect.x, hero.brain.mood) == (2, 9, "cross")
        assert hero.body.groups() == [each.group]
        assert hero.body.image.get_size() == hero.anim.frames[0][0].get_size() == (2, 2)
        assert not hasattr(hero.body, "stunned")
        assert each.menu == menu


@pytest.mark.parametrize("is_taken_off", [False, True])
def test_so_is_that_on_a_controller_a_map_or_an_object(is_taken_off, tmp_path):
    def animators(game):
        properties = game.sign.properties
        return game.hero.controller.anim, game.map.clouds, game.sign.anim, properties["glow"]

    game = Game()
    game.sign.anim = game.sign.anims[1]
    if is_taken_off:
        game.sign.layer.remove(game.sign)
    for number, each in enumerate(animators(game), 1):
        each.index = number
    game.scene.save(tmp_path / "slot")
    game.sign.anim, game.sign.anims[1].index, game.menu = game.sign.anims[0], 9, "loading"
    for each in game, Game():
        each.scene.restore(tmp_path / "slot")
        assert [anim.index for anim in animators(each)] == [1, 2, 3, 4]
        assert each.sign.anim is each.sign.anims[1]
    game.scene.reset()
    assert game.sign.anim is game.sign.anims[0]
    assert (game.sign.anims[1].index, game.map.clouds.index, game.menu) == (0, 0, "loading")


def test_an_actor_that_is_made_again_gets_the_data_of_what_its_class_gives_it(tmp_path):
    game = Game()
    bat = game.scene.spawn(at=(9, 9), size=(1, 1), name="bat", cls=Bat)
    bat.wings.index, bat.controller.anim.index = 1, 2
    for each in there_and_back(game, tmp_path):
        bat = each.scene.actor("bat")
        assert (bat.wings.index, bat.controller.anim.index) == (1, 2)


def spawn_a_bullet(game, **how):
    game.scene.spawn(at=(9, 9), size=(1, 1), **how).anim = Animator()


def add_a_thing(game):
    game.map.layers["things"].add(tw.MapObject("new")).anim = Animator()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda game: setattr(game.hero, "weapon", Weapon(ammo=1)), r"\.weapon holds data too"),
        (lambda game: setattr(game.hero, "shield", Animator()), r"\.shield holds data too"),
        (lambda game: game.hero.anim.frames.pop(), r"\.frames holds data too"),
        (spawn_a_bullet, r"\.anim holds data too"),
        (lambda game: spawn_a_bullet(game, name="boss"), r"\.anim holds data too"),
        (lambda game: spawn_a_bullet(game, cls=Bat), r"\.anim holds data too"),
        (lambda game: game.scene.spawn(at=(9, 9), controller=Flight()), r"controller\.anim holds"),
        (lambda game: setattr(game.hero.controller, "anim", Animator()), r"controller\.anim holds"),
        (lambda game: setattr(game.sign, "anim", Animator()), r"'sign'\.anim holds"),
        (add_a_thing, r"'new'\.anim holds"),
    ],
)
def test_data_that_could_not_be_put_back_is_refused(change, named, tmp_path):
    change(game := Game())
    with pytest.raises(TypeError, match=f"{named}.*underscore"):
        game.scene.save(tmp_path / "slot")


def test_an_underscore_has_an_instance_left_alone(tmp_path):
    game = Game()
    game.hero._shield = shield = Animator()
    game.scene.save(tmp_path / "slot")
    shield.index = 1
    game.scene.restore(tmp_path / "slot")
    assert (game.hero._shield, shield.index) == (shield, 1)
