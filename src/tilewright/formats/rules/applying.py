"""Giving a map the keywords of a rules file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile
from tilewright.formats.rules.reader import Rule, Rules, Start
from tilewright.formats.rules.selectors import Section
from tilewright.formats.sheets import beyond
from tilewright.formats.tables import choose_from
from tilewright.model import origins
from tilewright.model.cells import ID_MASK
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles, TileOverride
from tilewright.model.keywords import normalize, set_properties, truth
from tilewright.model.layers import BLENDS, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Rect
from tilewright.model.world import World

Owner = TileInfo | Layer | MapObject | TileMap

_SPELT_OUT = 4096  # Of a wider range of data values, only those in use get the rule.


def apply_rules(
    rules: Rules, source: TileMap | World, files: Files, diagnostics: Diagnostics
) -> None:
    """Apply rules to every room. Those not yet loaded get them when they are."""
    world, start = World.of(source), rules.start
    if start and start.room is not None:
        if start.room not in world.rooms:
            cause, remedy = (
                f"there is no room {quoted(start.room)}",
                choose_from(start.room, world.rooms),
            )
            raise start.rule.table.error(cause, remedy, "room")
        world.start = world[start.room]
    applier = _Applier(rules, files, diagnostics)
    set_properties(world.properties, rules.sections["map"][0].properties)
    for room in world:
        room.when_loaded(partial(applier.apply, start=start if room is world.start else None))


class _Applier:
    def __init__(self, rules: Rules, files: Files, diagnostics: Diagnostics) -> None:
        self._rules, self._diagnostics, self._budget = rules, diagnostics, files.budget
        self._sections = {name: Section(listed) for name, listed in rules.sections.items()}
        self._masks = (
            ImageFile(rules.masks, files, rules.root.place("masks")) if rules.masks else None
        )
        self._done: set[Tileset | TileInfo] = set()  # Rooms share them.

    def apply(self, tilemap: TileMap, start: Start | None) -> None:
        self._mark(tilemap, self._rules.sections["map"])
        if self._rules.animations:
            merged = (tilemap.traits.animations or {}) | self._rules.animations
            set_properties(tilemap.properties, {"animations": merged})
            place = self._rules.root.place("animations")
            origins.record(tilemap, origins.Origin("animations", place, by_rule=True))
        for tileset in tilemap.tilesets:
            if tileset not in self._done:
                self._done.add(tileset)
                self._mark_tiles(tileset)
        for layer in dict.fromkeys([*tilemap.layers.walk(), *tilemap.cell_layers]):
            self._mark(layer, self._named("layers", layer.name, layer.path))
        for thing in tilemap.objects:
            self._mark(thing, self._named("objects", thing.name))
            if thing.tile is not None:
                _inherit(thing, thing.tile.tileset.info(thing.tile.id))
        for data in tilemap.cell_layers:
            if isinstance(data, DataLayer):
                with self._diagnostics.skipping():
                    self._mark_values(data)
        if start is not None:
            with self._diagnostics.skipping():
                _say(_place_start(tilemap, start), start.rule)

    def _named(self, section: str, *names: str) -> list[Rule]:
        return self._sections[section].named(*names)

    def _reach(self, rule: Rule, count: int) -> None:
        """A line of a rules file can stand for a record on each of millions of tiles."""
        place = rule.table.place()
        self._budget.spend("objects", count, place, "the tiles and values with rules")
        if rule.animation is not None:
            self._budget.spend("frames", count * len(rule.animation.frames), place)

    def _mark(self, owner: Owner, own_rules: Iterable[Rule]) -> None:
        """From the general to the particular. Rules see what the map says, never each other."""
        rules = self._sections["properties"].for_values(owner.properties)
        rules += self._named("classes", owner.class_name) if owner.class_name else []
        for rule in (*rules, *own_rules):
            _say(owner, rule)

    def _mark_info(self, info: TileInfo, rules: Iterable[Rule]) -> None:
        if info not in self._done:
            self._done.add(info)
            self._mark(info, rules)
            for shape in info.shapes:
                self._mark(shape, ())

    def _mark_tiles(self, tileset: Tileset) -> None:
        chosen: dict[int, list[Rule]] = {tile_id: [] for tile_id in tileset.tiles}
        for rule in self._named("tiles", tileset.name):
            with self._diagnostics.skipping():
                for ids in _tile_ids(tileset, rule):
                    self._reach(rule, len(ids))
                    for tile_id in ids:
                        chosen.setdefault(tile_id, []).append(rule)
                        if rule.animation is not None:
                            tileset.animate(tile_id, rule.animation)
        for tile_id, rules in chosen.items():
            self._mark_info(tileset.info(tile_id), rules)

    def _mark_values(self, data: DataLayer) -> None:
        known = {*data.values, *data.meanings}
        chosen: dict[int, list[Rule]] = {value: [] for value in data.meanings}
        looks: dict[int, TileOverride] = {}
        for rule in self._named("values", data.name, data.path):
            sizes = map(len, rule.numbers)
            self._reach(rule, sum(n if n <= _SPELT_OUT else len(known) for n in sizes))
            for span in rule.numbers:
                for value in span if len(span) <= _SPELT_OUT else (n for n in known if n in span):
                    chosen.setdefault(value, []).append(rule)
                    if rule.look is not None:
                        looks[value] = looks.get(value, TileOverride()).under(rule.look)
        for value, rules in chosen.items():
            self._mark_info(data.info(value), rules)
        showing = DerivedTiles.of(data)
        if looks or showing:
            showing = showing or _showing_for(data, next(iter(looks.values())))
            showing.masks = self._masks
            showing.follow(data, looks)


def _say(owner: Owner, rule: Rule) -> None:
    rule.table.budget.spend("properties", len(rule.properties), Place(rule.table.file))
    said = {}
    for keyword, value in rule.properties.items():
        if keyword == "class":
            owner.class_name = rule.table.text(keyword)
        elif keyword == "visible" and isinstance(owner, Layer | MapObject):
            owner.visible = bool(truth(value))
        else:
            said[keyword] = value
        if keyword == "blend" and isinstance(owner, Layer):
            if value not in BLENDS:
                cause = f"unknown blend {quoted(value)}"
                raise rule.table.error(cause, choose_from(str(value), BLENDS), keyword)
            owner.blend = value
        origins.record(owner, origins.Origin(keyword, rule.table.place(keyword), by_rule=True))
    set_properties(owner.properties, said)


def _inherit(thing: MapObject, info: TileInfo) -> None:
    own = {normalize(name) for name, value in thing.properties.items() if value is not None}
    for origin in origins.from_rules(info):
        if origin.word == "class":
            thing.class_name = thing.class_name or info.class_name
        elif normalize(origin.word) not in own:
            thing.properties[origin.word] = info.properties[origin.word]
            origins.record(thing, origin)


def _tile_ids(tileset: Tileset, rule: Rule) -> Iterator[Sequence[int]]:
    for frame in rule.animation.frames if rule.animation else ():
        if frame not in tileset:
            raise beyond(tileset, frame, rule.table.place("animation"))
    counted = tileset.image is None or tileset.image.declared_size is not None
    for span in rule.numbers:
        if counted and "*" not in rule.name + rule.which and _is_past(tileset, span.start):
            raise beyond(tileset, span.start, rule.table.place())
        if tileset.image is not None:
            yield range(len(tileset))[span.start : span.stop]
        else:
            fewer = min(span, tileset.tiles, key=len)
            yield [tile_id for tile_id in fewer if tile_id in span and tile_id in tileset]


def _is_past(tileset: Tileset, tile_id: int) -> bool:
    return tile_id not in tileset.tiles and tile_id >= tileset.id_span


def _showing_for(data: DataLayer, look: TileOverride) -> DerivedTiles:
    """A value acts on the tiles made from it, else the nearest like layer below, else above."""
    tilemap = data.tilemap
    layers = tilemap.cell_layers
    at = layers.index(data)
    for layer in (*reversed(layers[:at]), *layers[at:]):
        if isinstance(layer, TileLayer) and (layer.grid, layer.area) == (data.grid, data.area):
            used = tilemap.tilesets.tile(min({n & ID_MASK for n in layer.values} - {0}, default=0))
            if used or len(tilemap.tilesets):
                tileset = used.tileset if used else tilemap.tilesets[0]
                return DerivedTiles.of(layer) or DerivedTiles(layer, tileset)
    cause = f"no tile layer has the same cells as data layer {quoted(data.name)}"
    raise MapError(look.place, cause, "Add one, or remove show and lift.")


def _place_start(tilemap: TileMap, start: Start) -> MapObject:
    (x, y), grid, place = start.cell, tilemap.grid, start.rule.table.place("cell")
    if not tilemap.infinite and not tilemap.area.holds(x, y):
        remedy = f"Choose from (0, 0) to ({tilemap.width - 1}, {tilemap.height - 1})."
        raise MapError(place, f"cell ({x}, {y}) is outside the map", remedy)
    width, height = grid.tile_width, grid.tile_height
    if grid.orientation == "isometric":  # Its objects are measured in tile heights both ways.
        box = Rect(x * height, y * height, height, height)
    elif grid.orientation in ("staggered", "hexagonal"):
        left, bottom = grid.anchor(x, y)
        box = Rect(left, bottom - height, width, height)
    else:
        box = Rect(x * width, y * height, width, height)
    thing = MapObject("start", *box, class_name="player", place=place)
    thing.id = max((each.id for each in tilemap.objects), default=0) + 1
    for old in list(tilemap.objects):
        if old.name == "start" and old.layer is not None:
            thing.id, thing.icon, thing.properties = old.id, old.icon, old.properties
            old.layer.remove(old)
    layer = tilemap.layers.add(ObjectLayer("start", place=place))
    for added in (layer, thing):
        origins.record(added, origins.Origin("start", place, by_rule=True))
    return layer.add(thing)
