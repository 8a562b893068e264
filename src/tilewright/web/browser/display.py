"""`pygame.display` on a page, which scales the picture and goes full screen by itself."""

import pygame
from pygame.typing import Point

from tilewright.web.browser.waiting import Waiter

_THE_PAGES_JOB = pygame.FULLSCREEN | pygame.RESIZABLE | pygame.SCALED


def install(waiter: Waiter, title: str) -> None:
    page, display = waiter.page, pygame.display
    open_window, show, show_part = display.set_mode, display.flip, display.update
    caption = title, title

    def set_mode(
        size: Point = (0, 0), flags: int = 0, depth: int = 0, display: int = 0, vsync: int = 0
    ) -> pygame.Surface:
        width, height = size[0], size[1]
        screen = open_window(
            (width or page.width(), height or page.height()), flags & ~_THE_PAGES_JOB, depth
        )
        page.set_title(caption[0])  # SDL has put its own.
        return screen

    def flip() -> None:
        show()
        waiter.after_drawing(is_whole_frame=True)

    def update(*areas: object) -> None:
        show_part(*areas)
        waiter.after_drawing(is_whole_frame=not areas)

    def set_caption(title: str, icontitle: str | None = None) -> None:
        nonlocal caption
        caption = title, icontitle or title
        page.set_title(title)

    def toggle_fullscreen() -> int:
        page.toggle_fullscreen()
        return 1

    vars(display).update(
        set_mode=set_mode,
        flip=flip,
        update=update,
        set_caption=set_caption,
        get_caption=lambda: caption,
        get_desktop_sizes=lambda: [(page.width(), page.height())],
        toggle_fullscreen=toggle_fullscreen,
    )
