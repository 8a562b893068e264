"""Giving a map the keywords of a rules file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile
from tilewright.formats.rules.reader import Rule, Rules, Start
from tilewright.formats.rules.selectors import Section
from tilewright.formats.rules.start import place_start
from tilewright.formats.rules.terrains import TerrainRules
from tilewright.formats.sheets import beyond
from tilewright.formats.tables import choose_from
from tilewright.model import origins
from tilewright.model.cells import ID_MASK
from tilewright.model.data_layer import DataLayer
from tilewright.model.derived_tiles import DerivedTiles, TileOverride
from tilewright.model.figures import Figure
from tilewright.model.keywords import normalize, set_properties, truth
from tilewright.model.layers import BLENDS, Layer
from tilewright.model.objects import MapObject
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo, Tileset
from tilewright.model.values import Properties
from tilewright.model.world import World

Owner = TileInfo | Layer | Figure | TileMap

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
    _rename(world.properties, rules.renamed)
    set_properties(world.properties, rules.sections["map"][0].properties)
    # A name that is given no room marks the start of each room that has it.
    anywhere = start is not None and start.room is None and start.cell is None
    for room in world:
        here = start if anywhere or room is world.start else None
        room.when_loaded(partial(applier.apply, start=here))


class _Applier:
    def __init__(self, rules: Rules, files: Files, diagnostics: Diagnostics) -> None:
        self._rules, self._diagnostics, self._budget = rules, diagnostics, files.budget
        self._sections = {name: Section(listed) for name, listed in rules.sections.items()}
        self._masks = (
            ImageFile(rules.masks, files, rules.root.place("masks")) if rules.masks else None
        )
        self._done: set[Tileset | TileInfo] = set()  # Rooms share them.
        self._terrains = TerrainRules(rules.root.table("terrains"), files, diagnostics)

    def apply(self, tilemap: TileMap, start: Start | None) -> None:
        self._mark(tilemap, self._rules.sections["map"])  # First, since terrains follow `wrap`.
        self._terrains.apply(tilemap)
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
            self._mark(layer, self._named("layers", layer.name, layer.path, id=layer.id))
        for thing in tilemap.objects:
            self._mark(thing, self._named("objects", thing.name, id=thing.id))
            if thing.tile is not None:
                _inherit(thing, thing.tile.tileset.info(thing.tile.id))
        for data in tilemap.cell_layers:
            if isinstance(data, DataLayer):
                with self._diagnostics.skipping():
                    self._mark_values(data)
        if start is not None:
            with self._diagnostics.skipping():
                if marker := place_start(tilemap, start):
                    _say(marker, start.rule)

    def _named(self, section: str, *names: str, id: int = 0) -> list[Rule]:
        return self._sections[section].named(*names, id=id)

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
        _rename(owner.properties, self._rules.renamed)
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


def _rename(properties: Properties, renamed: dict[str, str]) -> None:
    if renamed:
        old = [name for name in properties if normalize(name) in renamed]
        set_properties(properties, {renamed[normalize(name)]: properties.pop(name) for name in old})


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
        if keyword == "scaffolding" and isinstance(owner, Layer):
            owner.editor_only = truth(value)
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
    return tile_id not in tileset.tiles and tile_id >= tileset._id_span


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
