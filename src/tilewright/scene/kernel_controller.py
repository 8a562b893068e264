"""Controllers whose steps the kernel takes: their records there, and what their steps report."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel import steering
from tilewright.kernel.lock import LOCK
from tilewright.kernel.space import BUMPED, Report
from tilewright.kernel.steering import MOVED, SIDES, ControllerRecord, steer
from tilewright.model.contents import members_of
from tilewright.motion.bodies import Body
from tilewright.motion.controls import Controls
from tilewright.motion.platforms import find_riders
from tilewright.scene.actor import Actor, BuiltinController, Contact, Entity, Host

_STACK_REACH = 256  # Pixels from a jumper, within which a platform may be carrying what it is on.


class KernelController(BuiltinController):
    """A controller with a record in the kernel.

    Its `_settings` are plain attributes, copied there as they are set. Its state is only there.
    """

    __slots__ = ("__record",)  # Saves and copies pass over a slot with such a name.
    __record: ControllerRecord
    _kind: ClassVar[int]
    _settings: ClassVar[tuple[str, ...]]
    _kernel_fields: ClassVar[dict[str, Any]] = {}  # With their first values.

    def step(self, actor: Actor, controls: Controls, ms: float) -> list[Contact]:
        """Move the actor for one frame, and return what it met."""
        entity, (left, right, up, down, jump, _) = actor._entity, controls
        space, index, x, y, velocities = entity.space, entity.index, right - left, down - up, None
        LOCK.acquire()  # Half the time of `with`.
        try:
            while (
                met := steer(space, index, self._record, x, y, bool(jump), ms, velocities)
            ) is None:
                velocities = help_body(entity.host, index)
            return _contacts_in(entity, met) if met else []
        finally:
            LOCK.release()

    @property
    def _record(self) -> ControllerRecord:
        try:
            return self.__record
        except AttributeError:  # Made here, since a restore runs no constructor.
            self.__record = record = steering.new_controller(self._kind)
            self._send_settings()
            for name, value in self._kernel_fields.items():
                setattr(self, name, value)
            return record

    def _send_settings(self) -> None:
        for name in self._settings:
            setattr(self._record.settings, name, getattr(self, name, 0))

    def _bind(self, entity: Entity) -> None:
        self._send_settings()  # A restore sets them without `__setattr__`.
        kinds = (type(self), KernelController, "step"), (type(entity.actor), Actor, "steer")
        if all(getattr(own, name) is getattr(base, name) for own, base, name in kinds):
            steering.set_controller(entity.state, self._record)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in self._settings:
            setattr(self._record.settings, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return members_of(self)

    def __setstate__(self, members: dict[str, Any]) -> None:
        for name, value in members.items():
            setattr(self, name, value)


_Kind = TypeVar("_Kind", bound=type[KernelController])


def kept_in_kernel(*names: str) -> Callable[[_Kind], _Kind]:
    """Turn some fields of a dataclass into views of its record, where they have no underscore."""

    def view(name: str, convert: type) -> property:
        return property(
            lambda self: getattr(self._record, name),
            lambda self, value: setattr(self._record, name, convert(value)),
        )

    def decorate(kind: _Kind) -> _Kind:
        kind._kernel_fields = {name: getattr(kind, name) for name in names}
        for name, first in kind._kernel_fields.items():
            setattr(kind, name, view(name.lstrip("_"), bool if first is False else float))
        return kind

    return decorate


def _contacts_in(entity: Entity, moves: list[Report]) -> list[Contact]:
    """Hear the reports of a step, and pick those that stopped or turned it."""
    bumps = []
    for reports, end in moves_in(moves):
        if entity.state.is_sensor:
            entity.on_reports(reports)
        for each in reports:
            if each.what == BUMPED and end.flags & SIDES[each.normal_x, each.normal_y]:
                bumps.append(each)
    contacts = entity.contacts(bumps)
    return list(dict.fromkeys(contacts)) if len(contacts) > 1 else contacts


def moves_in(reports: list[Report]) -> Iterator[tuple[list[Report], Report]]:
    """The reports of each move, with the one that ends them."""
    first = 0
    for index, report in enumerate(reports):
        if report.what == MOVED:
            yield reports[first:index], report
            first = index + 1


def deliver_moves(host: Host, reports: list[Report]) -> None:
    """After stepping many bodies, tell each what its moves met."""
    for own, end in moves_in(reports):
        host.collision.bodies[end.body].on_reports(own)


def help_body(host: Host, index: int) -> NDArray[np.float64]:
    """What the kernel asks for when a body is in a wall, or jumps off another."""
    (body := host.collision.bodies[index]).step_clear()
    velocities = np.zeros((len(host.collision.space.rows), 2))
    for platform in host.platforms:
        velocities[platform.index] = platform.velocity()
    near = host.collision.bodies_in(body.rect.grown(_STACK_REACH, _STACK_REACH))
    platforms: list[Body] = [each for each in near if each in host.platforms]
    for rider, carrier in find_riders(host.collision, platforms).items():
        velocities[rider.index] = velocities[carrier.index]
    return velocities
