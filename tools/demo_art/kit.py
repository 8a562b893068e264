"""The tilesets that the demo's maps share."""

from pathlib import Path

from . import people, treasures
from .props import catalogue
from .tiled import Map
from .tilesets import Collection


class Kit:
    def __init__(self, folder: Path) -> None:
        self.folder, self.props = folder, catalogue()
        tilesets = Collection(self.props), people.villagers(), treasures.things()
        self._saved = [(each.save(folder), each.ids) for each in tilesets]

    def lend(self, level: Map) -> dict[str, int]:
        """Add them to a map, and return the gid of each named tile there."""
        firsts = [(level.use(*saved), ids) for saved, ids in self._saved]
        return {name: first + tile_id for first, ids in firsts for name, tile_id in ids.items()}
