"""The reader of tilesets, embedded or in files of their own."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from tilewright.errors import MapError, Place
from tilewright.formats.nodes import Node
from tilewright.formats.tiled import built_in
from tilewright.formats.tiled.context import ReaderContext, class_of
from tilewright.formats.tiled.metadata import Metadata
from tilewright.formats.tiled.objects import read_object
from tilewright.formats.tiled.properties import metadata_of
from tilewright.formats.tiled.source_nodes import source_node, tile_nodes
from tilewright.formats.tiled.wang_sets import read_transformations, read_wang_sets
from tilewright.model.animation import MAX_DURATION, Animation
from tilewright.model.figures import Figure
from tilewright.model.source import SourceInfo
from tilewright.model.tiles import Alignment, TileInfo, Tileset
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Cell, Properties, Rect


def add_tilesets(nodes: Iterable[Node], tilesets: Tilesets, reading: ReaderContext) -> None:
    firsts = set()
    for node in nodes:
        first_id = node.integer("firstgid", None, low=1)
        reading.limits.check("tile_id", first_id, node.place, "the tileset's firstgid")
        try:
            if built_in.is_named(node.text("source"), built_in.TILESET):
                tileset = built_in_tileset(node.place, reading)
            elif node.has("source"):
                tileset = tileset_at(reading.follow(node, "source"), node.place, reading)
            else:
                tileset = _read(node, reading)
        except MapError as error:
            reading.diagnostics.add(error)
            tileset = _placeholder(error, reading.limits.tile_id - first_id + 1)
        if (mark := metadata_of(node)).has("values"):
            reading.value_sets.add(tileset, first_id, mark)
            continue
        # Tiled gives an empty tileset the same firstgid as the next one.
        if first_id in firsts and (tileset.image is None and not tileset.tiles):
            continue
        firsts.add(first_id)
        tilesets.add(tileset, first_id)


def _placeholder(error: MapError, count: int) -> Tileset:
    """In place of an unreadable tileset, so that its tiles are not each reported as well."""
    from tilewright.formats.derived_images import AbsentImage

    return Tileset("", 1, 1, AbsentImage((count, 1), error), declared_count=count)


def tileset_at(path: Path, wanted_at: Place, reading: ReaderContext) -> Tileset:
    loaded = reading.sources.tilesets
    if path not in loaded:
        loaded[path] = _read(reading.document(path, "tileset", wanted_at), reading)
        loaded[path].path = path
    return loaded[path]


def built_in_tileset(wanted_at: Place, reading: ReaderContext) -> Tileset:
    loaded, key = reading.sources.tilesets, Path(built_in.TILESET)
    if key not in loaded:
        loaded[key] = _read(built_in.tileset_node(wanted_at.file or key), reading)
    return loaded[key]


def _read(node: Node, reading: ReaderContext) -> Tileset:
    image = reading.image(node)
    size = [
        node.integer(f"tile{side}", None if image else 0, low=int(image is not None))
        for side in ("width", "height")
    ]
    if image:
        reading.limits.check("tile_side", max(size), node.place, "the tile size")
    offset = node.child("tileoffset")
    tileset = Tileset(
        node.text("name"),
        size[0],
        size[1],
        image,
        margin=node.integer("margin", low=0),
        spacing=node.integer("spacing", low=0),
        offset=(offset.integer("x"), offset.integer("y")) if offset else (0, 0),
        object_alignment=node.choice("objectalignment", get_args(Alignment)),
        render_size=node.choice("tilerendersize", ("tile", "grid")),
        fill_mode=node.choice("fillmode", ("stretch", "preserve-aspect-fit")),
        isometric_grid=_isometric_grid(node),
        class_name=node.text("class"),
        properties=reading.properties.read(node, node.text("class"), "tileset"),
        transformations=read_transformations(node),
        wang_sets=read_wang_sets(node, reading.properties),
        declared_count=node.integer("tilecount", low=0),
        place=node.place,
        source=SourceInfo(_as_read=source_node(node)),
    )
    mark = metadata_of(node)
    if image and image.path and image.path.name == mark.raw("image"):
        tileset.source._made_from[image] = mark.text("made_from") or None
    tiles = [(tile.integer("id", low=0), tile) for tile in tile_nodes(node)]
    for tile_id, tile in tiles:
        tileset.tiles[tile_id] = _read_tile(tile, reading)
    for tile_id, tile in tiles:
        with reading.diagnostics.skipping():
            _read_animation(tile, tileset, tile_id, reading)
    return tileset


def _isometric_grid(tileset: Node) -> Cell | None:
    grid = tileset.child("grid")
    if grid is None or grid.text("orientation") != "isometric":
        return None
    size = grid.integer("width"), grid.integer("height")
    return size if min(size) > 0 else None


def _read_tile(node: Node, reading: ReaderContext) -> TileInfo:
    properties = reading.properties.defaults(class_of(node), "tile")
    shapes: list[Figure] = []
    if group := node.child("objectgroup"):
        properties |= reading.properties.own(group)  # Where Tiled 1.0 could keep them.
        shapes = [read_object(each, reading) for each in group.children("object", "objects")]
    part = Rect(*(node.integer(field) for field in ("x", "y", "width", "height")))
    return TileInfo(
        class_of(node),
        properties | reading.properties.own(node),
        shapes,
        reading.image(node),
        part if part.w > 0 and part.h > 0 else None,
        node.number("probability", 1),
    )


def _read_animation(node: Node, tileset: Tileset, tile_id: int, reading: ReaderContext) -> None:
    frames = [
        (frame.integer("tileid", low=0), frame.integer("duration", 0, 0, MAX_DURATION))
        for frame in node.children("animation/frame", "animation")
    ] or list(_frames_in_properties(tileset.tiles[tile_id].properties))
    if not frames or tile_id not in tileset:  # Tiled keeps data for tiles cropped off a sheet.
        return
    ids, durations = zip(*frames, strict=True)
    try:
        tileset.animate(tile_id, _in_ticks(Animation(ids, durations), metadata_of(node)))
    except (IndexError, ValueError) as error:
        cause = f"the animation of tile {tile_id} cannot play: {error}"
        remedy = "Correct its frames in the Tile Animation Editor."
        reading.diagnostics.stale_frame(node.error(cause, remedy))


def milliseconds(animation: Animation) -> tuple[int, ...]:
    """Each frame's duration, ending on the first millisecond that shows the next."""
    ticks = itertools.accumulate(animation.durations, initial=0)
    ends = [-(-1000 * tick // animation.hz) for tick in ticks]
    return tuple(end - start for start, end in itertools.pairwise(ends))


def _in_ticks(animation: Animation, mark: Metadata) -> Animation:
    """On its own clock again, unless its frames have since been changed in Tiled."""
    if len(ticks := mark.array("ticks")) != len(animation.frames):
        return animation
    durations = tuple(map(int, mark.numbers("ticks", len(ticks))))
    exact = Animation(animation.frames, durations, mark.integer("hz", None))
    return exact if milliseconds(exact) == animation.durations else animation


def _frames_in_properties(properties: Properties) -> Iterator[tuple[int, int]]:
    """The Mana World's way from before Tiled had animation, which Tiled still plays."""
    for index in itertools.count():
        frame, delay = (str(properties.get(f"animation-{n}{index}")) for n in ("frame", "delay"))
        if not (frame.isdecimal() and delay.isdecimal() and len(frame + delay) < 16):
            return
        yield int(frame), int(delay) * 10
