"""Which picture an actor shows, from what it is doing and which way it faces."""

import copy
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol, TypeAlias
from weakref import WeakKeyDictionary, WeakValueDictionary

from tilewright.draw.sprites import ImageLike
from tilewright.model.changes import Signal
from tilewright.model.images import Mirrored, Surface
from tilewright.model.keywords import normalize
from tilewright.model.tiles import Tile, Tileset
from tilewright.model.values import Direction, SizeLike, as_cell

_WAYS = {(-1, 0): "left", (1, 0): "right", (0, -1): "up", (0, 1): "down"}
_OPPOSITE = {"left": "right", "right": "left"}
_STAND_INS = {"jump": "walk", "climb": "walk", "swim": "walk", "walk": "idle"}
# The frames in use, by their sheet's id, state and area. Each keeps its sheet alive.
_frames_cut: WeakValueDictionary[Hashable, Surface] = WeakValueDictionary()
# A tileset's revision, and for each class its tiles' ids by pose.
_posed_tiles: WeakKeyDictionary[Tileset, tuple[object, dict[str, dict[str, int]]]]
_posed_tiles = WeakKeyDictionary()


class SpriteSheet(Surface, Protocol):
    """A `pygame.Surface` to cut frames from."""

    def subsurface(self, rect: tuple[int, int, int, int], /) -> Surface:
        """A part of it."""


class Poses:
    """An actor's frames by name: a state such as `walk`, with or without a direction.

    `walk_left` falls back on a mirrored `walk_right`, then `walk` (taken to face right), then
    `idle`. With no `idle`, a standing actor shows the first frame of its walk.
    """

    # Its surfaces are also those of other poses from the sheet, which lets actors be drawn in bulk.
    _shares_frames = False

    def __init__(
        self, frames: Mapping[str, ImageLike | Sequence[ImageLike]], ms: float = 140
    ) -> None:
        self.ms = ms
        self._frames: dict[str, Sequence[ImageLike]] = {
            normalize(name): list(each)
            if isinstance(each, Sequence) and not isinstance(each, Mirrored)
            else [each]
            for name, each in frames.items()
        }
        if not self._frames or not all(self._frames.values()):
            raise ValueError("every pose needs at least one frame")
        self._chosen: dict[tuple[str, Direction], Sequence[ImageLike]] = {}

    @property
    def ms(self) -> float:
        """The time that each frame shows for."""
        return self._ms

    @ms.setter
    def ms(self, ms: float) -> None:
        self._ms = ms
        self._changed.send()

    @cached_property
    def _changed(self) -> Signal[()]:
        return Signal()

    @property
    def _key(self) -> object:
        """Equal for poses that always show the same picture."""
        return self._ms, *((name, *frames) for name, frames in self._frames.items())

    @property
    def _pictures(self) -> list[ImageLike]:
        return [frame for frames in self._frames.values() for frame in frames]

    @classmethod
    def from_sheet(
        cls, sheet: SpriteSheet, size: SizeLike, ms: float = 140, **poses: Iterable[int]
    ) -> "Poses":
        """Cut a pygame surface into frames of one size in pixels, numbered row by row from 0."""
        size = as_cell(size)
        columns, state = sheet.get_size()[0] // size[0], _inherited_state(sheet)
        shares = cls is Poses and state is not None

        def frame(number: int) -> Surface:
            row, column = divmod(number, columns)
            area = column * size[0], row * size[1], *size
            if not shares:
                return sheet.subsurface(area)
            if (cut := _frames_cut.get(key := (id(sheet), state, area))) is None:
                _frames_cut[key] = cut = sheet.subsurface(area)
            return cut

        made = cls({name: list(map(frame, numbers)) for name, numbers in poses.items()}, ms)
        made._shares_frames = shares
        return made

    @classmethod
    def of_tile(cls, tile: Tile) -> "Poses | None":
        """The tiles of the same tileset and class that have a `pose` property, if this one has."""
        if not tile.traits.pose:
            return None
        ids = _poses_by_class(tile.tileset)[tile.class_name]
        return cls({pose: Tile(tile.tileset, tile_id) for pose, tile_id in ids.items()})

    def frame(self, state: str, facing: Direction, ms: float) -> ImageLike:
        """The picture for a state and a direction, at a time."""
        if self._shares_frames:  # The caller may set its alpha, which must fade no other actor.
            self._stop_sharing()
        return self._frame(state, facing, ms)

    def _stop_sharing(self) -> None:
        own = {each: _cut_again(each) for each in self._pictures}
        self._frames = {name: [*map(own.__getitem__, each)] for name, each in self._frames.items()}
        self._chosen, self._shares_frames = {}, False
        self._changed.send()

    def _snapshot(self) -> "Poses":
        """A copy for the engine alone, which keeps these frames and this `ms`."""
        twin = copy.copy(self)
        twin._shares_frames = False
        return twin

    def _frame(self, state: str, facing: Direction, ms: float) -> ImageLike:
        if (state, facing) not in self._chosen:
            self._chosen[state, facing] = self._choose(normalize(state), _WAYS.get(facing, "down"))
        frames = self._chosen[state, facing]
        return frames[int(ms // self.ms) % len(frames)]

    def _choose(self, state: str, way: str) -> Sequence[ImageLike]:
        wanted: str | None = state
        while wanted:
            if frames := self._facing(wanted, way):
                return frames
            wanted = _STAND_INS.get(wanted)
        first = (self._facing("walk", way) or next(iter(self._frames.values())))[0]
        return [first.still() if isinstance(first, Tile) else first]

    def _facing(self, state: str, way: str) -> Sequence[ImageLike] | None:
        if state + way in self._frames:
            return self._frames[state + way]
        if way in _OPPOSITE and state + _OPPOSITE[way] in self._frames:
            return [mirrored(frame) for frame in self._frames[state + _OPPOSITE[way]]]
        frames = self._frames.get(state)
        return [mirrored(frame) for frame in frames] if frames and way == "left" else frames


ActorImage: TypeAlias = ImageLike | Poses
"""What an actor can look like."""


def picture_at(image: ActorImage, state: str, facing: Direction, ms: float) -> ImageLike:
    """The frame of an image's poses and animation."""
    picture = image.frame(state, facing, ms) if isinstance(image, Poses) else image
    return picture.at(ms) if isinstance(picture, Tile) else picture


def first_picture(image: ActorImage | None) -> ImageLike | None:
    if not isinstance(image, Poses):
        return image
    return (image._frame if image._shares_frames else image.frame)("idle", (0, 1), 0)


def mirrored(image: ImageLike) -> ImageLike:
    if isinstance(image, Mirrored):
        return image.image
    return replace(image, flip_x=not image.flip_x) if isinstance(image, Tile) else Mirrored(image)


def _inherited_state(sheet: SpriteSheet) -> Hashable:
    """What a subsurface copies from a pygame surface; `None` for any other kind of sheet."""
    import pygame

    if type(sheet) is not pygame.Surface:
        return None
    palette = sheet.get_palette() if sheet.get_bitsize() <= 8 else ()
    return sheet.get_alpha(), sheet.get_colorkey(), *map(int, palette)


def _cut_again(frame: ImageLike) -> ImageLike:
    """A new subsurface just like one: from its sheet, unless the state of that has changed."""
    import pygame

    assert isinstance(frame, pygame.Surface)
    sheet, area = frame.get_parent(), (frame.get_offset(), frame.get_size())
    if sheet is not None and _inherited_state(sheet) == _inherited_state(frame):
        return sheet.subsurface(area)
    return frame.subsurface(frame.get_rect())


def _poses_by_class(tileset: Tileset) -> dict[str, dict[str, int]]:
    revision, classes = _posed_tiles.get(tileset, (None, {}))
    if revision != revision_of(tileset):
        classes = {}
        for tile_id, info in tileset.tiles.items():
            if pose := info.traits.pose:
                classes.setdefault(info.class_name, {})[pose] = tile_id
        _posed_tiles[tileset] = revision_of(tileset), classes
    return classes


def revision_of(tileset: Tileset) -> tuple[int, int]:
    """Changes with any edit to a tileset or its tiles."""
    return tileset._revision, tileset._table._revision
