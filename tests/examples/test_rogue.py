"""The roguelike is played down to its second level, with a save on the way."""

import numpy as np

import tilewright as tw
from tests.examples.playing import hold, play, until
from tests.places import ROOT

ROGUE = ROOT / "examples" / "rogue.py"
KEYS = {(1, 0): "right", (-1, 0): "left", (0, 1): "down", (0, -1): "up"}


def go_to(game, goal, done=None):
    def keys():
        if len(game.history) % 10:  # A tap for each step.
            return ""
        (x, y), (to_x, to_y) = game.scene.path(game.hero.cell, goal)[:2]
        return KEYS[to_x - x, to_y - y]

    yield from until(game, keys, done or (lambda: game.hero.cell == goal))


def plan(game):
    scene, fog, flags = game.scene, game.scene.fog, game.flags
    rats = [each for each in scene.actors if each.image == game.tiles[game.RAT]]
    stairs = next(cell for cell, tile in game.ground if tile.id == game.STAIRS)
    start = game.hero.cell
    assert (fog[start], fog[stairs]) == (tw.Visibility.VISIBLE, tw.Visibility.UNSEEN)
    assert [fog[rat] for rat in rats] == [tw.Visibility.UNSEEN] * 5

    yield from go_to(game, rats[0].cell, lambda: game.ground.colors)
    yield from hold("", 20)
    yield "save"
    seen, threatened = fog.read(), game.ground.colors.read()
    for gold in sorted(fog.landmarks, key=lambda each: len(scene.path(start, each.cell))):
        yield from go_to(game, gold.cell)
    assert flags["gold"] == 5
    assert not all(rat.alive for rat in rats)
    assert fog[start] == tw.Visibility.REMEMBERED
    yield from go_to(game, stairs, lambda: flags["depth"] == 2)
    assert tw.Visibility.REMEMBERED not in fog.read()

    yield from ("", "load", "")
    assert (flags["depth"], flags["gold"], len(fog.landmarks)) == (1, 0, 5)
    assert np.array_equal(fog.read(), seen)
    assert np.array_equal(game.ground.colors.read(), threatened)


def test_the_roguelike_is_short_and_can_be_played(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(ROGUE.read_text().splitlines()) <= 80
    play(ROGUE, plan)
