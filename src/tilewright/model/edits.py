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


def _counted(name: str) -> Any:
    change = getattr(dict, name)

    def method(self: dict[str, Any], *arguments: Any, **named: Any) -> Any:
        counts.note_words()
        return change(self, *arguments, **named)

    return method


class CountedProperties(dict[str, Any]):
    """A dictionary whose changes are counted."""

    __slots__ = ()
    __setitem__, __delitem__, __ior__ = map(_counted, ("__setitem__", "__delitem__", "__ior__"))
    update, setdefault, clear = map(_counted, ("update", "setdefault", "clear"))
    pop, popitem = map(_counted, ("pop", "popitem"))


def as_counted(name: str, value: Any) -> Any:
    """What to store in a field of a layer, object or tile."""
    plain = name == "properties" and type(value) is not CountedProperties
    return CountedProperties(value) if plain else value


def counted(name: str, value: Any) -> Any:
    """`as_counted`, for a field that is being changed."""
    counts.all += 1
    counts.words += name in ("properties", "class_name", "shapes")
    return as_counted(name, value)
