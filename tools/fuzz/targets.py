"""What is damaged, and what is then asked of it."""

import json
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pygame

import tilewright as tw
from tilewright import consoles
from tools.samples import ROOT, write_samples

# Small, so that a slow input is a fault and not just a large map.
LIMITS = tw.Limits(cells=2**18, image_pixels=2**20, atlas_pixels=2**22, picture_pixels=2**20)
KEYS = ("right", "right", "use", "down", "left", "left", "left", "jump", "up", "use")


class Seed(NamedTuple):
    """`use` raises `MapError` or returns, whatever has happened to any one of the `files`."""

    use: Callable[[], object]
    files: list[Path]


def use_world(world: tw.World) -> None:
    """A step that refuses the map does not excuse the others."""
    with suppress(tw.MapError):
        json.dumps(tw.describe(world))
    with suppress(tw.MapError):
        tw.render(world, time_ms=130, background=True)
    with suppress(tw.MapError):
        tw.check(world)
    scene = tw.Scene(world, strict=False)
    play(scene, scene.spawn(size=(4, 4)))


def play(scene: tw.Scene, hero: tw.Actor | None) -> None:
    for key in KEYS:
        if hero is not None and hero.alive:
            hero.steer(tw.Controls.held(key), 100)
        scene.update(100)
    scene.path((0, 0), (2, 1))
    tw.View(scene, follow=hero).draw(pygame.Surface((48, 32)))


def use_map(path: Path, converting: bool = False, **options: Any) -> None:
    try:
        world = tw.load_world(path, limits=LIMITS, root=path.parent, **options)
    except tw.MapError:
        tw.check(path, limits=LIMITS, root=path.parent, **options)  # It reads on past mistakes.
        raise
    for suffix in ("world", "tmj", "toml", "csv", "map") if converting else ():
        with tempfile.TemporaryDirectory() as folder, suppress(tw.MapError):
            tw.save(world, Path(folder, f"out.{suffix}"), drop=True)
    use_world(world)


def use_save(path: Path) -> None:
    world = tw.load_world(path.with_name("text.toml"), limits=LIMITS, root=path.parent)
    scene = tw.Scene(world)
    scene.spawn()
    scene.restore(path)
    play(scene, scene.hero)
    scene.save(path.with_name("again.save"))


def use_landscape(path: Path) -> None:
    land = tw.terrain.Landscape.load(path)
    land.to_bytes()
    tw.terrain.TerrainView(land.bare()).picture((16, 12))


def use_behaviour(path: Path) -> None:
    """On a tile and on an object, set off in every way."""
    world = tw.load_world(path.with_name("text.toml"), limits=LIMITS, root=path.parent)
    tilemap, text = world.start.tilemap, path.read_text("utf-8", "replace")
    triggers = dict.fromkeys(("on_enter", "on_exit", "on_use", "on_touch"), text)
    tilemap.tilesets[0][2].properties.update(triggers)
    tilemap.object("chest").properties.update(triggers, coins=3)
    scene = tw.Scene(world)
    play(scene, scene.spawn())
    scene.save(path.with_name("again.save"))


def prepare(folder: Path) -> dict[str, list[Seed]]:
    """Write the sound files, and list them by target."""
    write_samples(own := folder / "own")
    (own / "behaviour.txt").write_text("once; add gems 1")
    shutil.copytree(ROOT / "tests" / "data" / "conformance" / "maps", tiled := folder / "tiled")
    shutil.copytree(ROOT / "tests" / "data" / "reports", reports := folder / "reports")
    shutil.copytree(ROOT / "src" / "tilewright" / "demo", ldtk := folder / "ldtk")
    shutil.copy(ROOT / "docs" / "files" / "castle.ldtk", ldtk)
    tw.save(tw.load_world(ldtk / "castle.ldtk"), ldtk / "castle.world", drop=True)
    for path in (ldtk / "castle.ldtk", own / "text.toml", *sorted(tiled.glob("[hios]*-a.tmx"))):
        consoles.export(tw.load_world(path), "packed").write(own / "packed")
    rules = own / "rules.toml"

    def maps(*paths: Path) -> list[Seed]:
        return [Seed(partial(use_map, path), [path]) for path in sorted(paths)]

    def parts(path: Path, *patterns: str, **options: Any) -> list[Seed]:
        files = sorted(file for pattern in patterns for file in path.parent.glob(pattern))
        return [Seed(partial(use_map, path, **options), files)]

    def alone(use: Callable[[Path], None], path: Path) -> list[Seed]:
        return [Seed(partial(use, path), [path])]

    return {
        "tmx": maps(own / "things.tmx") * 60 + maps(*tiled.glob("*.tmx"), *reports.glob("*/*.tmx")),
        "tmj": maps(own / "room_1_0.tmj") * 20 + maps(*tiled.glob("*.tmj")),
        "tilesets": [
            Seed(partial(use_map, path), files)
            for path in sorted([*tiled.glob("*.tm?"), *reports.glob("*/*.tmx")])
            if (files := _referred_to(path))
        ],
        "worlds": parts(own / "rooms.world", "*.world", "*.tiled-project"),
        "converted": parts(ldtk / "castle.world", "castle*.world", "**/[!h]*.tm[xj]"),
        "ldtk": maps(ldtk / "castle.ldtk", *reports.glob("*/*.ldtk")),
        "images": parts(own / "things.tmx", "*.aseprite", "*.png"),
        "text": maps(own / "text.toml"),
        "csv": parts(own / "grid.csv", "grid.csv", rules=rules),
        "mage": parts(own / "level.map", "level.map", rules=rules),
        "rules": [
            seed
            for name in ("level.map", "level.map", "things.tmx", "text.toml")
            for seed in parts(own / name, "rules.toml", rules=rules)
        ],
        "converting": [
            Seed(partial(use_map, path, converting=True), [path])
            for path in (
                own / "things.tmx",
                own / "room_1_0.tmj",
                own / "text.toml",
                ldtk / "castle.ldtk",
            )
        ],
        "zip": maps(own / "pack.zip"),
        "packed": maps(*own.glob("packed/*.packed")),
        "console": [
            Seed(partial(use_map, path), [path] * 6 + sorted(path.parent.iterdir()))
            for path in sorted(own.glob("*/*.console"))
        ],
        "save": alone(use_save, own / "game.save"),
        "sentinel": alone(use_landscape, own / "land.bin"),
        "behaviours": alone(use_behaviour, own / "behaviour.txt"),
    }


def _referred_to(path: Path) -> list[Path]:
    tilemap = tw.load(path)
    files = {each.path for each in tilemap.tilesets} | {each.template for each in tilemap.objects}
    return sorted(file for file in files if file)
