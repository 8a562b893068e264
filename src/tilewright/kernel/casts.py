"""Sweeping a ray or a box. c/motion/api.h defines each field."""

from collections.abc import Sequence

from tilewright.kernel.library import ffi, lib
from tilewright.kernel.lock import locked
from tilewright.kernel.space import Report, Space

Position = tuple[float, float]


class Sweep:
    """A box on its way, by its top left. One of no size is a ray. Each hit cuts the way short."""

    def __init__(
        self, space: Space, corner: Position, size: Position, delta: Position, plane: int
    ) -> None:
        self._space = space
        self._struct = ffi.new("tw_sweep *", (*corner, *size, *delta, 1, bool(plane)))

    @property
    def share(self) -> float:
        """How much of the way is clear."""
        return float(self._struct.share)

    @share.setter
    def share(self, share: float) -> None:
        self._struct.share = share

    @locked
    def against_walls(self) -> Report | None:
        return self._hit(self._space.ask(lib.tw_sweep_walls, self._struct))

    @locked
    def against_bodies(self, groups: int | None, ignored: Sequence[int]) -> Report | None:
        """`groups` has a bit for each that counts; with `None`, every body does."""
        sweep, indices = self._struct, ffi.new("uint32_t[]", ignored)
        sweep.any_group, sweep.groups = groups is None, groups or 0
        sweep.ignored, sweep.ignored_count = indices, len(ignored)
        return self._hit(self._space.ask(lib.tw_sweep_bodies, sweep))

    def _hit(self, count: int) -> Report | None:
        return self._space._reports(count)[0] if count else None
