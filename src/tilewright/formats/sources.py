"""What the readers of one `load` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tilewright.errors import NOWHERE, Place
from tilewright.formats import aseprite
from tilewright.formats.files import Files
from tilewright.formats.images import ImageFile
from tilewright.formats.nodes import JsonNode, XmlNode, parse
from tilewright.model.tiles import Tileset
from tilewright.model.values import Cell, Color

if TYPE_CHECKING:
    from tilewright.formats.tiled.project import Project


class Sources:
    """The files, the caller's options, and what is already loaded, so that rooms share it."""

    def __init__(self, files: Files, project: Path | Literal[False] | None = None) -> None:
        self.files, self.limits, self.project = files, files.limits, project
        self.tilesets: dict[Path, Tileset] = {}
        self.projects: dict[Path, Project] = {}
        """Tiled's classes for the maps of each folder."""
        self._images: dict[object, ImageFile] = {}

    def document(self, path: Path, what: str, wanted_at: Place = NOWHERE) -> XmlNode | JsonNode:
        data = self.files.read(path, what, wanted_at)
        if len(data) > self.limits.elements:  # Parsed, each takes a hundred bytes or more.
            elements = data.count(b"<") - data.count(b"</") + data.count(b"{") + data.count(b"[")
            self.limits.check("elements", elements, Place(path), "the number of elements")
        return parse(data, path)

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
    ) -> ImageFile:
        path = self.files.locate(reference, place)
        key = path, color_key, declared_size
        if key not in self._images:
            kind = aseprite.AsepriteFile if path.suffix.lower() in aseprite.SUFFIXES else ImageFile
            self._images[key] = kind(path, self.files, place, color_key, declared_size)
        return self._images[key]
