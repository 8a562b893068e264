"""The wasm kernel, on a 32-bit Python, gives what the native one does."""

import numpy as np

from tests.wasm import cases
from tests.wasm.runtime import needs_node, needs_runtime, run_on_node, update_kernel


@needs_node
@needs_runtime
def test_pictures_moves_and_paths_equal_the_native_ones(tmp_path):
    update_kernel()
    assert run_on_node("-m", cases.__name__, tmp_path / "got.npz").split() == ["emscripten", "32"]
    native = cases.results()
    with np.load(tmp_path / "got.npz") as got:
        assert list(got) == list(native)
        assert [name for name in native if not np.array_equal(got[name], native[name])] == []
    # Two blank pictures would agree too.
    assert [name for name, each in native.items() if len(np.unique(each)) < 3] == []
