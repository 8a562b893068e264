"""Named bounds on input, checked before anything of that size is allocated."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tilewright.errors import LimitError, Place

# The kernel holds positions in 32 bits, and adds several together.
MAX_COORDINATE = 2**28
# Far inside Python's recursion limit, however many frames a level takes.
MAX_NESTING = 100


@dataclass(frozen=True, repr=False)
class Limits:
    """What one map or world may hold. Pass `limits=Limits(cells=...)` to `load` to change one."""

    file_bytes: int = 2**28
    """The size of any one file; of one in a zip archive, when inflated."""
    total_bytes: int = 2**31
    """The size of all the files read, counting one again each time that it is."""
    elements: int = 2**23
    """The tags of one XML file, or the objects and arrays of one JSON file."""
    cells: int = 2**27
    """Cells in all layers together; each takes four bytes."""
    layers: int = 4096
    """Layers and groups in one map."""
    world_layers: int = 2**18
    """Layers and groups in all the rooms of a world."""
    objects: int = 2**20
    """Objects, collision shapes, and the tiles and values that get a record of their own."""
    properties: int = 2**21
    """Property values, counting those inherited from classes, templates and tiles."""
    frames: int = 2**18
    """Frames of the animations in text maps and rules, counting each use of a named one."""
    tile_id: int = 2**22
    """The highest map-wide tile id."""
    tile_side: int = 8192
    """The width or height of a grid cell or of a sheet's tiles, in pixels."""
    image_pixels: int = 2**26
    """Pixels in one image."""
    atlas_pixels: int = 2**28
    """Pixels of all the tiles drawn, counting each flipped or resized form."""
    picture_pixels: int = 2**28
    """Pixels in a picture that `render` returns."""
    height_field_tiles: int = 2**24
    """Tiles in a height field."""
    shape_rows: int = 2**20
    """Pixel rows along the edges of one collision shape that is not a plain rectangle."""
    rooms: int = 2**16
    """Maps in a world."""
    rules: int = 2**14 - 1
    """Autotiling rules of one LDtk layer or one `rules.txt`, counting each file that it lists."""
    rule_cells: int = 2**20
    """Cells and tiles that those rules name."""
    rule_reach: int = 256
    """Cells across an Automapping rule or its radius, or between an LDtk match and its tile."""
    rule_tiles: int = 2**23
    """Stacked or off-grid tiles that rules place on one layer; each takes 32 bytes."""

    def __repr__(self) -> str:
        changed = (item for item in vars(self).items() if item[1] != getattr(Limits, item[0]))
        return f"Limits({', '.join(f'{name}={value}' for name, value in changed)})"

    def check(self, name: str, amount: int, place: Place, what: str) -> None:
        """Raise `LimitError` if `amount` of `what` is more than the limit called `name`."""
        allowed = getattr(self, name)
        if amount > allowed:
            raise LimitError(
                place,
                f"{what} ({amount:,}) exceeds the limit of {allowed:,}",
                f"If that is intended, load with limits=Limits({name}={amount}) or more.",
            )


class Budget:
    """Running totals for one load, checked against its limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._spent: Counter[str] = Counter()

    def spend(self, name: str, amount: int, place: Place, what: str = "") -> None:
        total = self._spent[name] + amount
        if total > getattr(self.limits, name):
            self.limits.check(name, total, place, what or f"the number of {name}")
        self._spent[name] = total

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For reading again what has been counted once: it has the limits to itself."""
        spent, self._spent = self._spent, Counter()
        try:
            yield
        finally:
            self._spent = spent


def check_nesting(depth: int, place: Place, what: str) -> None:
    if depth > MAX_NESTING:
        cause = f"{what} are nested more than {MAX_NESTING} deep"
        raise LimitError(place, cause, "Flatten them.")
