"""A zone's actors in order of key, which is the one order that is the same after a restore."""

from array import array
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from tilewright.scene.actor import Entity


class KeyOrder:
    """The indices of actors' rows, kept sorted as actors come and go."""

    def __init__(self) -> None:
        self._keys: list[tuple[str, int]] = []
        self._indices = array("I")
        self._copy: NDArray[np.uint32] | None = None

    @property
    def indices(self) -> NDArray[np.uint32]:
        """A copy, since a room may load and add its actors while the kernel reads this."""
        if self._copy is None:
            self._copy = np.array(self._indices, np.uint32)
        return self._copy

    def note(self, entity: Entity) -> None:
        """After an actor has come or gone, or its key has changed."""
        key = (entity.key, entity.serial) if entity.alive else None
        if key == entity.filed_as:
            return
        if entity.filed_as is not None:
            at = bisect_left(self._keys, entity.filed_as)
            del self._keys[at], self._indices[at]
        if key is not None:
            self._keys.insert(at := bisect_left(self._keys, key), key)
            self._indices.insert(at, entity.index)
        entity.filed_as, self._copy = key, None
