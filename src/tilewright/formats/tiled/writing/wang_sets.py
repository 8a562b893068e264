"""A tileset's terrain brushes: Wang sets, and the terrains that came before them."""

from tilewright.formats.nodes import Node, XmlNode
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.properties import add_properties
from tilewright.formats.tiled.writing.tiled_file import TiledFile
from tilewright.model.tiles import WangSet

# What a Wang set held before Tiled 1.5, which the reader passes over: each tag and its JSON key.
_BEFORE_1_5 = {
    "wangcornercolor": "cornercolors",
    "wangedgecolor": "edgecolors",
    "wangtile": "wangtiles",
}


def add_wang_sets(tileset: Part, wang_sets: list[WangSet], target: TiledFile) -> None:
    old = list(tileset.origin.children("wangsets/wangset", "wangsets")) if tileset.origin else []
    parts = []
    for wang_set in wang_sets:
        origin = next((node for node in old if node.text("name") == wang_set.name), None)
        old = [node for node in old if node is not origin]
        parts.append(_wang_set(wang_set, origin, target))
    tileset.add_list("wangsets", parts)


def add_terrains(tileset: Part, target: TiledFile) -> None:
    """Those from before Tiled 1.5, which the model does not hold."""
    origin, parts = tileset.origin, []
    for node in origin.children("terraintypes/terrain", "terrains") if origin else ():
        parts.append(Part("terrain", node))
        add_properties(parts[-1], target.reading.properties.own(node), target)
    tileset.add_list("terraintypes", parts)


def terrain_corners(tile: Node | None) -> list[int] | None:
    """A tile's terrain from before Tiled 1.5. -1 is none."""
    value = tile and tile.raw("terrain")
    if isinstance(tile, XmlNode) and isinstance(value, str):
        return [int(each) if each.strip().isdecimal() else -1 for each in value.split(",")]
    return value if isinstance(value, list) else None


def _wang_set(wang_set: WangSet, origin: Node | None, target: TiledFile) -> Part:
    defaults = target.reading.properties.defaults
    part = Part("wangset", origin, {"name": wang_set.name} | ({} if origin else {"tile": -1}))
    part.put("class", wang_set.class_name, "")
    part.put("type", wang_set.kind, None if wang_set.colors else "mixed")
    old = list(origin.children("wangcolor", "colors")) if origin else []
    for index, color in enumerate(wang_set.colors):
        fields = {"name": color.name, "color": color.color and str(color.color)}
        usual = {} if index < len(old) else {"tile": -1, "probability": 1}
        child = Part("wangcolor", old[index] if index < len(old) else None, fields | usual)
        child.put("class", color.class_name, "")
        add_properties(child, color.properties, target, defaults(color.class_name, "wangcolor"))
        part.children.append(child)
    for tile_id, colors in wang_set.tiles.items():
        part.children.append(Part("wangtile", None, {"tileid": tile_id, "wangid": list(colors)}))
    if origin and not wang_set.colors:
        part.children += [
            Part(tag, each)
            for tag, key in _BEFORE_1_5.items()
            for each in origin.children(tag, key)
        ]
    add_properties(part, wang_set.properties, target, defaults(wang_set.class_name, "wangset"))
    return part
