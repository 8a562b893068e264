"""Where play begins: at the likeliest marker, else somewhere open and in view."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilewright.errors import quoted
from tilewright.formats.rules.selectors import matches
from tilewright.formats.rules.writer import Rule
from tilewright.guess.masks import Mask, largest_region, neighbour, resting_on, union
from tilewright.guess.solids import Solids
from tilewright.guess.survey import Part, Survey, labels_of, sense_of_label, sense_of_layer
from tilewright.guess.words import Sense, sense_of, sense_of_word, words_in
from tilewright.model.keywords import Movement
from tilewright.model.objects import MapObject
from tilewright.model.values import Cell

_FOR = {Sense.PLAYER: 3, Sense.START: 2.5, Sense.SPAWN: 1.5, Sense.DOOR: 0.6}
_AGAINST = Sense.CREATURE | Sense.END | Sense.ITEM | Sense.ZONE | Sense.COLLIDER | Sense.WALL
_ENOUGH = 1.0
_MOST_SQUARES = 12  # Of tiles that mark a start.


class Marker(NamedTuple):
    """Something that may mark the start. `at` is what `[start]` says of it."""

    score: float
    at: dict[str, object]
    reason: str
    part: Part | None = None


def best_marker(survey: Survey) -> Marker | None:
    markers = [*_objects(survey), *_tiles(survey)]
    best = max(markers, key=lambda marker: marker.score, default=None)
    return best if best and best.score >= _ENOUGH else None


def open_place(survey: Survey, solids: Solids, movement: Movement) -> Rule | None:
    """A start for a map that marks none. `None` if the middle, which a scene tries, will do."""
    space = ~solids.mask
    if movement == "platform":
        good = resting_on(solids.mask) & neighbour(space, 0, -1)
        good &= neighbour(good, 1, 0) | neighbour(good, -1, 0)
        hazards = (part.mask for part in survey.parts if part.sense & Sense.HAZARD)
        good &= ~union(hazards, space)
        place = _nearest(largest_region(space, good) & good, (0, len(space) * 0.75))
        reason = "nothing marks a start, so this is ground near the left of the largest open space"
    else:
        hidden = union((part.mask for part in survey.tile_layers if part.is_overhead), space)
        space &= survey.drawn() if (space & survey.drawn()).any() else True
        middle = (space.shape[1] - 1) / 2, (len(space) - 1) / 2
        good = largest_region(space, ~hidden) & ~hidden
        place = _nearest(good, middle)
        if not hidden.any() and place == _nearest(space, middle):
            return None
        reason = "nothing marks a start, so this is in view, in the largest open space"
    return place and Rule(("start",), {"cell": list(survey.cell_of(*place))}, reason)


def _nearest(mask: Mask, to: tuple[float, float]) -> Cell | None:
    rows, columns = np.nonzero(mask)
    if not len(rows):
        return None
    best = np.hypot(columns - to[0], rows - to[1]).argmin()
    return int(columns[best]), int(rows[best])


def _weight(sense: Sense) -> float:
    return -4 if sense & _AGAINST else sum(value for each, value in _FOR.items() if sense & each)


def _objects(survey: Survey) -> Iterator[Marker]:
    """Each that beats those before it."""
    best = 0.0
    for thing in survey.objects:
        if thing.layer is None or thing.shape in ("polyline", "text"):
            continue
        name, layer = sense_of(thing.name), sense_of_layer(thing.layer)
        own = name
        for selector in labels_of(thing):
            own |= sense_of_label(selector) & ~(
                _AGAINST if selector[0] != "classes" else Sense.NONE
            )
        score = _weight(own)
        if own & Sense.DOOR and name & Sense.MAIN:  # The main door.
            score += 1
        elif not name and words_in(thing.name) and not own & Sense.PLAYER:
            score -= 1.2  # A spawn with a name of its own is that creature's.
        elif not own & (Sense.PLAYER | Sense.START) and _has_strange_word(thing.name):
            score -= 0.4
        if not layer & _AGAINST:
            score += _weight(layer) * (0.8 if thing.layer.count == 1 else 0.4)
        elif layer & Sense.CREATURE and not own & Sense.PLAYER:
            score -= 2
        if score > best:
            best = score
            at = place_of(thing, survey)
            if (thing.tile or thing.icon) and (own | layer) & Sense.DOOR:  # It is not the hero.
                at = {"cell": list(survey.cell_inside(thing))}
            label = quoted(thing.name or thing.class_name or thing.id)
            where = f"the object {label} on the layer {quoted(thing.layer.name)}"
            yield Marker(score, at, f"by its names, {where} is where play begins")


def _has_strange_word(name: str) -> bool:
    return not all(map(sense_of_word, words_in(name)))


def place_of(thing: MapObject, survey: Survey) -> dict[str, object]:
    """What `[start]` says for an object: its name, else its id, else its cell."""
    if thing.name and "*" not in thing.name:
        alike = (each for each in survey.objects if matches(thing.name, each.name))
        if next(alike, None) is thing:
            return {"object": thing.name}
    if sum(each.id == thing.id for each in survey.objects) == 1:
        return {"object": f"#{thing.id}"}
    return {"cell": list(survey.cell_inside(thing))}


def _tiles(survey: Survey) -> Iterator[Marker]:
    for part in survey.parts:
        if not part.objects and 0 < np.count_nonzero(part.mask) <= _MOST_SQUARES:
            row, column = np.argwhere(part.mask)[0].tolist()
            at: dict[str, object] = {"cell": list(survey.cell_of(column, row))}
            reason = f"by its words, this cell of {part.title} is where play begins"
            yield Marker(_weight(part.sense) - 0.2, at, reason, part)
