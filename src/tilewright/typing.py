"""Aliases and protocols that the signatures use, for a game's own annotations.

The everyday ones, such as `Cell` and `PointLike`, are in `tilewright` itself.
"""

from tilewright.autotile.layouts import LayoutName, MaskTable
from tilewright.consoles.report import Art
from tilewright.draw.room_camera import SceneLike
from tilewright.draw.sprites import ActorLike
from tilewright.draw.targets import Followed, HasRect, Marks
from tilewright.formats.arrays import Rows
from tilewright.formats.console.encoding import Layout
from tilewright.formats.files import StrPath
from tilewright.formats.loading import MapPath
from tilewright.formats.rules.writer import Selector
from tilewright.kernel.compose import Frame
from tilewright.kernel.terrain import Floats
from tilewright.model.cell_layer import Watcher
from tilewright.model.cells import Cells
from tilewright.model.changes import Changes
from tilewright.model.describe import Description
from tilewright.model.figures import Shape
from tilewright.model.grids import RenderOrder
from tilewright.model.icon_fits import FitMode
from tilewright.model.images import Pixels, Surface
from tilewright.model.loose_tiles import LooseTiles
from tilewright.model.objects import Fonts
from tilewright.model.tiles import Alignment
from tilewright.model.values import Box, Integer, Number, Properties, Vector
from tilewright.model.world import Side
from tilewright.motion.groups import GroupsLike
from tilewright.motion.routes import Repeat
from tilewright.scene.poses import SpriteSheet
from tilewright.terrain.field import Mask, Point3

__all__ = [
    "ActorLike",
    "Alignment",
    "Art",
    "Box",
    "Cells",
    "Changes",
    "Description",
    "FitMode",
    "Floats",
    "Followed",
    "Fonts",
    "Frame",
    "GroupsLike",
    "HasRect",
    "Integer",
    "Layout",
    "LayoutName",
    "LooseTiles",
    "MapPath",
    "Marks",
    "Mask",
    "MaskTable",
    "Number",
    "Pixels",
    "Point3",
    "Properties",
    "RenderOrder",
    "Repeat",
    "Rows",
    "SceneLike",
    "Selector",
    "Shape",
    "Side",
    "SpriteSheet",
    "StrPath",
    "Surface",
    "Vector",
    "Watcher",
]
