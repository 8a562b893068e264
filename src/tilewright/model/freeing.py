"""Whether a map can be dropped and read again with no edit lost and no reference left stale."""

import gc
import sys
import weakref
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from types import MethodType
from typing import Any

import numpy as np

from tilewright.model.baseline import BLANK_INFO, baseline_of, table_baseline, tileset_baseline
from tilewright.model.changes import Signal
from tilewright.model.images import Image
from tilewright.model.observable import Observable
from tilewright.model.snapshots import Fields, fields_of, same_value
from tilewright.model.source import SourceInfo
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo, Tileset, TileTable
from tilewright.model.world import Room

_CONTAINERS = (dict, list, tuple, set, frozenset, MethodType, np.ndarray, weakref.ref)
_ADDED_LATER = frozenset({"_baseline", "_owners", *vars(TileInfo())})  # By the engine itself.


def shareable_parts(tilemap: TileMap) -> list[Tileset | TileTable]:
    """What other maps of its world may use too."""
    baseline = baseline_of(tilemap)
    meanings = (layer.meanings for layer in baseline.meanings)
    return [*baseline.tilesets, *(each._table for each in baseline.tilesets), *meanings]


def note_attributes(room: Room) -> None:
    """Call as its map loads. No snapshot holds a game's private attributes, or its subclass."""
    if room._recipe is not None:
        room._first_attributes = _attributes_in(_with_first_fields(room.tilemap, ()))


def has_silent_edits(room: Room, shared: Collection[object]) -> bool:
    """Whether its map has changed in a way that sends no notice, as a list in a property can."""
    pairs = _with_first_fields(room.tilemap, shared)
    if not _attributes_in(pairs) <= room._first_attributes:
        return True
    return not all(same_value(fields_of(thing), fields) for thing, fields in pairs)


def _attributes_in(pairs: list[tuple[Observable, Fields]]) -> frozenset[tuple[type, str]]:
    names: defaultdict[type, set[str]] = defaultdict(set)
    for thing, _ in pairs:
        names[type(thing)].update(vars(thing))
    found = ((kind, name) for kind in names for name in names[kind] - _ADDED_LATER)
    return _interned(frozenset(each for each in found if not hasattr(*each)))


@lru_cache(maxsize=64)
def _interned(attributes: frozenset[tuple[type, str]]) -> frozenset[tuple[type, str]]:
    """Most rooms have the same ones, and need not each keep a copy."""
    return attributes


def _with_first_fields(
    tilemap: TileMap, shared: Collection[object]
) -> list[tuple[Observable, Fields]]:
    baseline = baseline_of(tilemap)
    pairs: list[tuple[Observable, Fields]] = [(tilemap, baseline.fields)]
    pairs += [*baseline.layers.items(), *baseline.objects.items()]
    for part in shareable_parts(tilemap):
        if isinstance(part, Tileset):
            if part not in shared and (first := tileset_baseline(part)):
                pairs.append((part, first.fields))
        elif not any(part is each for each in shared):
            infos = table_baseline(part)
            pairs += [(info, infos.get(key, BLANK_INFO)) for key, info in part.items()]
    return pairs


def is_held(room: Room, shared: Iterable[object]) -> bool:
    """Whether anything but a room can reach a part of its map, even weakly, or listens to one.

    This is trial deletion, as in Python's own collector: an object with more references than the
    map's other objects account for is held from outside. What is not understood counts as outside,
    so a mistake can only keep a map. `shared` are the parts that will outlive the map anyway.
    """
    if room.tilemap.changes.has_listeners:  # Such as a view: the commonest case, and the quickest.
        return True
    nodes, edges = _graph_of(room, set(map(id, shared)))
    inside = Counter(target for targets in edges.values() for target in targets)
    inside[id(room.tilemap)] += 1
    nodes[0] = object()  # Only `nodes` holds this, so its count is what the counting itself adds.
    counts = {key: sys.getrefcount(nodes[key]) for key in nodes}
    reached = {key for key in edges if counts[key] - counts[0] > inside[key]}
    pending = list(reached)
    while pending:
        new = set(edges[pending.pop()]) - reached
        reached |= new
        pending += new
    silent = room.tilemap._objects_generated  # Only an endless map sends on it, and that is kept.
    signals = (node for node in nodes.values() if isinstance(node, Signal) and node is not silent)
    owners = (each for signal in signals for each in signal._owners)
    if any(id(owner) not in nodes for owner in owners):
        return True
    parts = [part for node in nodes.values() for part in _editable(node)]
    own = edges.keys() - reached
    return any(id(part) in reached or _is_weakly_held(part, own) for part in parts)


def _is_weakly_held(part: object, own: set[int]) -> bool:
    """As by a `WeakKeyDictionary`, in which a game may keep what it knows of an object."""
    callbacks = [each.__callback__ for each in weakref.getweakrefs(part) if id(each) not in own]
    count = sum(getattr(each, "__module__", None) != Signal.__module__ for each in callbacks)
    return count > isinstance(part, Tileset)  # `live_tilesets` has one to each.


def _graph_of(room: Room, shared: set[int]) -> tuple[dict[int, object], dict[int, list[int]]]:
    """The map's objects by identity, and those that each refers to."""
    nodes: dict[int, object] = {}
    edges: dict[int, list[int]] = {}
    pending: list[object] = [room.tilemap]
    while pending:
        if id(node := pending.pop()) not in nodes:
            referents: list[Any] = (
                [node.base] if isinstance(node, np.ndarray) else gc.get_referents(node)
            )
            parts = [
                each for each in referents if id(each) not in shared and _is_part(each.__class__)
            ]
            nodes[id(node)], edges[id(node)] = node, list(map(id, parts))
            pending += parts
    return nodes, edges


@lru_cache(maxsize=256)
def _is_part(kind: type) -> bool:
    if issubclass(kind, _CONTAINERS):
        return True
    is_model = any(base.__module__.startswith("tilewright.model.") for base in kind.__mro__)
    return is_model and not issubclass(kind, Room | SourceInfo | Image)


def _editable(node: object) -> Iterator[object]:
    """What a game could edit the map through, or watch it by."""
    if isinstance(node, np.ndarray) and node.ndim == 2:
        yield node
    elif isinstance(node, Observable):
        yield node
        for name, value in vars(node).items():
            if name[0] != "_":
                yield from _mutable_in(value)


def _mutable_in(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        yield value
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mutable_in(item)
