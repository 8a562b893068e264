"""Random atlases, passes and frames for the kernel."""

import numpy as np

from tilewright.draw import walks
from tilewright.kernel.atlas import BARE, VARIANTS, Atlas, PixelSource
from tilewright.kernel.compose import (
    NO_CLIP,
    NO_PHASE,
    NO_TINT,
    STAMP,
    Frame,
    GridColors,
    Paint,
    Pass,
)
from tilewright.model.cells import FLIP_X, ID_BITS
from tilewright.model.grids import IsometricGrid, SquareGrid, StaggeredGrid
from tilewright.model.layers import BLENDS
from tilewright.model.values import Rect

TILES = 6
TILE_SIDES = (1, 2, 3, 4, 5, 7, 8, 8, 12, 13, 16, 16, 16, 24, 32, 33, 40)
ORDERS = ("right-down", "right-up", "left-down", "left-up")


class Maker:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.tints = np.random.default_rng([seed, 1])

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def number(self, low, high):
        return int(self.random.integers(low, high, endpoint=True))

    def pair(self, low, high):
        return self.number(low, high), self.number(low, high)

    def image(self, width, height, alphas=None):
        alphas = alphas or self.pick([255], [255], [255], [0, 255], range(256), [0])
        pixels = self.random.integers(0, 2**24, (height, width), np.uint32)
        pixels[self.random.random(pixels.shape) < 0.1] = self.pick(0, 0xFFFFFF, 0x808080)
        return pixels | self.random.choice(alphas, pixels.shape).astype(np.uint32) << 24

    def color(self):
        alpha = self.pick(255, 255, self.number(0, 255))
        return alpha << 24 | sum(self.number(0, alpha) << shift for shift in (0, 8, 16))

    def paint(self):
        return Paint(
            self.pick("normal", "normal", self.pick(*BLENDS)),
            self.pick(255, 255, self.number(0, 255)),
            self.pick(NO_TINT, NO_TINT, self.color()),
        )

    def grid(self, width, height):
        staggering = self.pick("x", "y"), self.pick("odd", "even"), self.pick(None, 0, 3)
        if self.number(0, 2):
            return SquareGrid(width, height, self.pick(*ORDERS))
        return self.pick(
            SquareGrid(width + 3, height + 3, self.pick(*ORDERS), self.pair(-3, 3)),
            IsometricGrid(width, height, 2),
            StaggeredGrid(width + 4, height + 4, *staggering),
        )

    def atlas(self, mip_level, width, height):
        """Tiles with a flipped and a bare form, and the box round them all."""
        atlas, boxes = Atlas(mip_level), [Rect(0, -height, width, height)]
        misfits = self.pick("none", "none", "smaller", "any")
        for tile in range(1, TILES + 1):
            atlas.show(tile, first := atlas.reserve(VARIANTS))
            for variant in (0, FLIP_X >> ID_BITS, BARE):
                box = boxes[0]
                if misfits == "smaller" and tile % 2:
                    box = Rect(0, -height, self.number(1, width), self.number(1, height))
                elif misfits == "any" and tile % 2:
                    box = Rect(*self.pair(-20, 8), *self.pair(1, 40))
                atlas.put(first + variant, PixelSource(self.image(*box.size)), box.x, box.y)
                boxes.append(box)
        return atlas, Rect.around(boxes)

    def cells(self, columns, rows):
        cells = self.random.integers(1, TILES + 1, (rows, columns), np.uint32)
        cells[self.random.random(cells.shape) < self.pick(0, 0.2, 0.8)] = 0
        cells[self.random.random(cells.shape) < 0.2] |= FLIP_X
        strided = np.asfortranarray(cells[::-1, ::-1])[::-1, ::-1]
        return self.pick(cells, cells, strided, np.broadcast_to(cells[0, 0], cells.shape))

    def inverse_colors(self, *shape):
        colors = self.tints.integers(0, 2**32, shape, np.uint32)
        colors[self.tints.random(shape) < 0.4] &= 0xFF_FFFF
        colors[self.tints.random(shape) < 0.1] |= 0xFF00_0000
        return colors * (self.tints.random(shape) < self.tints.choice([0, 0, 0.3, 1]))

    def stamps(self, atlas, span):
        stamps = np.zeros(self.number(1, 6), STAMP)
        for index in range(len(stamps)):
            tile, variant = self.number(1, TILES), self.pick(0, BARE)
            size = atlas.pictures[atlas.shown[tile]].tolist()[-2:]
            size = self.pair(1, span) if variant == BARE else size
            u, v = self.random.uniform(-1, 1, (2, 3)) / (2, *size) + (0.5, 0, 0)
            opacity = self.pick(255, self.number(0, 255))
            stamps[index] = (*self.pair(-20, span), *size, tile, variant, opacity, 0, u, v, 0, 0)
        stamps["inverse_color"] = self.inverse_colors(len(stamps))
        return stamps

    def clip(self, span):
        some = (*self.pair(-5, span // 3), *self.pair(span // 4, span))
        return self.pick(NO_CLIP, NO_CLIP, some)

    def layer(self, mip_level, span, tile_size, corner):
        grid = self.grid(*tile_size)
        size = grid.tile_width, grid.tile_height
        atlas, bounds = self.atlas(mip_level, *size)
        cells = self.cells(min(span // size[0] + 3, 90), self.number(1, 5))
        order, origin = grid._drawing_order(), self.pair(-2, 0)
        content = walks.cell_grid(cells, origin, order, grid.anchor, size, bounds, mip_level)
        parts = self.pick("grid", "grid", "grid", "stamps", "grid stamps", "")
        drawn = Pass(
            atlas,
            self.paint(),
            content if "grid" in parts else None,
            self.stamps(atlas, span) if "stamps" in parts else None,
        )
        if (inverse := self.inverse_colors(4, 30)).any():
            drawn.set_colors(GridColors(inverse, self.tints.integers(-2, 3, 2).tolist()))
        phase = self.pick(NO_PHASE, NO_PHASE, NO_PHASE, tuple(self.random.random(2)))
        drawn.place(*self.pick(corner, corner, self.pair(-30, 10)), self.clip(span), phase)
        if not parts or not self.number(0, 2):
            sprites = [
                (*self.pair(-20, 60), self.number(0, 2), self.number(-2, 6)) for _ in range(5)
            ]
            drawn.mix_in(np.array(sorted(sprites, key=lambda row: row[3])), self.clip(span))
        return drawn

    def light(self, mip_level, span):
        atlas, _ = self.atlas(mip_level, *self.pair(1, 40))
        lamps = self.stamps(atlas, span)[: self.number(0, 6)]
        lamps["opacity"] = 255
        masks = self.tints.integers(0, 2**32, 400, np.uint32) * (self.tints.random(400) < 0.8)
        is_masked = (lamps["variant"] != BARE) & (self.tints.random(len(lamps)) < 0.7)
        lamps["mask"] = self.tints.integers(1, 50, len(lamps)) * is_masked
        lamps["inverse_color"] *= ~is_masked
        ambient = self.color() | 0xFF00_0000
        return Pass(atlas, Paint("add"), stamps=lamps, ambient=ambient, masks=masks)

    def frame(self):
        """A frame, and the size of a target for it."""
        mip_level, scale = (
            self.pick(0, 0, 0, 1, 2, 3, 4),
            self.pick(1, 1, 1, 0.5, 1 / 3, 0.4, 1 / 21, 0.77, 1.41),
        )
        size = self.pick(1, self.number(2, 40), self.number(40, 140)), self.number(1, 40)
        span = int(max(size) * scale + 2) << mip_level
        side = self.pick(*TILE_SIDES)
        tile_size, corner = (side, self.pick(side, self.pick(*TILE_SIDES))), self.pair(-20, 3)
        passes = [self.layer(mip_level, span, tile_size, corner) for _ in range(self.number(1, 4))]
        if (stamps := passes[-1].stamps) is not None and passes[-1].grid is None:
            stamps["source"] = self.random.integers(0, len(passes), len(stamps))
            stamps["variant"][stamps["source"] > 0] = self.pick(0, BARE)
            for stamp in stamps:
                atlas = passes[-1 - int(stamp["source"])].atlas
                if stamp["variant"] != BARE:
                    picture = atlas.pictures[atlas.shown[stamp["tile"]]]
                    stamp["width"], stamp["height"] = picture["width"], picture["height"]
        sprites = Atlas(mip_level)
        margins = [(self.pair(0, 3), self.pair(0, 3)) for _ in range(3)]
        images = [np.pad(self.image(*self.pair(1, 40)), each) for each in margins]
        blends = self.pick((), (), (), ["normal", "add", self.pick("multiply", "darken")])
        sprites.replace_all([PixelSource(each).raw for each in images], blends)
        along_tiles = (
            tuple(max(side >> mip_level, 1) for side in tile_size),
            tuple(at >> mip_level for at in corner),
        )
        mesh = self.pick(along_tiles, along_tiles, (self.pair(1, 60), self.pair(-99, 99)))
        x, y = self.pick((0, 0), self.random.random(2))
        background = self.pick(0, self.color())
        for _ in range(self.pick(0, 0, 0, 0, 1, 1, 2)):
            borrows = stamps is not None and stamps["source"].any()
            at = self.pick(0, len(passes)) if borrows else self.number(0, len(passes))
            passes.insert(at, self.light(mip_level, span))
        return Frame(passes, background, mip_level, x, y, scale, *mesh, sprites), size


def sheet_pass(images, cells, paint, mip_level=0):
    """A square grid of the images, numbered from 1."""
    atlas, (height, width) = Atlas(mip_level), images[0].shape
    for tile, image in enumerate(images, 1):
        atlas.show(tile, first := atlas.reserve(VARIANTS))
        atlas.put(first, PixelSource(image), 0, -height)
    grid, bounds = SquareGrid(width, height), Rect(0, -height, width, height)
    content = walks.cell_grid(
        np.array(cells, np.uint32),
        (0, 0),
        grid._drawing_order(),
        grid.anchor,
        bounds.size,
        bounds,
        mip_level,
    )
    return Pass(atlas, paint, content)


def every_style(blend):
    """Frames and sizes that run each of a blend mode's loops, at each width that has its own."""
    make = Maker(blend.encode()[-1])
    for width in (4, 8, 16, 32, 31):
        images = [make.image(width, 3, alphas) for alphas in ([255], [0, 255], range(256))]
        under = sheet_pass(images, [[1, 1, 1], [2, 2, 2], [3, 3, 3]], Paint())
        for style in [(255, NO_TINT), (100, NO_TINT), (255, 0xFF4080C0), (200, 0x80102070)]:
            flipped = [each[::-1] for each in images]
            over = sheet_pass(flipped, [[1, 2, 3]] * 3, Paint(blend, *style))
            for background, rows in ((0, 16), (0xFF305070, 2)):
                yield Frame([under, over], background, mesh_size=(16, rows)), (3 * width, 9)
