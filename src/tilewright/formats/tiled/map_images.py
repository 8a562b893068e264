"""A map named as an image, which Tiled draws to make tiles of several tiles ("metatiles")."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from tilewright.errors import LimitError, MapError, Place, shortest_name
from tilewright.formats.images import ImageFile
from tilewright.formats.load_context import LoadContext
from tilewright.model.images import Pixels
from tilewright.model.values import Color, Size

if TYPE_CHECKING:
    import PIL.Image

SUFFIXES = (".tmx", ".tmj", ".json")
MAX_DEPTH = 8

_being_drawn: ContextVar[tuple[Path, ...]] = ContextVar("_being_drawn", default=())


class MapImage(ImageFile):
    """The picture of a map, with its background colour.

    The map is read within the root and limits of the load that names it, and is drawn only once.
    """

    def __init__(
        self,
        path: Path,
        sources: LoadContext,
        place: Place,
        color_key: Color | None,
        declared_size: Size | None,
    ) -> None:
        super().__init__(path, sources.files, place, color_key, declared_size)
        self._file, self._sources = path, sources.apart()

    @contextmanager
    def _opened(self) -> Iterator["PIL.Image.Image"]:
        import PIL.Image  # Not at the top: a map loaded for its logic never needs it.

        pictures, real = self._sources.map_pictures, Path(os.path.realpath(self._file))
        if real not in pictures:
            self._check_nesting(real, outer := _being_drawn.get())
            token = _being_drawn.set((*outer, real))
            try:
                pictures[real] = self._draw()
            except MapError as error:  # Kept, so that no work is done again for each tile.
                pictures[real] = error
            finally:
                _being_drawn.reset(token)
        if isinstance(picture := pictures[real], MapError):
            raise picture.with_traceback(None)
        yield PIL.Image.fromarray(picture)

    def _check_nesting(self, real: Path, outer: tuple[Path, ...]) -> None:
        if real in outer:
            names = " > ".join(path.name for path in (*outer[outer.index(real) :], real))
            cause = f"a map is part of its own image: {names}"
            raise MapError(self._place, cause, "Export one of them as a PNG, and use that.")
        if len(outer) >= MAX_DEPTH:
            cause = f"maps are each other's images more than {MAX_DEPTH} deep"
            raise LimitError(self._place, cause, "Export one of them as a PNG, and use that.")

    def _draw(self) -> Pixels:
        sources, name = self._sources, shortest_name(self._file)
        if sources.read_map is None:
            raise MapError(self._place, f"{name} is a map", "Export it as a PNG, and use that.")
        tilemap = sources.read_map(sources.document(self._file, "image", self._place), sources)
        width, height = tilemap.picture_rect.size
        if not width * height:
            raise MapError(self._place, f"the map {name} has no area", "Use another image.")
        sources.limits.check("image_pixels", width * height, self._place, f"the area of {name}")
        what = "the area of all maps that are images"
        sources.files.budget.spend("atlas_pixels", width * height, self._place, what)
        from tilewright.draw.render import render  # Few maps need it.

        return render(tilemap, background=True)
