"""The player on a page that `tilewright web` made of a bare map."""

import asyncio
from pathlib import Path

import pygame

from tilewright import Movement, Size, read_controls
from tilewright.cli.map_options import MapOptions
from tilewright.cli.player.game import Game, Options
from tilewright.cli.player.window import Window


class _PageWindow(Window):
    """The window on a page. It takes no corrections, as there are no files to keep them in."""

    def _corrects(self, event: pygame.Event) -> bool:
        return False

    def fill(self, size: Size) -> None:
        if size != self.screen.get_size():
            self.screen = self._open(size)

    def hide_panels(self) -> None:
        self._hud.shown = False


async def play(
    map: str,
    *,
    zoom: float | None = None,
    movement: Movement | None = None,
    at: str | None = None,
    picture: str | None = None,
    level: str | None = None,
    project: str | None = None,
    rules: str | None = None,
    no_rules: bool = False,
    sheet: str | None = None,
    tile_size: str | None = None,
) -> None:
    """Play a map on the page. It awaits, for browsers that cannot suspend a plain loop."""
    loading = MapOptions(
        level=level,
        project=_path(project),
        rules=_path(rules),
        no_rules=no_rules,
        sheet=_path(sheet),
        tile_size=tile_size,
    )
    pygame.display.init()
    game, clock = Game(Options(Path(map), loading, movement, at, _path(picture))), pygame.Clock()
    title, window = pygame.display.get_caption(), _PageWindow(game, _page_size(), zoom)
    pygame.display.set_caption(*title)
    window.hide_panels()
    while True:  # Escape leaves full screen, and only closing the tab ends it.
        ms = clock.tick(60)
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            window.handle(event)
        window.fill(_page_size())
        window.advance(read_controls(), ms)
        pygame.display.flip()
        await asyncio.sleep(0)


def _page_size() -> Size:
    return pygame.display.get_desktop_sizes()[0]


def _path(name: str | None) -> Path | None:
    return Path(name) if name else None
