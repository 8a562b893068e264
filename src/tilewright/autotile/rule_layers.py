"""What the names and properties of a rule map's layers say, in Tiled's Automapping."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tilewright.errors import MapError, Place, quoted
from tilewright.limits import MAX_COORDINATE
from tilewright.model.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ROTATE_120
from tilewright.model.layers import ImageLayer, Layer
from tilewright.model.objects import MapObject, ObjectLayer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.tilemap import TileMap

Options = dict[str, Any]
"""By their names in lower case. Each has the type of its default."""

RULE_OPTIONS: Options = {
    **dict.fromkeys(("disabled", "ignorelock", "nooverlappingoutput"), False),
    **{"probability": 1.0, "modx": 1, "mody": 1, "offsetx": 0, "offsety": 0},
}
_MAP_OPTIONS: Options = RULE_OPTIONS | {
    **dict.fromkeys(("deletetiles", "matchoutsidemap", "overflowborder", "wrapborder"), False),
    **{"automappingradius": 0, "matchinorder": False, "nooverlappingrules": False},
}
_IGNORED_FLIPS = {
    "ignorehorizontalflip": FLIP_X,
    "ignoreverticalflip": FLIP_Y,
    "ignorediagonalflip": FLIP_DIAGONAL,
    "ignorehexrotate120": ROTATE_120,
}
_INPUT_OPTIONS: Options = dict.fromkeys(("autoempty", "strictempty", *_IGNORED_FLIPS), False)
_NAME = re.compile(r"(output|inputnot|input)([^_]*)_(.*)", re.IGNORECASE | re.DOTALL)
_RENAME = "Name it input_LAYER, inputnot_LAYER or output_LAYER, or begin its name with //."


class InputLayer(NamedTuple):
    layer: TileLayer
    variant: str
    """Tiled calls it the index: the text between the prefix and the underscore."""
    target: str
    is_negative: bool
    blank_is_empty: bool
    mask: int
    """The bits of a cell that are compared."""


class OutputLayer(NamedTuple):
    layer: TileLayer | ObjectLayer
    variant: str
    """Tiled calls it the index: the text between the prefix and the underscore."""
    target: str
    properties: Mapping[str, Any]
    """Those that pass to the target."""


class RuleLayers:
    """Raises `MapError` where Tiled refuses the map. What Tiled passes over is in `warnings`."""

    def __init__(self, tilemap: TileMap) -> None:
        self.warnings: list[MapError] = []
        self.inputs: list[InputLayer] = []
        self.outputs: list[OutputLayer] = []
        self.weights: dict[str, float] = {}
        self.option_areas: list[tuple[MapObject, Options]] = []
        self._regions: dict[str, TileLayer] = {}
        for layer in tilemap.layers:
            if not isinstance(layer, ImageLayer) and not layer.name.startswith("//"):
                self._read(layer, layer.place.within(f"layer {quoted(layer.name)}"))
        for kind, layers in ("input", self.inputs), ("output", self.outputs):
            if not layers:
                cause = f"the rule map has no layer named {kind}_LAYER"
                raise MapError(tilemap.place, cause, "Add one, or name a rule map in its place.")
        self.input_regions, self.output_regions = (
            [self._regions[each] for each in ("", kind) if each in self._regions]
            for kind in ("input", "output")
        )
        said = self._options(tilemap.properties, _MAP_OPTIONS, tilemap.place)
        usual = {
            "matchinorder": bool(self.input_regions),
            "nooverlappingoutput": said.get("nooverlappingrules", False),
        }
        self.options = _MAP_OPTIONS | usual | said
        radius = self.options["automappingradius"]
        tilemap.limits.check("rule_reach", radius, tilemap.place, "AutomappingRadius")

    def _read(self, layer: Layer, place: Place) -> None:
        name = layer.name.lower()
        if name.startswith("regions") and (name == "regions" or name.endswith(("input", "output"))):
            kind = "" if name == "regions" else "input" if name.endswith("input") else "output"
            if kind in self._regions:
                raise MapError(place, "there is another layer of these regions", "Merge the two.")
            self._regions[kind] = _of_tiles(layer, place)
        elif name == "rule_options":
            self._read_option_areas(layer, place)
        elif found := _NAME.fullmatch(layer.name):
            role, index, target = found.groups()
            if role.lower() == "output":
                self._read_output(layer, index, target, place)
            else:
                said = self._options(layer.properties, _INPUT_OPTIONS, place)
                ignored = sum(flag for option, flag in _IGNORED_FLIPS.items() if said.get(option))
                blank_is_empty = bool(said.get("autoempty") or said.get("strictempty"))
                more = role.lower() == "inputnot", blank_is_empty, 0xFFFF_FFFF ^ ignored
                self.inputs.append(InputLayer(_of_tiles(layer, place), index, target, *more))
        elif "_" in name or name.startswith("regions"):
            self.warnings.append(MapError(place, "Automapping passes over this layer", _RENAME))
        else:
            raise MapError(place, "its name has no underscore", _RENAME)

    def _read_output(self, layer: Layer, index: str, target: str, place: Place) -> None:
        weight = {
            key: each for key, each in layer.properties.items() if key.lower() == "probability"
        }
        if said := self._options(weight, RULE_OPTIONS, place):
            self.weights[index] = said["probability"]
        others = {key: each for key, each in layer.properties.items() if key not in weight}
        output = layer if isinstance(layer, ObjectLayer) else _of_tiles(layer, place)
        self.outputs.append(OutputLayer(output, index, target, others))

    def _read_option_areas(self, layer: Layer, place: Place) -> None:
        if not isinstance(layer, ObjectLayer):
            raise MapError(
                place, "it is not a layer of objects", "Draw rectangles on such a layer."
            )
        for thing in layer:
            where = thing.place.within(f"object {thing.id}")
            if thing.shape == "rectangle" and not thing.rotation:
                said = self._options(thing.properties, RULE_OPTIONS, where)
                self.option_areas.append((thing, said))
            else:
                cause = "only an upright rectangle gives rules options"
                self.warnings.append(MapError(where, cause, "Replace it with one."))

    def _options(self, properties: Mapping[str, Any], known: Options, place: Place) -> Options:
        said = {}
        for name, value in properties.items():
            if (usual := known.get(name.lower())) is None:
                remedy = "Correct its spelling, or remove it."
                cause = f"Automapping has no option {quoted(name)} here"
                self.warnings.append(MapError(place, cause, remedy))
            elif isinstance(usual, bool):
                said[name.lower()] = bool(value) and str(value).lower() not in ("0", "false")
            else:
                said[name.lower()] = type(usual)(_number(name, value, place))
        return said


def is_rule_map(tilemap: TileMap) -> bool:
    roles = {found[1].lower() for each in tilemap.layers if (found := _NAME.fullmatch(each.name))}
    return "output" in roles and len(roles) > 1


def _of_tiles(layer: Layer, place: Place) -> TileLayer:
    if not isinstance(layer, TileLayer):
        raise MapError(place, "it is not a layer of tiles", "Make it one, or rename it.")
    return layer


def _number(name: str, value: Any, place: Place) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) <= MAX_COORDINATE:
        raise MapError(place, f"{name} is {quoted(value)}, which is not a number", "Correct it.")
    return number
