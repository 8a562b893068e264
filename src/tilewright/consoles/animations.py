"""Tile animations as block animations.

A flattened block may show several animated tiles, or part of a large one. It loops when all of
them do, and its frames are cut from the map's own picture at each time that one of them changes.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, product

import numpy as np

from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.planes import BlockFrame, CellBank, Mask, TilePlane, cut
from tilewright.draw.render import Renderer
from tilewright.draw.tile_atlas import TileAtlas
from tilewright.formats.console.machines import BLOCK
from tilewright.model.animation import Animation
from tilewright.model.layers import Layer
from tilewright.model.objects import ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.values import Cell, Rect

MOST_FRAMES = 255
LONGEST_FRAME_MS = 0xFFFF

Schedule = tuple[tuple[int, int], ...]  # Each frame's start and duration.


def animate(
    plane: TilePlane, layers: Sequence[Layer], renderer: Renderer, bank: CellBank, priority: Mask
) -> None:
    """Give the plane the frames of each block that changes. Their cells join the bank."""
    due: defaultdict[int, list[tuple[Cell, int]]] = defaultdict(list)
    for animations, blocks in _blocks_by_animations(layers, renderer.rect).items():
        if (schedule := _schedule(animations)) is None:
            plane.loopless += blocks
        for start, ms in schedule or ():
            due[start] += [(block, ms) for block in blocks]
    frames = defaultdict(list)
    for start in sorted(due):
        ys, xs = np.array([plane.spots_of(block) for block, _ in due[start]]).swapaxes(0, 1)
        numbers = bank.add(cut(renderer.picture(start))[ys, xs], priority[ys, xs], plane.bottom)
        for (block, ms), cells in zip(due[start], numbers.tolist(), strict=True):
            frames[block].append(BlockFrame(tuple(cells), ms))
    loops = {block: _shortest(frames[block]) for block in sorted(frames)}
    plane.animations = {block: loop for block, loop in loops.items() if len(loop) > 1}


def refuse_loopless(planes: Sequence[TilePlane], diagnostics: ExportDiagnostics) -> None:
    where = {plane: np.zeros(plane.cells.shape, bool) for plane in planes if plane.loopless}
    for plane, mask in where.items():
        for block in plane.loopless:
            mask[plane.spots_of(block)] = True
    if where:
        cause = f"its animations make no loop within the limit of {MOST_FRAMES} frames"
        remedy = "Give them loops of the same length, export per layer, or use --still."
        diagnostics.refuse_places(where, cause, remedy)


def _blocks_by_animations(
    layers: Sequence[Layer], area: Rect
) -> dict[frozenset[Animation], list[Cell]]:
    touching = defaultdict(set)
    for layer in layers:
        for animation, box in _animated_boxes(layer):
            if inside := box.overlap(area):
                left, top, right, bottom = inside.moved(-area.x, -area.y).edges
                xs, ys = (
                    range(a // BLOCK, -(-b // BLOCK)) for a, b in ((left, right), (top, bottom))
                )
                for block in product(xs, ys):
                    touching[block].add(animation)
    blocks = defaultdict(list)
    for block, animations in touching.items():
        blocks[frozenset(animations)].append(block)
    return blocks


def _animated_boxes(layer: Layer) -> Iterator[tuple[Animation, Rect]]:
    """Each animated tile's animation, and the world pixels that it may draw on."""
    if isinstance(layer, ObjectLayer):
        for thing in layer:
            if thing.visible and thing.tile and thing.tile.animation:
                (width, height), (x, y) = thing.size, thing.tile.tileset.offset
                scale = max(abs(width), abs(height)) / max(min(thing.tile.size), 1)
                shift = math.ceil(math.hypot(x, y) * scale)
                yield thing.tile.animation, thing.rect.grown(shift, shift)
    if not isinstance(layer, TileLayer):
        return
    atlas, (dx, dy), (left, top) = TileAtlas(layer.tilemap, 0), layer.total_offset, layer.origin
    slack = int(bool(dx % 1 or dy % 1))
    for value in sorted({*layer.values, *layer.loose["cell"].tolist()}):
        if (tile := layer.tilemap.tilesets.tile(value)) and tile.animation:
            reach = atlas.prepare(value).moved(int(dx), int(dy)).grown(slack, slack)
            for y, x in np.argwhere(layer.cells == value).tolist():
                yield tile.animation, reach.moved(*layer.grid.anchor(left + x, top + y))
            for x, y in layer.loose[layer.loose["cell"] == value][["x", "y"]].tolist():
                yield tile.animation, reach.moved(x, y)


def _schedule(animations: frozenset[Animation]) -> Schedule | None:
    """One loop of animations that play together, or one run if all of them come to a stop."""
    stops = any(0 in each.durations for each in animations)
    if stops and not all(0 in each.durations for each in animations):
        return None
    lengths = {each: Fraction(1000 * sum(each.durations), each.hz) for each in animations}
    loop = math.lcm(*(length.numerator for length in lengths.values()))
    starts = {0}
    for each, length in lengths.items():
        ticks = each.durations[: each.durations.index(0)] if stops else each.durations
        repeats = 1 if stops else int(loop / length)
        if repeats * len(ticks) > MOST_FRAMES:
            return None
        starts.update(-(-1000 * tick // each.hz) for tick in accumulate(ticks * repeats))
    times = sorted(starts) + [max(starts)] * stops
    if len(times) - 1 > MOST_FRAMES or times[-1] > MOST_FRAMES * LONGEST_FRAME_MS:
        return None
    return tuple((start, times[at + 1] - start) for at, start in enumerate(times[:-1]))


def _shortest(frames: list[BlockFrame]) -> tuple[BlockFrame, ...]:
    """Without repeats of the whole loop, and with neighbours that look alike joined."""
    loop: list[BlockFrame] = []
    for frame in frames:
        if loop and loop[-1].cells == frame.cells:
            frame = BlockFrame(frame.cells, frame.ms and frame.ms + loop[-1].ms)
            loop.pop()
        loop.append(frame)
    period = next(n for n in range(1, len(loop) + 1) if loop == loop[:n] * (len(loop) // n))
    return tuple(loop[:period])
