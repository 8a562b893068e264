"""Many bodies, moved in one call."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.kernel.library import address, lib
from tilewright.kernel.turns import in_turn
from tilewright.motion.bodies import REMOVED, Body


class Crowd:
    """Bodies that move together, in one call to the kernel. They must be in one space."""

    def __init__(self, bodies: Iterable[Body]) -> None:
        self.bodies = list(bodies)
        self._known: object = None

    def __len__(self) -> int:
        return len(self.bodies)

    @property
    @in_turn
    def rects(self) -> NDArray[np.int32]:
        """A row of x, y, width and height for each body."""
        if not self.bodies or not self._find().all():
            return np.array([body.rect for body in self.bodies], np.int32).reshape(-1, 4)
        return self._collision.space.boxes()[self._indices]

    @in_turn
    def move(self, deltas: ArrayLike) -> NDArray[np.int8]:
        """Move each body by its row `(dx, dy)`, in order.

        Returns a row for each: the direction in which it was stopped on each axis, or 0.
        """
        steps = np.ascontiguousarray(np.broadcast_to(deltas, (len(self), 2)), np.float64)
        blocked = np.zeros((len(self), 2), np.int8)
        if not self.bodies:
            return blocked
        if not np.isfinite(steps).all():
            raise ValueError("every move must be finite")
        self._find()
        collision, done = self._collision, 0
        arrays = address(self._indices), address(steps), address(blocked)
        collision.refresh()
        while done < len(steps):
            collision.space.struct.report_count = 0
            done = lib.tw_move_many(collision.space.struct, *arrays, done, len(steps))
            collision.deliver_reports()
            if done < len(steps):
                collision.load_wanted()
        return blocked

    def _find(self) -> NDArray[np.bool_]:
        """Which bodies are still in the world."""
        alive = next((body for body in self.bodies if body.alive), self.bodies[0])
        self._collision = collision = alive.collision
        if self._known != (state := (collision, collision.space.turnover, len(self.bodies))):
            if any(body.alive and body.collision is not collision for body in self.bodies):
                raise ValueError("a crowd must be in one room, or in rooms that adjoin")
            self._indices = np.array([body.index for body in self.bodies], np.uint32)
            self._known = state
        return np.asarray(self._indices != REMOVED)
