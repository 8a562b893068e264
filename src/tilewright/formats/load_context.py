"""What the readers of one `load` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from tilewright.errors import NOWHERE, MapError, Place
from tilewright.formats import aseprite
from tilewright.formats.diagnostics import Diagnostics
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile
from tilewright.formats.nodes import JsonNode, XmlNode, parse
from tilewright.model.images import Pixels
from tilewright.model.tilemap import TileMap
from tilewright.model.tiles import Tileset
from tilewright.model.values import Cell, Color


class LoadContext:
    """The state of one load: its files, its errors, and what is read already, which rooms share."""

    def __init__(
        self,
        files: Files,
        project: Path | Literal[False] | None = None,
        diagnostics: Diagnostics | None = None,
    ) -> None:
        self.files, self.limits, self.project = files, files.limits, project
        self.diagnostics = diagnostics or Diagnostics()
        self.tilesets: dict[Path, Tileset] = {}
        self.projects: dict[Path, list[JsonNode]] = {}
        """The Tiled projects that apply to the maps of each folder."""
        self.read_map: Callable[[XmlNode | JsonNode, LoadContext], TileMap] | None = None
        """The reader for a map that is named as an image."""
        self.gradients: ArrayLike | None = None
        """For the noise in LDtk's rules."""
        self.added_level: Callable[[JsonNode], JsonNode] | None = None
        """Given an LDtk project, one more level for it."""
        self.map_pictures: dict[Path, Pixels | MapError] = {}
        self._images: dict[object, ImageFile] = {}

    def apart(self) -> "LoadContext":
        """For a map that is only drawn: it shares files and limits, but no tilesets or errors."""
        other = LoadContext(self.files, project=False)
        other.read_map, other.map_pictures = self.read_map, self.map_pictures
        return other

    def document(self, path: Path, what: str, wanted_at: Place = NOWHERE) -> XmlNode | JsonNode:
        return self.parse(self.files.read(path, what, wanted_at), path)

    def parse(self, data: bytes, path: Path) -> XmlNode | JsonNode:
        self.count_elements(data, path)
        return parse(data, path)

    def count_elements(self, data: bytes, path: Path) -> None:
        if len(data) > self.limits.elements:  # Parsed, each takes a hundred bytes or more.
            elements = data.count(b"<") - data.count(b"</") + data.count(b"{") + data.count(b"[")
            self.limits.check("elements", elements, Place(path), "the number of elements")

    def json(self, path: Path, what: str, wanted_at: Place = NOWHERE) -> JsonNode:
        root = self.document(path, what, wanted_at)
        if not isinstance(root, JsonNode):
            raise root.error(f"expected JSON for {what}, but this is XML", "Check the path.")
        return root

    def image(
        self,
        reference: str,
        place: Place,
        color_key: Color | None = None,
        declared_size: Cell | None = None,
        sprite: type[ImageFile] = aseprite.AsepriteFile,
    ) -> ImageFile:
        """`sprite` is the class for an Aseprite file, which each editor reads in its own way."""
        path = self.files.locate(reference, place)
        return self.image_at(path, place, color_key, declared_size, sprite)

    def image_at(
        self,
        path: Path,
        place: Place,
        color_key: Color | None = None,
        declared_size: Cell | None = None,
        sprite: type[ImageFile] = aseprite.AsepriteFile,
    ) -> ImageFile:
        kind = sprite if path.suffix.lower() in aseprite.SUFFIXES else ImageFile
        key = path, color_key, declared_size, kind
        if key not in self._images:
            self._images[key] = kind(path, self.files, place, color_key, declared_size)
        return self._images[key]
