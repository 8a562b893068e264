"""Collision groups: their names, and the bits that the kernel knows them by."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from tilewright.model.keywords import normalize
from tilewright.motion.bodies import Body

GroupsLike: TypeAlias = str | Iterable[str]
"""The name of a collision group, or several."""

MOST_GROUPS = 64


def names_of(groups: GroupsLike) -> frozenset[str]:
    if not isinstance(groups, Iterable):
        raise TypeError(f"expected the name of a group, or several; not {groups!r}")
    names = frozenset([groups] if isinstance(groups, str) else groups)
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise TypeError(f"a group's name is a str, not {wrong[0]!r}")
    return names


def share_a_name(ones: Iterable[str], others: Iterable[str]) -> bool:
    """Names are compared as keywords are."""
    return not set(map(normalize, ones)).isdisjoint(map(normalize, others))


class GroupBits:
    """Only a group that some mask names gets a bit, so a map may have any number of classes."""

    def __init__(self, bodies: Mapping[int, Body]) -> None:
        self._bodies = bodies
        self._bits: dict[str, int] = {}

    def mask(self, names: Iterable[str]) -> int:
        wanted = set(map(normalize, names))
        if not wanted <= self._bits.keys():
            self._assign(wanted)
        return sum(self._bits[name] for name in wanted)

    def write(self, body: Body) -> None:
        """Tell the kernel of a body's groups, and of those that it passes."""
        body.state.passes = self.mask(body.passed_groups) if body.passed_groups else 0
        body.state.groups = self._known(body.groups) if body.groups else 0

    def _known(self, names: Iterable[str]) -> int:
        return sum(self._bits.get(name, 0) for name in set(map(normalize, names)))

    def _assign(self, wanted: set[str]) -> None:
        bodies = [each for each in self._bodies.values() if each.groups or each.passed_groups]
        names = wanted | self._bits.keys()
        if len(names) > MOST_GROUPS:  # Make room, by dropping those that only casts have named.
            names = wanted | {normalize(name) for each in bodies for name in each.passed_groups}
        if len(names) > MOST_GROUPS:
            raise ValueError(f"masks can name at most {MOST_GROUPS} groups, not {len(names)}")
        self._bits = {name: 1 << bit for bit, name in enumerate(sorted(names))}
        for body in bodies:
            body.state.groups = self._known(body.groups)
            body.state.passes = self._known(body.passed_groups)
