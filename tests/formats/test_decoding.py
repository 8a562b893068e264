"""The colour that a PNG marks as clear, at each depth."""

import struct
import zlib

import numpy as np
import pytest

import tilewright as tw


def decoded(folder, samples, depth, clear):
    """A PNG of one row. `samples` has a grey, or a red, green and blue, for each pixel."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    bits = [sample >> at & 1 for sample in np.ravel(samples) for at in reversed(range(depth))]
    header = struct.pack(">IIBB3x", len(samples), 1, depth, 2 * (len(clear) == 3))
    chunks = [
        chunk(b"IHDR", header),
        chunk(b"tRNS", struct.pack(f">{len(clear)}H", *clear)),
        chunk(b"IDAT", zlib.compress(b"\0" + np.packbits(bits).tobytes())),
        chunk(b"IEND", b""),
    ]
    (path := folder / "art.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))
    return tw.load_tileset(path, (len(samples), 1))[0].pixels[0]


@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_any_shade_of_grey_can_be_clear(tmp_path, depth):
    most = 2**depth - 1
    greys = sorted({0, 1, most // 3, most - 1, most})
    for clear in greys:
        pixels = decoded(tmp_path, greys, depth, [clear])
        assert pixels[:, 3].tolist() == [255 * (grey != clear) for grey in greys]
        assert pixels[:, 0].tolist() == [round(grey * 255 / most) for grey in greys]


@pytest.mark.parametrize(("depth", "step"), [(8, 1), (16, 257)])
def test_any_colour_can_be_clear(tmp_path, depth, step):
    colors = np.array([(255, 0, 255), (32, 128, 64), (0, 0, 0), (255, 255, 255)])
    for index, clear in enumerate(colors * step):
        pixels = decoded(tmp_path, colors * step, depth, clear)
        assert np.flatnonzero(pixels[:, 3] == 0).tolist() == [index]
        assert np.array_equal(pixels[:, :3], colors)
