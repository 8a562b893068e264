"""`pygame.event` as on a desktop: timers, `wait`, keys just pressed, and `QUIT` on closing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec, TypeVar

import pygame

from tilewright.web.browser.pacing import NEXT_FRAME
from tilewright.web.browser.waiting import Waiter

_Result = TypeVar("_Result")
_Arguments = ParamSpec("_Arguments")

# pygame clears these as it pumps, expecting events to arrive then. Here they have come already.
_SINCE_LAST_PUMP = [
    (module, name)
    for module in (pygame.key, pygame.mouse)
    for name in ("get_just_pressed", "get_just_released")
]


@dataclass
class _Timer:
    event: pygame.Event
    period: int
    due: float
    loops: int
    """How many are left. Below 1, it never ends."""


class Events:
    """The replacements for `pygame.event`, with the timers that are running."""

    def __init__(self, waiter: Waiter) -> None:
        self._waiter, self._page = waiter, waiter.page
        self._timers: dict[int, _Timer] = {}
        self._readers = [getattr(module, name) for module, name in _SINCE_LAST_PUMP]
        self._states: list[object] = []
        self._has_quit = False

    def install(self) -> None:
        event = pygame.event
        for name in "get", "peek", "clear", "poll", "pump":
            setattr(event, name, self._pumping(getattr(event, name)))
        for index, (module, name) in enumerate(_SINCE_LAST_PUMP):
            setattr(module, name, self._remembered(index))
        vars(event).update(wait=self.wait)
        vars(pygame.time).update(set_timer=self.set_timer)

    def wait(self, timeout: int = 0) -> pygame.Event:
        end = self._page.now() + timeout if timeout else float("inf")
        while (event := pygame.event.poll()).type == pygame.NOEVENT and self._page.now() < end:
            self._waiter.pace([NEXT_FRAME])
        return event

    def set_timer(self, event: int | pygame.Event, millis: int, loops: int = 0) -> None:
        event = pygame.Event(event) if isinstance(event, int) else event
        self._timers.pop(event.type, None)
        if millis > 0:
            if not self._timers:
                pygame.register_quit(self._timers.clear)
            self._timers[event.type] = _Timer(event, millis, self._page.now() + millis, loops)

    def _pumping(self, call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @wraps(call)
        def pumping(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
            with self._waiter.uninterrupted():  # A key that came in between would be cleared.
                if pygame.display.get_init():
                    self._post_due()
                    if options.get("pump", arguments[1] if len(arguments) > 1 else True):
                        self._states = [read() for read in self._readers]
                return call(*arguments, **options)

        return pumping

    def _remembered(self, index: int) -> Callable[[], object]:
        return lambda: self._states[index] if self._states else self._readers[index]()

    def _post_due(self) -> None:
        if self._page.is_closing() and not self._has_quit:
            self._has_quit = pygame.event.post(pygame.Event(pygame.QUIT))
        now = self._page.now() if self._timers else 0
        for kind, timer in list(self._timers.items()):
            while timer.due <= now and kind in self._timers:
                with suppress(pygame.error):  # The queue is full.
                    pygame.event.post(timer.event)
                timer.due, timer.loops = timer.due + timer.period, timer.loops - 1
                if timer.loops == 0:
                    del self._timers[kind]
