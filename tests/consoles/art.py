"""Pictures and maps to export. Their colours are exact on every machine that has colour."""

import random

import numpy as np
import PIL.Image

import tilewright as tw

GREYS = [(255, 255, 255), (170, 170, 170), (85, 85, 85), (0, 0, 0)]
_LEVELS = [0, 36, 73, 109, 146, 182, 219, 255]


def colors(count, seed=0):
    """Distinct even at three bits a channel, and never black."""
    every = [(r, g, b) for r in _LEVELS for g in _LEVELS for b in _LEVELS][1:]
    return random.Random(seed).sample(every, count)


def pattern(regions, seed, side=8):
    """Random indices in which each of `regions` occurs."""
    indices = np.random.default_rng(seed).permutation(np.arange(side * side) % regions)
    return indices.reshape(side, side)


def cell(palette, seed=0, side=8):
    """RGBA in all the colours given; `None` is clear."""
    table = np.array([(0, 0, 0, 0) if each is None else (*each, 255) for each in palette], np.uint8)
    return table[pattern(len(palette), seed, side)]


def picture(cells, columns=None):
    columns = columns or len(cells)
    cells = [*cells, *[cells[0]] * (-len(cells) % columns)]
    return np.vstack([np.hstack(cells[at : at + columns]) for at in range(0, len(cells), columns)])


def scattered(cells, seed, columns=20, rows=18):
    """Every cell at least once, then more at random, all with random flips."""
    chance = random.Random(seed)
    chosen = [*cells, *chance.choices(cells, k=columns * rows - len(cells))]
    chance.shuffle(chosen)
    flipped = [each[:: chance.choice([1, -1]), :: chance.choice([1, -1])] for each in chosen]
    return picture(flipped, columns)


def planted(seed, palettes=8, pool=400, each=15):
    """Cells of black and three to six colours, drawn from overlapping palettes of 15."""
    chance, available = random.Random(seed), colors(pool, seed)
    cells = []
    for _ in range(palettes):
        palette = chance.sample(available, 15)
        for _ in range(each):
            chosen = chance.sample(palette, chance.randint(3, 6))
            cells.append(cell([(0, 0, 0), *chosen], chance.getrandbits(32)))
    return scattered(cells, seed)


def recolored(seed, shapes=12, palettes=4, size=4, **grid):
    """Each of some shapes in each of some palettes, which have no colour in common."""
    every = colors(palettes * size, seed)
    sets = [every[at::palettes] for at in range(palettes)]
    cells = [cell(each, 1000 * seed + shape) for shape in range(shapes) for each in sets]
    return scattered(cells, seed, **grid)


def indexed(path, indices, palette, clear=None):
    """Saves a picture of `indices` into `palette`, of which entry `clear` is transparent."""
    image = PIL.Image.fromarray(np.asarray(indices, np.uint8))
    image.putpalette([channel for color in palette for channel in color])
    image.save(path, **{} if clear is None else {"transparency": clear})
    return path


def tileset(cells, **properties):
    """`properties` are by tile: `t0={"solid": True}`."""
    made = tw.Tileset("art", cells[0].shape[1], len(cells[0]), tw.Image(picture(cells)))
    for key, values in properties.items():
        made[int(key[1:])].properties.update(values)
    return made


def tilemap(tiles, side=None, **layers):
    """Layers are rows of tile ids or tiles, in which `None` is empty."""
    first = next(iter(layers.values()))
    side = side or tiles.tile_width
    made = tw.TileMap(len(first[0]), len(first), tw.SquareGrid(side, side))
    for name, rows in layers.items():
        layer = made.add_tile_layer(name)
        for y, row in enumerate(rows):
            for x, tile in enumerate(row):
                layer[x, y] = tiles[tile] if isinstance(tile, int) else tile
    return made
