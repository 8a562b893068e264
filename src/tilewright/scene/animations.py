"""Event animations: each plays once, on one cell or object, by its own clock."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells
from tilewright.model.data_layer import DataLayer
from tilewright.model.showing import Showing
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.motion.spots import Spot
from tilewright.scene import targets
from tilewright.scene.events import Event
from tilewright.scene.names import Clip, Fill
from tilewright.scene.senses import key_of


@dataclass(eq=False)
class Playing:
    """`spot` is what was animated, and `screen` where it shows: for a number, its tile layer."""

    spot: Spot
    screen: Spot
    clip: Clip
    started_ms: float
    original: Tile | None
    then: Fill | None
    """What `spot` becomes at the end. `None` restores it."""

    def __post_init__(self) -> None:
        self.ends = list(itertools.accumulate(self.clip.durations))


class EventAnimations:
    """A pool of fixed size. Whatever happens to an animation, it ends exactly once, with an event.

    With the pool full, the oldest ends early. A second start on a cell ends the first, as leaving
    the room does. An edit to the cell ends it too, and the edit stays.
    """

    def __init__(self, size: int, report: Callable[[Event], None]) -> None:
        if size < 1:
            raise ValueError(f"there must be room for at least one animation, not {size}")
        self._report = report
        self._slots: list[Playing | None] = [None] * size
        self._due = np.full(size, np.inf)
        self._free = list(reversed(range(size)))
        self._order: dict[Playing, int] = {}  # To its slot, oldest first.
        self._by_key: dict[Hashable, Playing] = {}
        self._watched: set[CellLayer] = set()
        self._writing = False

    def __len__(self) -> int:
        return len(self._order)

    @property
    def playing(self) -> list[Playing]:
        return list(self._order)

    def is_playing(self, spot: Spot) -> bool:
        return key_of(spot) in self._by_key

    def start(self, spot: Spot, clip: Clip, then: Fill | None, now_ms: float) -> None:
        screen = _screen_of(spot)
        for each in (spot, screen):
            if earlier := self._by_key.get(key_of(each)):
                self.finish(earlier)
        self.resume(Playing(spot, screen, clip, now_ms, targets.tile_at(screen), then), now_ms)

    def resume(self, playing: Playing, now_ms: float) -> None:
        if not self._free:
            self.finish(next(iter(self._order)))
        self._order[playing] = slot = self._free.pop()
        self._slots[slot] = playing
        for spot in (playing.spot, playing.screen):
            self._by_key[key_of(spot)] = playing
            if isinstance(spot.layer, CellLayer) and spot.layer not in self._watched:
                self._watched.add(spot.layer)
                spot.layer.watch(self._on_edit)
        self._show(playing, now_ms)

    def advance(self, now_ms: float) -> None:
        due = [self._slots[slot] for slot in np.flatnonzero(self._due <= now_ms).tolist()]
        ended = [playing for playing in due if playing and not self._show(playing, now_ms)]
        if len(ended) > 1:
            ended = [playing for playing in self._order if playing in set(ended)]
        for playing in ended:
            self.finish(playing)

    def finish_room(self, room: Room) -> None:
        for playing in self.playing:
            if playing.spot.room is room:
                self.finish(playing)

    def finish(self, playing: Playing) -> None:
        self.withdraw(playing)
        if playing.then is not None:
            targets.fill(playing.spot, playing.then)
        self._report(Event("animation", playing.clip.name, None, playing.spot))

    def withdraw(self, playing: Playing) -> None:
        """Put the original back, as if it had never started."""
        self._release(playing)
        targets.show(playing.screen, playing.original)

    def _show(self, playing: Playing, now_ms: float) -> bool:
        """Write the frame for a time. False if it is over."""
        index = bisect_right(playing.ends, now_ms - playing.started_ms)
        slot, over = self._order[playing], index == len(playing.ends)
        self._due[slot] = now_ms if over else playing.started_ms + playing.ends[index]
        if not over:
            frame, original = playing.clip.frames[index], playing.original
            if frame and original and original.is_turned:
                frame = replace(original, tileset=frame.tileset, id=frame.id)
            self._writing = True
            try:
                targets.show(playing.screen, frame and frame.still())
            finally:
                self._writing = False
        return not over

    def _release(self, playing: Playing) -> None:
        self._free.append(slot := self._order.pop(playing))
        self._slots[slot], self._due[slot] = None, np.inf
        for spot in (playing.spot, playing.screen):
            self._by_key.pop(key_of(spot), None)

    def _on_edit(self, layer: CellLayer, area: Rect, old: Cells | int) -> None:
        if self._writing or not self._order:
            return
        if isinstance(old, int):
            edited = [self._by_key.get((layer, area.topleft))]
        else:
            cells = (
                (p, s.cell)
                for p in self._order
                for s in (p.spot, p.screen)
                if s.layer is layer and s.cell
            )
            edited = [
                p
                for p, (x, y) in cells
                if area.holds(x, y) and layer.raw(x, y) != old[y - area.y, x - area.x]
            ]
        for playing in dict.fromkeys(filter(None, edited)):
            self._release(playing)
            showing = Showing.of(layer)
            if playing.screen.layer is not layer and showing is None:
                targets.show(playing.screen, playing.original)
            self._report(Event("animation", playing.clip.name, None, playing.spot))


def _screen_of(spot: Spot) -> Spot:
    layer = spot.layer
    if not isinstance(layer, DataLayer) or spot.cell is None or spot.room is None:
        return spot
    showing = Showing.of(layer)
    drawn = showing.layer if showing else layer.parent
    if not isinstance(drawn, TileLayer):
        return targets.in_layer(spot.room, spot.cell, None)
    return Spot(spot.room, drawn, spot.cell, drawn[spot.cell])
