"""How a map tells of its edits. Each kind of notice is defined beside the class that sends it."""

import weakref
from collections.abc import Callable
from types import MethodType
from typing import Any, Generic, TypeVar, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")
_Owner = TypeVar("_Owner")
_Kind = TypeVar("_Kind", bound="Change")
_Call = tuple[Callable[..., object], weakref.ref[Any] | None]  # A function, and its object.


class Change:
    """The base of every notice.

    Most have a `field`: the name of the one that was set. For a change inside `properties` it is
    `"traits"` if a keyword changed, and `"properties"` if only a game's own property did.
    """

    __slots__ = ()


class Signal(Generic[*_Arguments]):
    """Functions to call, in the order in which they subscribed."""

    def __init__(self) -> None:
        self._listeners: dict[object, _Call] = {}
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
        if key in listeners:
            return
        if isinstance(listener, MethodType):
            owner = weakref.ref(listener.__self__, lambda _: listeners.pop(key, None))
            listeners[key] = listener.__func__, owner
        else:
            listeners[key] = listener, None
        self._listeners_changed()

    def unsubscribe(self, listener: Callable[[*_Arguments], object]) -> None:
        """Stop calling a function."""
        self._listeners.pop(_key_of(listener), None)
        self._listeners_changed()

    def _attach(self, listener: Callable[[*_Arguments], object]) -> None:
        """Add a part of the map itself: it is kept alive, is copied along, and hears first."""
        self._parts.append(listener)
        self._listeners_changed()

    def _listeners_changed(self) -> None:
        """For a subclass that keeps lists of them."""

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

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[type[Change], list[_Call]] = {}  # Who hears each kind that has been sent.

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_calls": {}}

    def _listeners_changed(self) -> None:
        self._calls = {}  # Not cleared, as another thread may be about to add to it.

    def send(self, change: Change) -> None:
        """Call every listener that wants this kind of notice."""
        known = self._calls
        if (calls := known.get(type(change))) is None:
            calls = known[type(change)] = [
                call
                for call in (*((part, None) for part in self._parts), *self._listeners.values())
                if isinstance(change, getattr(call[0], "_listens_to", Change))
            ]
        for function, reference in calls:
            if reference is None:
                function(change)
            elif (owner := reference()) is not None:
                function(owner, change)


def listens_to(
    *kinds: type[_Kind],
) -> Callable[[Callable[[_Owner, _Kind], None]], Callable[[_Owner, Change], None]]:
    """Mark a method, so that `Changes` calls it for these kinds of notice alone."""

    def mark(method: Any) -> Any:
        method._listens_to = kinds
        return method

    return mark


def _key_of(listener: object) -> object:
    if isinstance(listener, MethodType):
        return id(listener.__self__), listener.__func__
    return listener
