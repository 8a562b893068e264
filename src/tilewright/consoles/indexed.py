"""Indexed pictures, whose pixels keep their indices: games cycle and swap colours by index."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright.consoles.colors import name_of
from tilewright.consoles.given import Given
from tilewright.consoles.palette_order import CLEAR
from tilewright.consoles.planes import Coloring, Mask, TilePlane
from tilewright.formats.console.encoding import Codes, color_codes
from tilewright.formats.console.machines import TILE
from tilewright.model.images import Image, Pixels
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.tiles import TileInfo, Tileset

_NONE = -1  # The index of a clear pixel.
# Changes to the three bits of each channel that no machine keeps.
_NUDGES = [r | g << 8 | b << 16 for b in range(8) for g in range(8) for r in range(8)]


class OrderLost(Exception):
    """The reason why cells cannot keep their indices, and the `cells` at fault if it is theirs."""

    def __init__(self, reason: str, cells: Mask | None = None) -> None:
        super().__init__(reason)
        self.cells = cells

    def note(self, planes: Iterable[TilePlane] = ()) -> str:
        """A sentence for the report, with the first place at fault."""
        text = f"The indexed palette's order is not kept: {self}"
        for plane in planes:
            if self.cells is not None and (where := plane.showing(self.cells)).any():
                y, x = np.argwhere(where)[0] * TILE
                return f"{text}, first at pixel ({x}, {y}){f' of {plane.name}' * bool(plane.name)}."
        return f"{text}."


class IndexedPalette:
    """The one palette of some indexed images.

    Art is drawn in RGBA, so a pixel's index is found from its colour. Where several indices have
    one colour, the art is drawn from `marked` images, in which each has a colour of its own.
    """

    def __init__(
        self, images: dict[Image, tuple[NDArray[np.uint8], Pixels]], key: tuple[int, ...] | None
    ) -> None:
        self._images = images
        self.colors = max((colors for _, colors in images.values()), key=len).copy()
        if not all(np.array_equal(c, self.colors[: len(c)]) for _, c in images.values()):
            raise OrderLost("the pictures have different palettes")
        if key is not None:
            self.colors[(self.colors[:, :3] == key).all(axis=1), 3] = 0
        words = _words(self.colors).tolist()
        used = np.unique(np.concatenate([np.unique(indices) for indices, _ in images.values()]))
        self._index_of: dict[int, int] = {}
        self._marks = np.zeros(len(words), np.uint32)
        for index in used[self.colors[used, 3] > 0].tolist():
            if (word := words[index]) in self._index_of:
                nudged = (word ^ nudge for nudge in _NUDGES)
                word = next(w for w in nudged if w not in self._index_of and w not in words)
                self._marks[index] = word ^ words[index]
            self._index_of[word] = index

    @classmethod
    def of(cls, images: Iterable[Image], key: tuple[int, ...] | None) -> "IndexedPalette | None":
        """`None` if no image is indexed. Entries of the colour `key` are clear."""
        found = {image: indexed for image in images if (indexed := image._indexed())}
        return cls(found, key) if found else None

    @property
    def has_repeats(self) -> bool:
        return bool(self._marks.any())

    def marked(self, image: Image) -> Image:
        words = _words(image.pixels) ^ self._marks[self._images[image][0]]
        return Image(words.astype("<u4")[..., None].view(np.uint8))

    @contextmanager
    def marking(self, layers: Iterable[Layer]) -> Iterator[None]:
        """Have the layers' maps show marked images for a while."""
        holders: list[Tileset | TileInfo | ImageLayer] = []
        for tilemap in {layer.tilemap for layer in layers}:
            holders += tilemap.layers.of(ImageLayer)
            for tileset in tilemap.tilesets:
                holders += [tileset, *tileset.tiles.values()]
        before = [(each, each.image) for each in holders if each.image in self._images]
        marked = {image: self.marked(image) for image in self._images}
        try:
            for holder, image in before:
                holder.image = image and marked[image]
            yield
        finally:
            for holder, image in before:
                holder.image = image

    def cells(self, pixels: Pixels) -> "IndexedCells":
        """The indices of `[cell, y, x, RGBA]`."""
        words, word_of = np.unique(_words(pixels), return_inverse=True)
        if any(word >> 24 and word not in self._index_of for word in words.tolist()):
            raise OrderLost("the art has colours that are not in it")
        table = np.array([self._index_of.get(word, _NONE) for word in words.tolist()], np.int16)
        return IndexedCells(table[word_of.reshape(pixels.shape[:-1])], self.colors)


class IndexedCells(NamedTuple):
    """Cells as indices, `[cell, y, x]`, into RGBA `colors`."""

    indices: NDArray[np.int16]
    colors: Pixels

    @property
    def pixels(self) -> Pixels:
        return np.where(self.indices[..., None] == _NONE, np.uint8(0), self.colors[self.indices])

    def colored(
        self, codes: Codes, given: Given, floor: Mask, backdrop: int | None
    ) -> tuple[Given, Coloring, list[str]]:
        """The palettes, the cells' indices in them, and notes of any colour that had to move.

        The picture's palette is cut into the machine's, unless palettes are `given`.
        """
        machine, is_given = given.machine, bool(len(given.palettes))
        numbers, slots = np.divmod(np.maximum(self.indices, 0), machine.slots)
        # The pixels that tie a cell to one palette: a transparent index 0 is the same in all.
        own = (self.indices != _NONE) & ((slots > 0) | (not machine.transparent))
        palette_of = np.where(own, numbers, _NONE).max(axis=(1, 2)).astype(np.intp)
        if (mixed := (own & (numbers != palette_of[:, None, None])).any(axis=(1, 2))).any():
            raise OrderLost(f"a cell mixes indices from two runs of {machine.slots}", mixed)
        palette_of = np.where(palette_of == _NONE, numbers.max(axis=(1, 2)), palette_of)
        count = int(palette_of.max()) + 1
        given = given.with_palettes(count) if is_given else self._palettes(given, count, backdrop)
        held, spots = given.codes, palette_of[:, None, None] * machine.slots + slots
        is_usable = np.where(given.spare.take(spots), not given.fixed, held.take(spots) == codes)
        if (differing := (own & ~is_usable).any(axis=(1, 2))).any():
            raise OrderLost("the given palettes have other colours", differing)
        filled = own & given.spare.take(spots)
        given.fill(spots[filled], codes[filled])

        # The rest are clear or index 0. They move if the machine would show another colour there.
        moving = ~own & (codes != CLEAR) & ~(floor[:, None, None] & (codes == held[0, 0]))
        unused, notes = ~np.isin(np.arange(held.size), spots[own]).reshape(held.shape), []
        palettes = np.broadcast_to(palette_of[:, None, None], slots.shape)
        for palette, code in np.unique([palettes[moving], codes[moving]], axis=1).T.tolist():
            slot = self._take_slot(given, palette, code, unused[palette], may_replace=not is_given)
            slots[moving & (palettes == palette) & (codes == code)] = slot
            if machine.transparent:
                notes.append(
                    f"Index 0 is transparent, so its {name_of(machine, code)} is index {slot} of "
                    f"palette {palette}. If it stands for clear, use --color-key."
                )
        if machine.grey and (given.codes[0] != np.arange(machine.slots)).any() and not is_given:
            notes.append("The shades are in the picture's order, so load the palette into BGP.")
        return given, Coloring(slots.astype(np.uint8), palette_of), notes

    def _take_slot(
        self, given: Given, palette: int, code: int, unused: Mask, may_replace: bool
    ) -> int:
        """The slot that is least missed, for a colour that has to move. It is then not `unused`."""
        machine, spare = given.machine, given.spare[palette]
        first = palette * machine.slots
        alike = (given.codes[palette] == code) & ~spare
        is_allowed = alike | unused & (may_replace | spare & (not given.fixed))
        is_allowed[0] &= not machine.transparent
        # By the picture alone, so that an export which extends this one makes the same choice.
        run, slots = self.colors[first : first + machine.slots], np.arange(machine.slots)
        is_clear = np.isin(slots, np.flatnonzero(run[:, 3] == 0))
        is_same = np.isin(slots, np.flatnonzero(color_codes(machine, run) == code))
        # An index of the same colour may be one that the game cycles.
        for choice in unused & is_clear, slots >= len(run), is_same, unused, alike:
            for slot in np.flatnonzero(choice & is_allowed).tolist():
                unused[slot] = False
                if not alike[slot]:
                    given.fill(first + slot, code)
                return int(slot)
        raise OrderLost(f"palette {palette} has no index left for {name_of(machine, code)}")

    def _palettes(self, given: Given, count: int, backdrop: int | None) -> Given:
        machine = given.machine
        table = color_codes(machine, self.colors[: count * machine.slots])
        if machine.transparent and backdrop is not None:
            table[0] = backdrop
        if machine.grey:
            table = np.append(table, np.arange(len(table), machine.slots, dtype=np.uint16))
        return given.with_colors(table, fixed=False)


def _words(pixels: Pixels) -> NDArray[np.uint32]:
    return np.ascontiguousarray(pixels).view("<u4")[..., 0]
