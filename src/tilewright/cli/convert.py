"""`tilewright convert`."""

from pathlib import Path

from tilewright.cli.common import UsageError, check_suffix, say
from tilewright.cli.loading import AS_USUAL, Loading
from tilewright.formats import saving
from tilewright.formats.mage import writer
from tilewright.model.tile_layer import TileLayer
from tilewright.model.world import World


def convert(
    map: Path,
    out: Path,
    /,
    *,
    drop: bool = False,
    upgrade: bool = False,
    retile: bool = False,
    automap: Path | None = None,
    seed: int | None = None,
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
    retile
        Run an LDtk project's rules again, in place of its saved tiles.
    automap
        Apply Tiled's Automapping first: a rules.txt, or one rule map.
    seed
        Decides the random choices of --retile and --automap.
    """
    check_suffix(out, tuple(saving.FORMATS), "OUT")
    if seed is not None and not retile and automap is None:
        raise UsageError("--seed needs --retile or --automap")
    source = loading.open(map)
    if retile or automap is not None:
        _autotile(World.of(source), retile, automap, seed)
    if upgrade:
        writer.upgrade(World.of(source).start.tilemap)
    dropped = saving.save(source, out, drop)
    say(*(f"Left out {name}." for name in dropped), f"Wrote {out}.")


def _autotile(world: World, retile: bool, rules: Path | None, seed: int | None) -> None:
    from tilewright import automap  # It loads the kernel.

    for room in world:
        if retile:
            for layer in room.tilemap.layers.of(TileLayer) if seed is not None else ():
                layer.seed = seed or 0
            room.tilemap.retile()
        if rules is not None:
            automap(room.tilemap, rules, seed=seed or 0)
