"""Making sure that an endless map's `fill` gives the land that a save was made on.

A save holds checksums of the chunks that it has anything in, and of those round the hero. A
restore runs `fill` on them, with the save's `data` and `flags` in place, since a seed may be there.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np

from tilewright.errors import quoted
from tilewright.model.baseline import baseline_of, block_area
from tilewright.model.cell_layer import CellLayer
from tilewright.model.cells import Cells, distinct
from tilewright.model.chunks import chunks_in
from tilewright.model.endless import Filling, Generator
from tilewright.model.generated_objects import Batch
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.snapshots import fields_of, same_value
from tilewright.model.tilemap import TileMap
from tilewright.model.values import Cell, Rect
from tilewright.model.world import Room
from tilewright.scene.save.art import art_resolvers, games_tilesets, tile_reader
from tilewright.scene.save.context import SceneParts
from tilewright.scene.save.errors import Damaged, NoLongerFits, OtherLand, Unsavable
from tilewright.scene.save.format import LandRecord, RoomRecord, Save, ThingRef
from tilewright.scene.save.identity import Identities
from tilewright.scene.save.landmarks import token_of
from tilewright.scene.save.values import Decoder, read_data_and_flags

_AROUND = 32  # Cells round the hero, or else a chunk if that is less.
_NOT_YET_FOUND = "spot", "actor", "light", "cell", "room", "map", "object"  # Tags of values.


def write_land(
    tilemap: TileMap,
    record: RoomRecord,
    cells: Iterable[Cell],
    hero: Cell | None,
    key_of: Callable[[Layer], str],
) -> LandRecord | None:
    """`cells` are where the save has actors."""
    if (generator := tilemap._generator) is None:
        return None
    side, reach = generator.side, min(generator.side, _AROUND)
    keys = {(x // side, y // side) for x, y in cells}
    keys.update(chunks_in(Rect(*(hero or (0, 0)), 1, 1).grown(reach, reach), side))
    keys.update(_chunks_of_objects(record))
    for layer, first in baseline_of(tilemap).cells.items():
        for block, old in first.blocks.items() if layer._is_endless else ():
            area = block_area(block)
            changed = (np.argwhere(old != layer.read(area))[:, ::-1] + area.topleft) // side
            keys.update(map(tuple, np.unique(changed, axis=0).tolist()))
    land = LandRecord(side, sorted(keys))
    fillings = [generator.filling_of(key) for key in land.chunks]
    for key, filling in zip(land.chunks, fillings, strict=True):
        if not _is_same(filling, generator.try_fill(key)[0]):
            raise Unsavable(
                f"fill does not make the chunk at cell {generator.area_of(key).topleft} as it did"
                " before, so no restore could. Seed its dice by the area, and change what it"
                " reads only after scene.reset()"
            )
    for layer in baseline_of(tilemap).cells:
        if any(sums := _checksums(layer, fillings)):
            land.layers[key_of(layer)] = sums
    for name in sorted({name for each in fillings for name in each.objects}):
        land.objects[name] = [each.objects.get(name, 0) for each in fillings]
    return land


@contextmanager
def land_of(save: Save, parts: SceneParts, room_of: Callable[[str], Room]) -> Iterator[None]:
    """Give endless maps the objects that a save needs. If the block raises, all is as it was."""
    records = {room_of(key): record for key, record in save.rooms.items()}
    rooms = [room for room in parts.rooms.loaded if room.tilemap.endless]
    for room, record in records.items():
        side = record.land.side if record.land else record.chunk
        if side and side != getattr(room.tilemap._generator, "side", None):
            cause = f"is no longer endless in chunks of {side} cells"
            raise NoLongerFits(f"room {quoted(room.name)} {cause}")
    with ExitStack() as stack:
        if rooms:
            stack.enter_context(_with_saved_values(save, parts, room_of))
        lands = [_Land(room, records.get(room, RoomRecord())) for room in rooms]
        for land in lands:
            stack.enter_context(land.with_saved_objects(parts))
        yield


def clear_land(parts: SceneParts) -> None:
    """For a new game, whose seed is yet to be chosen. What came before the scene stays."""
    for room in parts.rooms.loaded:
        if (generator := room.tilemap._generator) is not None:
            objects, first = generator.objects, set(baseline_of(room.tilemap).first_chunks)
            late = [thing for thing, each in objects.origins.items() if each.chunk not in first]
            objects.discard(late)
            objects.barren = set()


@contextmanager
def _with_saved_values(
    save: Save, parts: SceneParts, room_of: Callable[[str], Room]
) -> Iterator[None]:
    """The objects, actors and lights in them are `None`, until the save is applied."""
    tiles = tile_reader(parts, save, room_of, games_tilesets(parts))

    def layer(ref: ThingRef) -> Layer | None:
        identity = save.rooms[ref[0]].layers[ref[1]].identity
        wanted = {ref[1]: identity} if identity else {}
        return Identities(room_of(ref[0]).tilemap).find_layers(wanted).get(ref[1])

    resolvers: dict[str, Callable[[Any], object]] = dict.fromkeys(_NOT_YET_FOUND, lambda _: None)
    resolvers |= art_resolvers(tiles) | {"layer": layer}
    saved = read_data_and_flags(save, Decoder(resolvers, parts.folder))
    before = dict(parts.state.data), dict(parts.state.flags)
    try:
        parts.set_data_and_flags(*saved)
        yield
    except BaseException:
        parts.set_data_and_flags(*before)
        raise


class _Land:
    """One endless room. Making one runs `fill` and checks what it makes, but changes nothing."""

    def __init__(self, room: Room, record: RoomRecord) -> None:
        assert room.tilemap._generator is not None
        self.room, self._record = room, record
        self._generator: Generator = room.tilemap._generator
        self._baseline = baseline_of(room.tilemap)
        self._made = cache(self._generator.try_fill)
        if record.land is not None:
            self._check(record.land)
        self._stale = [
            thing for thing in self._generator.objects.origins if not self._is_still_made(thing)
        ]

    @contextmanager
    def with_saved_objects(self, parts: SceneParts) -> Iterator[None]:
        """Objects of other land go only once the block has ended well."""
        objects, record = self._generator.objects, self._record
        keys = _chunks_of_objects(record)
        if record.land is None:
            keys.update(self._baseline.first_chunks)
        before, barren = dict(objects.origins), objects.barren
        try:
            for thing in self._stale:
                objects.unlist(thing, before[thing])
            objects.barren = set(record.populated)
            for key in sorted(keys):
                objects.bring(key, self._batch(key))
                objects.claim(key)
            objects.announce()
            yield
        except BaseException:
            self._discard([thing for thing in objects.origins if thing not in before], parts)
            for thing in self._stale:
                objects.enlist(thing, before[thing])
            objects.barren = barren
            self._generator.forget_cells(even_edited=False)
            raise
        self._discard(self._stale, parts)

    def _discard(self, things: list[MapObject], parts: SceneParts) -> None:
        for thing in things:
            parts.spawner.forget(thing)
        self._generator.objects.discard(things)

    def _batch(self, key: Cell) -> Batch:
        return self._made(key)[1]

    def _is_still_made(self, thing: MapObject) -> bool:
        origin = self._generator.objects.origins[thing]
        if origin.chunk in self._baseline.first_chunks:  # The game may have changed it since.
            return any(each.token == origin.token for each in self._batch(origin.chunk).values())
        twins = (twin for twin, each in self._batch(origin.chunk).items() if each == origin)
        first = self._baseline.objects.get(thing)
        is_alike = any(same_value(fields_of(twin), first) for twin in twins)
        return is_alike and origin.chunk not in self._record.populated

    def _check(self, land: LandRecord) -> None:
        columns = [*land.layers.values(), *land.objects.values()]
        if any(len(each) != len(land.chunks) for each in columns):
            raise Damaged("its checksums of the land do not match its chunks")
        layers = self._record.layers
        named = {key: layers[key].identity for key in land.layers.keys() & layers.keys()}
        found = Identities(self.room.tilemap).find_layers(
            {key: each for key, each in named.items() if each}
        )
        for index, key in enumerate(land.chunks):
            filling = self._made(key)[0]
            for layer_key, layer in found.items():
                if isinstance(layer, CellLayer) and (
                    _checksums(layer, [filling])[0] != land.layers[layer_key][index]
                ):
                    raise self._refusal(f"other cells on layer {quoted(layer.name)}", key)
            for name, sums in land.objects.items():
                if filling.objects.get(name, 0) != sums[index]:
                    raise self._refusal(f"other objects of class {quoted(name)}", key)

    def _refusal(self, what: str, key: Cell) -> OtherLand:
        where = f"in the chunk at cell {self._generator.area_of(key).topleft}"
        room = f" of room {quoted(self.room.name)}" if self.room.name else ""
        return OtherLand(f"it was made on other land: fill now makes {what}, {where}{room}")


def _is_same(one: Filling, other: Filling) -> bool:
    layers = one.cells.keys() | other.cells.keys()
    return one.objects == other.objects and all(
        np.all(one.cells.get(layer, 0) == other.cells.get(layer, 0)) for layer in layers
    )


def _chunks_of_objects(record: RoomRecord) -> set[Cell]:
    identities = (each.identity for each in record.objects.values())
    return {each.chunk for each in identities if each and each.chunk}


def _checksums(layer: CellLayer, fillings: list[Filling]) -> list[int]:
    """0 for an empty chunk. They stay the same when tilesets are added, reordered or widened."""
    token = cache(lambda value: value and token_of(layer, value))

    def checksum(cells: Cells | None) -> int:
        if cells is None or not cells.any():
            return 0
        values = np.array(sorted(distinct(cells)), np.uint32)
        tokens = np.array([*map(token, values.tolist())], "<u4")
        return zlib.crc32(tokens[values.searchsorted(cells)].tobytes())

    return [checksum(each.cells.get(layer)) for each in fillings]
