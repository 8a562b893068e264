"""The options that say how to read a map, as a command takes them."""

from cyclopts import Parameter

from tilewright.cli.map_options import MapOptions


@Parameter(name="*", group="Loading")
class Loading(MapOptions):
    """`MapOptions` as command-line flags. A browser has no cyclopts, so it uses the base."""


AS_USUAL = Loading()
