"""What blocks: what the map marks, what its names declare and, failing both, what its art shows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from tilewright.errors import MapError
from tilewright.formats.rules.selectors import matches
from tilewright.formats.rules.writer import Rule
from tilewright.guess.masks import Mask, neighbour, resting_on, rim, share, union
from tilewright.guess.survey import Part, Survey, is_scenery, sense_of_layer
from tilewright.guess.words import Sense, sense_of
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tiles import Tile, Tileset

_BLOCKING = Sense.COLLIDER | Sense.WALL
_NOT_BLOCKING = (
    Sense.BACKDROP | Sense.OPEN | Sense.HAZARD | Sense.ITEM | Sense.CREATURE | Sense.PLAYER
) | (Sense.START | Sense.SPAWN | Sense.DOOR | Sense.END | Sense.ZONE | Sense.LADDER | Sense.ROOF)
_NOT_GROUND = _NOT_BLOCKING | Sense.WATER  # Water blocks if its name says so.
_FULL = 0.95  # What covers this much of a map leaves nowhere to play.
_MOST_TILES = 1024  # That are looked at one by one.


@dataclass
class Solids:
    """Where a map blocks, and the rules that make it so."""

    mask: Mask
    rules: list[Rule] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    is_complete: bool = False
    """The author has said what blocks, so the art need not be asked."""

    @property
    def objects(self) -> set[MapObject]:
        return {thing for part in self.parts for thing in part.objects}

    def add(self, part: Part, reason: str = "") -> None:
        """With no reason, the part is solid already."""
        self.mask = self.mask | part.mask
        self.parts.append(part)
        if reason:
            self.rules.append(part.rule({"solid": True}, reason))

    def copy(self) -> "Solids":
        return Solids(self.mask, [*self.rules], [*self.parts], self.is_complete)


def declared(survey: Survey) -> Solids:
    """What blocks from whichever side the map is seen."""
    solids = Solids(survey.marked)
    by_name = []  # Art that the library takes as solid, as it is called "walls" or "platforms".
    for part in survey.of_kind("value", "tiles", "objects", "layer"):
        if part.traits.solid and _is_only_named(part):
            by_name.append(part)
        elif part.traits.solid and (reason := _why_open(part)):
            solids.rules.append(part.rule({"solid": False}, reason))
        elif part.traits.solid:
            solids.add(part)
    for part in survey.of_kind("value", "tiles", "objects") + survey.of_kind("layer"):
        if not part.traits.is_marked and _is_collider(part, solids, survey):
            solids.add(part, f"the words say that {part.title} should block")
    exact = solids.mask
    # A few crates with shapes do not say where the ground is.
    is_meant = any(part.sense & Sense.COLLIDER or part.kind == "value" for part in solids.parts)
    is_meant |= survey.has_keywords
    solids.is_complete = bool(exact.any() and (is_meant or exact.mean() > 0.03))
    for part in by_name:
        if part.fill > _FULL or (solids.is_complete and part.fill > 0.6):
            reason = f"{part.title} covers {part.fill:.0%} of the map, so it is a backdrop"
        elif part.sense & Sense.WALL and 0.5 < share(exact, part.mask) < 1:
            reason = f"{part.title} is art: other shapes say exactly where it blocks"
        else:
            solids.add(part)
            continue
        solids.rules.append(part.rule({"solid": False}, reason))
    return solids


def from_the_side(survey: Survey, known: Solids) -> Solids:
    """`known`, with the ground, ladders and platforms of a side view."""
    solids = known.copy()
    for part in survey.parts:
        for sense, word in (Sense.ONE_WAY, "one_way"), (Sense.LADDER, "ladder"):
            if part.sense & sense and not getattr(part.traits, word) and not _says_itself(part):
                solids.rules.append(part.rule({word: True}, f"the words of {part.title} say so"))
    for part in survey.of_kind("objects"):
        # Among shapes that all block, those that are singled out are meant to differ.
        among = [each for each in known.parts if each.layer is part.objects[0].layer]
        is_few = among and len(part.objects) < len(among[0].objects)
        if is_few and part.sense & Sense.PLATFORM and not part.traits.is_marked:
            reason = f"{part.title} are set apart from the other colliders"
            solids.rules.append(part.rule({"one_way": True}, reason))
    free = [part for part in _candidates(survey, solids) if not part.sense & Sense.ONE_WAY]
    # Colliders that only close the sides of the level leave the ground to be found.
    solids.is_complete &= bool(
        resting_on(known.mask).any(axis=0).mean() > 0.15 or known.mask.mean() > 0.2
    )
    is_settled = solids.is_complete
    for part in free:
        if part.objects:  # A picture may be called "grass" and be only a tuft.
            is_listed = _is_plain(part) or (part.kind == "layer" and not is_settled)
            is_listed &= part.kind == "layer" or not is_settled
        else:
            is_listed = part.kind == "value"
        if is_listed and part.sense & Sense.GROUND:
            solids.add(part, f"seen from the side, {part.title} can be stood on")
            solids.is_complete |= part.fill > 0.03
    if solids.is_complete:
        return solids
    rated = [(*_as_ground(part, survey), part) for part in free if not part.objects]
    rated = sorted((each for each in rated if each[2] not in solids.parts), key=lambda e: -e[0])
    for rank, (score, reason, part) in enumerate(rated):
        is_needed = rank == 0 and solids.mask.mean() < 0.03
        is_named = part.sense & (Sense.GROUND | Sense.WALL)
        if score > (-1 if is_needed else 1.5 if is_named else 3):
            solids.add(part, reason)
            solids.rules += _ornaments(part, survey)
    if not solids.mask.any():
        _all_but_the_sky(survey, solids)
    return solids


def from_above(survey: Survey, known: Solids) -> Solids:
    """`known`, with the walls and obstacles of a view from above."""
    solids = known.copy()
    if solids.is_complete:
        return solids
    free = [part for part in _candidates(survey, solids) if not part.objects]
    for part in free:
        if part.sense & (Sense.WALL | Sense.OBSTACLE) and part.fill < 0.7:
            solids.add(part, f"seen from above, {part.title} would be in the way")
    if solids.mask.any():
        return solids
    edge = rim(survey.drawn() if survey.drawn().any() else ~survey.nothing)
    for part in free:
        is_floor = part.sense & Sense.GROUND or share(part.mask, survey.drawn()) > 0.7
        if not is_floor and share(part.mask, edge) > 0.6:
            solids.add(part, f"{part.title} runs round the edge of the map, as walls do")
    if not solids.mask.any():
        _tiles_round_the_edge(survey, solids, edge)
    return solids


def _says_itself(part: Part) -> bool:
    if part.kind == "layer" and part.layer:
        return part.layer.own_traits.is_marked
    return part.traits.is_marked and part.kind != "value"


def _is_only_named(part: Part) -> bool:
    layer = part.layer
    if part.kind != "layer" or not isinstance(layer, TileLayer) or part.sense & Sense.COLLIDER:
        return False
    return not any(each.own_traits.solid for each in layer.lineage())


def _why_open(part: Part) -> str:
    """A layer of values called "collisions" often lists its spikes and pickups too."""
    layer = part.layer
    if part.kind != "value" or layer is None or layer.own_traits.solid:
        return ""
    if part.sense & _NOT_GROUND and not part.sense & (_BLOCKING | Sense.GROUND | Sense.DOOR):
        return f"{part.title} is not named as something that blocks"
    return ""


def _is_plain(part: Part) -> bool:
    """Shapes, and not pictures of things."""
    return not any(thing.tile or thing.icon for thing in part.objects)


def _is_collider(part: Part, solids: Solids, survey: Survey) -> bool:
    is_art = part.kind == "layer" and isinstance(part.layer, TileLayer)
    wanted = Sense.COLLIDER if is_art else _BLOCKING
    if not part.sense & wanted or part.sense & (_NOT_BLOCKING | Sense.ONE_WAY):
        return False
    if part.fill > _FULL or not part.mask.any() or (part.layer and is_scenery(part.layer)):
        return False
    if any(survey.cover(thing).mean() > 0.5 for thing in part.objects):  # Bounds to stay inside.
        return False
    if isinstance(part.layer, ObjectLayer):  # If its walls are named, the rest are other things.
        return not solids.objects.intersection(part.objects)
    if part.objects and solids.objects.issuperset(part.objects):
        return False
    return not (is_art and share(survey.marked, part.mask) > 0.5)  # Then its tiles say which.


def _candidates(survey: Survey, solids: Solids) -> Iterator[Part]:
    for part in survey.parts:
        if part in solids.parts or part.traits.is_marked or part.sense & _NOT_GROUND:
            continue
        if 0 < part.fill < _FULL and not (part.layer and is_scenery(part.layer)):
            yield part


def _as_ground(part: Part, survey: Survey) -> tuple[float, str]:
    """How well a layer or value would do as the ground of a side view, and why."""
    mask, clues = part.mask, []
    if part.sense & (Sense.GROUND | Sense.WALL):
        clues.append((2.0, "is named as ground is"))
    elif part.sense & Sense.MAIN:
        clues.append((1.0, "is named as the level itself"))
    elif part.sense & (Sense.FRONT | Sense.OBSTACLE):
        clues.append((-0.7, ""))
    if part.kind == "value" and part.layer and not sense_of_layer(part.layer) & Sense.BACKDROP:
        clues.append((1.0, "is data for the game to read"))
    if part.layer and (not part.layer.shown or part.layer.total_opacity < 1):
        clues.append((-0.3, ""))
    across = float(mask.any(axis=0).mean())
    clues.append((1.5 * across - 0.5, f"spans {across:.0%} of the width"))
    clues.append((float(mask[-1].mean()), "lies along the bottom"))
    clues.append((-4 * max(part.fill - 0.6, 0) - (part.fill < 0.02), ""))
    clues.append((2 * share(neighbour(mask, 1, 0), mask) - 1.5, "forms level runs"))
    if feet := [cell for _, cell in survey.markers(set())]:
        columns, rows = np.array(feet).T
        on, inside = resting_on(mask)[rows, columns], mask[rows, columns]
        trust = min(len(feet), 4) / 4
        clues.append((3 * trust * on.mean(), f"has {on.sum()} of {len(feet)} objects on top"))
        clues.append((-4 * trust * inside.mean(), ""))
    best = [text for score, text in sorted(clues, reverse=True) if score >= 0.4 and text][:3]
    reason = f"{part.title} is the likeliest ground" + f": it {'; it '.join(best)}" * bool(best)
    return sum(score for score, _ in clues), reason


def _ornaments(part: Part, survey: Survey) -> Iterator[Rule]:
    """Flowers and signs are often painted on the ground's own layer."""
    if isinstance(part.layer, TileLayer):
        used = np.unique(survey.cells[part.layer][part.mask])[:_MOST_TILES].tolist()
        tiles = filter(None, map(survey.tilemap.tilesets.tile, used))
        slight = [tile for tile in tiles if _is_slight(tile) and not tile.traits.is_marked]
        if len(slight) < len(used) / 2:
            reason = f"these tiles of {part.title} are mostly clear, as ornaments are"
            yield from _rules_for(survey, slight, False, reason)


def _is_slight(tile: Tile) -> bool:
    """Mostly clear, with no edge from side to side that could be stood on."""
    with suppress(MapError):
        opaque = tile.pixels[..., 3] > 200
        if opaque.any() and not tile.shapes:
            return bool(opaque.mean() < 0.45 and opaque.any(axis=0).mean() < 0.9)
    return False


def _only_layer(survey: Survey) -> TileLayer | None:
    """The lowest layer that is painted nearly all over, if no other says much."""
    full = (part for part in survey.tile_layers if share(part.mask, survey.drawn()) > 0.9)
    layer = next((part.layer for part in full if not part.traits.is_marked), None)
    if not isinstance(layer, TileLayer) or len(layer.values) > _MOST_TILES:
        return None
    is_backdrop = sense_of(layer.name) & Sense.BACKDROP and len(survey.tile_layers) > 1
    return None if is_backdrop else layer


def _all_but_the_sky(survey: Survey, solids: Solids) -> None:
    """On a map of one full layer, ground is the tiles that are stacked up from the bottom."""
    if (layer := _only_layer(survey)) is None:
        return
    cells = survey.cells[layer]
    values, counts = np.unique(cells[: max(len(cells) // 2, 1)], return_counts=True)
    sky = cells == values[counts.argmax()]
    stacked = np.logical_and.accumulate(~sky[::-1])[::-1]
    used = np.unique(cells[stacked & (cells != 0)]).tolist()
    ground = [value for value in used if share(stacked, cells == value) > 0.3]
    _add_tiles(survey, solids, layer, ground, "these tiles lie between the bottom and the sky")


def _tiles_round_the_edge(survey: Survey, solids: Solids, edge: Mask) -> None:
    """On a map of one layer, walls are the tiles that fence in the floor."""
    if (layer := _only_layer(survey)) is None:
        return
    cells = survey.cells[layer]
    values, counts = np.unique(cells[(cells != 0) & ~edge], return_counts=True)
    if len(values) and share(cells == values[counts.argmax()], edge) < 0.1:
        used = np.unique(cells[edge & (cells != 0)]).tolist()
        walls = [value for value in used if share(edge, cells == value) > 0.25]
        if share(np.isin(cells, walls), edge) > 0.8:
            _add_tiles(survey, solids, layer, walls, "these tiles run round the floor, as walls do")


def _add_tiles(
    survey: Survey, solids: Solids, layer: TileLayer, values: list[int], reason: str
) -> None:
    solids.mask = union([solids.mask, np.isin(survey.cells[layer], values)], solids.mask)
    tiles = filter(None, map(survey.tilemap.tilesets.tile, values))
    solids.rules += _rules_for(
        survey, [tile for tile in tiles if not tile.traits.is_marked], True, reason
    )


def _rules_for(survey: Survey, tiles: list[Tile], solid: bool, reason: str) -> Iterator[Rule]:
    by_tileset: dict[Tileset, list[int]] = {}
    for tile in tiles:
        # A rule reaches every tileset of its name, and each must have the tile.
        alike = (each for each in survey.tilemap.tilesets if matches(tile.tileset.name, each.name))
        if all(tile.id < each._id_span for each in alike):
            by_tileset.setdefault(tile.tileset, []).append(tile.id)
    for tileset, ids in by_tileset.items():
        yield Rule.for_tiles(tileset, ids, {"solid": solid}, reason)
