"""The autotiling loops. Each named tuple is a struct of `c/autotile/api.h`, which explains it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tilewright.kernel.library import ffi, lib

Area = tuple[int, int, int, int]
Run = tuple[int, int]
"""The first index and the length of a part of a list."""
Cells = NDArray[np.uint32]
_Item = TypeVar("_Item")

PAINTED: int = lib.TW_WANG_PAINTED
IGNORED: int = lib.TW_WANG_IGNORED
FROZEN: int = lib.TW_WANG_FROZEN
RIM: int = lib.TW_WANG_RIM
UNCONNECTED = 2**16 - 1
WRITES: int = lib.TW_REWRITE_WRITES
CLAIMS: int = lib.TW_REWRITE_CLAIMS
BORDERS = {"empty": lib.TW_BORDER_EMPTY, "clamp": lib.TW_BORDER_CLAMP, "wrap": lib.TW_BORDER_WRAP}


def append_run(items: list[_Item], more: Iterable[_Item]) -> Run:
    """Extend a list, and return the run that this added."""
    first = len(items)
    items.extend(more)
    return first, len(items) - first


def rising_shares(weights: Sequence[float]) -> list[float]:
    totals = np.cumsum(weights)
    return list(totals / totals[-1]) if len(totals) else []


class _Struct:
    """Owns a C struct and the arrays that it points to. A copy builds its own."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_built"}

    @cached_property
    def _built(self) -> tuple[Any, dict[str, Any]]:
        kind, fields = self._describe()
        return ffi.new(f"{kind} *", fields), fields

    def _describe(self) -> tuple[str, dict[str, Any]]:
        raise NotImplementedError


def _view(kind: str, array: NDArray[Any], count: int | None = None) -> Any:
    if array.itemsize != ffi.sizeof(kind) or count not in (None, array.size):
        raise ValueError(f"expected {count} of {kind}, not {array.dtype}{list(array.shape)}")
    return ffi.from_buffer(f"{kind}[]", array)


def _checked(result: int) -> int:
    if result == lib.TW_AUTOTILE_NO_MEMORY:
        raise MemoryError("no memory for autotiling")
    if result < 0:
        raise ValueError("an autotiling rule or area is out of range")
    return result


class PatternTest(NamedTuple):
    dx: int
    dy: int
    wanted: int
    of_group: bool
    negated: bool
    passes_outside: bool


class PatternRule(NamedTuple):
    order: int
    opacity: float
    percent: float
    noise_scale: float
    tests: Run
    stamps: Run
    uid: int
    flips: int
    first_flip_only: bool
    flip_seeds: bool
    always_locks: bool
    modulo_x: int
    modulo_y: int
    phase_x: int
    phase_y: int
    checker_x: bool
    checker_y: bool
    jitter_x: int
    jitter_y: int
    jitter_width: int
    jitter_height: int
    noise_seed: int
    noise_octaves: int


PatternInput = tuple[Cells, Cells | None]
"""Values and vetoes."""


class PatternLayer(_Struct):
    """An auto-layer's rules. Fill the lists, and then `match`."""

    def __init__(
        self,
        seed: int,
        columns: int,
        sides: tuple[int, int],
        groups: Sequence[int],
        gradients: NDArray[np.float64],
        saved: NDArray[np.void],
    ) -> None:
        self.rules: list[PatternRule] = []
        self.tests: list[PatternTest] = []
        self.stamps: list[tuple[Run, bool]] = []
        self.tiles: list[tuple[int, int, int]] = []
        self._seed, self._columns, self._sides = seed, columns, sides
        self._groups, self._gradients, self._saved = groups, gradients, saved

    def _describe(self) -> tuple[str, dict[str, Any]]:
        return "tw_pattern_layer", {
            "rules": ffi.new("tw_pattern_rule[]", self.rules),
            "tests": ffi.new("tw_pattern_test[]", self.tests),
            "stamps": ffi.new("tw_pattern_stamp[]", self.stamps),
            "tiles": ffi.new("tw_pattern_tile[]", self.tiles),
            "groups": ffi.new("uint32_t[]", self._groups),
            "gradients": _view("double", self._gradients, 512),
            "saved": _view("tw_placed_tile", self._saved),
            "rule_count": len(self.rules),
            "test_count": len(self.tests),
            "stamp_count": len(self.stamps),
            "tile_count": len(self.tiles),
            "group_count": len(self._groups),
            "saved_count": len(self._saved),
            "seed": (self._seed + 2**31) % 2**32 - 2**31,
            "columns": self._columns,
            "cell_side": self._sides[0],
            "tile_side": self._sides[1],
        }

    def match(
        self,
        window: Area,
        sources: Area,
        now: PatternInput,
        first: PatternInput | None,
        placed: NDArray[np.void],
    ) -> int | None:
        """Fill `placed`, and return how many tiles there are; `None` if it is too short."""

        def struct(given: PatternInput) -> Any:
            values, vetoes = _view("uint32_t", given[0], window[2] * window[3]), given[1]
            if vetoes is None:
                return [(values, ffi.NULL)]
            return [(values, _view("uint32_t", vetoes, sources[2] * sources[3]))]

        inputs = struct(now), ffi.NULL if first is None else struct(first)
        output = _view("tw_placed_tile", placed), len(placed)
        count = lib.tw_match_patterns(self._built[0], [window], [sources], *inputs, *output)
        return None if count == lib.TW_AUTOTILE_NO_ROOM else _checked(count)


def settle_tiles(
    placed: NDArray[np.void], side: int, wanted: Area, grid: Area, cells: Cells
) -> int:
    """Move what tiles can go there into `cells`, and the rest to the front. Returns how many."""
    tiles, target = _view("tw_placed_tile", placed), _view("uint32_t", cells, grid[2] * grid[3])
    return _checked(lib.tw_settle_tiles(tiles, len(placed), side, [wanted], [grid], target))


class Choices(_Struct):
    """For each kind of cell, values with weights above zero."""

    def __init__(self, kinds: Iterable[Sequence[tuple[int, float]]]) -> None:
        self._kinds: list[Run] = []
        self._values: list[int] = []
        self._shares: list[float] = []
        for options in kinds:
            self._kinds.append(append_run(self._values, (value for value, _ in options)))
            self._shares += rising_shares([weight for _, weight in options])

    def _describe(self) -> tuple[str, dict[str, Any]]:
        return "tw_choices", {
            "kinds": ffi.new("tw_run[]", self._kinds),
            "values": ffi.new("uint32_t[]", self._values),
            "shares": ffi.new("double[]", self._shares),
            "kind_count": len(self._kinds),
            "value_count": len(self._values),
        }

    def choose(self, kinds: NDArray[np.int32], area: Area, seed: int, cells: Cells) -> None:
        """Set each of `cells` whose kind is not negative, by its place and the seed."""
        size = area[2] * area[3]
        given, target = _view("int32_t", kinds, size), _view("uint32_t", cells, size)
        lib.tw_choose_values(self._built[0], given, [area], seed % 2**32, target)


class WangFailure(NamedTuple):
    """A fit that could not be made. `cell` is the number of one that is left with no tile."""

    cell: int
    met_rim: bool
    gave_up: bool


class WangSolver(_Struct):
    """The ids that a set has tiles for, in rising order, and the distances between its colours."""

    def __init__(self, ids: NDArray[np.uint64], distances: NDArray[np.uint16], points: int) -> None:
        self._ids, self._distances, self._points = ids, distances, points

    def _describe(self) -> tuple[str, dict[str, Any]]:
        return "tw_wang_set", {
            "ids": _view("uint64_t", self._ids),
            "distances": _view("uint16_t", self._distances, len(self._distances) ** 2),
            "id_count": len(self._ids),
            "color_count": len(self._distances),
            "points": self._points,
        }

    def fit(
        self,
        old_ids: NDArray[np.uint64],
        ids: NDArray[np.uint64],
        roles: NDArray[np.uint8],
        steps: NDArray[np.int32],
        lines_are_columns: bool,
        color: int,
        between: bool,
    ) -> NDArray[np.int32] | WangFailure:
        """Paint and repair `ids`. Returns each cell's kind, or why one has none."""
        (height, width), size = ids.shape, ids.size
        kinds = np.empty(ids.shape, np.int32)
        window = (
            _view("uint64_t", old_ids, size),
            _view("uint8_t", roles, size),
            _view("int32_t", steps, 32),
            _view("uint64_t", ids),
            _view("int32_t", kinds),
            *(width, height, lines_are_columns),
        )
        why = ffi.new("tw_wang_failure *")
        if failed := _checked(lib.tw_fit_wang(self._built[0], [window], color, between, why)):
            return WangFailure(failed - 1, bool(why.met_rim), bool(why.gave_up))
        return kinds


class RewriteCondition(NamedTuple):
    layer: int
    dx: int
    dy: int
    accepted: Run
    rejected: Run


class RewriteOutput(NamedTuple):
    layer: int
    dx: int
    dy: int
    effects: int
    cell: int


class RewriteRule(NamedTuple):
    probability: float
    inputs: Run
    always: Run
    choices: Run
    width: int
    height: int
    modulo_x: int
    modulo_y: int
    phase_x: int
    phase_y: int
    no_overlap: bool
    ignores_locks: bool


class RewriteCanvas:
    """Layers of cells, `[layer, y, x]` over `window`, for rules to change in place."""

    def __init__(
        self,
        cells: Cells,
        window: Area,
        locked: Sequence[bool],
        region: NDArray[np.bool_],
        region_at: tuple[int, int],
        *,
        in_order: bool,
        border: str,
        may_overhang: bool,
        seams: tuple[int, int],
    ) -> None:
        height, width = region.shape
        sums = np.zeros((height + 1, width + 1), np.int32)
        sums[1:, 1:] = region.cumsum(0, np.int32).cumsum(1, np.int32)
        size = len(locked) * window[2] * window[3]
        self.region_size = width, height
        self._fields = {
            "read": _view("uint32_t", cells if in_order else cells.copy(), size),
            "written": _view("uint32_t", cells, size),
            "claims": _view("int32_t", np.zeros(size, np.int32)),
            "locked": ffi.new("uint8_t[]", list(locked)),
            "region": _view("int32_t", sums),
            "window": window,
            "region_area": (*region_at, width, height),
            "layer_count": len(locked),
            "border": BORDERS[border],
            "may_overhang": may_overhang,
            "wraps_x": seams[0] > 0,
            "wraps_y": seams[1] > 0,
        }
        self.struct = ffi.new("tw_rewrite_canvas *", self._fields)


class RewriteRules(_Struct):
    """A rule map's rules. Fill the lists, and then `apply` each."""

    def __init__(self) -> None:
        self.rules: list[RewriteRule] = []
        self.runs: list[tuple[Run, float]] = []
        """Each with its share, if it is one of a rule's choices."""
        self.conditions: list[RewriteCondition] = []
        self.matches: list[tuple[int, int]] = []
        self.outputs: list[RewriteOutput] = []

    def _describe(self) -> tuple[str, dict[str, Any]]:
        return "tw_rewrite_rules", {
            "rules": ffi.new("tw_rewrite_rule[]", self.rules),
            "runs": ffi.new("tw_run[]", [run for run, _ in self.runs]),
            "shares": ffi.new("double[]", [share for _, share in self.runs]),
            "conditions": ffi.new("tw_rewrite_condition[]", self.conditions),
            "matches": ffi.new("tw_cell_match[]", self.matches),
            "outputs": ffi.new("tw_rewrite_output[]", self.outputs),
            "rule_count": len(self.rules),
            "run_count": len(self.runs),
            "condition_count": len(self.conditions),
            "match_count": len(self.matches),
            "output_count": len(self.outputs),
        }

    def apply(self, number: int, canvas: RewriteCanvas, seed: int) -> NDArray[np.int32]:
        """Run one rule. Returns the x, y and choice of each match."""
        rule, (width, height) = self.rules[number], canvas.region_size
        found = np.empty(((width + rule.width) * (height + rule.height), 3), np.int32)
        output = _view("int32_t", found), len(found)
        count = lib.tw_rewrite(self._built[0], number, canvas.struct, seed % 2**32, *output)
        return found[: _checked(count)]
