"""Colouring cells as the export that is being extended did, so that their map entries stay."""

from collections.abc import Sequence

import numpy as np

from tilewright.consoles.given import Given
from tilewright.consoles.palette_order import BARRED, CLEAR
from tilewright.consoles.planes import Coloring, Mask, Numbers, TilePlane
from tilewright.formats.console.encoding import Codes, Entries, Tiles, mirrored


def repeat_entries(
    given: Given,
    planes: Sequence[TilePlane],
    codes: Codes,
    floor: Mask,
    coloring: Coloring,
    share: bool,
) -> None:
    """Change `coloring` for each cell that an earlier entry shows. The one in its place is best.

    A transparent index 0 shows the backdrop in cells of the `floor`, and is `CLEAR` in others.
    """
    if (entries := given.entries) is None:
        return
    if share and not len(entries.tile):  # It wrote no map, so any could have been.
        combos = np.indices((4, len(given.palettes), len(given.tiles))).reshape(3, -1)
        entries = Entries(combos[2], combos[1], combos[0], np.zeros(combos.shape[1], bool))
    every, flipped = np.arange(len(codes)), np.stack([mirrored(given.tiles, n) for n in range(4)])
    shown = np.stack([given.codes] * 2)  # By whether the cell is of the floor.
    shown[:, given.spare] = BARRED
    if given.machine.transparent:
        shown[0, :, 0], shown[1, :, 0] = CLEAR, given.codes[0, 0]

    def offer(cells: Numbers, indices: Tiles, palette: Numbers) -> None:
        colors = shown[floor[cells, None, None].astype(np.intp), palette[:, None, None], indices]
        fits = (colors == codes[cells]).all(axis=(1, 2))
        coloring.indices[cells[fits]], coloring.palette[cells[fits]] = indices[fits], palette[fits]

    def offer_entries(cells: Numbers, chosen: Numbers | Mask) -> None:
        tiles = flipped[entries.flips[chosen].astype(np.intp), entries.tile[chosen]]
        offer(cells, tiles, entries.palette[chosen].astype(np.intp))

    if not share:  # Its own tiles were the last, in the order of its cells.
        if (first := len(given.tiles) - len(codes)) >= 0:
            for palette in range(len(given.palettes)):
                offer(every, given.tiles[first:], np.full(len(codes), palette))
            own = entries.tile >= first
            offer_entries(entries.tile[own].astype(np.intp) - first, own)
        return
    for is_floor in False, True:
        colors, known = shown[int(is_floor)], dict[bytes, int]()
        for number, (tile, palette, flips, _) in enumerate(zip(*entries, strict=True)):
            known.setdefault(colors[palette][flipped[flips, tile]].tobytes(), number)
        found = np.array([known.get(cell.tobytes(), -1) for cell in codes])
        cells = every[(floor == is_floor) & (found >= 0)]
        offer_entries(cells, found[cells])
    for plane, before in zip(planes, given.maps, strict=False):
        if before.shape == plane.cells.shape:
            # Where a cell now lies on several entries, as after a repaint, the commonest wins.
            pairs, uses = np.unique(
                [plane.cells.ravel(), before.ravel()], axis=1, return_counts=True
            )
            cells, numbers = pairs[:, uses.argsort(kind="stable")]
            offer_entries(cells, numbers)
