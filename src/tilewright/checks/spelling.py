"""Near misses of keywords, such as `on_uze`, which the engine would pass over in silence.

Any other property is the game's own, so a name is reported only if it is one slip of the fingers
from a keyword, is no ordinary word, and has a value that would suit that keyword.
"""

import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tilewright.errors import MapError, Place, quoted
from tilewright.formats.registry import TEXT
from tilewright.model import origins
from tilewright.model.data_layer import DataLayer
from tilewright.model.figures import Figure
from tilewright.model.keywords import (
    Keyword,
    LayerTraits,
    MapTraits,
    ObjectTraits,
    TileTraits,
    Traits,
    is_keyword,
    normalize,
)
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import TileInfo
from tilewright.model.world import World

_KEYWORDS = {
    "map": MapTraits._keywords(),
    "layer": LayerTraits._keywords(),
    "object": ObjectTraits._keywords(),
    "shape": Traits._keywords(),
    "tile": TileTraits._keywords() + ObjectTraits._keywords(),  # An object inherits its tile's.
}
# Keys that the readers of text maps and rules take out. Misspelt, they end up as properties.
_TEXT_KEYS = {
    "map": "north south east west objects player glyphs tile_size margin spacing color_key",
    "tile": "bitmap attribute animation class tile",
    "object": "bitmap attribute class tile size glyph",
}
_RULE_KEYS = "class visible animation show lift"
# Words that games use, and that happen to be one slip from a keyword.
_ORDINARY = """
    abode actors animation attributed attributes bend bitmaps bland bleed blends blind blond
    bride brides bridged bridle clams clans claps clash clasp classy claws collided collider
    colliders collude collusion cots eats facings fading faking faring filed fined fired fixer
    fixes flood floors flour ghosts glyphs lander larder lights margins marlin movements object
    onedit ontorch onus pane passably patrols patron payer petrol place placer plan planed
    planer planes planet plank plans plant plate platforms played players posse prayer quarter
    quartets seed shadow shadowy sims skims slid slims sold sooth sparing sped speeds speedy
    spend spewed spied stain stains star stars steams steed stems steps stir stirs swigs
    transitions visibly wader waders wafer wager wagers wails waiter waiters walks waster watery
    warp waver wavers wells wets wills
"""
_SHORTEST = 5  # Below this, most slips make another word. Only swaps and doublings count.
_LONGEST = 24


class _Owner(NamedTuple):
    """Something that has properties."""

    kind: str
    thing: TileInfo | Layer | Figure | TileMap | World
    place: Place


class _Miss(NamedTuple):
    name: str
    cause: str
    meant: str


def misspelt_keywords(world: World) -> Iterator[MapError]:
    """Near misses of keywords: one problem for each in each file, at its first place."""
    unchecked = normalize(str([each.traits.unchecked for each in _maps_and_world(world)]))
    is_text = world.start.tilemap.source.format == TEXT.name
    firsts: dict[tuple[Path | None, _Miss], Place] = {}
    counts: Counter[tuple[Path | None, _Miss]] = Counter()
    for owner in _owners(world):
        for miss in _misses(owner, is_text):
            if normalize(miss.name) not in unchecked:
                written = origins.place_of(owner.thing, miss.name)
                key = (written or owner.place).file, miss
                firsts.setdefault(key, written or owner.place)
                counts[key] += not written and owner.kind != "map"
    for key, place in firsts.items():
        miss, more = key[1], counts[key] - 1
        remedy = f"Did you mean {quoted(miss.meant)}? If not, add {quoted(miss.name)} to the "
        remedy += "map's property `unchecked`."
        yield MapError(place.within(f"and {more} more") if more > 0 else place, miss.cause, remedy)


def _maps_and_world(world: World) -> list[TileMap | World]:
    return [world, *(room.tilemap for room in world)]


def _owners(world: World) -> Iterator[_Owner]:
    maps = [room.tilemap for room in world]
    infos: dict[TileInfo, Place] = {}  # Rooms share them.
    for tileset in dict.fromkeys(tileset for tilemap in maps for tileset in tilemap.tilesets):
        place = tileset.place.within(f"tileset {quoted(tileset.name)}")
        infos |= {info: place.within(f"tile {n}") for n, info in tileset.tiles.items()}
    for tilemap in maps:
        yield _Owner("map", tilemap, tilemap.place)
        for layer in dict.fromkeys([*tilemap.layers.walk(), *tilemap.cell_layers]):
            yield _Owner("layer", layer, place := layer.place.within(f"layer {quoted(layer.name)}"))
            for value, info in layer.meanings.items() if isinstance(layer, DataLayer) else ():
                infos.setdefault(info, place.within(f"value {value}"))
        for thing in tilemap.objects:
            place = thing.place.within(f"object {quoted(thing.name or thing.id)}")
            yield _Owner("object", thing, place)
    for info, place in infos.items():
        yield _Owner("tile", info, place)
        yield from (_Owner("shape", shape, shape.place) for shape in info.shapes)
    yield _Owner("map", world, Place(world.path))


def _misses(owner: _Owner, is_text: bool) -> Iterator[_Miss]:
    kind, thing, _ = owner
    tile = thing.tile if isinstance(thing, MapObject) else None
    for name, value in thing.properties.items():
        inherited = tile is not None and name in tile.properties  # So it is reported there.
        if not inherited and (miss := _in_property(owner, str(name), value, is_text)):
            yield miss
    name = "" if isinstance(thing, World) or (tile and tile.class_name) else thing.class_name
    if (keyword := _keyword_near(name, kind)) and keyword.as_class and keyword.parse(True):
        yield _Miss(name, f"the class {quoted(name)} is no keyword", keyword.name)
    if isinstance(thing, Layer) and not thing.own_traits.is_marked:
        spellings = _slips(normalize(thing.name)) if _is_strange(thing.name) else ()
        meant = next((each for each in spellings if LayerTraits._of_name(each).is_marked), None)
        if meant and len(meant) > _SHORTEST and not LayerTraits._of_name(thing.name).said:
            yield _Miss(thing.name, f"a layer named {quoted(thing.name)} does not collide", meant)


def _in_property(owner: _Owner, name: str, value: object, is_text: bool) -> _Miss | None:
    kind, thing, _ = owner
    if keyword := _by_spelling(kind).get(normalize(name)):
        if not isinstance(value, str) or keyword.parse(value) is not None:
            return None
        spellings = _slips(normalize(value)) if value.isalpha() and len(value) > 3 else ()
        meant = next((e for e in spellings if len(e) > 3 and keyword.parse(e) is not None), None)
        return _Miss(name, f"{name} = {quoted(value)} says nothing", meant) if meant else None
    if keyword := _keyword_near(name, kind):
        suits = keyword.parse(value) not in (None, "")
        said = {normalize(str(each)) for each in thing.properties}
        if suits and said.isdisjoint(map(normalize, keyword.spellings)):
            return _Miss(name, f"{quoted(name)} is no keyword", keyword.name)
    elif _is_strange(name) and (is_text or origins.from_rules(thing)):
        by_rule = any(origin.word == name for origin in origins.from_rules(thing))
        keys = (_RULE_KEYS if by_rule else _TEXT_KEYS.get(kind, "") * is_text).split()
        spellings = _slips(normalize(name)) if name not in keys else ()
        if meant := next((key for key in keys if normalize(key) in spellings), None):
            return _Miss(name, f"{quoted(name)} is no keyword", meant)
    return None


@cache
def _by_spelling(kind: str) -> dict[str, Keyword]:
    return {normalize(each): keyword for keyword in _KEYWORDS[kind] for each in keyword.spellings}


@lru_cache(maxsize=4096)
def _keyword_near(name: str, kind: str) -> Keyword | None:
    spellings = _slips(normalize(name)) if _is_strange(name) else ()
    return next(filter(None, map(_by_spelling(kind).get, spellings)), None)


def _is_strange(name: str) -> bool:
    """Whether a name is neither a keyword nor one that a game would choose, such as `speed_x`."""
    spelling = normalize(name)
    stem = re.sub(r"(\d+|[xyz])$", "", spelling)
    return not (is_keyword(spelling) or is_keyword(stem) or spelling in _ORDINARY.split())


@lru_cache(maxsize=256)
def _slips(typed: str) -> tuple[str, ...]:
    """What may have been meant: with two letters swapped, or one added, dropped or changed."""
    if len(typed) > _LONGEST:
        return ()
    splits = [(typed[:at], typed[at:]) for at in range(len(typed) + 1)]
    sure = [a + b[1] + b[0] + b[2:] for a, b in splits if len(b) > 1]
    sure += [a + b[0] + b for a, b in splits if b] + [
        a + b[1:] for a, b in splits if a[-1:] == b[:1]
    ]
    # A slip is rarely in the first letter, and another first letter often makes another word.
    others = [a + b[1:] for a, b in splits[1:]]
    for letter in string.ascii_lowercase:
        others += [a + letter + b[skip:] for a, b in splits[1:] for skip in (0, 1)]
    return (*sure, *(each for each in others if len(each) >= _SHORTEST))
