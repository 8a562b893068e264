"""Many actors, moved in one call."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.kernel.lock import locked
from tilewright.kernel.space import REMOVED
from tilewright.motion.collision_world import CollisionWorld
from tilewright.scene.actor import Actor


class Crowd:
    """Actors that move together, in one call to the kernel. They must be in one space."""

    def __init__(self, bodies: Iterable[Actor]) -> None:
        self.bodies: list[Actor] = list(bodies)
        """Its actors, in the order of the rows."""
        self._known: object = None

    def __len__(self) -> int:
        return len(self.bodies)

    @property
    @locked
    def rects(self) -> NDArray[np.int32]:
        """A row of x, y, width and height for each actor."""
        if self.bodies:
            collision = self._find()
            if (self._indices != REMOVED).all():
                return collision.space.boxes()[self._indices]
        return np.array([actor.rect for actor in self.bodies], np.int32).reshape(-1, 4)

    @locked
    def move(self, deltas: ArrayLike) -> NDArray[np.int8]:
        """Move each actor by its row `(dx, dy)` of pixels, in order.

        Returns a row for each: the direction in which it was stopped on each axis, or 0.
        """
        steps = np.ascontiguousarray(np.broadcast_to(deltas, (len(self), 2)), np.float64)
        if not self.bodies:
            return np.zeros((0, 2), np.int8)
        if not np.isfinite(steps).all():
            raise ValueError("every move must be finite")
        collision = self._find()
        return collision.space.move_many(self._indices, steps, collision.deliver)

    def _find(self) -> CollisionWorld:
        """Their collision world, having brought `_indices` up to date."""
        alive = next((actor for actor in self.bodies if actor.alive), self.bodies[0])
        collision = alive._entity.host.collision
        if self._known != (state := (collision, collision.space.turnover, len(self.bodies))):
            entities = [actor._entity for actor in self.bodies]
            if any(each.alive and each.host.collision is not collision for each in entities):
                raise ValueError("a crowd must be in one room, or in rooms that adjoin")
            self._indices = np.array([each.index for each in entities], np.uint32)
            self._known = state
        return collision
