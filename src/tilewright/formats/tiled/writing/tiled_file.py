"""The state that the parts of the Tiled writer share while they write one file."""

import base64
from pathlib import Path

import numpy as np

from tilewright.errors import MapError, Place
from tilewright.formats.aseprite import TiledAsepriteFile
from tilewright.formats.conversion.output import Output, own_file, png
from tilewright.formats.conversion.references import relative_path
from tilewright.formats.files import Files, absolute
from tilewright.formats.images import ImageFile
from tilewright.formats.load_context import LoadContext
from tilewright.formats.nodes import XmlNode
from tilewright.formats.tiled import built_in
from tilewright.formats.tiled.context import ReaderContext
from tilewright.formats.tiled.map_images import MapImage
from tilewright.formats.tiled.writing.parts import Part
from tilewright.model.images import Image, Pixels
from tilewright.model.layers import Layer
from tilewright.model.objects import MapObject
from tilewright.model.tiles import TileInfo
from tilewright.model.tilesets import Tilesets
from tilewright.model.values import Properties

JSON_SUFFIXES = (".tmj", ".json", ".world")
# Settings that only Tiled itself uses, by the element that holds them.
_SETTINGS = {
    "map": ("editorsettings",),
    "tileset": ("editorsettings", "grid", "transformations"),
    "editorsettings": ("chunksize", "export"),
}


class TiledFile:
    """One Tiled file that is being written."""

    def __init__(self, path: Path, output: Output) -> None:
        self.path, self.output = path, output
        self.is_json = path.suffix.lower() in JSON_SUFFIXES
        files = Files(output.limits)
        try:
            reading = ReaderContext(path, LoadContext(files))
        except MapError:
            reading = ReaderContext(path, LoadContext(files, project=False))
        self.reading = reading
        """What a reader of this file will find: its project, tilesets and templates."""
        self.tilesets = Tilesets()
        self.object_ids: dict[str, int] = {}
        """By LDtk's iid."""
        self.doors: dict[object, Properties] = {}
        """New values of properties, by owner, with which its doors lead on from this file."""
        self.unused: set[Image] = set()
        """The sheets that the map shows nothing of. One that cannot be read is no loss."""
        self._pictures: dict[Image, Path] = {}

    def properties_of(self, owner: Layer | MapObject | TileInfo) -> Properties:
        changes = self.doors.get(owner)
        return {**owner.properties, **changes} if changes else owner.properties

    def relative(self, path: Path) -> str:
        return relative_path(path.absolute(), self.path)

    def add_settings(self, owner: Part) -> None:
        """Carry over the editor's settings, in a form that suits either format."""
        if (origin := owner.origin) is None:
            return
        for tag in _SETTINGS.get(owner.tag, ()):
            is_xml = isinstance(origin, XmlNode)
            if origin.child(tag) if is_xml else isinstance(origin.raw(tag), dict):
                self.add_settings(owner.add(tag))
        if owner.tag == "export" and (file := origin.place.file) and origin.has("target"):
            owner.fields["target"] = self.relative(absolute(file.parent / origin.text("target")))

    def add_image(self, owner: Part, image: Image | None, name: str) -> Path | None:
        """Refer to an image's own file if Tiled can use it. Else write a PNG, and return that."""
        if image is None:
            return None
        part = owner.add("image", source=None, trans=None, format=None)
        part.fields["width"], part.fields["height"] = image.declared_size or (None, None)
        if isinstance(image, built_in.AutomapSheet):
            part.fields["source"] = built_in.SHEET
            return None
        is_tiled_only = isinstance(image, MapImage | TiledAsepriteFile)
        file = image if is_tiled_only and image.path and image.path.is_file() else own_file(image)
        if file and file.path:
            part.fields["source"] = self.relative(file.path)
            part.fields["trans"] = file.color_key and str(file.color_key)[-6:]
            return None
        if type(image) is ImageFile and image.path is None and not self.is_json:
            part.fields |= {"format": "png", "trans": image.color_key and str(image.color_key)[-6:]}
            data = png(self._pixels(image, owner))
            part.add("data", encoding="base64").content = base64.b64encode(data).decode()
            return None
        if image not in self._pictures:
            self._pictures[image] = self.output.picture(name, self._pixels(image, owner))
        part.fields["source"] = self.relative(self._pictures[image])
        return self._pictures[image]

    def _pixels(self, image: Image, owner: Part) -> Pixels:
        try:
            if image.pixels.size:
                return image.pixels
        except MapError as error:
            if image not in self.unused:
                self.output.lose(f"the image of {owner.title}, as {error.cause}", error.place)
        width, height = (max(side, 1) for side in image.declared_size or (1, 1))
        self.output.limits.check(
            "image_pixels", width * height, Place(self.path), "an image's area"
        )
        return np.zeros((height, width, 4), np.uint8)
