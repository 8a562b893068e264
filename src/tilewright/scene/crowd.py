"""Many actors, moved or steered in one call."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilewright.kernel import steering
from tilewright.kernel.lock import locked
from tilewright.kernel.space import REMOVED
from tilewright.model.values import Number, PointLike
from tilewright.motion.collision_world import CollisionWorld
from tilewright.motion.controls import KEY_NAMES, Controls
from tilewright.scene.actor import Actor, Contact
from tilewright.scene.kernel_controller import deliver_moves, help_body

if TYPE_CHECKING:
    import typing_extensions

    # `typing.TypeVar` takes a default only from Python 3.13.
    _Member = typing_extensions.TypeVar("_Member", bound=Actor, covariant=True, default=Actor)
else:
    _Member = TypeVar("_Member", bound=Actor, covariant=True)


class Crowd(Generic[_Member]):
    """Actors that move together, in one call to the kernel. They must be in one space."""

    def __init__(self, bodies: Iterable[_Member]) -> None:
        self.bodies: list[_Member] = list(bodies)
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
    def move(self, deltas: ArrayLike | PointLike | Sequence[PointLike]) -> NDArray[np.int8]:
        """Move each actor by its row `(dx, dy)` of pixels, in order.

        Returns a row for each: the direction in which it was stopped on each axis, or 0.
        """
        steps = np.ascontiguousarray(
            np.broadcast_to(np.asarray(deltas), (len(self), 2)), np.float64
        )
        if not self.bodies:
            return np.zeros((0, 2), np.int8)
        if not np.isfinite(steps).all():
            raise ValueError("every move must be finite")
        collision = self._find()
        return collision.space.move_many(self._indices, steps, collision.deliver)

    @locked
    def steer(self, controls: Controls | ArrayLike, ms: Number) -> NDArray[np.int8]:
        """Steer each actor for one frame, in order, just as `Actor.steer` would.

        `controls` is one `Controls` for all, or a list of them, or an array with the columns left,
        right, up, down, jump and use. Returns a row for each actor: the direction in which it met
        something on each axis, or 0.
        """
        table, blocked = _table_of(controls, len(self)), np.zeros((len(self), 2), np.int8)
        if not self.bodies:
            return blocked
        space, host = self._find().space, self._host
        rows = np.empty(len(self), steering.CONTROLS)
        left, right, up, down, jump, use = table.T
        rows["x"], rows["y"], rows["jump"] = right - left, down - up, jump != 0
        rows["any_way"] = table[:, :4].any(axis=1)
        steered_alone = set()

        def take_over(row: int) -> bool:
            *ways, jumps, uses = table[row].tolist()
            held = Controls(*ways)._replace(jump=bool(jumps), use=bool(uses))
            blocked[row] = _sides_of(self.bodies[row].steer(held, ms))
            steered_alone.add(row)
            return False

        listeners = partial(deliver_moves, host), partial(help_body, host), take_over
        steering.steer_many(space, self._indices, rows, float(ms), blocked, *listeners)
        holding = (self._rows[each] for each in host.holding_use() if each in self._rows)
        for row in sorted({*holding, *np.flatnonzero(use).tolist()} - steered_alone):
            entity = self.bodies[row]._entity
            entity.host.hold_use(entity, bool(use[row]), False)
        return blocked

    def _find(self) -> CollisionWorld:
        """Their collision world, having brought `_indices` up to date."""
        alive = next((actor for actor in self.bodies if actor.alive), self.bodies[0])
        self._host = alive._entity.host
        collision = self._host.collision
        if self._known != (state := (collision, collision.space.turnover, len(self.bodies))):
            entities = [actor._entity for actor in self.bodies]
            if any(each.alive and each.host.collision is not collision for each in entities):
                raise ValueError("a crowd must be in one room, or in rooms that adjoin")
            self._indices = np.array([each.index for each in entities], np.uint32)
            self._rows = {entity: row for row, entity in enumerate(entities)}
            self._known = state
        return collision


def _table_of(controls: Controls | ArrayLike, count: int) -> NDArray[np.float64]:
    """A row for each actor, with a column for each field of `Controls`."""
    given, keys = np.asarray(controls, np.float64), len(KEY_NAMES)
    if not count and not given.size:
        return np.zeros((0, keys))
    if given.shape not in ((keys,), (count, keys)):
        raise ValueError(
            f"controls must be one Controls, or a row of {', '.join(KEY_NAMES)} for each of the "
            f"{count} actors; not an array of shape {given.shape}"
        )
    if not np.isfinite(given).all():
        raise ValueError("every control must be finite")
    return np.broadcast_to(given, (count, keys))


def _sides_of(contacts: list[Contact]) -> tuple[int, int]:
    normals = {contact.normal for contact in contacts}
    return (
        1 if (-1, 0) in normals else -((1, 0) in normals),
        1 if (0, -1) in normals else -((0, 1) in normals),
    )
