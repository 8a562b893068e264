"""Side view or view from above: clues, each weighed as a log of odds for the side view."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilewright.errors import quoted
from tilewright.guess.masks import Mask, largest_region, neighbour, resting_on, share, union
from tilewright.guess.solids import Solids
from tilewright.guess.survey import Survey, is_scenery
from tilewright.guess.words import Sense, sense_of_word, words_in
from tilewright.model.cells import Cells
from tilewright.model.conventions import movement_of
from tilewright.model.data_layer import DataLayer
from tilewright.model.keywords import Movement
from tilewright.model.tile_layer import TileLayer

_PRIOR = -0.6  # A wrong guess of gravity drops the hero; a wrong lack of it only lets it fly.
_STANDING = 0.6  # The share of a side view's objects that rest on the ground.


class Clue(NamedTuple):
    """A piece of evidence. A positive weight speaks for the side view."""

    weight: float
    text: str


class _SideView:
    """A room as it would be with gravity."""

    def __init__(self, survey: Survey, solids: Solids) -> None:
        self.survey, self.solids, self.solid = survey, solids, solids.mask
        self.feet = survey.nothing.copy()
        for _, (x, y) in survey.markers(solids.objects):
            self.feet[y, x] = True
        space, drawn = ~self.solid, survey.drawn()
        free = self.feet & space
        on_floor = np.count_nonzero(free) >= 3 and share(drawn, free) > 0.9
        if on_floor or share(drawn, space) > 0.6:
            space &= drawn
        self.playable = largest_region(space, free if (free & space).any() else space)
        """The main open space, without closed pockets or the void round a floor plan."""


def weigh(rooms: list[tuple[Survey, Solids]]) -> tuple[Movement, str]:
    """The movement of a game, and why. Each room comes with its solids as seen from the side."""
    if not rooms[0][0].is_upright:
        return "walk", f"a map that is {rooms[0][0].tilemap.grid.orientation} is seen from above"
    clues = pooled(rooms)
    sign = 1 if _PRIOR + sum(clue.weight for clue in clues) > 0 else -1
    best = sorted(clues, key=lambda clue: -sign * clue.weight)
    because = "; ".join([clue.text for clue in best if sign * clue.weight >= 0.3][:3])
    if sign > 0:
        return "platform", f"it is seen from the side: {because or 'little says otherwise'}"
    return "walk", f"it is seen from above: {because or 'nothing suggests gravity'}"


def pooled(rooms: list[tuple[Survey, Solids]]) -> list[Clue]:
    """One clue of each kind. Rooms that agree count for more, but not as if independent."""
    found: dict[object, list[Clue]] = defaultdict(list)
    for survey, solids in rooms:
        side = _SideView(survey, solids)
        for test in _TESTS:
            found[test] += test(side)
    clues = [*_vocabulary([survey for survey, _ in rooms])]
    for alike in filter(None, found.values()):
        weight = sum(clue.weight for clue in alike) / len(rooms) ** 0.75
        clues.append(Clue(weight, max(alike, key=lambda clue: clue.weight * weight).text))
    return clues


def _vocabulary(surveys: list[Survey]) -> Iterator[Clue]:
    words = dict.fromkeys(
        word for survey in surveys for name in _names(survey) for word in words_in(name)
    )
    for sense, weight in (Sense.SIDE_VIEW, 1.2), (Sense.TOP_DOWN, -0.8):
        found = {word[:4]: word for word in words if sense_of_word(word) & sense}
        if found:
            listed = ", ".join(map(quoted, list(found.values())[:3]))
            yield Clue(weight * min(len(found), 3) ** 0.8, f"its names mention {listed}")
    if any(movement_of(survey.tilemap) == "platform" for survey in surveys):
        yield Clue(2, "it has ladders, slopes, platforms or a sliding backdrop")


def _names(survey: Survey) -> Iterator[str]:
    tilemap = survey.tilemap
    yield from tilemap.properties
    for layer in (*tilemap.layers.walk(), *tilemap.cell_layers):
        yield from (layer.name, layer.class_name, *layer.properties)
        if isinstance(layer, DataLayer):
            yield from (info.class_name for info in layer.meanings.values())
    for tileset in tilemap.tilesets:
        yield tileset.name
        yield from {name for i in tileset.tiles.values() for name in (i.class_name, *i.properties)}
    # A "path" that is an object is a route, which either kind of game has.
    named = {name for thing in survey.objects for name in (thing.name, thing.class_name)}
    yield from sorted(name for name in named if "path" not in name.lower())


def _objects_stand(side: _SideView) -> Iterator[Clue]:
    """Against chance, and against the same count upside down, which corridors also raise."""
    solid = side.solid
    feet = side.feet & ~solid
    if not feet.any() or not solid.any():
        return
    below = resting_on(solid)
    below |= ~solid & neighbour(below, 0, 1)
    above = resting_on(solid[::-1])[::-1]
    above |= ~solid & neighbour(above, 0, -1)
    on, under, count = (int(np.count_nonzero(feet & each)) for each in (below, above, feet))
    chance = max(share(below, side.playable), under / (count + 1))
    chance = _clamped(chance, 0.12, _STANDING)
    weight = on * math.log(_STANDING / chance)
    weight += (count - on) * math.log((1 - _STANDING) / (1 - chance))
    text = f"{on} of {count} objects have ground under their feet"
    yield Clue(_clamped(0.8 * weight, -2.5, 3), text if weight > 0 else f"only {text}")


def _ornaments_stand(side: _SideView) -> Iterator[Clue]:
    """Grass and signs grow up from floors. From above, furniture is set against the far wall."""
    solid = side.solid
    low = (
        part for part in side.survey.tile_layers if not part.is_overhead
    )  # Not the tops of trees.
    sparse = (part.mask for part in low if part.fill < 0.15)
    things = union(sparse, solid) & ~solid
    on = np.count_nonzero(things & neighbour(solid, 0, 1) & ~neighbour(things, 0, -2))
    under = np.count_nonzero(things & neighbour(solid, 0, -1) & ~neighbour(things, 0, 2))
    weight = _clamped(math.log((on + 4) / (under + 4)) - 0.3, -0.7, 1.2)
    if on + under >= 4:
        yield Clue(weight, f"ornaments {'do not ' * (weight < 0)}rest on top of what is solid")


def _ground_is_low(side: _SideView) -> Iterator[Clue]:
    if not side.solid.any():
        yield Clue(-1.5, "there is nothing to stand on")
        return
    solid, space = side.solid, side.playable
    floors = np.count_nonzero(space & neighbour(solid, 0, 1))
    ceilings = np.count_nonzero(space & neighbour(solid, 0, -1))
    excess = (floors - ceilings) / solid.shape[1]  # 1 for ground all along, and no roof.
    if excess > 0.15:
        yield Clue(min(2.5 * excess, 2), "what is solid lies along the bottom, with no roof")
    elif excess < -0.15:
        yield Clue(max(2 * excess, -1), "there is more wall along the top than the bottom")


def _ledges(side: _SideView) -> Iterator[Clue]:
    """Thin walls run both ways from above, but only across from the side."""
    solid, space = side.solid, side.playable
    across, down = _thin_runs(solid, space), _thin_runs(solid.T, space.T)
    if across + down >= 3:
        weight = _clamped(0.7 * math.log((across + 3) / (down + 3)) - 0.2, -0.8, 1.2)
        yield Clue(weight, "it has level ledges" if weight > 0 else "thin walls run both ways")


def _thin_runs(solid: Mask, space: Mask) -> int:
    thin = solid & neighbour(space, 0, 1) & neighbour(space, 0, -1)
    return int(np.count_nonzero(thin & neighbour(thin, 1, 0)))


def _open_space(side: _SideView) -> Iterator[Clue]:
    """From above one walks on a painted floor. From the side one walks before a backdrop."""
    solid = side.solid
    space = ~solid
    surface, feet = resting_on(solid), side.feet & space
    drawn = side.survey.drawn()
    if drawn.any() and surface.any() and share(drawn, space) < 0.5:
        on_floor = share(drawn, feet) > 0.9 or (not feet.any() and share(drawn, surface) > 0.4)
        if not on_floor and not side.survey.has_picture:
            yield Clue(1.5, "the open space is bare, as a sky is")
            return
    for part in side.survey.tile_layers:
        if part in side.solids.parts or share(part.mask, side.playable) < 0.8:
            continue
        if part.sense & Sense.GROUND and not part.sense & Sense.BACKDROP:
            yield Clue(-2, f"{part.title} is a floor under all the open space")
            return
    if side.survey.has_picture or any(map(is_scenery, side.survey.tilemap.layers)):
        yield Clue(0.6, "it has a picture for a backdrop")


def _things_lie_on_the_ground(side: _SideView) -> Iterator[Clue]:
    """What would be solid rock from the side is an island, if things are set down all over it."""
    if side.solids.is_complete:
        return
    solid = side.solid
    deep = solid & neighbour(solid, 0, -1)
    feet = side.feet
    if np.count_nonzero(feet) >= 2 and share(deep, feet) > 0.5:
        yield Clue(-3, "its objects lie on the ground, not above it")
        return
    later = itertools.dropwhile(lambda part: part not in side.solids.parts, side.survey.tile_layers)
    things = union((part.mask for part in later if part not in side.solids.parts), solid)
    if np.count_nonzero(things) >= 4 and share(deep, things) > 0.8:
        yield Clue(-2, "its other layers lie on the ground, not above it")


def _rows_repeat(side: _SideView) -> Iterator[Clue]:
    """Sky, horizon, turf and soil are bands: a tile keeps to its height, but not to its column."""
    bands = columns = 0.0
    for part in side.survey.tile_layers:
        if part.fill > 0.1 and isinstance(part.layer, TileLayer):
            cells = side.survey.cells[part.layer]
            bands += _changes(cells.T)
            columns += _changes(cells)
    if bands + columns > 20 and (weight := math.log((bands + 5) / (columns + 5))) > 0.35:
        yield Clue(min(1.5 * weight, 1.5), "its tiles lie in level bands")


def _changes(cells: Cells) -> int:
    """How often the tile changes along the rows."""
    return int(np.count_nonzero(cells[:, 1:] != cells[:, :-1]))


def _shape(side: _SideView) -> Iterator[Clue]:
    height, width = side.survey.nothing.shape
    if width >= 2.4 * height and width >= 36:
        yield Clue(min(1.2 * math.log(width / height), 2), "it is long and low")


def _clamped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


_TESTS = (
    _objects_stand,
    _ornaments_stand,
    _ground_is_low,
    _ledges,
    _open_space,
    _things_lie_on_the_ground,
    _rows_repeat,
    _shape,
)
