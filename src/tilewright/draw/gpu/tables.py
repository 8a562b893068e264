"""A one-dimensional array of any length, held in a texture."""

from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from tilewright.draw.gpu.device import Device, GpuError, Unit


class Form(NamedTuple):
    """A texel: moderngl's components and type, and how many 32-bit words that is."""

    components: int
    dtype: str
    words: int


COLORS, WORDS, VECTORS = Form(4, "f1", 1), Form(1, "u4", 1), Form(4, "i4", 4)


class Table:
    """An array whose texels fill square pages, row by row; `texel` in common.glsl finds them.

    So the device's limit on a texture's side bounds neither an atlas, nor one picture, nor a map.
    """

    def __init__(self, device: Device, form: Form) -> None:
        self.form, self._device = form, device
        self._texture: moderngl.TextureArray | None = None
        self._room = 0

    def update(self, items: NDArray[Any], first: int = 0, end: int | None = None) -> None:
        """Make the table hold `items`, given that only texels `first` to `end` have changed."""
        texels = items.reshape(-1).view(np.uint32).reshape(-1, self.form.words)
        if self._texture is None or len(texels) > self._room:
            self._grow(len(texels))
            first, end = 0, None
        self._write(texels[first:end], first)

    def use(self, unit: Unit) -> None:
        assert self._texture is not None
        self._texture.use(unit)

    def release(self) -> None:
        if self._texture is not None:
            self._texture.release()
        self._texture, self._room = None, 0

    def _grow(self, needed: int) -> None:
        device, side = self._device, 1 << self._device.page_bits
        most = min(side * side * device.max_pages, 2**31 - 1)
        if needed > most:
            cause = f"{needed:,} pixels or cells are more than the GPU's textures hold ({most:,})"
            raise GpuError(cause, "Draw this map on the CPU.")
        rows = -(-min(max(needed, 2 * self._room, 1), most) // side)
        size = side, min(rows, side), -(-rows // side)
        self.release()
        self._texture = device.context.texture_array(
            size, self.form.components, dtype=self.form.dtype
        )
        self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._room = size[0] * size[1] * size[2]

    def _write(self, texels: NDArray[np.uint32], at: int) -> None:
        assert self._texture is not None
        side = 1 << self._device.page_bits
        self._device.uploaded += texels.nbytes
        while len(texels):
            row, x = divmod(at, side)
            page, y = divmod(row, side)
            width = min(len(texels), side - x)
            height = min(len(texels) // side, side - y) if width == side else 1
            self._texture.write(texels[: width * height], (x, y, page, width, height, 1))
            texels, at = texels[width * height :], at + width * height
