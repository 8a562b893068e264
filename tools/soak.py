"""Play the demo for a long time, and see that memory stays flat: `python -m tools.soak [STEPS]`."""

import argparse
import gc
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import pygame

import tilewright as tw
from tilewright.cli.play import DEMO

ROUNDS = 10
WARM_ROUNDS = 3  # In which rooms load and caches fill.
SPARE_BLOCKS, SPARE_MIB = 2000, 4
_KEYS = ("left", "right", "up", "down", "use")


class Use(NamedTuple):
    blocks: int
    """Of Python's allocator: about one for each living object."""
    peak_mib: float
    """Of the whole process, the kernel's own memory included."""


def use_now() -> Use:
    gc.collect()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Use(sys.getallocatedblocks(), peak / 2 ** (20 if sys.platform == "darwin" else 10))


def soak(steps: int, folder: Path) -> Iterator[Use]:
    """A hero wanders, shoots, asks the way, is drawn, saves and restores. Reports each round."""
    random, scene = Random(0), tw.Scene(tw.load(DEMO))
    hero = scene.spawn(pygame.Surface((8, 12)), size=(8, 6))
    view, screen = tw.View(scene, zoom=2, follow=hero), pygame.Surface((320, 180))
    home, places = scene.room, [thing.name for thing in scene.tilemap.objects if thing.name]
    scene.save(fresh := folder / "fresh.json")
    scene.warp(hero, map="cellar.tmx")  # Now, and not whenever the hero first finds the door.
    view.draw(screen)
    for _ in range(ROUNDS):
        for step in range(steps // ROUNDS):
            if step % 20 == 0:
                controls = tw.Controls.held(*random.sample(_KEYS, 2))
                view.draw(screen)
                shot = scene.spawn(at=hero.rect.midbottom, size=(2, 2))
                shot.move(40, 0)
                shot.remove()
            if step % 200 == 0:
                if scene.room is home:
                    scene.warp(hero, random.choice(places))
                scene.path(hero, (random.randrange(40), random.randrange(30)))
            if step % 2000 == 1999:
                scene.save(folder / "latest.json")
                scene.restore(fresh)
            hero.steer(controls, 16)
            scene.update(16)
        yield use_now()


def is_flat(uses: list[Use]) -> bool:
    warm, last = uses[WARM_ROUNDS - 1], uses[-1]
    return last.blocks - warm.blocks <= SPARE_BLOCKS and last.peak_mib - warm.peak_mib <= SPARE_MIB


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.soak", description=__doc__)
    parser.add_argument("steps", type=int, nargs="?", default=1_000_000)
    steps, uses = parser.parse_args().steps, []
    with tempfile.TemporaryDirectory() as folder:
        for use in soak(steps, Path(folder)):
            uses.append(use)
            done = len(uses) * (steps // ROUNDS)
            print(f"{done:>11,} steps {use.blocks:>9,} blocks {use.peak_mib:6.1f} MiB", flush=True)
    print("soak: flat" if is_flat(uses) else "soak: memory grows")
    return int(not is_flat(uses))


if __name__ == "__main__":
    sys.exit(main())
