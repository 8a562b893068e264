"""Chunked storage, against one dense array."""

import numpy as np
import pytest

from tilewright.model.chunks import Chunks
from tilewright.model.values import Rect


@pytest.mark.parametrize(("side", "blank"), [(1, 0), (5, 0), (32, 7)])
def test_chunks_hold_what_a_dense_array_would(side, blank):
    random, whole = np.random.default_rng(side), Rect(-40, -40, 80, 80)
    chunks, dense = Chunks(np.uint8, side, blank), np.full((80, 80), blank, np.uint8)
    for _ in range(40):
        area = Rect(*random.integers(-40, 20, 2).tolist(), *random.integers(0, 20, 2).tolist())
        assert np.array_equal(chunks.read(area), dense[area.slices_in(whole)])
        dense[area.slices_in(whole)] = values = random.integers(9, size=(area.h, area.w))
        chunks.write(area.x, area.y, values)
        x, y, value = random.integers((-40, -40, 0), (40, 40, 9)).tolist()
        assert chunks.set(x, y, value) == dense[y + 40, x + 40]
        dense[y + 40, x + 40] = value
        assert chunks.get(x, y) == value
    assert np.array_equal(chunks.read(whole), dense)


def test_blanks_take_no_memory():
    chunks = Chunks(np.uint32)
    chunks.write(-100, -100, np.zeros((200, 200), np.uint32))
    chunks.set(5, 5, 0)
    chunks.set(10**6, -(10**6), 3)
    assert chunks.keys_in(Rect(-(10**7), -(10**7), 10**8, 10**8)) == [(31250, -31250)]
