"""The kernel's controllers. c/steering/api.h defines each field."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.lock import locked
from tilewright.kernel.space import BodyRecord, Report, Space, _dtype_of

WALKER: int = lib.TW_WALKER
PLATFORMER: int = lib.TW_PLATFORMER
MOVED: int = lib.TW_MOVED
SIDES = {(1, 0): 1, (-1, 0): 2, (0, 1): 4, (0, -1): 8}
"""The bit of a `MOVED` report's flags, for each normal of a bump."""
CONTROLS = _dtype_of(ffi.typeof("tw_controls"))
_NOT_FINITE = "a move must be finite: check the controls, the time and the controller's settings"
_steer, _NULL = lib.tw_steer, ffi.NULL

Help = Callable[[int], NDArray[np.float64]]
"""Gets a body out of any wall, and returns the velocity that platforms give each body."""


class ControllerRecord(Protocol):
    """A `tw_controller`."""

    settings: Any
    vx: float
    vy: float
    climbing: bool


def new_controller(kind: int) -> ControllerRecord:
    record: ControllerRecord = ffi.new("tw_controller *", {"kind": kind})
    return record


def set_controller(body: BodyRecord, controller: ControllerRecord | None) -> None:
    """Say what steps a body in a crowd. The caller keeps it alive."""
    body.steering.controller = controller or ffi.NULL


def set_platform_poses(body: BodyRecord, platformer: Any) -> None:
    """Say which record, if any, tells whether a body is drawn climbing. The caller keeps it."""
    flag = ffi.addressof(platformer, "climbing") if platformer else ffi.NULL
    body.look.is_climbing = ffi.cast("uint8_t *", flag)


def steer(
    space: Space,
    index: int,
    controller: ControllerRecord,
    x: float,
    y: float,
    jump: bool,
    ms: float,
    velocities: NDArray[np.float64] | None = None,
) -> list[Report] | None:
    """Step one body. The caller holds `LOCK`, which is the quicker for so common a call.

    A `MOVED` report ends those of each move. `None` means: call again after `Help`.
    """
    if space.is_stale:
        space._catch_up()
    struct, pointer = space.struct, _NULL if velocities is None else address(velocities)
    while result := _steer(struct, index, controller, x, y, jump, ms, pointer):
        if result == lib.TW_NOT_FINITE:
            raise ValueError(_NOT_FINITE)
        if result == lib.TW_NEEDS_HELP:
            return None
        space._load_wanted()
        pointer = _NULL  # The room may have brought more bodies than `velocities` holds.
    return space._reports(count) if (count := struct.report_count) else []


@locked
def run_batch(
    space: Space,
    step: Callable[[Any], int],
    indices: NDArray[np.uint32],
    deliver: Callable[[list[Report]], None],
    help_body: Help,
    take_over: Callable[[int], bool],
) -> None:
    """Call `step` with a `tw_batch` until it is through.

    `take_over` is given the place in `indices` of each body that the kernel cannot step, and
    returns whether the kernel is to try that one again.
    """
    batch, struct = ffi.new("tw_batch *", {"count": len(indices)}), space.struct
    while batch.done < batch.count:
        if space.is_stale:
            space._catch_up()
        result = step(batch)
        batch.velocities = ffi.NULL
        wanted, struct.wanted = struct.wanted, 0  # `deliver` may ask questions of its own.
        deliver(space._reports(struct.report_count))
        if result == lib.TW_AGAIN:
            struct.wanted = wanted
            space._load_wanted()
        elif result == lib.TW_NEEDS_HELP:
            velocities = help_body(int(indices[batch.done]))
            batch.velocities = address(velocities)
        elif result == lib.TW_NOT_BUILT_IN:
            batch.done += not take_over(batch.done)
        elif result == lib.TW_NOT_FINITE:
            raise ValueError(_NOT_FINITE)


def steer_many(
    space: Space,
    indices: NDArray[np.uint32],
    controls: NDArray[np.void],
    ms: float,
    blocked: NDArray[np.int8],
    deliver: Callable[[list[Report]], None],
    help_body: Help,
    take_over: Callable[[int], bool],
) -> None:
    """Step each body by its row of `CONTROLS`, and fill in its row of `blocked`."""
    arguments = address(indices), address(controls), ms, address(blocked)

    def step(batch: object) -> int:
        result: int = lib.tw_steer_many(space.struct, batch, *arguments)
        return result

    run_batch(space, step, indices, deliver, help_body, take_over)
