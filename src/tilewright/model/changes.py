"""How a map tells of its edits. Each kind of notice is defined beside the class that sends it."""

import weakref
from collections.abc import Callable
from types import MethodType
from typing import Any, Generic, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")


class Change:
    """The base of every notice.

    Most have a `field`: the name of the one that was set. For a change inside `properties` it is
    `"traits"` if a keyword changed, and `"properties"` if only a game's own property did.
    """

    __slots__ = ()


class Signal(Generic[*_Arguments]):
    """Functions to call, in the order in which they subscribed."""

    def __init__(self) -> None:
        self._listeners: dict[object, tuple[Callable[..., object], weakref.ref[Any] | None]] = {}
        self._parts: list[Callable[[*_Arguments], object]] = []

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with no subscribers: they are caches of the original."""
        return vars(self) | {"_listeners": {}}

    @property
    def has_listeners(self) -> bool:
        """Whether anything has subscribed."""
        return bool(self._listeners)

    @property
    def _owners(self) -> list[object]:
        """For each listener, its object, or else the function itself."""
        return [owner() if owner else function for function, owner in self._listeners.values()]

    def subscribe(self, listener: Callable[[*_Arguments], object]) -> None:
        """Call a function from now on. A bound method does not keep its object alive."""
        key, listeners = _key_of(listener), self._listeners
        if not isinstance(listener, MethodType):
            listeners[key] = listener, None
        elif key not in listeners:
            owner = weakref.ref(listener.__self__, lambda _: listeners.pop(key, None))
            listeners[key] = listener.__func__, owner

    def unsubscribe(self, listener: Callable[[*_Arguments], object]) -> None:
        """Stop calling a function."""
        self._listeners.pop(_key_of(listener), None)

    def _attach(self, listener: Callable[[*_Arguments], object]) -> None:
        """Add a part of the map itself: it is kept alive, is copied along, and hears first."""
        self._parts.append(listener)

    def send(self, *arguments: *_Arguments) -> None:
        """Call every listener."""
        for part in self._parts:
            part(*arguments)
        for function, reference in [*self._listeners.values()]:
            if reference is None:
                function(*arguments)
            elif (owner := reference()) is not None:
                function(owner, *arguments)


class EditFlag:
    """Whether there has been a notice. Its listener is `note`."""

    is_set = False

    def note(self, change: Change) -> None:
        self.is_set = True


class Changes(Signal[Change]):
    """The signal on which a map sends its notices."""

    def send(self, change: Change) -> None:  # Python calls twice as quickly with no `*`.
        """Call every listener."""
        for part in self._parts:
            part(change)
        for function, reference in [*self._listeners.values()]:
            if reference is None:
                function(change)
            elif (owner := reference()) is not None:
                function(owner, change)


def _key_of(listener: object) -> object:
    if isinstance(listener, MethodType):
        return id(listener.__self__), listener.__func__
    return listener
