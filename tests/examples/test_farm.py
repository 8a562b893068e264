"""The farm is worked from bare grass to a harvest, saved and restored."""

import numpy as np

import tilewright as tw
from tests.examples.playing import hold, play, until, walk
from tests.places import ROOT

FARM = ROOT / "examples" / "farm.py"


def work(game, tool):
    yield from until(game, lambda: "jump" * (len(game.history) % 2), lambda: game.tool == tool)
    yield from ("", "use", "")


def plan(game):
    ground, crops, hero = game.ground, game.crops, game.hero
    first = tw.render(game.farm)
    yield "save"
    yield from walk(game, "168,124")
    yield from hold("right", 1)
    yield from work(game, "hoe")
    yield from work(game, "seeds")
    bed = game.cell
    assert (ground.terrain_at(bed), crops[bed].class_name) == ("soil", "seeds")
    yield from hold("", 200)
    assert crops[bed].class_name == "seeds", "there is no water near"

    yield from hold("down", 1)
    yield from work(game, "spade")
    pond = game.cell
    yield from hold("down", 30)
    assert hero.rect.bottom == pond[1] * 16, "the new water stops the hero"
    yield from until(game, "", lambda: "next" not in crops[bed].properties)
    yield "load"
    assert np.array_equal(tw.render(game.farm), first)

    for tool in "hammer", "hoe", "seeds":
        yield from hold("up" if tool == "hammer" else "left", 1)
        yield from work(game, tool)
    yield from hold("down", 1)
    yield from work(game, "spade")
    yield from until(game, "", lambda: "next" not in next(iter(crops))[1].properties)
    yield "save"
    ripe = tw.render(game.farm)
    yield from until(game, "left", lambda: game.scene.flags["pumpkins"])
    yield from work(game, "rake")
    assert crops.count == 0
    yield "load"
    assert np.array_equal(tw.render(game.farm), ripe)
    assert not np.array_equal(ripe, first)


def test_the_farm_is_short_and_can_be_worked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(FARM.read_text().splitlines()) <= 60
    assert tw.check(FARM.with_suffix("") / "farm.toml") == []
    play(FARM, plan)
