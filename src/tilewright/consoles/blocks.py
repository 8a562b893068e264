"""The block set: each distinct 16x16 of four map entries, a collision word and a behaviour."""

from collections.abc import Sequence

import numpy as np

from tilewright.consoles.animations import LONGEST_FRAME_MS
from tilewright.consoles.block_attributes import AttributeReader
from tilewright.consoles.diagnostics import ExportDiagnostics
from tilewright.consoles.given import Given
from tilewright.consoles.planes import Block, Mask, Numbers, TilePlane, in_blocks
from tilewright.consoles.report import Usage
from tilewright.formats.console.encoding import Words

MOST_BLOCKS = 4096  # A 12-bit number, which leaves a game four bits of its own.
MOST_BEHAVIOURS = 255


class BlockSet:
    """The distinct blocks of some planes, and each plane as block numbers.

    A level's collision and behaviours go with the blocks of its bottom plane.
    """

    def __init__(
        self,
        planes: Sequence[TilePlane],
        words: Words,
        given: Given,
        diagnostics: ExportDiagnostics,
    ) -> None:
        self._words = words
        self._attributes = AttributeReader(diagnostics.report, given.behaviours)
        self.numbers = {block: number for number, block in enumerate(given.blocks)}
        self.maps = {plane: self._add(plane) for plane in planes}
        self.animations = {
            number: self._frames_of(block)
            for block, number in list(self.numbers.items())
            if block.frames
        }
        """By block: each frame's block and milliseconds."""
        self.behaviours = list(self._attributes.behaviours)
        self._check(diagnostics)

    def __len__(self) -> int:
        return len(self.numbers)

    def animation_table(self) -> list[int]:
        """For each animated block: its number, a count of frames, and those frames' two words."""
        table = []
        for number, frames in self.animations.items():
            table += [number, len(frames), *(word for frame in frames for word in frame)]
        return table

    def _number(self, block: Block) -> int:
        return self.numbers.setdefault(block, len(self.numbers))

    def _add(self, plane: TilePlane) -> Numbers:
        entries = self._words[in_blocks(plane.cells)]
        rows, columns, _ = entries.shape
        attributes = np.zeros((rows, columns, 2), np.intp)
        if plane.bottom and plane.tilemap is not None:
            attributes = np.dstack(self._attributes.read(plane.tilemap, *plane.cells.shape))
        words, numbers = self._words.tolist(), np.empty((rows, columns), np.intp)
        for y, row in enumerate(np.dstack([entries, attributes])):
            for x, (*corners, collision, behaviour) in enumerate(row.tolist()):
                frames = tuple(
                    (tuple(words[cell] for cell in cells), min(left, LONGEST_FRAME_MS))
                    for cells, ms in plane.animations.get((x, y), ())
                    for left in range(ms, 0, -LONGEST_FRAME_MS) or [0]  # Each part fits a word.
                )
                numbers[y, x] = self._number(Block(tuple(corners), collision, behaviour, frames))
        return numbers

    def _frames_of(self, block: Block) -> list[tuple[int, int]]:
        """A frame is a block with the same attributes."""
        frames, own = [], self.numbers[block]
        for entries, ms in block.frames:
            still = block._replace(entries=entries, frames=())
            number = own if entries == block.entries else self._number(still)
            frames.append((number, ms))
        return frames

    def _check(self, diagnostics: ExportDiagnostics) -> None:
        blocks = Usage("blocks", len(self), MOST_BLOCKS)
        behaviours = Usage("behaviours", len(self.behaviours) - 1, MOST_BEHAVIOURS)
        diagnostics.report.usage += [blocks, behaviours]
        last_needed = np.arange(len(self))
        for number, frames in self.animations.items():
            last_needed[number] = max(frames)[0]
        for usage, late in (
            (blocks, last_needed >= MOST_BLOCKS),
            (behaviours, np.array([each.behaviour > MOST_BEHAVIOURS for each in self.numbers])),
        ):
            if usage.over:
                diagnostics.refuse_places(
                    {plane: _cells_of(late[blocks], plane) for plane, blocks in self.maps.items()},
                    f"the map needs {usage.used} {usage.name}, and the limit is {usage.allowed}",
                    "Use fewer distinct ones, or export with --no-blocks.",
                )


def _cells_of(blocks: Mask, plane: TilePlane) -> Mask:
    rows, columns = plane.cells.shape
    return blocks.repeat(2, axis=0).repeat(2, axis=1)[:rows, :columns]
