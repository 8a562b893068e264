"""A shaft is dug, roofed over and saved, left far behind, and found again."""

import pygame

from tests.examples.playing import hold, play, until
from tests.places import ROOT

DIG = ROOT / "examples" / "dig.py"


def test_the_endless_world_is_short_and_can_be_dug_and_built_in(tmp_path, monkeypatch):
    mouse = {"at": (0, 0), "buttons": (False, False, False)}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: mouse["at"])
    monkeypatch.setattr(pygame.mouse, "get_pressed", lambda: mouse["buttons"])

    def click(game, cell, button):
        mouse["at"] = game.view.to_screen(game.ground.center_of(cell))
        mouse["buttons"] = button == "dig", False, button == "build"
        yield ""
        mouse["buttons"] = False, False, False
        yield from hold("", 20)

    def plan(game):
        hero, ground, flags = game.hero, game.ground, game.scene.flags
        yield from until(game, "", lambda: hero.on_ground)
        for y in range(4):
            yield from click(game, (0, y), "dig")
        assert (hero.rect.bottom, flags["blocks"]) == (4 * 16, 4)
        yield from click(game, (0, 3), "build")
        assert ground[0, 3] is None, "the hero is there"
        yield from click(game, (0, 1), "build")
        yield from hold("jump", 15)
        assert hero.rect.top >= 2 * 16, "the roof holds"
        yield "save"
        game.scene.teleport(hero, (-16_000_000, -11 * 16))
        yield from until(game, "", lambda: hero.on_ground)
        yield from until(
            game,
            lambda: "right" + " jump" * (len(game.history) % 30 < 20),
            lambda: hero.cell[0] > -999_940,
        )
        yield "load"
        assert (hero.cell[0], flags["blocks"], ground[0, 1], ground[0, 2]) == (
            0,
            3,
            game.planks,
            None,
        )
        assert game.SAVE.stat().st_size < 10_000

    assert len(DIG.read_text().splitlines()) <= 80
    play(DIG, plan)
