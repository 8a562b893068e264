"""How to finish each example, and what must be true on the way."""

from tests.examples.playing import hold, towards, until, use, walk


def readme(game):
    yield from hold("right down", 20)
    assert game.hero.rect.midbottom > (530, 234)
    yield from walk(game, "520,224")
    yield from hold("up", 60)
    assert game.hero.rect.top == 191, "the fence stops the hero"
    assert game.screen.get_at((480, 20)) != game.screen.get_at((480, 500))


def talk_to_the_keeper(game):
    hero, keeper, game.speaker = game.hero, game.scene.actor("keeper"), None

    def chase():
        return towards(hero, *keeper.rect.midbottom) + " use" * (len(game.history) % 2)

    yield from until(game, chase, lambda: game.speaker is keeper)
    yield ""


def adventure(game):
    scene, hero, flags = game.scene, game.hero, game.scene.flags
    yield from walk(game, "520,250")
    yield from talk_to_the_keeper(game)
    assert "Gull Rock" in game.said[-1]

    yield from walk(game, "580,272 680,272 696,220")
    yield from hold("up", 15)
    assert game.said[-1].startswith("Locked")
    assert hero.room.name == "harbour"

    yield from walk(game, "680,272 570,280 520,320 520,370 560,400 624,430")
    yield from walk(game, "624,556 696,584 696,668")
    yield from hold("down", 20)
    assert hero.rect.bottom == 672, "the sea stops the hero at the pier's end"
    yield from walk(game, "696,590 768,590")
    assert hero.plane == 0, "under the bridge"
    yield from walk(game, "838,590")
    assert flags["gems"] == 2

    yield from walk(game, "700,590 624,556 624,430 680,430 760,440 768,480 768,590")
    assert hero.plane == 1, "over the same spot"
    yield from hold("left", 30)
    assert hero.rect.left == 752, "the rope holds"
    yield from walk(game, "768,636 782,636")
    yield from use("right")
    assert flags["key"]
    assert scene.actor("sea chest").picture.class_name == "open_chest"

    yield from walk(game, "768,636 768,470 760,440 680,430 624,430 560,400 520,370")
    yield from walk(game, "520,320 570,280 680,272 696,220")
    assert hero.plane == 0
    yield from until(game, "up", lambda: hero.room.name == "cellar")
    wisps = {each.at: each.at.rect for each in scene.lights if each.shadows and each.at is not hero}
    yield from walk(game, "224,90 376,90 376,76 376,90 224,90 224,80")
    assert [wisp.rect != before for wisp, before in wisps.items()] == [True] * 3
    yield from use("up")
    assert flags["lens"]

    yield from until(game, "down", lambda: hero.room.name == "harbour")
    yield from walk(game, "680,272 580,272")
    yield from talk_to_the_keeper(game)
    assert flags["done"]

    yield from walk(game, "480,280 400,276 208,280 208,166 156,166 208,166 208,290")
    yield from walk(game, "134,290 136,404 124,408")
    assert flags["gems"] == 5


def rpg(game):
    yield from walk(game, "538,210")
    yield from use("up")
    assert game.speech.startswith("Gull Harbour")
    assert game.screen.get_at(game.box.midtop) == (0xE8, 0xB8, 0x78)
    yield "save"
    saved_at = game.hero.rect
    yield from walk(game, "520,216")
    yield from adventure(game)
    yield from hold("", 40)
    assert game.screen.get_at(game.box.midtop) != (0xE8, 0xB8, 0x78)
    yield "load"
    assert (game.hero.rect, dict(game.scene.flags)) == (saved_at, {})
    assert game.scene.actor("sea chest").picture.class_name == "chest"


def run_to(game, x, keys="right"):
    yield from until(game, keys, lambda: game.hero.rect.centerx >= x)


def leap(game, x):
    """Jump, steer to above `x`, and land."""
    hero = game.hero
    yield from hold("jump", 2)
    yield from until(
        game, lambda: "jump" + " right" * (hero.rect.centerx < x - 6), lambda: hero.on_ground
    )
    yield ""


def cliffs(game):
    scene, hero, gadgets = game.scene, game.hero, game.scene.tilemap.layers["gadgets"]
    yield from run_to(game, 236)
    assert hero.rect.bottom == 14 * 16, "up the slope"
    yield from run_to(game, 410)
    yield from leap(game, 458)
    assert hero.rect.bottom == 17 * 16
    yield from run_to(game, 470)
    yield from leap(game, 522)
    assert gadgets[28, 17].class_name != "crumbling"
    yield from run_to(game, 536)
    yield from leap(game, 590)

    yield from until(game, "right", lambda: hero.rect.bottom < 10 * 16)
    assert hero.rect.right <= 44 * 16, "thrown by the spring"
    yield from run_to(game, 884)
    ferry = scene.actor("ferry")
    yield from until(game, "", lambda: ferry.rect.left <= 57 * 16 + 2)
    yield from leap(game, 950)
    yield from until(game, "", lambda: ferry.rect.left >= 65 * 16 - 2)
    yield from leap(game, 1104)

    yield from run_to(game, 1304)
    yield from until(game, "up", lambda: hero.rect.bottom <= 8 * 16)
    yield from until(game, "right", lambda: scene.flags["won"])
    assert scene.flags["gems"] >= 12
    assert gadgets[28, 17].class_name == "crumbling", "it has come back"


def platformer(game):
    yield from run_to(game, 440)
    yield from until(game, "", lambda: game.hero.rect.centerx < 100)  # Into the sea, and back.
    yield from cliffs(game)
    assert "You made it" in game.score


def starter(game):
    flags = game.scene.flags
    yield from walk(game, "120,98")
    yield from use("up")
    assert "three gems" in game.message
    yield from walk(game, "184,106 184,156 360,156 360,124")
    yield from hold("up", 20)
    assert game.message == "The gate is locked."
    yield from walk(game, "360,156 130,156 130,218 88,218 130,218 130,156 360,156 360,76")
    yield from use("up")
    assert "hollows" in game.message
    yield from walk(game, "360,156 352,220 424,140 424,44 424,124 360,124 360,76")
    yield from use("up")
    assert (flags["gems"], flags["won"]) == (3, True)
