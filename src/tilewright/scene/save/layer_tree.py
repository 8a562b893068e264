"""Restoring which layers each group holds, and in what order."""

from collections.abc import Mapping

from tilewright.errors import quoted
from tilewright.model.baseline import baseline_of
from tilewright.model.layers import Group, Layer
from tilewright.model.world import Room
from tilewright.scene.save.errors import NoLongerFits
from tilewright.scene.save.format import RoomRecord

Tree = dict[Group, list[Layer]]


def plan_tree(room: Room, record: RoomRecord, layers: Mapping[str, Layer | None]) -> Tree:
    """Each group's children. A layer that the map has gained keeps its place after another."""
    tree: Tree = {}
    for key, entry in record.layers.items():
        is_listed = entry.children is not None or not entry.identity
        if isinstance(group := layers[key], Group) and is_listed:
            children = map(layers.get, entry.children or ())
            tree[group] = [each for each in children if each is not None]
    listed = [child for children in tree.values() for child in children]
    settled = {*listed, *(layers[key] for key, entry in record.layers.items() if entry.removed)}
    for group, first in baseline_of(room.tilemap).children.items():
        now, place = tree.setdefault(group, []), 0
        for child in first:
            if child not in settled:
                now.insert(place, child)
            if child in now:
                place = now.index(child) + 1
    parents = {child: group for group, each in tree.items() for child in each}
    roots = {room.tilemap.layers, room.tilemap.backdrop}
    if len(set(listed)) < len(listed) or _has_loop(parents) or parents.keys() & roots:
        raise NoLongerFits(f"the groups of room {quoted(room.name)} would hold one another")
    return tree


def set_tree(tree: Tree) -> None:
    changed = {group: each for group, each in tree.items() if list(group.children) != each}
    for group in changed:
        for child in group.children:
            group.remove(child)
    for group, children in changed.items():
        for child in children:
            group.add(child)


def _has_loop(parents: dict[Layer, Group]) -> bool:
    for layer in parents:
        seen = {layer}
        while layer in parents:
            if (layer := parents[layer]) in seen:
                return True
            seen.add(layer)
    return False
