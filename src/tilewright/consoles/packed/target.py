"""A packed file, its budget, and listings that say where its sections are."""

from pathlib import Path

import msgspec
import numpy as np

from tilewright.consoles.diagnostics import ExportDiagnostics, UseSite
from tilewright.consoles.hidden_pictures import hidden_pictures, pictures_of, refuse_hidden_pictures
from tilewright.consoles.listings import (
    GNU_AS,
    Listing,
    assembler_include,
    c_header,
    distinct_names,
)
from tilewright.consoles.options import ExportOptions
from tilewright.consoles.packed import atlas
from tilewright.consoles.packed.description import DescriptionBuilder
from tilewright.consoles.packed.linked_maps import LinkedMaps
from tilewright.consoles.packed.tile_usage import TileUsage
from tilewright.consoles.report import COLOR_GUIDELINE, Art, Export, Report, Usage
from tilewright.errors import MapError, Place, quoted, shortest_name
from tilewright.formats.files import Files
from tilewright.formats.image_writer import png_bytes
from tilewright.formats.packed import SUFFIX, layout
from tilewright.formats.packed.layout import ATLAS_SIDE, MOST_BEHAVIOURS, MOST_TILES, Section
from tilewright.formats.packed.reader import read_packed
from tilewright.formats.packed.records import Description
from tilewright.model.derived_tiles import DerivedTiles
from tilewright.model.grids import SquareGrid
from tilewright.model.images import Image
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tile_rules import TileRules
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset
from tilewright.model.values import Rect
from tilewright.model.world import World

_PICTURE_TILE = 16
_LARGEST_PROP = 256  # A larger tile that no cell holds, such as a backdrop, is its own picture.
_TABLES = {b"RECT": "rects", b"COLL": "colliders", b"BHVR": "behaviours", b"ANIM": "animations"}


def build(art: Art, target: str, options: ExportOptions) -> Export:
    source = _as_map(art) if isinstance(art, Image) else art
    first, diagnostics = World.of(source), ExportDiagnostics(report := Report(target))
    linked, files = LinkedMaps(first, options.name, diagnostics), dict[str, bytes]()
    pictures: set[Image] = set()
    for world in linked.found:
        is_world = isinstance(source, World) if world is first else True
        files |= _files(world, is_world, linked, options, diagnostics, pictures)
    refuse_hidden_pictures(linked.found, pictures, diagnostics)
    if others := list(linked.names.values())[1:]:
        names = quoted(", ".join(others), 200)
        report._note(f"Warps lead to {names}, exported too. The budget is the most for one file.")
        by_size = sorted(report.usage, key=lambda line: line.used)
        most = {line.name: line for line in (*report.usage, *by_size)}
        report.usage = list(most.values())
    diagnostics.add_picture()
    return Export(report, files if report.fits else {})


def _files(
    world: World,
    is_world: bool,
    linked: LinkedMaps,
    options: ExportOptions,
    diagnostics: ExportDiagnostics,
    pictures: set[Image],
) -> dict[str, bytes]:
    """One world's. The images that they take in are added to `pictures`."""
    used = TileUsage(world, linked, diagnostics)
    builder = DescriptionBuilder(world, used, linked, diagnostics)
    description = builder.description(is_world)
    blank = hidden_pictures([linked.found[0], world], used.scaffolding_pictures())
    for name in map(shortest_name, blank):
        why = "is outside the map's folder and only marks collision"
        diagnostics.report._note(f"The picture {name} {why}, so its tiles are left blank.")
    cut_from = {image for entry in used.indexes for image in pictures_of(entry.tile)}
    pictures.update(builder.pictures, (image for image in cut_from if image.path not in blank))
    _count(used, options, diagnostics)
    rects = _draw_atlas(used, builder, description, diagnostics, blank)
    _take_notes(world, description, diagnostics.report)
    if not diagnostics.report.fits:
        return {}
    tabled = [entry.tabled for entry in used.indexes]
    sections: list[Section] = [
        (b"DESC", msgspec.json.encode(description, enc_hook=lambda number: number.item())),
        (b"RECT", np.array(rects, "<u2").tobytes()),
        (b"COLL", np.array([each.collider for each in tabled], "<u2").tobytes()),
        (b"BHVR", bytes(each.behaviour for each in tabled)),
        (b"ANIM", np.array(_animations(used), "<u4").tobytes()),
        *((tag, data) for tag, each in builder.sections.items() for data in each),
    ]
    data, name = layout.file_bytes(sections), linked.names[world]
    _check_that_it_opens(data, world)
    listing = _listing(name, sections, builder.names, description)
    return {
        f"{name}{SUFFIX}": data,
        f"{name}.h": c_header(listing),
        f"{name}.inc": assembler_include(listing, GNU_AS),
    }


def _as_map(image: Image) -> TileMap:
    """One layer of a picture's distinct 16x16 tiles."""
    (width, height), side = image.size, _PICTURE_TILE
    if width % side or height % side or not width * height:
        cause = f"the picture is {width}x{height}, which is not whole {side}x{side} tiles"
        remedy = f"Extend it to {width + -width % side}x{height + -height % side}, or crop it."
        raise MapError(Place(image.path), cause, remedy)
    tileset, firsts = Tileset("picture", side, side, image), dict[bytes, int]()
    count = (width // side) * (height // side)
    ids = [firsts.setdefault(tileset.pixels_of(n).tobytes(), n) for n in range(count)]
    tilemap = TileMap(width // side, height // side, SquareGrid(side, side), path=image.path)
    with tilemap.add_tile_layer("picture").edit() as cells:
        cells[:] = np.reshape(ids, cells.shape) + tilemap.tilesets.first_id(tileset)
    return tilemap


def _count(used: TileUsage, options: ExportOptions, diagnostics: ExportDiagnostics) -> None:
    most_tiles = min(options.max_tiles or MOST_TILES, MOST_TILES)
    for name, sites, most in (
        ("tiles", used.sites, most_tiles),
        ("behaviours", used.behaviour_sites, MOST_BEHAVIOURS),
    ):
        diagnostics.report.usage.append(Usage(name, len(sites), most))
        cause = f"the map needs {len(sites):,} {name}, and the limit is {most:,}"
        diagnostics.refuse(sites[most:], cause, "Use fewer distinct ones, or split the map.")


def _draw_atlas(
    used: TileUsage,
    builder: DescriptionBuilder,
    description: Description,
    diagnostics: ExportDiagnostics,
    blank: list[Path],
) -> list[Rect]:
    """Returns each tile's rectangle. Those cut from the files in `blank` are clear."""
    pictures = {}
    for (tile, _), index in used.indexes.items():
        is_blank = any(image.path in blank for image in pictures_of(tile))
        pictures[index] = np.zeros_like(tile.pixels) if is_blank else tile.pixels
    rects = {}
    for index, picture in list(pictures.items()):
        if used.sites[index].layer is None and max(picture.shape[:2]) > _LARGEST_PROP:
            description.tiles[index].picture = builder.add_section(b"PICT", png_bytes(picture))
            rects[index] = Rect(0, 0, *pictures.pop(index).shape[1::-1])
    inside = list(pictures.values())
    placed = dict(zip(pictures, atlas.arrange(inside), strict=True))
    rows = max((rect.bottom for rect in placed.values()), default=0)
    diagnostics.report.usage.append(Usage("atlas rows", rows, ATLAS_SIDE))
    outside = [used.sites[index] for index, rect in placed.items() if not atlas.fits(rect)]
    cause = f"its tile does not fit in the atlas, whose limit is {ATLAS_SIDE}x{ATLAS_SIDE} pixels"
    diagnostics.refuse(outside, cause, "Use fewer or smaller tiles, or split the map.")
    if not outside:
        pixels = atlas.painted(inside, list(placed.values()))
        builder.sections[b"PICT"][0] = png_bytes(pixels)
        colors = len(np.unique(pixels.view(np.uint32)[pixels[..., 3] > 0]))
        diagnostics.report.usage.append(Usage("colours", colors, COLOR_GUIDELINE, guideline=True))
    rects |= placed
    return [rects[index] for index in range(len(rects))]


def _animations(used: TileUsage) -> list[int]:
    table = []
    for (entry, index), site in zip(used.indexes.items(), used.sites, strict=True):
        if (animation := entry.tile.animation) is not None:
            table += [index, animation.hz, len(animation.frames)]
            for frame, ticks in zip(animation.frames, animation.durations, strict=True):
                table += [used.index_of(entry.tile.tileset[frame], site), ticks]
    return table


def _take_notes(world: World, description: Description, report: Report) -> None:
    if any(tile.inexact for tile in description.tiles):
        report._note(
            "16 bits cannot say the collision of some tiles. `load` still gives it exactly; "
            "the table has the nearest collider."
        )
    layers = (layer for room in world for layer in room.tilemap.cell_layers)
    if any(DerivedTiles.of(layer) or TileRules.of(layer) for layer in layers):
        report._note("Tiles that follow numbers are kept as they now are, and no longer follow.")
    for layer in (layer for room in world for layer in room.tilemap.layers.of(TileLayer)):
        if layer.colors:
            report._note(f"The cell colours of layer {quoted(layer.name)} are left out.")


def _check_that_it_opens(data: bytes, world: World) -> None:
    """A map made in code may hold what no file can, such as an object that is too far out."""
    try:
        read_packed(data, world.path or Path("map"), Files(world.start.tilemap.limits))
    except MapError as error:
        why = error.cause.removeprefix("the file is damaged: ")
        cause = f"a packed file cannot hold this map: {why}"
        raise MapError(UseSite(world.start).place, cause, "Correct that value.") from None


def _listing(
    name: str, sections: list[Section], layers: list[str], description: Description
) -> Listing:
    listing = Listing(name, {"format": layout.FORMAT, "tile_count": len(description.tiles)})
    layer_names = iter(distinct_names(layers, "layer"))
    for offset, (tag, data) in zip(layout.offsets_of(sections), sections, strict=True):
        title = f"{next(layer_names)} cells" if tag == b"CELL" else _TABLES.get(tag)
        if tag == b"PICT" and "atlas offset" not in listing.constants:
            title = "atlas"
        if title:
            listing.constants |= {f"{title} offset": offset, f"{title} bytes": len(data)}
    return listing
