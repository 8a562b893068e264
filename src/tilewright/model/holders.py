"""Whether anything outside a group of objects refers to them, by their reference counts."""

import gc
import sys
import weakref
from collections import Counter
from collections.abc import Collection

from tilewright.model.contents import is_flat, parts_of

_ATOMS = frozenset({str, int, float, bool, type(None), type})  # These lead to nothing watched.


def held_among(root: object, watched: Collection[int]) -> set[int]:
    """The ids of those watched objects that can be reached other than through `root`.

    This is trial deletion, as in Python's own collector. It looks into what is watched, and into
    whatever only those refer to. All else counts as outside, so a mistake can only keep something.
    The caller's own variables count as outside too.
    """
    nodes: dict[int, object] = {0: object(), id(root): root}
    edges: dict[int, list[int]] = {id(root): []}
    inside, pending = Counter[int](), [id(root)]
    own_count = sys.getrefcount(nodes[0])  # What `nodes` and the counting itself add.

    def is_private(key: int) -> bool:
        return sys.getrefcount(nodes[key]) - own_count <= inside[key]

    while pending:
        key = pending.pop()
        edges[key] = targets = _note_referents(nodes[key], nodes)
        inside.update(targets)
        for target in targets:
            if target not in edges and (target in watched or is_private(target)):
                edges[target] = []
                pending.append(target)
    pending = [key for key in watched if key not in nodes or not is_private(key)]
    reached = set(pending)
    while pending:
        new = set(edges.get(pending.pop(), ())) - reached
        reached |= new
        pending += new
    return reached.intersection(watched)


def private_values(table: dict[str, object]) -> set[int]:
    """The ids of the containers and instances that nothing but one entry of a table holds."""
    probe = {"": object()}
    alone = sys.getrefcount(probe[""])
    names = [name for name in table if sys.getrefcount(table[name]) <= alone]
    return {id(table[name]) for name in names if gc.is_tracked(table[name])}


def private_parts(*tables: object) -> set[int]:
    """The ids of what nothing but some tables holds, at any depth."""
    found, waiting, probe = set(), list(tables), [object()]
    alone = sys.getrefcount(probe[0]) + 1  # The list of referents holds it too.
    while waiting:
        parts = gc.get_referents(waiting.pop())
        for index in range(len(parts)):
            if type(parts[index]) not in _ATOMS and sys.getrefcount(parts[index]) <= alone:
                found.add(id(parts[index]))
                waiting.append(parts[index])
    return found


def mutable_among(ids: Collection[int], *tables: object) -> list[object]:
    """Those of `private_parts` that the tables still hold, and that could be changed in place."""
    found, waiting = {}, list(tables)
    while waiting:
        for part in (parts_of(waiting.pop()) or {}).values():
            is_new = id(part) in ids and id(part) not in found
            if is_new and (is_flat(part) or parts_of(part) is not None):
                found[id(part)] = part
                waiting.append(part)
    return [each for each in found.values() if not isinstance(each, tuple)]


def is_weak_key(thing: object) -> bool:
    """Whether something such as a `WeakKeyDictionary` would lose what it knows of an object."""
    return any(each.__callback__ for each in weakref.getweakrefs(thing))


def _note_referents(node: object, nodes: dict[int, object]) -> list[int]:
    found = [each for each in gc.get_referents(node) if type(each) not in _ATOMS]
    nodes.update(zip(keys := list(map(id, found)), found, strict=True))
    return keys
