"""Where rooms that only have exits lie in the world."""

import itertools
from collections import deque
from collections.abc import Mapping, Sequence

from tilewright.model.values import Cell
from tilewright.model.world import Link, Side

STEPS: dict[Side, Cell] = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
OPPOSITE: dict[Side, Side] = {"north": "south", "south": "north", "east": "west", "west": "east"}


def lay_out(sizes: Mapping[str, Cell], links: Mapping[str, Sequence[Link]]) -> dict[str, Cell]:
    """Pixel positions in a table whose columns and rows each fit their largest room."""
    slots = _slots(links)
    starts = []
    for axis in (0, 1):
        spans: dict[int, int] = {}
        for name, slot in slots.items():
            spans[slot[axis]] = max(spans.get(slot[axis], 0), sizes[name][axis])
        order = sorted(spans)
        edges = itertools.accumulate((spans[index] for index in order), initial=0)
        starts.append(dict(zip(order, edges, strict=False)))
    return {name: (starts[0][x], starts[1][y]) for name, (x, y) in slots.items()}


def _slots(links: Mapping[str, Sequence[Link]]) -> dict[str, Cell]:
    """Each room beside one that it is joined to or, if that slot is taken, further that way."""
    joined = {name: [(link.side, link.room) for link in own] for name, own in links.items()}
    for name, own in links.items():
        for link in own:
            joined[link.room].append((OPPOSITE[link.side], name))
    slots: dict[str, Cell] = {}
    taken: set[Cell] = set()
    bottom = 0
    for first in links:
        if first in slots:
            continue
        slots[first], waiting = (0, bottom), deque([first])
        taken.add(slots[first])
        while waiting:
            here = waiting.popleft()
            bottom = max(bottom, slots[here][1] + 1)
            reached = dict.fromkeys(STEPS, slots[here])
            for side, name in joined[here]:
                if name not in slots:
                    (x, y), (dx, dy) = reached[side], STEPS[side]
                    while (x, y) in taken:
                        x, y = x + dx, y + dy
                    slots[name] = reached[side] = x, y
                    taken.add((x, y))
                    waiting.append(name)
    return slots
