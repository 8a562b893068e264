"""`tilewright convert`."""

from pathlib import Path

from tilewright.cli.common import check_suffix, say
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.formats import saving
from tilewright.formats.mage import writer
from tilewright.model.world import World


def convert(
    map: Path,
    out: Path,
    /,
    *,
    drop: bool = False,
    upgrade: bool = False,
    loading: Loading = AS_USUAL,
) -> None:
    """Write a map in another format.

    Example: `tilewright convert keep.toml hall.tmx --level hall`

    Parameters
    ----------
    map
        A map or world.
    out
        The file to write: .tmx, .tmj, .world, .toml, .csv, or .map for MAGE.
    drop
        Leave out what the format cannot hold, instead of stopping.
    upgrade
        Give a two-layer MAGE map its third layer, by the --rules.
    """
    check_suffix(out, tuple(saving.FORMATS), "OUT")
    source = loading.open(map)
    if upgrade:
        writer.upgrade(World.of(source).start.tilemap)
    dropped = saving.save(source, out, drop)
    say(*(f"Left out {name}." for name in dropped), f"Wrote {out}.")
