import pygame
import pytest

from tilewright.cli.player.hud import HELP
from tilewright.cli.player.panels import Panels


@pytest.mark.parametrize(("width", "lifted"), [(640, True), (1280, False)])
def test_a_panel_keeps_off_the_help_in_a_narrow_window(width, lifted):
    panels, screen = Panels(), pygame.Surface((width, 360))
    keys = panels.draw(screen, HELP, "bottomright")
    (details,) = panels.draw(screen, ["cell (3, 4) of ground"], "bottomleft", above=keys)
    assert details.collidelist(keys) == -1
    assert (details.bottom < keys[0].top) == lifted
