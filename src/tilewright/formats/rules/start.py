"""The object that the `[start]` of a rules file puts on a map."""

from tilewright.errors import MapError, Place
from tilewright.formats.rules.reader import Start
from tilewright.formats.rules.selectors import matches
from tilewright.model import origins
from tilewright.model.keywords import set_properties
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Rect


def place_start(tilemap: TileMap, start: Start) -> MapObject | None:
    """Add an object named `start`, in place of any other. `None` if the rule reaches nothing."""
    place = start.rule.table.place("object" if start.cell is None else "cell")
    marker = None if start.marker is None else _find(tilemap, start.marker)
    thing = _in_place_of(marker) if marker else None
    if start.cell is not None:
        icon = thing.icon if thing else None
        thing = MapObject("start", *_box_of(tilemap, start.cell, place), icon=icon)
    if thing is None:
        return None
    thing.class_name, thing.place = "player", place
    thing.id = max((each.id for each in tilemap.objects), default=0) + 1
    for old in list(tilemap.objects):
        if old.name == "start" and old.layer is not None:
            thing.id, thing.icon, thing.properties = old.id, thing.icon or old.icon, old.properties
            old.layer.remove(old)
    # A map that was saved with its rules applied has the layer already.
    layers = (each for each in tilemap.layers.children if isinstance(each, ObjectLayer))
    left = (each for each in layers if each.name == "start" and each.offset == (0, 0))
    layer = next((each for each in left if not each.count), None)
    layer = layer or tilemap.layers.add(ObjectLayer("start", place=place))
    for added in (layer, thing):
        origins.record(added, origins.Origin("start", place, by_rule=True))
    return layer.add(thing)


def _find(tilemap: TileMap, key: str) -> MapObject | None:
    found = (each for each in tilemap.objects if key == f"#{each.id}" or matches(key, each.name))
    return next(found, None)


def _in_place_of(marker: MapObject) -> MapObject:
    """The marker stays for the game to read, but its picture goes to the start."""
    picture = marker.tile or marker.icon
    if picture:
        marker.visible = False
        set_properties(marker.properties, {"actor": False, "solid": False})
    assert marker.layer is not None
    if marker.layer.grid.orientation in ("isometric", "oblique"):  # `rect` is after projection.
        box = (0, 0) if marker.tile else marker.size
        return MapObject("start", marker.x, marker.y, *box, icon=picture)
    return MapObject("start", *marker.rect, icon=picture)


def _box_of(tilemap: TileMap, cell: Cell, place: Place) -> Rect:
    (x, y), grid = cell, tilemap.grid
    if not tilemap.infinite and not tilemap.area.holds(x, y):
        remedy = f"Choose from (0, 0) to ({tilemap.width - 1}, {tilemap.height - 1})."
        raise MapError(place, f"cell ({x}, {y}) is outside the map", remedy)
    width, height = grid.tile_width, grid.tile_height
    if grid.orientation == "isometric":  # Its objects are measured in tile heights both ways.
        return Rect(x * height, y * height, height, height)
    if grid.orientation in ("staggered", "hexagonal"):
        left, bottom = grid.anchor(x, y)
        return Rect(left, bottom - height, width, height)
    return Rect(x * width, y * height, width, height)
