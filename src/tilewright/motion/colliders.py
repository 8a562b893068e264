"""From a tile, a number or an object, with its traits, to the spans that collide."""

from collections.abc import Callable, Iterator, Sequence

from tilewright.errors import Place
from tilewright.kernel.space import Flag, Spans
from tilewright.limits import Limits
from tilewright.model.conventions import start_rank
from tilewright.model.figures import Figure
from tilewright.model.grids import Grid
from tilewright.model.keywords import Traits
from tilewright.model.objects import MapObject
from tilewright.model.placement import Placement
from tilewright.model.tiles import Tile, TileInfo
from tilewright.model.values import Pixel, Point, Size
from tilewright.motion import masks, quarters

Transform = Callable[[float, float], Point]

_ROUND_A_POINT = (-4, -4), (4, -4), (4, 4), (-4, 4)  # Where a point object's behaviour is set off.
_DECKS = {True: Flag.DECK, "horizontal": Flag.DECK_X, "vertical": Flag.DECK_Y}
_BELOW_SURFACE = Flag.LADDER | Flag.OBSCURES | Flag.OBSCURES_UPPER
_MAY_SLANT = (
    Flag.SOLID | Flag.SOLID_UPPER | Flag.WATER | Flag.ONE_WAY | Flag.EDGE_SIDE | Flag.UPPER_GROUND
)


class ColliderBuilder:
    """Makes the spans for one layer."""

    def __init__(self, grid: Grid, layer_traits: Traits, limits: Limits, place: Place) -> None:
        self._grid, self._traits, self._limits, self._place = grid, layer_traits, limits, place
        left, bottom = grid.anchor(0, 0)
        self._outline = [(x - left, y - bottom) for x, y in grid.outline(0, 0)]
        self._hexagonal = grid.orientation == "hexagonal"
        self._unmarked = masks.joined(self._whole(self._outline, layer_traits, has_shapes=False))

    @property
    def ignores_blanks(self) -> bool:
        """Whether a tile of which nothing is said has no spans here."""
        return not (len(self._unmarked) or self._traits.quarters is not None or self._traits.floor)

    def whole_cell(self, flags: Flag) -> Spans:
        return self._filled(self._outline, flags)

    def of_cell(self, info: TileInfo | None, tile: Tile | None) -> Spans:
        """From the cell's anchor. `tile` is `None` for a number of a data layer."""
        traits, shapes = self._traits, info.shapes if info else []
        if info is not None and (info.traits.is_marked or shapes):
            traits = info.traits.over(traits)
        elif traits.quarters is None and not traits.floor:
            return self._unmarked
        parts = list(self._whole(self._outline, traits, bool(shapes), tile))
        if shapes:
            parts += self._of_shapes(shapes, traits, self._in_cell(tile), tile)
        if traits.quarters is not None:
            parts += self._of_quarters(traits.quarters, traits, self._unit_cell(tile), tile)
        if traits.floor:
            heights = traits.floor[:: -1 if tile and tile.flip_x else 1]
            profile = masks.floor_profile(heights, self._grid.tile_width)
            flags = _with_sight(_obstacle_flags(traits), traits)
            parts.append(masks.spans(profile, flags | Flag.SLANTED | _trigger(traits)))
        return masks.joined(parts)

    def of_object(self, thing: MapObject, origin: Pixel) -> Spans:
        """From `origin`, a position in the map."""
        tile = thing.tile
        own = thing.traits.over(tile.traits) if tile else thing.traits
        traits, shapes = own.over(self._traits), tile.shapes if tile else []
        only_a_start = start_rank(thing) and not own.is_marked
        if not (traits.is_marked or shapes) or thing.shape == "text" or only_a_start:
            return masks.joined([])
        outline = [(x - origin[0], y - origin[1]) for x, y in thing.outline]
        if len(set(outline)) == 1:
            x, y = outline[0]
            return self._filled([(x + dx, y + dy) for dx, dy in _ROUND_A_POINT], _trigger(traits))
        if thing.shape == "polyline":
            flags = _with_sight(_obstacle_flags(traits), traits)
            return masks.joined(self._obstacle(outline, flags, traits, closed=False))
        parts = list(self._whole(outline, traits, bool(shapes), tile))
        if tile and shapes:
            parts += self._of_shapes(shapes, traits, self._in_object(thing, tile, origin), tile)
        return masks.joined(parts)

    def _whole(
        self, outline: Sequence[Point], traits: Traits, has_shapes: bool, tile: Tile | None = None
    ) -> Iterator[Spans]:
        ground = _turned(_ground_flags(traits), tile)
        yield self._filled(outline, ground | _trigger(traits), cost=traits.cost or 0)
        if not (has_shapes or traits.quarters is not None or traits.floor):
            yield from self._obstacle(outline, _with_sight(_obstacle_flags(traits), traits), traits)

    def _of_shapes(
        self, shapes: list[Figure], traits: Traits, to_place: Transform, tile: Tile | None
    ) -> Iterator[Spans]:
        for shape in shapes:
            said = shape.traits.over(traits)
            flags = _obstacle_flags(said)
            # A shape blocks unless it is only the outline of something to walk into.
            if not flags and said.solid is not False and not said.on_enter:
                flags = _solid_flag(said)
            if shape.shape not in ("point", "text"):
                outline = tile.outline_of(shape) if tile else shape.outline
                points = [to_place(x, y) for x, y in outline]
                closed = shape.shape != "polyline"
                yield from self._obstacle(points, _with_sight(flags, said), traits, closed)

    def _of_quarters(
        self, collider: int, traits: Traits, to_place: Transform, tile: Tile | None
    ) -> Iterator[Spans]:
        for corners, flags in quarters.parts_of(collider):
            points = [to_place(x, y) for x, y in corners]
            is_wall = flags & Flag.SOLID
            yield from self._obstacle(
                points, _with_sight(flags, traits) if is_wall else _turned(flags, tile), traits
            )

    def _obstacle(
        self, points: Sequence[Point], flags: Flag, traits: Traits, closed: bool = True
    ) -> Iterator[Spans]:
        if flags & Flag.ONE_WAY and flags & _BELOW_SURFACE:  # Only a platform's surface is kept.
            yield self._filled(points, flags & _BELOW_SURFACE, closed)
            flags &= ~_BELOW_SURFACE
        yield self._filled(points, flags | _trigger(traits), closed)

    def _filled(
        self, points: Sequence[Point], flags: Flag, closed: bool = True, cost: float = 0
    ) -> Spans:
        if not (flags or cost):
            return masks.joined([])
        work = masks.work_for(points, closed)
        self._limits.check("shape_rows", work, self._place, "the pixel rows of a shape's edges")
        if flags & _MAY_SLANT and masks.is_slanted(points, closed):
            flags |= Flag.SLANTED
        return masks.spans((masks.polygon if closed else masks.polyline)(points), flags, cost)

    def _in_cell(self, tile: Tile | None) -> Transform:
        """From a tile's own pixels to where they are drawn."""
        grid = self._grid
        if tile is None:
            return lambda x, y: (x, y - grid.tile_height)
        fitted = tile.tileset.render_size == "grid"
        size = tile.tileset.nominal_size(tile.id)
        box = (grid.tile_width, grid.tile_height) if fitted else size
        return _through(Placement.in_box(tile, box, self._hexagonal, size).moved(0, -box[1]), size)

    def _in_object(self, thing: MapObject, tile: Tile, origin: Pixel) -> Transform:
        (width, height), (across, down), (x, y) = thing.size, thing.alignment, thing.position
        size = tile.tileset.nominal_size(tile.id)
        placement = Placement.in_box(tile, (width, height), self._hexagonal, size)
        placement = placement.moved(-across * width, -down * height).turned(thing.rotation)
        return _through(placement.moved(x - origin[0], y - origin[1]), size)

    def _unit_cell(self, tile: Tile | None) -> Transform:
        """From a square of side 1, flipped with the tile, to the cell."""
        (x0, y0), (x1, y1), *_, (x3, y3) = self._outline
        if len(self._outline) != 4:
            xs, ys = zip(*self._outline, strict=True)
            x0, y0, x1, y1, x3, y3 = min(xs), min(ys), max(xs), min(ys), min(xs), max(ys)

        def to_place(u: float, v: float) -> Point:
            if tile:
                u, v = (v, u) if tile.flip_diagonal else (u, v)
                u, v = 1 - u if tile.flip_x else u, 1 - v if tile.flip_y else v
            return x0 + u * (x1 - x0) + v * (x3 - x0), y0 + u * (y1 - y0) + v * (y3 - y0)

        return to_place


def _obstacle_flags(traits: Traits) -> Flag:
    """What a shape with these traits is, if they say."""
    if traits.one_way or traits.floor:
        firm = Flag.NONE if traits.one_way else Flag.FIRM
        return Flag.ONE_WAY | firm | (Flag.LADDER if traits.ladder else Flag.NONE)
    if traits.ladder:
        return Flag.LADDER
    if traits.solid:
        return _solid_flag(traits)
    return Flag.WATER if traits.water else Flag.NONE


def _with_sight(flags: Flag, traits: Traits) -> Flag:
    """An obstacle's flags, and one more if it is a wall that is not opaque, or the reverse."""
    if flags & (Flag.SOLID | Flag.SOLID_UPPER):
        return flags | Flag.SEE_THROUGH if traits.opaque is False else flags
    if not traits.opaque:
        return flags
    return flags | (Flag.OBSCURES_UPPER if traits.plane or traits.bridge else Flag.OBSCURES)


def _solid_flag(traits: Traits) -> Flag:
    return Flag.SOLID_UPPER if traits.plane or traits.bridge else Flag.SOLID


def _ground_flags(traits: Traits) -> Flag:
    """What the ground is, all over a cell or an object."""
    flags = Flag.NONE
    if traits.bridge:
        flags |= _DECKS[traits.bridge]
    elif traits.stairs:
        flags |= Flag.STAIRS
    elif traits.plane and not traits.solid:
        flags |= Flag.UPPER_GROUND
    return flags | (Flag.PASSABLE if traits.passable else Flag.NONE)


def _trigger(traits: Traits) -> Flag:
    return Flag.TRIGGER if traits.handlers else Flag.NONE


def _turned(flags: Flag, tile: Tile | None) -> Flag:
    """A deck turns with its tile."""
    one_axis = flags & Flag.DECK in (Flag.DECK_X, Flag.DECK_Y)
    return flags ^ Flag.DECK if one_axis and tile and tile.flip_diagonal else flags


def _through(placement: Placement, size: Size) -> Transform:
    (center_x, center_y), (ax, ay), (dx, dy) = placement

    def to_place(x: float, y: float) -> Point:
        u, v = x / (size[0] or 1) - 0.5, y / (size[1] or 1) - 0.5
        return round(center_x + u * ax + v * dx, 6), round(center_y + u * ay + v * dy, 6)

    return to_place
