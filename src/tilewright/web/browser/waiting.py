"""Giving the browser its turn.

With JSPI, Python is suspended wherever it waits. Without it, only an `await` can give way: a
frame's wait is put off until the next `asyncio.sleep(0)`, and a game that has none is stopped.
"""

import asyncio
import signal
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar, cast

from pyodide import webloop
from pyodide.ffi import can_run_sync, create_once_callable, run_sync

from tilewright.web.browser.pacing import NEXT_FRAME, Waits
from tilewright.web.browser.page import Page

_Result = TypeVar("_Result")

_LONGEST_TURN_MS = 50  # Then busy code is suspended, so no loop can freeze the tab.
_PACED_MS = 100  # A game that has waited this recently keeps its own time.
# Without JSPI, how long a game may go with no `await`. A slow phone takes a while to load.
_STUCK_DRAWING_MS, _STUCK_MS, _STUCK_LOADING_MS = 3000, 20_000, 120_000


class NeedsJspi(BaseException):
    """The game never gives way, and this browser cannot make it."""


class _AtOnce:
    """Enough of an event loop for a future to finish while asyncio's callbacks are held."""

    def get_debug(self) -> bool:
        return False

    def call_soon(self, callback: Callable[..., object], *given: object, context: object) -> None:
        callback(*given)


_AT_ONCE = cast(asyncio.AbstractEventLoop, _AtOnce())


class Waiter:
    """The means by which a game's waits give the browser its turn."""

    def __init__(self, page: Page) -> None:
        self.page, self.has_jspi = page, can_run_sync()
        self.is_playing = self._is_uninterrupted = self._is_turn_due = False
        self._resumed = self._paced = float("-inf")
        self._owed: Waits | None = None
        self._owed_since = 0.0
        self._drawing_task: object = None
        self._async_sleep, self._busy_sleep = asyncio.sleep, time.sleep

    def install(self) -> None:
        webloop.scheduleCallback = self.page.schedule
        asyncio.sleep = asyncio.tasks.sleep = self._sleep_async  # type: ignore[assignment]
        asyncio.run = self._run
        time.sleep = self.sleep  # type: ignore[assignment]
        signal.signal(signal.SIGUSR2, self._on_long_turn)
        self._watch(_STUCK_LOADING_MS)

    def pace(self, waits: Waits) -> None:
        """Wait as the game has asked to."""
        if self._paced > 0:  # A whole frame has passed, drawn in some way that is not watched.
            self._show_picture()
        self._wait(waits)
        self._paced = self.page.now()

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        if can_run_sync():
            self._wait([seconds * 1000])
            self._paced = self.page.now() if seconds else self._paced
        else:
            self._wait([0])
            self._busy_sleep(seconds)

    def after_drawing(self, is_whole_frame: bool) -> None:
        """A loop that never waits runs at the screen's rate."""
        page = self.page
        self._show_picture()
        now, self._drawing_task = page.now(), asyncio.current_task()
        if now - self._paced < _PACED_MS:
            return
        if is_whole_frame or now - self._resumed > page.refresh_ms() / 2:
            self._wait(self._owed or [NEXT_FRAME])

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """If the browser's turn comes within the block, it is taken at the end."""
        self._is_uninterrupted = True
        try:
            yield
        finally:
            self._is_uninterrupted = False
        if self._is_turn_due:
            self._on_long_turn()

    def _show_picture(self) -> None:
        if not self.is_playing and self.page.show_picture():
            self.is_playing = True
            self._watch(_STUCK_MS)

    def _watch(self, without_jspi: float) -> None:
        self.page.watch(int(signal.SIGUSR2), _LONGEST_TURN_MS if self.has_jspi else without_jspi)

    def _wait(self, waits: Waits) -> None:
        page = self.page
        if can_run_sync():
            page.hold_callbacks(True)  # As on a desktop, no other task runs inside a plain call.
            try:
                for each in waits:
                    run_sync(self._future(each, _AT_ONCE))
            finally:
                page.hold_callbacks(False)
            self._resumed = page.now()
            return
        if self._owed is None:
            self._owed_since = page.now()
        elif page.now() - self._owed_since > _STUCK_DRAWING_MS and not self.has_jspi:
            raise NeedsJspi
        self._owed = waits

    def _future(self, wait: float | None, loop: asyncio.AbstractEventLoop) -> asyncio.Future[None]:
        future: asyncio.Future[None] = asyncio.Future(loop=loop)
        wake = create_once_callable(lambda: None if future.done() else future.set_result(None))
        self.page.call_after(wake, wait)
        return future

    def _run(self, main: Awaitable[_Result], **options: object) -> _Result:
        """Pyodide's own sends errors through JavaScript, which takes `sys.exit` for a crash."""
        results: list[_Result] = []
        errors: list[BaseException] = []

        async def finish() -> None:
            try:
                results.append(await main)
            except BaseException as error:
                errors.append(error)

        if not self.has_jspi:
            raise NeedsJspi
        run_sync(finish())
        if errors:
            raise errors[0]
        return results[0]

    async def _sleep_async(self, delay: float, result: _Result | None = None) -> _Result | None:
        owed, self._owed = self._owed, None
        if delay <= 0:
            for each in owed or ():
                await self._future(each, asyncio.get_running_loop())
        result = await self._async_sleep(delay, result)
        if delay > 0 and asyncio.current_task() is self._drawing_task:
            self._paced = self.page.now()
        return result

    def _on_long_turn(self, *signalled: object) -> None:
        if not self.has_jspi:
            raise NeedsJspi
        self._is_turn_due = self._is_uninterrupted
        if not self._is_turn_due and can_run_sync():
            with suppress(SystemError):  # Pyodide's yes is wrong while it reports a task's error.
                self._wait([0])
