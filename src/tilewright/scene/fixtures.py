"""The solid actors that jump paths treat as part of the map: crates, shut doors, idle lifts."""

from collections.abc import Collection

import numpy as np

from tilewright.kernel.space import Flag, Space
from tilewright.model.values import Rect

_SETTLING_UPDATES = 30  # One that the game moves is no fixture until it has stood for so long.
_BLOCKING = int(Flag.SOLID | Flag.ONE_WAY)
_SHAPE = ["x", "y", "width", "height", "flags", "upper", "groups", "passes"]

_Shape = tuple[int, ...]


class Fixtures:
    """Marks the solid bodies that have no controller or route, and that stay where they are."""

    def __init__(self, space: Space) -> None:
        self._space, self._turnover = space, -1
        self._table = b""
        self._shapes: dict[int, _Shape] = {}  # By body index.
        self._unsettled: dict[int, int] = {}  # With the updates that each has yet to stand.
        self._marked: dict[int, _Shape] = {}

    def refresh(self, but_for: Collection[int], at_once: bool = False) -> list[Rect]:
        """Returns the boxes where one has come or gone. `at_once` takes all to have settled."""
        rows = self._space.rows
        indices = np.flatnonzero(rows["flags"] & _BLOCKING)
        solid = rows[indices]
        is_idle = (solid["look"]["is_steered"] | solid["steering"]["has_route"]) == 0
        is_idle &= (solid["used"] & solid["is_body"]) != 0
        for index in but_for:
            is_idle &= indices != index
        indices, solid = indices[is_idle], solid[is_idle]
        table = b"".join(each.tobytes() for each in (indices, *(solid[name] for name in _SHAPE)))
        if table == self._table and self._turnover == self._space.turnover and not self._unsettled:
            return []
        self._table, self._turnover = table, self._space.turnover

        before, self._shapes = (
            self._shapes,
            dict(zip(indices.tolist(), solid[_SHAPE].tolist(), strict=True)),
        )
        waits = {index: left - 1 for index, left in self._unsettled.items() if left > 1}
        moved = (
            index for index, shape in self._shapes.items() if before.get(index, shape) != shape
        )
        self._unsettled = {} if at_once else waits | dict.fromkeys(moved, _SETTLING_UPDATES)
        marked = {i: shape for i, shape in self._shapes.items() if i not in self._unsettled}
        rows["steering"]["is_fixture"] = False
        rows["steering"]["is_fixture"][list(marked)] = True
        changed, self._marked = marked.items() ^ self._marked.items(), marked
        return [Rect(*shape[:4]) for _, shape in changed]
