"""Three kinds of tileset: laid out tile by tile, cut from a picture, and collected from props."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from .paint import TILE, Canvas, Field
from .palette import Pixels
from .props import Prop
from .tiled import Box, Outline, Words, add_shape, mark, node, save_png, save_xml

MIRRORED = 0x80000000
FRAME_MS = 180


def describe(
    tile: Element,
    words: Words | None,
    shapes: Sequence[Box | Outline],
    frames: Sequence[int],
    ms: int | Sequence[int] = FRAME_MS,
) -> None:
    mark(tile, words)
    if shapes:
        group = node(tile, "objectgroup", draworder="index")
        for number, shape in enumerate(shapes, 1):
            add_shape(group, shape, id=number)
    if len(set(frames)) > 1:
        animation = node(tile, "animation")
        for frame, duration in zip(frames, np.broadcast_to(ms, len(frames)), strict=True):
            node(animation, "frame", tileid=frame, duration=duration)


def tileset(name: str, width: int, height: int) -> Element:
    return node(None, "tileset", version="1.10", name=name, tilewidth=width, tileheight=height)


class Sheet:
    """Tiles of one size, in the order in which they are added."""

    def __init__(self, name: str, columns: int = 32, size: tuple[int, int] = (TILE, TILE)) -> None:
        self.name, self.columns, self.size = name, columns, size
        self.root = tileset(name, *size)
        self.pictures: list[Pixels] = []
        self.ids: dict[str, int] = {}
        self._known: dict[tuple[str, bytes], int] = {}

    def __len__(self) -> int:
        return -(-len(self.pictures) // self.columns) * self.columns

    def add(
        self,
        name: str,
        frames: Iterable[Pixels],
        kind: str = "",
        shapes: Sequence[Box | Outline] = (),
        ms: int | Sequence[int] = FRAME_MS,
        words: Words | None = None,
    ) -> int:
        """Returns the id of the first frame, which plays them all."""
        first, film = len(self.pictures), list(frames)
        distinct = {frame.tobytes(): frame for frame in film}
        self.pictures += distinct.values()
        self.ids[name] = first
        order = [first + list(distinct).index(frame.tobytes()) for frame in film]
        self.tell(first, kind, shapes, order, ms, words)
        return first

    def tell(
        self,
        tile_id: int,
        kind: str = "",
        shapes: Sequence[Box | Outline] = (),
        frames: Sequence[int] = (),
        ms: int | Sequence[int] = FRAME_MS,
        words: Words | None = None,
    ) -> None:
        """Say what a tile is, if there is anything to say."""
        if kind or shapes or words or len(set(frames)) > 1:
            describe(node(self.root, "tile", id=tile_id, type=kind), words, shapes, frames, ms)

    def animate(self, tile_id: int, frames: Sequence[int], ms: int) -> None:
        """For a tile that has been told what it is."""
        describe(self.root.find(f"tile[@id='{tile_id}']"), None, (), frames, ms)

    def cut(
        self,
        frames: list[Pixels],
        kinds: Field | None = None,
        shapes: Mapping[tuple[int, int], Outline] | None = None,
        ms: int = FRAME_MS,
    ) -> Field:
        """Cells counted from 1. Each tile is kept once, and a mirror image counts as a copy."""
        film = np.array(frames)
        film[film[..., 3] == 0] = 0
        cells = np.zeros((film.shape[1] // TILE, film.shape[2] // TILE), np.uint32)
        for y, x in np.ndindex(cells.shape):
            tile = film[:, y * TILE : (y + 1) * TILE, x * TILE : (x + 1) * TILE]
            kind = "" if kinds is None else str(kinds[y, x])
            if tile.any() and (kind, tile.tobytes()) not in self._known:
                outline = [shapes[x, y]] if shapes and (x, y) in shapes else []
                cell = 1 + self.add("", tile, kind, outline, ms)
                self._known[kind, tile[:, :, ::-1].tobytes()] = cell | MIRRORED
                self._known[kind, tile.tobytes()] = cell
            cells[y, x] = self._known.get((kind, tile.tobytes()), 0)
        return cells

    def save(self, folder: Path) -> tuple[str, int]:
        """Returns what `Map.use` needs."""
        (width, height), columns = self.size, self.columns
        c = Canvas(columns * width, len(self) // columns * height)
        for n, picture in enumerate(self.pictures):
            c.stamp(picture, n % columns * width, n // columns * height)
        self.root.attrib.update(tilecount=str(len(self)), columns=str(columns))
        self.root.insert(0, node(None, "image", **save_png(c.pixels, folder / f"{self.name}.png")))
        save_xml(self.root, folder / f"{self.name}.tsx")
        return self.name, len(self)


class Collection:
    """Props of any size, cut from one picture."""

    def __init__(self, props: dict[str, Prop]) -> None:
        self._props = props
        starts = np.cumsum([0, *(len(prop.frames) for prop in props.values())]).tolist()
        self.ids = dict(zip(props, starts, strict=False))
        self._count = starts[-1]

    def save(self, folder: Path) -> tuple[str, int]:
        """Returns what `Map.use` needs."""
        sizes = np.array([prop.frames[0].shape[1::-1] for prop in self._props.values()])
        root, c = tileset("props", *sizes.max(0)), Canvas(640, 1024)
        root.attrib.update(tilecount=str(self._count), columns="0")
        x = y = bottom = 0
        for name, prop in self._props.items():
            height, width, _ = prop.frames[0].shape
            if x + width * len(prop.frames) > c.x.shape[1]:
                x, y = 0, bottom
            ids = range(self.ids[name], self.ids[name] + len(prop.frames))
            for tile_id, frame in zip(ids, prop.frames, strict=True):
                c.stamp(frame, x, y)
                box = {"x": x, "y": y, "width": width, "height": height}
                node(tile := node(root, "tile", id=tile_id, type=prop.kind, **box), "image")
                if tile_id == ids[0]:
                    describe(tile, prop.words, [prop.footprint] if prop.footprint else [], ids)
                x, bottom = x + width, max(bottom, y + height)
        picture = save_png(c.pixels[:bottom], folder / "props.png")
        for image in root.iter("image"):
            image.attrib.update({name: str(value) for name, value in picture.items()})
        save_xml(root, folder / "props.tsx")
        return "props", self._count
