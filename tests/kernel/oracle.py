"""The drawing loops again, with no short cuts. Pixels are `int64[..., 4]`: B, G, R, A."""

from functools import cache, lru_cache

import numpy as np

from tilewright.kernel.atlas import BARE
from tilewright.kernel.compose import NO_TINT
from tilewright.model.cells import ID_BITS, ID_MASK

EMPTY, OPAQUE, MASKED, SOFT = range(4)
SHIFTS = np.array([0, 8, 16, 24])
SWAP_RED_AND_BLUE = [2, 1, 0, 3]


def channels(words):
    return np.asarray(words, np.int64)[..., None] >> SHIFTS & 255


def words(pixels):
    assert ((pixels >= 0) & (pixels <= 255)).all()
    return (pixels << SHIFTS).sum(axis=-1).astype(np.uint32)


def over_255(value):
    return (2 * value + 255) // 510


def kind_of(pixels):
    alphas = set(pixels[..., 3].ravel().tolist())
    if alphas <= {0}:
        return EMPTY
    return OPAQUE if alphas == {255} else MASKED if alphas == {0, 255} else SOFT


def premultiply(source):
    pixels = channels(source.pixels)
    if not source.has_alpha:
        pixels[..., 3] = 255
    if source.key is not None:
        pixels[(pixels[..., :3] == channels(source.key)[:3]).all(axis=-1)] = 0
    if source.red_first:
        pixels = pixels[..., SWAP_RED_AND_BLUE]
    alpha = over_255(pixels[..., 3:] * source.opacity)
    return np.concatenate([over_255(pixels[..., :3] * alpha), alpha], axis=-1)


def shrink(pixels, columns, rows, gain, soft_top=False):
    height, width = pixels.shape[:2]
    small = np.zeros((rows, columns, 4), np.int64)
    for y, x in np.ndindex(rows, columns):
        block = pixels[
            y * height // rows : -(-(y + 1) * height // rows),
            x * width // columns : -(-(x + 1) * width // columns),
        ].reshape(-1, 4)
        sums, count = block.sum(axis=0), len(block)
        if sums[3]:
            alpha = min((sums[3] * gain + count // 2) // count, block[:, 3].max())
            small[y, x] = (sums * alpha + sums[3] // 2) // sums[3]
    if soft_top:
        plain = shrink(pixels, columns, rows, 1)
        exempt = np.arange(rows)[:, None] < (plain[..., 3] == 255).argmax(axis=0)
        small[exempt] = plain[exempt]
    return small


def _hard_light(under, over):
    return np.where(over <= 0.5, 2 * over * under, 1 - 2 * (1 - over) * (1 - under))


def _soft_light(under, over):
    lifted = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    return under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), lifted - under)


SEPARABLE = {
    "overlay": lambda under, over: _hard_light(over, under),
    "hard-light": _hard_light,
    "soft-light": _soft_light,
    "darken": np.minimum,
    "lighten": np.maximum,
    "color-dodge": lambda under, over: np.minimum(1, under / np.maximum(1 - over, 1e-6)),
    "color-burn": lambda under, over: 1 - np.minimum(1, (1 - under) / np.maximum(over, 1e-6)),
    "difference": lambda under, over: abs(under - over),
    "exclusion": lambda under, over: under + over - 2 * under * over,
}


def blend(mode, source, canvas):
    if mode in SEPARABLE:  # In single precision, as the kernel does it.
        s, d = source.astype(np.float32), canvas.astype(np.float32)
        sa, da = s[..., 3:], d[..., 3:]
        mixed = SEPARABLE[mode](d / np.maximum(da, 1), s / np.maximum(sa, 1))
        mixed[..., 3] = 1
        total = s * (255 - da) + d * (255 - sa) + sa * da * mixed
        return (total * np.float32(1 / 255) + 0.5).astype(np.int64)
    s, d, sa, da = source, canvas, source[..., 3:], canvas[..., 3:]
    return {
        "normal": lambda: s + over_255(d * (255 - sa)),
        "add": lambda: np.minimum(s + d, 255),
        "subtract": lambda: np.maximum(d - s * [1, 1, 1, 0], 0),
        "multiply": lambda: over_255(s * d + s * (255 - da) + d * (255 - sa)),
        "screen": lambda: s + over_255(d * (255 - s)),
    }[mode]()


def painted(source, canvas, mode="normal", opacity=255, tint=NO_TINT):
    if tint != NO_TINT:
        alpha = source[..., 3:]
        source = over_255(over_255(channels(tint) * (source + 255 - alpha)) * alpha)
    if mode == "normal":
        return blend(mode, over_255(source * opacity), canvas)
    return over_255(blend(mode, source, canvas) * opacity + canvas * (255 - opacity))


@lru_cache
def _premultiplied_color(inverse):
    color = channels(inverse ^ 0xFFFF_FFFF)[SWAP_RED_AND_BLUE]
    return np.append(over_255(color[:3] * color[3]), color[3])


def colored(source, inverse):
    return over_255(source * _premultiplied_color(int(inverse)))


def _fixed(value):
    return (np.asarray(value) * 2**32).astype(np.int64)


class Canvas:
    """Every picture is sampled by itself, at each pixel of the target."""

    def __init__(self, size, frame):
        self.pixels = np.tile(channels(frame.background), (size[1], size[0], 1))
        self.frame, self.mip_level = frame, frame.mip_level
        self.shown = cache(self._shown)

    def at(self, world):
        """The first canvas pixel whose centre is at or past a world position."""
        size = 1 << self.mip_level
        return -((size - 2 * int(world)) // (2 * size))

    def _shown(self, phase=(0, 0)):
        """The canvas pixel that each column, and each row, of the target shows."""
        frame = self.frame
        return [
            (start + shift + (np.arange(side) + 0.5) * frame.scale).astype(int)
            for start, shift, side in zip(
                (frame.x, frame.y), phase, self.pixels.shape[1::-1], strict=True
            )
        ]

    def paint(self, xs, ys, size, clip, source_at, paint=()):
        """`xs` and `ys` are the pixel of a picture that each column and row shows."""
        edges = list(map(self.at, clip))
        columns, rows = (
            ((own >= 0) & (own < side) & (at >= low) & (at < high)).nonzero()[0]
            for own, side, at, low, high in zip(
                (xs, ys), size, self.shown(), edges[:2], edges[2:], strict=True
            )
        )
        if len(columns) and len(rows):
            where, source = (rows[:, None], columns), source_at(xs[columns], ys[rows, None])
            self.pixels[where] = painted(source, self.pixels[where], *paint)

    def paint_box(self, drawn, x, y, width, height, source_at, paint, most=(np.inf, np.inf)):
        """A box in world pixels."""
        (xs, ys), left, top = self.shown(drawn.phase), self.at(x), self.at(y)
        size = np.minimum((self.at(x + width) - left, self.at(y + height) - top), most)
        self.paint(xs - left, ys - top, size, drawn.clip, source_at, paint)

    def put(self, drawn, index, x, y, spread=(0, 0), color=0, mask=0):
        """A picture with its own corner at a world position."""
        pixels, (_, _, width, height) = picture(drawn.atlas, index)
        pixels = colored(pixels, color)
        if mask:
            rows, columns = np.indices(pixels.shape[:2])
            words = drawn.masks[mask - 1 + rows * -(-pixels.shape[1] // 32) + columns // 32]
            pixels = pixels * (words >> columns % 32 & 1)[..., None]
        box = x, y, width + spread[0], height + spread[1]
        self.paint_box(drawn, *box, lambda xs, ys: pixels[ys, xs], drawn.paint, pixels.shape[1::-1])

    def stamp(self, drawn, stamp):
        drawn = self.frame.passes[self.frame.passes.index(drawn) - int(stamp["source"])]
        x, y = drawn.x + int(stamp["x"]), drawn.y + int(stamp["y"])
        index = drawn.atlas.shown[stamp["tile"]] + stamp["variant"]
        if stamp["variant"] != BARE:
            self.put(drawn, index, x, y, color=stamp["inverse_color"], mask=int(stamp["mask"]))
            return
        pixels, size = picture(drawn.atlas, index)[0], 1 << self.mip_level
        pixels = colored(pixels, stamp["inverse_color"])

        def sampled(xs, ys):
            first_x, each_y = (self.at(x) + 0.5) * size - x, (ys + self.at(y) + 0.5) * size - y
            u, v = (
                _fixed((start + first_x * along + each_y * down) * side)
                + _fixed(along * size * side) * xs
                >> 32
                for (start, along, down), side in zip(
                    (stamp["u"], stamp["v"]), pixels.shape[1::-1], strict=True
                )
            )
            bordered = np.pad(pixels, ((0, 1), (0, 1), (0, 0)))
            return bordered[v.clip(-1, pixels.shape[0]), u.clip(-1, pixels.shape[1])]

        paint = drawn.paint._replace(opacity=int(stamp["opacity"]))
        self.paint_box(drawn, x, y, int(stamp["width"]), int(stamp["height"]), sampled, paint)

    def cell(self, drawn, value, color, x, y):
        if value & ID_MASK:
            index = drawn.atlas.shown[value & ID_MASK] + (value >> ID_BITS)
            dx, dy = picture(drawn.atlas, index)[1][:2]
            self.put(drawn, index, drawn.x + x + dx, drawn.y + y + dy, drawn.grid.spread, color)

    def sprite(self, drawn, x, y, index):
        pixels = picture(self.frame.sprite_atlas, index)[0]
        xs, ys = (
            np.floor((np.arange(side) - corner) * self.frame.scale + 1e-9).astype(int)
            for corner, side in zip((x, y), self.pixels.shape[1::-1], strict=True)
        )
        size, blend = pixels.shape[1::-1], self.frame.sprite_atlas.blends[index : index + 1]
        self.paint(xs, ys, size, drawn.sprite_clip, lambda xs, ys: pixels[ys, xs], blend)

    def light(self, drawn):
        canvas, self.pixels = self.pixels, np.zeros_like(self.pixels) + channels(drawn.ambient)
        for stamp in drawn.stamps:
            self.stamp(drawn, stamp)
        self.pixels = over_255(canvas * self.pixels)

    def draw(self, drawn):
        sprites = [] if drawn.sprites is None else drawn.sprites.tolist()
        steps = [(before, self.sprite, (x, y, index)) for x, y, index, before in sprites]
        if drawn.grid is not None:
            steps += [(line, self.cell, rest) for line, *rest in walked(drawn.grid, drawn.colors)]
        for number, stamp in enumerate(() if drawn.stamps is None else drawn.stamps):
            steps.append((number if drawn.grid is None else np.inf, self.stamp, (stamp,)))
        for _, action, arguments in sorted(steps, key=lambda step: step[0]):
            action(drawn, *arguments)


def picture(atlas, index):
    """Its pixels, and its box in world pixels."""
    _, offset, columns, rows, *box = atlas.pictures[index].tolist()
    return channels(atlas.pixels[offset : offset + rows * columns].reshape(rows, columns)), box


def walked(grid, colors=None):
    """The line number, value, colour and anchor of each cell, in drawing order."""
    height, width = grid.cells.shape
    bounds = width + 2 * height + np.abs(grid.indices.start).sum()
    line, k = np.mgrid[-bounds:bounds, -bounds:bounds]

    def positions(walk):
        start, m = np.array(walk.start)[line & 1], line[..., None] >> 1
        return np.moveaxis(start + m * walk.advance + k[..., None] * walk.step, -1, 0)

    i, j = positions(grid.indices)
    inside = (i >= 0) & (i < width) & (j >= 0) & (j < height)
    line, k = line[inside], k[inside]
    inverse = np.zeros(grid.cells.shape, np.uint32)
    for (y, x), color in np.ndenumerate(colors.inverse) if colors else ():
        if 0 <= x + colors.first[0] < width and 0 <= y + colors.first[1] < height:
            inverse[y + colors.first[1], x + colors.first[0]] = color
    cells = j[inside], i[inside]
    found = line, grid.cells[cells], inverse[cells], *positions(grid.anchors)
    return zip(*(column.tolist() for column in found), strict=True)


def compose(frame, size, red_first=False, straight=False):
    canvas = Canvas(size, frame)
    for drawn in frame.passes:
        (canvas.light if drawn.ambient else canvas.draw)(drawn)
    pixels = canvas.pixels
    if straight:
        alpha = pixels[..., 3:]
        pixels[..., :3] = (pixels[..., :3] * 255 + alpha // 2) // np.maximum(alpha, 1)
    return words(pixels[..., SWAP_RED_AND_BLUE] if red_first else pixels)
