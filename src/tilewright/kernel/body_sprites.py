"""The bodies in sight, as sprites in order of depth. c/motion/api.h defines each field."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import address, ffi, lib
from tilewright.kernel.space import Edges, Pair, Report, Space

STILL_WALKING_MS: int = lib.TW_STILL_WALKING_MS
POSES = [
    (activity, (x, y))
    for activity in ("idle", "walk", "jump", "climb", "swim")
    for y in (-1, 0, 1)
    for x in (-1, 0, 1)
]
"""What a body is doing and the way that it faces, by the kernel's number for the two."""

_CANDIDATE = np.dtype([("x", "f8"), ("y", "f8"), ("body", "u4"), ("variant", "u4")])
_FRAMES, _INDICES = ffi.typeof("tw_sprite_frame[]"), ffi.typeof("uint32_t[]")
_FIRST_ROOM = 64


class Positions:
    """Where a space's bodies were drawn at its last two updates."""

    def __init__(self, space: Space) -> None:
        self.space, self.moment = space, ffi.new("tw_moment *")
        self._before = self._after = ffi.new("tw_position[]", 0)
        self._offset = ffi.new("double[2]")

    def record(self) -> None:
        """Note the end of an update."""
        spare, latest, count = self._before, self._after, len(self.space.rows)
        if len(latest) < count:
            spare, longer = (ffi.new("tw_position[]", count) for _ in range(2))
            ffi.memmove(longer, latest, ffi.sizeof(latest))
            latest = longer
        self.moment.before = self._before = latest
        self.moment.after = self._after = spare
        self.moment.count = count
        self.space.ask(lib.tw_record_positions, spare, count)

    def set_moment(self, alpha: float, is_smooth: bool) -> None:
        """Say how far through the last update to look, and whether at fractions of a pixel."""
        self.moment.alpha, self.moment.is_smooth = alpha, is_smooth

    def offset_of(self, index: int) -> tuple[float, float]:
        """From a body's box to where that is drawn."""
        self.space.ask(lib.tw_offset_of, index, self.moment, self._offset)
        return self._offset[0], self._offset[1]


class SortedSprites(NamedTuple):
    """Sprites from the top of the map down. The arrays are the caller's to keep."""

    rects: NDArray[np.float64]
    pictures: NDArray[np.uint32]
    slots: NDArray[np.uint32] | None
    """`None` if all are in the usual one."""
    decks: list[Report]
    """What each slot from `first_deck_slot` on is under."""


class SpriteCuller:
    """A space's table of appearances, and the candidates that were last found in sight.

    The caller holds `LOCK` from `find` until it has what `sort` returns.
    """

    def __init__(self, space: Space) -> None:
        self._space, self._struct = space, ffi.new("tw_culler *")
        self._appearances = ffi.new("tw_appearance[]", 0)
        self._candidates = np.zeros(0, _CANDIDATE)
        self._count = 0
        self._make_room(_FIRST_ROOM)

    @property
    def bodies(self) -> NDArray[np.uint32]:
        """The index of each candidate's body."""
        return self._candidates["body"][: self._count]

    def set_appearance(self, number: int, size: Pair, has_poses: bool) -> None:
        """`size` is the most that any of its pictures has."""
        if number >= len(old := self._appearances):
            self._appearances = longer = ffi.new("tw_appearance[]", 2 * number)
            ffi.memmove(longer, old, ffi.sizeof(old))
            self._struct.appearances, self._struct.appearance_count = longer, len(longer)
        self._appearances[number].size, self._appearances[number].has_poses = size, has_poses

    def find(self, indices: NDArray[np.uint32], area: Edges, positions: Positions) -> list[Pair]:
        """Find those of some bodies that may be in an area. Returns their distinct variants.

        A variant is an appearance's number, and an index in `POSES`.
        """
        if len(indices) > len(self._candidates):
            self._make_room(2 * len(indices))
        struct = self._struct
        struct.left, struct.top, struct.right, struct.bottom = area
        bodies, moment = ffi.from_buffer(_INDICES, indices), positions.moment
        self._count = self._space.ask(lib.tw_cull_bodies, struct, moment, bodies, len(indices))
        numbers = ffi.unpack(self._variants, 2 * struct.variant_count)
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def keep(self, chosen: NDArray[np.bool_]) -> None:
        """Drop the other candidates."""
        kept = self._candidates[: self._count][chosen]
        self._count = len(kept)
        self._candidates[: len(kept)] = kept

    def sort(self, frames: Sequence[int], has_decks: bool, first_deck_slot: int) -> SortedSprites:
        """`frames` has the fields of a `tw_sprite_frame` for each variant."""
        space, struct = self._space, self._struct
        packed = ffi.from_buffer(_FRAMES, array("i", frames))
        if len(packed) != struct.variant_count:
            raise ValueError("there must be a frame for each variant")
        struct.has_decks, struct.first_deck_slot = has_decks, first_deck_slot
        sort = lib.tw_sort_body_sprites
        while (count := space.ask(sort, struct, packed, self._count)) > struct.room:
            self._make_room(2 * count)  # Where a map wraps, a candidate may show many times.
        slots = self._slots[:count].copy() if struct.has_slots else None
        decks = space.last_reports() if has_decks else []
        return SortedSprites(
            self._rects[:count].copy(), self._pictures[:count].copy(), slots, decks
        )

    def candidates_of(self, sprites: SortedSprites) -> NDArray[np.uint32]:
        """For each sprite that `sort` has just given, its index among the candidates."""
        return self._sources[: len(sprites.rects)]

    def _make_room(self, room: int) -> None:
        struct, candidates = self._struct, np.empty(room, _CANDIDATE)
        candidates[: self._count] = self._candidates[: self._count]
        self._candidates, self._rects = candidates, np.empty((room, 4))
        self._pictures, self._slots, self._sources = np.empty((3, room), np.uint32)
        self._variants = ffi.new("uint32_t[]", 2 * room)
        self._scratch = np.empty(room * lib.TW_SCRATCH_BYTES // 8)
        struct.variants, struct.room = ffi.cast("tw_variant *", self._variants), room
        for name in ("candidates", "rects", "pictures", "slots", "sources", "scratch"):
            setattr(struct, name, address(getattr(self, f"_{name}")))
