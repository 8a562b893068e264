"""Whether a map can be dropped and read again with no one the wiser."""

import gc
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from types import MethodType
from typing import Any

import numpy as np

from tilewright.model.baseline import BLANK_INFO, baseline_of, table_baseline, tileset_baseline
from tilewright.model.changes import Signal
from tilewright.model.images import Image
from tilewright.model.objects import MapObject
from tilewright.model.observable import Observable, PropertyDict
from tilewright.model.snapshots import Fields, fields_of, same_value
from tilewright.model.source import SourceInfo
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset, TileTable
from tilewright.model.world import Room

_CONTAINERS = (dict, list, tuple, set, frozenset, MethodType, np.ndarray)


def shareable_parts(tilemap: TileMap) -> list[Tileset | TileTable]:
    """What other maps of its world may use too."""
    baseline = baseline_of(tilemap)
    meanings = (layer.meanings for layer in baseline.meanings)
    return [*baseline.tilesets, *(each._table for each in baseline.tilesets), *meanings]


def has_silent_edits(tilemap: TileMap, shared: Collection[object]) -> bool:
    """Whether it has changed in a way that sends no notice, as a list in a property can."""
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
    return tilemap.endless or not all(
        same_value(fields_of(thing), fields) for thing, fields in pairs
    )


def is_held(room: Room, shared: Iterable[object]) -> bool:
    """Whether anything but a room can reach a part of its map, or listens to one.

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
    return any(id(owner) not in nodes for owner in owners) or any(
        id(part) in reached for node in nodes.values() for part in _editable(node)
    )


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
    if isinstance(node, Observable) or (isinstance(node, np.ndarray) and node.ndim == 2):
        yield node
    if isinstance(node, PropertyDict):
        yield from _mutable_in(node)
    if isinstance(node, MapObject):
        yield from _mutable_in(node.points)


def _mutable_in(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        yield value
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mutable_in(item)
