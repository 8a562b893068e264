"""The horde closes in without going through a wall, bites, and is driven off."""

import numpy as np
import pygame

from tests.examples.playing import hold, play, until
from tests.places import ROOT

HORDE = ROOT / "examples" / "horde.py"


def test_the_horde_is_short_and_finds_the_hero():
    def near(game, pixels):
        return (np.hypot(*(game.horde.rects[:, :2] - game.hero.rect.topleft).T) < pixels).sum()

    def steps_away(game):
        return game.field.distances_from((game.horde.rects[:, :2] + (3, 2)) // 16)

    def plan(game):
        before = steps_away(game)
        assert (len(game.horde), near(game, 100)) == (5000, 0)
        yield from hold("left", 20)
        yield from until(game, "", lambda: game.scene.flags["bites"] > 50)
        assert np.isfinite(after := steps_away(game)).all()
        assert np.median(before - after) > 5
        assert all(each.fits(*each.rect.topleft) for each in game.horde.bodies)
        brightness = pygame.surfarray.array3d(game.screen).mean(axis=2)
        assert brightness[560:720, 280:440].mean() > 1.4 * brightness[:, :100].mean(), "night"

        assert near(game, 70) > 100
        yield "jump"
        assert near(game, 70) == 0

    assert len(HORDE.read_text().splitlines()) <= 60
    play(HORDE, plan)
