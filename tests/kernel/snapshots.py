"""A frame and all that it points to as one block of memory, for driver.c on any 64-bit system."""

import numpy as np

from tilewright.kernel.atlas import Atlas, blend_code
from tilewright.kernel.library import ffi


class Snapshot:
    """Pointers are stored as offsets into the block, and listed so that the driver can fix them."""

    def __init__(self):
        self.memory, self.pointers = bytearray(), []

    def add(self, data, pointers=()):
        self.memory += bytes(-len(self.memory) % 16)
        start = len(self.memory)
        self.memory += bytes(data)
        for at, to in pointers:
            self.memory[start + at : start + at + 8] = to.to_bytes(8, "little")
            self.pointers.append(start + at)
        return start

    def struct(self, struct, **pointers):
        kind = ffi.typeof(struct).item
        fields = [(ffi.offsetof(kind, name), to) for name, to in pointers.items() if to is not None]
        return self.add(ffi.buffer(struct), fields)

    def array(self, array):
        return None if array is None else self.add(array.tobytes())

    def atlas(self, atlas):
        arrays = {
            name: self.array(getattr(atlas, name)) for name in ("pixels", "pictures", "shown")
        }
        blends = self.add(map(blend_code, atlas.blends))
        return self.struct(atlas.struct, blends=blends, **arrays)

    def grid(self, drawn):
        grid = ffi.new("tw_grid *", drawn.struct.grid[0])
        grid.column_stride, grid.row_stride = 1, grid.width
        return self.struct(grid, cells=self.array(drawn.grid.cells))

    def drawn(self, drawn):
        return self.struct(
            drawn.struct,
            atlas=drawn.atlas and self.atlas(drawn.atlas),
            grid=drawn.grid and self.grid(drawn),
            stamps=self.array(drawn.stamps),
            sprites=self.array(drawn.sprites),
            masks=self.array(drawn.masks),
            colors=drawn.colors and self.array(drawn.colors.inverse),  # Its first field.
        )


def snapshot(frame, size, red_first=False, straight=False):
    block, (width, height) = Snapshot(), size
    names = "x", "y", "scale", "mip_level", "background", "mesh_size", "mesh_origin"
    fields = {name: getattr(frame, name) for name in names}
    fields |= {"width": width, "height": height, "stride": width}
    start = block.struct(
        ffi.new("tw_frame *", fields | {"red_first": red_first, "straight": straight}),
        pixels=block.add(bytes(4 * width * height)),
        sprite_atlas=block.atlas(frame.sprite_atlas or Atlas()),
    )
    passes = [(8 * index, block.drawn(each)) for index, each in enumerate(frame.passes)]
    table = block.add(bytes(8 * len(passes)), passes)
    head = [len(block.memory), len(block.pointers), start, table, len(passes)]
    return (
        np.array(head, "<u8").tobytes() + block.memory + np.array(block.pointers, "<u8").tobytes()
    )
