"""What a map means without saying so: by its layers' names, and by rules."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tilewright.errors import quoted
from tilewright.formats.rules.selectors import as_ranges
from tilewright.model import origins
from tilewright.model.data_layer import DataLayer
from tilewright.model.describe import plain_data
from tilewright.model.keywords import LayerTraits
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo


class Inference(NamedTuple):
    """A keyword that something was given without saying so, and the reason."""

    subject: str
    word: str
    value: Any
    because: str


def inferences(tilemap: TileMap) -> Iterator[Inference]:
    yield from _by_rules("the map", tilemap)
    for layer in dict.fromkeys([*tilemap.layers.walk(), *tilemap.cell_layers]):
        yield from _by_name(layer)
        yield from (
            each for each in _by_rules(f"layer {layer.path!r}", layer) if each.word != "start"
        )
        if isinstance(layer, DataLayer):
            yield from _numbered(f"of layer {layer.name!r}", "value", layer.meanings)
    for tileset in tilemap.tilesets:
        yield from _numbered(f"of {tileset.name!r}", "tile", tileset.tiles)
    for thing in tilemap.objects:
        yield from _by_rules(f"object {quoted(thing.name or thing.id)}", thing)


def _by_name(layer: Layer) -> Iterator[Inference]:
    subject, own = f"layer {layer.path!r}", layer.own_traits.said
    by_name = LayerTraits._of_name(layer.name).said
    for keyword in by_name.keys() - own.keys() - {"scaffolding"}:
        if getattr(layer.traits, keyword):  # Its own `water`, say, replaces a name's `solid`.
            yield Inference(subject, keyword, True, "its name")
    hidden = "scaffolding" in by_name and layer.is_scaffolding
    if hidden and layer.visible and not isinstance(layer, DataLayer):
        yield Inference(subject, "hidden in a scene", True, "its name")


def _by_rules(subject: str, owner: TileMap | Layer | MapObject | TileInfo) -> Iterator[Inference]:
    for word, place, _ in origins.from_rules(owner):
        value = owner.properties.get(
            word, getattr(owner, word.replace("class", "class_name"), True)
        )
        yield Inference(subject, word, plain_data(value), str(place._replace(detail="")))


def _numbered(owner: str, kind: str, infos: dict[int, TileInfo]) -> Iterator[Inference]:
    """One for all the numbers that a rule says the same of."""
    groups: dict[str, tuple[Inference, list[int]]] = {}
    for number in sorted(infos):
        for each in _by_rules("", infos[number]):
            groups.setdefault(repr(each), (each, []))[1].append(number)
    for each, numbers in groups.values():
        yield each._replace(
            subject=f"{kind}{'s' * (len(numbers) > 1)} {as_ranges(numbers)} {owner}"
        )
