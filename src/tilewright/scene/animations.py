"""Event animations: each plays once, on one cell or object, by its own clock."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections.abc import Container, Hashable
from dataclasses import dataclass, replace

import numpy as np

from tilewright.model.cell_layer import CellLayer, CellsChanged
from tilewright.model.cells import Cells
from tilewright.model.changes import listens_to
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.layers import LayerChanged
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile
from tilewright.model.values import Rect
from tilewright.model.world import Room
from tilewright.scene import targets
from tilewright.scene.actor import Spot
from tilewright.scene.events import Event, EventQueue
from tilewright.scene.targets import key_of
from tilewright.script.names import Clip, Fill


@dataclass(eq=False)
class Playing:
    """An animation under way. `screen` is where it shows: for a number, in its tile layer."""

    spot: Spot
    screen: Spot
    clip: Clip
    started_ms: float
    original: Tile | None
    then: Fill | None
    """What `spot` becomes at the end. `None` restores it."""
    frame: Tile | None = None
    """The one that it last showed."""

    def __post_init__(self) -> None:
        self.ends = list(itertools.accumulate(self.clip.durations))
        self._turns = bool(self.original and self.original.is_turned)

    @property
    def room(self) -> Room:
        room = self.spot.room if self.spot.body is None else self.spot.body.room
        assert room is not None
        return room

    def show(self, frame: Tile | None) -> None:
        """A frame takes the flips of the tile that it replaces, and does not animate by itself."""
        if self._turns and frame and self.original:
            frame = replace(self.original, tileset=frame.tileset, id=frame.id)
        self.frame = frame and frame.still()
        if self.screen.body is None:
            targets.show(self.screen, self.frame)
        else:
            self.screen.body._entity.set_frame(self.frame)

    def is_overridden(self) -> bool:
        """Whether its object or actor has gone or has another tile, or its layer has gone."""
        for layer in {self.spot.layer, self.screen.layer}:
            if layer is not None and not layer.in_map:
                return True
        thing, body = self.screen.object, self.screen.body
        if body is not None:
            return not body.alive or targets.tile_at(self.screen) != self.original
        return thing is not None and (thing.layer is None or thing.tile != self.frame)


class EventAnimations:
    """A pool of fixed size. Whatever happens to an animation, it ends exactly once, with an event.

    With the pool full, the oldest ends early. A second start on a cell ends the first, as leaving
    the room does. An edit to the cell ends it too, and the edit stays.
    """

    def __init__(self, size: int, events: EventQueue) -> None:
        if size < 1:
            raise ValueError(f"there must be room for at least one animation, not {size}")
        self._events = events
        self._slots: list[Playing | None] = [None] * size
        self._due = np.full(size, np.inf)
        self._free = list(reversed(range(size)))
        self._order: dict[Playing, int] = {}  # To its slot, oldest first.
        self._by_key: dict[Hashable, Playing] = {}
        self._to_check: dict[Playing, None] = {}  # For being overridden, at each update.
        self._writing = False

    def __len__(self) -> int:
        return len(self._order)

    @property
    def playing(self) -> list[Playing]:
        return list(self._order)

    def is_playing(self, spot: Spot) -> bool:
        return key_of(spot) in self._by_key

    def start(self, spot: Spot, clip: Clip, then: Fill | None, now_ms: float) -> None:
        """Raises `MapError`, before anything has changed, if it could not end as `then` says."""
        if then is not None:
            targets.check_fill(spot, then)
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
        if playing.spot.cell is None:
            self._to_check[playing] = None
        for spot in (playing.spot, playing.screen):
            self._by_key[key_of(spot)] = playing
        for listener in self._on_layer, self._on_cells:
            playing.room.tilemap.changes.subscribe(listener)
        self._show(playing, now_ms, even_if_over=True)

    def advance(self, now_ms: float) -> None:
        """Those that end in one long frame do so in the order in which they would have."""
        if not self._order:
            return
        self.drop_overridden()
        due = [self._slots[slot] for slot in np.flatnonzero(self._due <= now_ms).tolist()]
        ended = {playing for playing in due if playing and not self._show(playing, now_ms)}
        oldest_first = [playing for playing in self._order if playing in ended] if ended else []
        for playing in sorted(oldest_first, key=lambda each: each.started_ms + each.ends[-1]):
            if playing in self._order:  # The end of one may be an edit to another's cell.
                self.finish(playing)

    def drop_overridden(self) -> None:
        for playing in [each for each in self._to_check if each.is_overridden()]:
            self._drop(playing)

    def finish_in(self, rooms: Container[Room]) -> None:
        for playing in self.playing:
            if playing in self._order and playing.room in rooms:
                self.finish(playing)

    def finish(self, playing: Playing) -> None:
        if playing.is_overridden():
            self._drop(playing)
            return
        self.withdraw(playing)
        if playing.then is not None:
            targets.fill(playing.spot, playing.then)
        self._report_end(playing)

    def withdraw(self, playing: Playing) -> None:
        """Put the original back, as if it had never started."""
        self._release(playing)
        if playing.screen.body is None:
            targets.show(playing.screen, playing.original)

    def _drop(self, playing: Playing) -> None:
        """End it, leaving the cell or object as it now is."""
        self._release(playing)
        self._report_end(playing)

    def _report_end(self, playing: Playing) -> None:
        self._events.report(Event("animation", playing.clip.name, None, playing.spot))

    def _show(self, playing: Playing, now_ms: float, even_if_over: bool = False) -> bool:
        """Write the frame for a time. False if it is over."""
        index = bisect_right(playing.ends, now_ms - playing.started_ms)
        slot, over = self._order[playing], index == len(playing.ends)
        self._due[slot] = now_ms if over else playing.started_ms + playing.ends[index]
        if even_if_over or not over:
            self._writing = True
            try:
                playing.show(playing.clip.frames[index - over])
            finally:
                self._writing = False
        return not over

    def _release(self, playing: Playing) -> None:
        self._free.append(slot := self._order.pop(playing))
        self._slots[slot], self._due[slot] = None, np.inf
        self._to_check.pop(playing, None)
        for spot in (playing.spot, playing.screen):
            self._by_key.pop(key_of(spot), None)
        if playing.screen.body is not None:
            playing.screen.body._entity.set_frame(None, is_animating=False)

    @listens_to(LayerChanged)
    def _on_layer(self, change: LayerChanged) -> None:
        if change.field == "parent":  # It may come back.
            self._to_check.update(dict.fromkeys(self._order))

    @listens_to(CellsChanged)
    def _on_cells(self, change: CellsChanged) -> None:
        if self._writing or not self._order:
            return
        layer, area, old = change.layer, change.area, change.old
        if isinstance(old, int):
            edited = [self._by_key.get((layer, area.topleft))]
        else:
            edited = [each for each in self._order if _is_changed(each, layer, area, old)]
        for playing in filter(None, edited):
            if playing.screen.layer is layer or DerivedTiles.of(layer) is not None:
                self._drop(playing)
            else:  # Only its number changed, so its picture is still a frame.
                self.withdraw(playing)
                self._report_end(playing)


def _is_changed(playing: Playing, layer: CellLayer, area: Rect, old: Cells) -> bool:
    if playing.spot.cell is None or layer not in (playing.spot.layer, playing.screen.layer):
        return False
    x, y = playing.spot.cell
    return area.holds(x, y) and layer.raw(x, y) != old.item(y - area.y, x - area.x)


def _screen_of(spot: Spot) -> Spot:
    layer = spot.layer
    if not isinstance(layer, DataLayer) or spot.cell is None or spot.room is None:
        return spot
    derived = DerivedTiles.of(layer)
    drawn = derived.layer if derived else layer.parent
    if not isinstance(drawn, TileLayer):
        return targets.in_layer(spot.room, spot.cell, None)
    return Spot(spot.room, drawn, spot.cell, drawn[spot.cell])
