"""Settings that only Tiled itself uses."""

from tilewright.formats.files import absolute
from tilewright.formats.nodes import XmlNode
from tilewright.formats.tiled.writing.parts import Part
from tilewright.formats.tiled.writing.target import Target

_SETTINGS = {
    "map": ("editorsettings",),
    "tileset": ("editorsettings", "grid", "transformations"),
    "editorsettings": ("chunksize", "export"),
}


def add_settings(owner: Part, target: Target) -> None:
    """Carry over those that the owner's origin has, in a form that suits either format."""
    if (origin := owner.origin) is None:
        return
    for tag in _SETTINGS.get(owner.tag, ()):
        if origin.child(tag) if isinstance(origin, XmlNode) else isinstance(origin.raw(tag), dict):
            add_settings(owner.add(tag), target)
    if owner.tag == "export" and (file := origin.place.file) and origin.has("target"):
        owner.fields["target"] = target.relative(absolute(file.parent / origin.text("target")))
