"""Properties that are spelt as keywords, but that another game means in its own way."""

from collections.abc import Iterator, Sequence

from tilewright.errors import quoted
from tilewright.formats.rules.writer import Rule
from tilewright.guess.survey import Survey
from tilewright.model.keywords import normalize
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo

_DARK = 64  # Of 255. Below this, nothing can be made out without a lamp.


def foreign_properties(surveys: list[Survey]) -> Iterator[Rule]:
    """A keyword is foreign if, taken as ours, it would leave the map unplayable."""
    maps = [survey.tilemap for survey in surveys]
    things = [thing for survey in surveys for thing in survey.objects]
    owners: list[TileInfo | Layer | MapObject] = [*things]
    for tilemap in maps:
        owners += [*tilemap.layers.walk()]
        owners += [info for tileset in tilemap.tilesets for info in tileset.tiles.values()]
        owners += [
            i for each in tilemap.cell_layers for i in getattr(each, "meanings", {}).values()
        ]
    if not any(thing.traits.light for thing in things):
        dark = [each for each in maps if (c := each.traits.ambient) and max(c[:3]) < _DARK]
        yield from _renamed("ambient", dark, "would black out a map that has no lights")
    flat = [each for each in owners if len(each.traits.floor or ()) == 1]
    yield from _renamed("floor", flat, "holds one number, so is a storey and not a slope")
    if not any(each.traits.stairs or each.traits.quarters for each in owners):
        raised = [each for each in owners if each.traits.plane and not isinstance(each, Layer)]
        yield from _renamed("plane", raised, "would raise ground that no stairs lead to")
    names = {thing.name for thing in things}
    lost = [e for e in things if isinstance(way := e.traits.patrol, str) and way not in names]
    yield from _renamed("patrol", lost, "names no object to follow")


def _renamed(
    keyword: str, owners: Sequence[TileMap | TileInfo | Layer | MapObject], why: str
) -> Iterator[Rule]:
    names = (name for owner in owners for name in owner.properties if normalize(name) == keyword)
    if name := next(names, None):
        yield Rule(("rename",), {name: f"own_{name}"}, f"the property {quoted(name)} {why}")
