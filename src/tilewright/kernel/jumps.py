"""The kernel's jump graphs and their followers. c/steering/api.h defines each field."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.lock import locked
from tilewright.kernel.space import BodyRecord, Edges, Pair, Report, Space
from tilewright.kernel.steering import ControllerRecord, Help, run_batch

GOT_THERE: int = lib.TW_GOT_THERE
NO_WAY: int = lib.TW_NO_WAY
OUTDATED: int = lib.TW_OUTDATED
WANTS_STEP: int = lib.TW_WANTS_STEP
TICK_MS: float = 1000 / lib.TW_TICKS_A_SECOND

_SHAPE = ("width", "height", "collision_mask", "climb", "upper", "groups", "passes")
_POSITIONS = ("anchor", "goal", "expected")


def profile_of(
    body: BodyRecord, controller: ControllerRecord, changes: Mapping[str, int]
) -> tuple[tuple[int, ...], bytes]:
    """All that a jump path depends on, of the body that takes it, with some fields changed."""
    settings = ffi.buffer(ffi.addressof(controller, "settings"))[:]
    return tuple(changes.get(name, getattr(body, name)) for name in _SHAPE), settings


class JumpGraph:
    """The footholds of the bodies with one profile, and the leaps between them."""

    def __init__(
        self,
        profile: tuple[tuple[int, ...], bytes],
        origin: Pair,
        pitch: Pair,
        margin: int,
        avoid: Sequence[Edges],
    ) -> None:
        self.struct = struct = ffi.gc(ffi.new("tw_jump_graph *"), lib.tw_release_jumps)
        shape, settings = profile
        struct.body = dict(zip(_SHAPE, shape, strict=True))
        ffi.buffer(ffi.addressof(struct, "settings"))[:] = settings
        struct.origin, struct.pitch, struct.margin = origin, pitch, margin
        self._avoid = ffi.new("tw_span[]", list(avoid))
        struct.avoid, struct.avoid_count = self._avoid, len(avoid)

    @locked
    def forget(self, space: Space, area: Edges | None) -> None:
        """Drop what a change in an area, or anywhere, could affect."""
        if area is None:
            lib.tw_release_jumps(self.struct)
        else:
            lib.tw_forget_jumps(space.struct, self.struct, area)


class Follower:
    """A body's progress along a jump path. It keeps alive what its record points to."""

    def __init__(self, speed: float) -> None:
        self.struct = ffi.new("tw_follower *", {"speed": speed})
        self.progress = self.struct.progress
        self._graph: JumpGraph | None = None

    def bind(self, graph: JumpGraph | None, controller: ControllerRecord) -> None:
        """With no graph, it has the news `OUTDATED` when it is next run."""
        self._graph, self._controller = graph, controller
        self.struct.graph = ffi.NULL if graph is None else graph.struct
        self.struct.controller = controller

    def set_target(self, index: int | None, serial: int = 0) -> None:
        self.struct.target, self.struct.target_serial = 0 if index is None else index + 1, serial

    def aim(self, space: Space, cell: Edges | None) -> bool:
        """Make for a cell or else its target. False if there is nowhere to stand there."""
        if cell is None:
            return bool(space.ask(lib.tw_aim_at_target, self.struct))
        return bool(space.ask(lib.tw_aim_at_cell, self.struct, cell))

    def has_way(self, space: Space, index: int) -> bool:
        return space.ask(lib.tw_find_jump_path, self.struct, index) > 0

    @locked
    def footholds(self, space: Space, index: int) -> list[Pair]:
        """Those on the way from a body to the goal; none if there is no way."""
        reports = space._reports(space.ask(lib.tw_find_jump_path, self.struct, index))
        return [(each.x, each.y) for each in reports]

    def go_on_from(self, other: "Follower") -> None:
        """Take up what another is doing, but not its goal or its pace."""
        now, is_flat_out = self.progress, self.progress.is_flat_out
        self.struct.progress = other.progress
        now.has_goal = now.is_over = now.is_blocked = False
        now.is_flat_out = is_flat_out

    def read(self, origin: Pair) -> dict[str, float]:
        """Its progress as the numbers that are not 0, with positions counted from `origin`."""
        numbers = {
            name: getattr(part, field) - _shift(name, origin)
            for name, part, field in _fields_of(self.progress)
        }
        return {name: number for name, number in numbers.items() if number}

    def write(self, numbers: Mapping[str, float], origin: Pair) -> None:
        """The reverse of `read`. Raises `TypeError` or `OverflowError` if one does not fit."""
        for name, part, field in _fields_of(self.progress):
            setattr(part, field, numbers.get(name, 0) + _shift(name, origin))


def _fields_of(struct: Any, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    for name, field in ffi.typeof(struct).fields:
        if field.type.kind == "struct":
            yield from _fields_of(getattr(struct, name), f"{prefix}{name}.")
        else:
            yield prefix + name, struct, name


def _shift(name: str, origin: Pair) -> int:
    point, _, axis = name.partition(".")
    return origin[axis == "y"] if point in _POSITIONS else 0


def set_follower(body: BodyRecord, follower: Follower | None) -> None:
    """The caller keeps it alive."""
    body.steering.follower = ffi.NULL if follower is None else follower.struct


@locked
def alert_followers(space: Space, area: Edges) -> None:
    lib.tw_alert_followers(space.struct, area)


@locked
def follow_jumps(
    space: Space,
    indices: NDArray[np.uint32],
    ms: float,
    deliver: Callable[[list[Report]], None],
    help_body: Help,
    take_news: Callable[[int], bool],
) -> None:
    """Give the followers of some bodies time, and have them use it.

    `take_news` is given the index of each that has news, and returns whether to run it again.
    """
    pointer = address(indices)
    lib.tw_owe_time(space.struct, pointer, len(indices), ms)

    def step(batch: object) -> int:
        result: int = lib.tw_follow_jumps(space.struct, batch, pointer)
        return result

    run_batch(space, step, indices, deliver, help_body, lambda row: take_news(int(indices[row])))
