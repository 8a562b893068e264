"""What is kept of the paths that are being walked, and which of them an edit concerns."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tilewright.kernel.lock import locked
from tilewright.kernel.navigation import clear_plan, find_concerned, set_plan
from tilewright.kernel.space import Flag
from tilewright.limits import MAX_COORDINATE
from tilewright.model.grids import Grid
from tilewright.model.values import Point, Rect
from tilewright.motion.bodies import Body
from tilewright.motion.collision_world import CollisionWorld

_MOST_EDITS = 1024  # That wait to be compared with the paths.
_EVERYWHERE = Rect(0, 0, 0, 0).grown(MAX_COORDINATE, MAX_COORDINATE)
_BLOCKING = int(Flag.SOLID | Flag.SOLID_UPPER | Flag.WATER | Flag.ONE_WAY | Flag.EDGES)
_OPENING = int(Flag.PASSABLE | Flag.COSTLY | Flag.UPPER_GROUND | Flag.DECK | Flag.STAIRS)


class Obstacle(NamedTuple):
    """A box of world pixels for a path to keep off."""

    box: Rect
    plane: int | None = None
    """`None` is both."""


@dataclass
class Plan:
    """How a path was found, which is what it takes to find it again. Boxes are in world pixels."""

    cost: float = math.inf
    span: Point = (0, 0)
    """From the middle of its first cell to that of its last."""
    avoid: list[Obstacle] = field(default_factory=list)
    """What the game asked it to keep off."""
    met: list[Rect] = field(default_factory=list)
    """Where it has found solid bodies standing in its way."""
    rejoins: int = 0
    """The index of the corner at which its detour ends."""
    tries: int = 0
    """The stages of hold-ups since it, or one ahead of it, was last nearer its goal than ever."""
    nearest: float = math.inf
    """In pixels along its path."""
    is_outdated: bool = False
    """Whether an edit lies on it."""
    may_shorten: bool = False
    """Whether an edit may have opened a cheaper way."""
    queued_at: float | None = None
    """The time at which it began to wait its turn to look for that."""
    plane: int | None = None
    """That of the actor that it leads to. A cell may be reached on either."""
    edits_seen: int | None = field(default=None, repr=False, compare=False)
    """Its place in the watcher's count of edits, which is not saved."""


class PlanWatcher:
    """Marks the plans that edits concern. Only the kernel looks at every walker."""

    def __init__(self, collision: CollisionWorld) -> None:
        self._collision = collision
        self._plans: dict[Body, tuple[Plan, object]] = {}
        self._outdated: dict[Body, None] = {}
        self._edits: list[tuple[int, ...]] = []
        self._earlier_edits = 0
        collision.edit_watchers.append(self._note_edit)

    def watch(self, body: Body, plan: Plan, grid: Grid, diagonal: bool) -> None:
        if plan.edits_seen is None:
            self._collision.refresh()
            plan.edits_seen = self._earlier_edits + len(self._edits)
        record = set_plan(
            body.state, plan.edits_seen, plan.cost, plan.span, _gauges(grid, diagonal)
        )
        self._plans[body] = plan, record
        if plan.is_outdated or plan.may_shorten:
            self._outdated[body] = None
        else:
            self._outdated.pop(body, None)

    def forget(self, body: Body) -> None:
        if body in self._plans:
            clear_plan(body.state)
            del self._plans[body]
            self._outdated.pop(body, None)

    @locked
    def refresh(self) -> None:
        """Bring every plan's marks up to date."""
        self._collision.refresh()
        if self._edits:
            self._compare()

    def _compare(self) -> None:
        edits, first = self._edits, self._earlier_edits
        self._edits, self._earlier_edits = [], first + len(edits)
        for index, crosses in find_concerned(self._collision.space, edits, first):
            body = self._collision.bodies[index]
            plan = self._plans[body][0]
            if crosses or not plan.may_shorten:
                plan.is_outdated |= crosses
                plan.may_shorten, self._outdated[body] = True, None

    def take_outdated(self) -> list[Body]:
        """Those whose plans are marked. Each is given once, until it is watched again."""
        if not self._plans:
            return []
        self.refresh()
        bodies, self._outdated = list(self._outdated), {}
        return bodies

    def _note_edit(self, area: Rect | None, gone: int, come: int) -> None:
        if not self._plans or not (gone | come) & (_BLOCKING | _OPENING):
            return
        opens = bool(gone & (_BLOCKING | _OPENING) or come & _OPENING)
        closes = bool(come & (_BLOCKING | _OPENING) or gone & _OPENING)
        self._edits.append((*(area or _EVERYWHERE).edges, opens, closes))
        if len(self._edits) >= _MOST_EDITS:
            self._compare()


@lru_cache(maxsize=64)
def _gauges(grid: Grid, diagonal: bool) -> list[Point]:
    """An offset in pixels takes at least as many steps as its product with any of these."""
    x, y = grid.center(0, 0)
    (a, b), (c, d) = (grid.center(*cell) for cell in grid.neighbors((0, 0))[:2])
    a, b, c, d = a - x, b - y, c - x, d - y
    more, area = math.sqrt(2) - 1, a * d - b * c
    mixes: list[Point] = [(1, 1), (1, -1)] * 2
    if grid.orientation == "hexagonal":
        mixes = [(1, 0), (0, 1), (1, 1), (1, 1)]
    elif diagonal:
        mixes = [(1, more), (1, -more), (more, 1), (-more, 1)]
    return [((u * d - v * b) / area, (v * a - u * c) / area) for u, v in mixes]
