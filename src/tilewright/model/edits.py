"""Counts of edits to any map, so that a cache can tell in one comparison that nothing changed."""

from typing import Any


class _Counts:
    __slots__ = ("all", "words")

    def __init__(self) -> None:
        self.all = 0
        """Changes to a layer's fields, to an object, or to words. Cells have their own watchers."""
        self.words = 0
        """Changes to properties, or to what a tileset says of a tile."""

    def note_words(self) -> None:
        self.all += 1
        self.words += 1


counts = _Counts()


def _counted(kind: type, *names: str) -> list[Any]:
    def counting(change: Any) -> Any:
        def method(self: object, *arguments: Any, **named: Any) -> Any:
            counts.note_words()
            return change(self, *arguments, **named)

        return method

    return [counting(getattr(kind, name)) for name in names]


class CountedProperties(dict[str, Any]):
    """A dictionary whose changes are counted."""

    __slots__ = ()
    __setitem__, __delitem__, __ior__ = _counted(dict, "__setitem__", "__delitem__", "__ior__")
    update, setdefault, clear = _counted(dict, "update", "setdefault", "clear")
    pop, popitem = _counted(dict, "pop", "popitem")


class CountedShapes(list[Any]):
    """A list whose changes are counted."""

    __slots__ = ()
    __setitem__, __delitem__, __iadd__ = _counted(list, "__setitem__", "__delitem__", "__iadd__")
    append, extend, insert = _counted(list, "append", "extend", "insert")
    pop, remove, clear = _counted(list, "pop", "remove", "clear")


def as_counted(name: str, value: Any) -> Any:
    """What to store in a field of a layer, object or tile."""
    if name == "properties" and type(value) is not CountedProperties:
        return CountedProperties(value)
    if name == "shapes":
        counts.note_words()  # A new meaning may be about to replace another.
        return CountedShapes(value)
    return value


def counted(name: str, value: Any) -> Any:
    """`as_counted`, for a field of a tile that is being changed."""
    counts.note_words()
    return as_counted(name, value)
