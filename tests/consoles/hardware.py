"""A second, slow decoder, which shares nothing with the product's."""

import numpy as np

BITS = {"gb": 2, "gbc": 5, "snes": 5, "gba": 5, "md": 3}
COLOR_TARGETS = ["snes", "gba", "gbc", "md"]
MODES = [
    ("gb", 2),
    ("gbc", 2),
    ("md", 4),
    ("gba", 4),
    ("gba", 8),
    *(("snes", n) for n in (2, 4, 8)),
]


def usual_depth(target):
    return 2 if target in ("gb", "gbc") else 4


def reduced(pixels, target):
    return np.asarray(pixels)[..., :3].astype(int) >> (8 - BITS[target])


def index_at(target, depth, tiles, tile, x, y):
    start = 8 * depth * tile
    if (target, depth) == ("gba", 8):
        return tiles[start + 8 * y + x]
    if target in ("gba", "md"):
        byte = tiles[start + 4 * y + x // 2]
        return byte >> 4 if x % 2 == (target == "gba") else byte & 15
    planes = [0, 1, 16, 17, 32, 33, 48, 49][:depth]
    return sum((tiles[start + 2 * y + at] >> (7 - x) & 1) << bit for bit, at in enumerate(planes))


def color_at(target, depth, data, palette, index, first_palette):
    if target == "gb":
        return [3 - (data[0] >> 2 * index & 3)] * 3
    at = (palette - first_palette << depth) + index
    if target != "gbc" and not index:
        if first_palette:
            return [-1] * 3  # The backdrop is some other export's.
        at = 0
    first, second = data[2 * at], data[2 * at + 1]
    if target == "md":
        return [second >> 1 & 7, second >> 5 & 7, first >> 1 & 7]
    word = first | second << 8
    return [word & 31, word >> 5 & 31, word >> 10 & 31]


def entries(target, data):
    """Each as its tile, palette, x flip, y flip and priority."""
    if target == "gb":
        return [(byte, 0, 0, 0, 0) for byte in data]
    found = []
    for a, b in zip(data[::2], data[1::2], strict=True):
        w = a << 8 | b if target == "md" else b << 8 | a
        found.append(
            {
                "gbc": (a + 256 * (b >> 3 & 1), b & 7, b >> 5 & 1, b >> 6 & 1, b >> 7),
                "snes": (w & 1023, w >> 10 & 7, w >> 14 & 1, w >> 15, w >> 13 & 1),
                "gba": (w & 1023, w >> 12, w >> 10 & 1, w >> 11 & 1, 0),
                "md": (w & 2047, w >> 13 & 3, w >> 11 & 1, w >> 12 & 1, w >> 15),
            }[target]
        )
    return found


def shown(target, files, columns, map_name="art.map", depth=None, first_tile=0, first_palette=0):
    """`[y, x]` of reduced red, green and blue, the colour index, and the palette."""
    tiles, palettes, data = files["art.tiles"], files["art.palette"], files[map_name]
    if attributes := files.get(map_name.removesuffix("map") + "attributes"):
        data = bytes(byte for pair in zip(data, attributes, strict=True) for byte in pair)
    cells, every, depth = {}, entries(target, data), depth or usual_depth(target)
    for entry in set(every):
        tile, palette, flip_x, flip_y, _ = entry
        cells[entry] = cell = np.zeros((8, 8, 5), int)
        for y, x in np.ndindex(8, 8):
            index = index_at(
                target, depth, tiles, tile - first_tile, x ^ 7 * flip_x, y ^ 7 * flip_y
            )
            color = color_at(target, depth, palettes, palette, index, first_palette)
            cell[y, x] = *color, index, palette
    rows = [every[at : at + columns] for at in range(0, len(every), columns)]
    return np.vstack([np.hstack([cells[entry] for entry in row]) for row in rows])


def assert_shows(target, files, source, map_name="art.map", **loaded):
    """Opaque pixels have their colour, and clear ones index 0."""
    found = shown(target, files, source.shape[1] // 8, map_name, **loaded)
    opaque = source[..., 3] > 0
    np.testing.assert_array_equal(found[opaque][:, :3], reduced(source, target)[opaque])
    assert target in ("gb", "gbc") or not found[~opaque][:, 3].any()
