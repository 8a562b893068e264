"""The options that say how to read a map, as a command takes them."""

from cyclopts import Parameter

from tilewright.cli.map_options import MapOptions


@Parameter(name="*", group="Loading")
class Loading(MapOptions):
    """Apart from its base, so that the player can run in a browser without cyclopts."""


AS_USUAL = Loading()
