"""The page, as Python sees it. `page/main.js` makes this object."""

from collections.abc import Callable
from typing import Protocol


class Display(Protocol):
    """The screen's clock. Times are in milliseconds, and stand still while the tab is hidden."""

    def now(self) -> float: ...

    def refresh_ms(self) -> float:
        """The time between two of the screen's frames."""

    def frame_time(self) -> float:
        """When the screen's latest frame began."""


class Page(Display, Protocol):
    """The page's timers, title and loading screen."""

    def call_after(self, callback: Callable[[], object], ms: float | None) -> None:
        """`None` is the screen's next frame."""

    def is_closing(self) -> bool:
        """Whether the tab is going. Waits then end at once, so that the game can save."""

    def schedule(self, callback: Callable[[], object], ms: float) -> None:
        """For asyncio's callbacks."""

    def hold_callbacks(self, held: bool) -> None: ...

    def watch(self, signal: int, ms: float) -> None:
        """Send a signal whenever Python has kept the browser waiting for that long."""

    def show_picture(self) -> bool:
        """Take away the loading screen, if there is a window to show."""

    def set_title(self, title: str) -> None: ...

    def width(self) -> int:
        """Of the room for the picture."""

    def height(self) -> int: ...

    def toggle_fullscreen(self) -> None: ...
