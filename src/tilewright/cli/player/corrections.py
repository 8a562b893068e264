"""The corrections that a click or a key can make, each as a rule."""

from collections.abc import Iterator
from typing import NamedTuple

from tilewright import (
    DataLayer,
    Layer,
    MapObject,
    ObjectLayer,
    Point,
    Room,
    Rule,
    Scene,
    TileLayer,
    Traits,
    View,
    start_of,
)
from tilewright.cli.player.game import Game

_REASON = "you chose it"
_REACH = 3  # World pixels by which a thin object may be missed.
_MOST_CHOICES = 14


class Choice(NamedTuple):
    """A line of the menu."""

    label: str
    rule: Rule


def choices_at(view: View, game: Game, mouse: Point) -> list[Choice]:
    """The start, and then whatever is under the mouse, from the top down."""
    room = _room_at(view, mouse)
    found = [Choice("Start here", rule)] if (rule := start_at(view, game, mouse)) else []
    for layer in reversed(list(room.tilemap.layers)):
        x, y = view.to_world(mouse, layer)
        point = x - room.position[0], y - room.position[1]
        if own := list(_on_layer(layer, point)):
            found += [for_layer(layer), *own]
    return list({choice.label: choice for choice in found}.values())[:_MOST_CHOICES]


def start_at(view: View, game: Game, mouse: Point) -> Rule | None:
    room = _room_at(view, mouse)
    if not room.rect.collidepoint(point := view.to_world(mouse)):
        return None
    where = {"room": room.name} if len(game.scene.world) > 1 else {}
    # The hero keeps the picture of the map's own marker. A start by rule has named it already.
    old = start_of(room.tilemap)
    if old and (old.tile or old.icon) and old.place.file != game.rules_file:
        where["object"] = f"#{old.id}"
    return Rule(("start",), {"cell": list(room.cell_at(point)), **where}, _REASON)


def switch_gravity(scene: Scene) -> Rule:
    movement = "walk" if scene.movement == "platform" else "platform"
    return Rule(("map",), {"movement": movement}, _REASON)


def for_layer(layer: Layer) -> Choice:
    solid = not layer.traits.solid
    return _choice(f"layer {layer.name!r}", Rule.for_layer(layer, {"solid": solid}))


def _room_at(view: View, mouse: Point) -> Room:
    return view.world.room_at(view.to_world(mouse)) or view.room


def _on_layer(layer: Layer, point: Point) -> Iterator[Choice]:
    data = layer.data if isinstance(layer, TileLayer) else layer
    if isinstance(data, DataLayer) and (value := data[data.cell_at(point)]):
        info = data.info(value)
        keywords = _opposite(info.traits, data, bool(info.shapes))
        label = f"value {info.class_name or value!r}"
        yield _choice(f"  {label}", Rule.for_tiles(data, [value], keywords))
    elif isinstance(layer, TileLayer) and (tile := layer[layer.cell_at(point)]):
        keywords = _opposite(tile.traits, layer, bool(tile.shapes))
        label = f"tile {tile.id} of {tile.tileset.name!r}"
        yield _choice(f"  {label}", Rule.for_tiles(tile.tileset, [tile.id], keywords))
    elif isinstance(layer, ObjectLayer):
        for thing in layer.objects_at(point, _REACH):
            if thing.shape not in ("point", "text") and thing.name != "start":
                yield from _for_object(thing, layer)


def _for_object(thing: MapObject, layer: Layer) -> Iterator[Choice]:
    tile = thing.tile
    traits = thing.traits.over(tile.traits) if tile else thing.traits
    keywords = _opposite(traits, layer, bool(tile and tile.shapes))
    kind = thing.name or thing.class_name
    label = f"objects {'named' if thing.name else 'of class'} {kind!r}"
    label = label if kind else "objects with this picture" if tile else f"object {thing.id}"
    yield _choice(f"  {label}", Rule.for_kind(thing, keywords))
    if thing.name and thing.class_name and thing.name != thing.class_name:
        rule = Rule(("classes", thing.class_name), keywords)
        yield _choice(f"  objects of class {thing.class_name!r}", rule)


def _opposite(own: Traits, layer: Layer, has_shapes: bool) -> dict[str, object]:
    solid = own.over(layer.content_traits).solid
    return {"solid": not (has_shapes if solid is None else solid)}


def _choice(subject: str, rule: Rule) -> Choice:
    verb = "make solid" if rule.keywords["solid"] else "make open"
    return Choice(f"{subject[0].upper()}{subject[1:]}: {verb}", rule._replace(reason=_REASON))
