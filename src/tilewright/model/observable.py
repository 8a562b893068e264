"""Fields, dictionaries and lists that report each change to their owner."""

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from tilewright.model.keywords import is_keyword

_Item = TypeVar("_Item")
_Kept = TypeVar("_Kept")
_Given = TypeVar("_Given")

_set_attribute = object.__setattr__  # Looked up once: making an object sets some twenty fields.


class Converted(Generic[_Kept, _Given]):
    """A dataclass field of an `Observable` that is read as one type, and may be set as a wider one.

    It is a descriptor only to type checkers. At run time it leaves a plain attribute, which is
    quicker to read, and `Observable.__setattr__` converts.
    """

    def __init__(self, default: _Kept, convert: Callable[[_Given], _Kept]) -> None:
        self._default, self._convert = default, convert

    def __set_name__(self, owner: type["Observable"], name: str) -> None:
        owner._CONVERTERS = owner._CONVERTERS | {name: self._convert}
        setattr(owner, name, self._default)

    if TYPE_CHECKING:

        def __get__(self, thing: object, owner: type) -> _Kept: ...
        def __set__(self, thing: object, value: _Given) -> None: ...


class Observable:
    """Calls `_changed` after a public field is set, or a container in one is changed.

    A subclass sets `_is_built` once its constructor is done.
    """

    _is_built = False
    _CONTAINERS: ClassVar[dict[str, type[Any]]] = {}
    """For the fields that hold a dictionary or a list, the observable kind to store."""
    _CONVERTERS: ClassVar[dict[str, Callable[[Any], object]]] = {}

    if not TYPE_CHECKING:  # A type checker would take any misspelt field to be allowed.

        def __setattr__(self, name, value):
            if name in self._CONTAINERS:
                value = self._adopt(name, value)
            elif name in self._CONVERTERS:
                value = self._CONVERTERS[name](value)
            _set_attribute(self, name, value)
            if self._is_built and name[0] != "_":
                self._changed("traits" if name in ("properties", "class_name") else name)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_owners"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for name in self._CONTAINERS:
            self._adopt(name, state[name])

    def _adopt(self, name: str, value: object) -> object:
        kind = self._CONTAINERS[name]
        container = value if type(value) is kind else kind(value)
        add_owner(container, self)
        return container

    def _changed(self, field: str) -> None:
        raise NotImplementedError


def add_owner(part: object, owner: object) -> None:
    """A part may be shared, and keeps none of its owners alive."""
    fields, owners = vars(part), [weakref.ref(owner)]
    for reference in fields.get("_owners", ()):
        if (other := reference()) is not None and other is not owner:
            owners.append(reference)
    fields["_owners"] = owners


def notify_owners(part: object, field: str) -> None:
    for reference in vars(part).get("_owners", ()):
        if (owner := reference()) is not None:
            owner._changed(field)


def _followed_by(after: Callable[[Any], None], change: Callable[..., Any]) -> Any:
    def method(self: object, *arguments: Any, **named: Any) -> Any:
        result = change(self, *arguments, **named)
        after(self)
        return result

    return method


class PropertyDict(dict[str, Any]):
    """The custom properties of a map, layer, object, tileset or tile."""

    def __reduce__(self) -> tuple[Any, ...]:
        return PropertyDict, (), None, None, iter(self.items())

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        self._notify(name)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        self._notify(name)

    def update(self, *others: Any, **named: Any) -> None:
        new = dict(*others, **named)
        super().update(new)
        self._notify(*new)

    def setdefault(self, name: str, default: Any = None, /) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def _notify(self, *names: object) -> None:
        notify_owners(self, "traits" if any(map(is_keyword, names)) else "properties")

    def _notify_all(self) -> None:
        notify_owners(self, "traits")

    __ior__, clear = _followed_by(_notify_all, dict.__ior__), _followed_by(_notify_all, dict.clear)
    pop, popitem = _followed_by(_notify_all, dict.pop), _followed_by(_notify_all, dict.popitem)


class ShapeList(list[_Item]):
    """The collision shapes of a tile. It also passes on changes to the shapes themselves."""

    def __init__(self, shapes: Any = ()) -> None:
        super().__init__(shapes)
        self._adopt_all()

    def __reduce__(self) -> tuple[Any, ...]:
        return ShapeList, (), None, iter(self)

    def _changed(self, field: str) -> None:
        notify_owners(self, "shapes")

    def _adopt_all(self) -> None:
        for shape in self:
            add_owner(shape, self)
        self._changed("shapes")


class EditedList(list[_Item]):
    """A copy of a list, which hands itself to a function after each edit."""

    def __init__(self, items: list[_Item], on_edit: Callable[[list[_Item]], None]) -> None:
        super().__init__(items)
        self._on_edit = on_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def _report(self) -> None:
        self._on_edit(self)


_LIST_EDITS = "__setitem__ __delitem__ __iadd__ append extend insert pop remove clear sort reverse"
for _name in _LIST_EDITS.split():
    setattr(ShapeList, _name, _followed_by(ShapeList._adopt_all, getattr(list, _name)))
    setattr(EditedList, _name, _followed_by(EditedList._report, getattr(list, _name)))
