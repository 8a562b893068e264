"""The options that say how to read a map."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tilewright.cli import common
from tilewright.formats.loading import LoadOptions


@Parameter(name="*", group="Loading")
@dataclass(frozen=True, kw_only=True)
class Loading(common.Loading):
    rules: Annotated[Path | None, Parameter(help="A rules file that adds words to the map.")] = None
    sheet: Annotated[Path | None, Parameter(help="The tiles of a CSV, MAGE or text map.")] = None
    tile_size: Annotated[str | None, Parameter(help="The sheet's tiles: 16, or 16x24.")] = None

    @property
    def options(self) -> LoadOptions:
        options = super().options | {"rules": self.rules, "sheet": self.sheet}
        if self.tile_size is not None:
            text = (
                f"{self.tile_size}x{self.tile_size}" if self.tile_size.isdigit() else self.tile_size
            )
            width, height = common.whole_numbers(text, "--tile-size", "WxH")
            if min(width, height) < 1:
                raise common.WrongCall("--tile-size must be at least 1")
            options["tile_size"] = width, height
        return options


AS_USUAL = Loading()
