"""Wild calls on the public API: `python -m tools.fuzz.calls [--seconds N] [--threads N]`.

Any of them may raise. None may crash the interpreter, which is all that this looks for.
"""

import argparse
import faulthandler
import itertools
import math
import sys
import tempfile
import time
import types
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pygame

import tilewright as tw
from tools.fuzz.mutations import NUMBERS
from tools.samples import write_samples

LIMITS = tw.Limits(cells=2**20, atlas_pixels=2**22, picture_pixels=2**18, shape_rows=2**12)
ODD = [None, "", "start", (), (1,), [[1, 2]], np.zeros((3, 3)), np.float32(2), 1j]
CALLS_EACH = 60
_STUCK_SECONDS = 120
_SETTINGS = "speed acceleration gravity jump_height fall_speed climb_speed corner_correction vx vy"


class Game:
    """A scene, a view and a landscape, and a method for each family of calls on them."""

    def __init__(self, path: Path, random: Random, wild: bool) -> None:
        self.random, self.folder, self.wild = random, path.parent, wild
        world = tw.load_world(path, limits=LIMITS)
        for room in world:
            room.tilemap.infinite = random.random() < 0.3
            room.tilemap.tilesets[0][0].properties["on_enter"] = "meddle"
        self.scene = tw.Scene(world, opcodes={"meddle": lambda action: self.step()})
        self.actors = [self.scene.spawn(at=(12, 14), size=(4, 4)) for _ in range(3)]
        self.view = tw.View(self.scene, follow=self.actors[0])
        self.land = tw.terrain.HeightField(np.arange(36.0).reshape(6, 6) % 5)

    def step(self) -> bool:
        """Whether the call returned."""
        family = self.random.choice(
            [self.move, self.move, self.ask, self.edit, self.draw, self.look]
        )
        try:
            self.random.choice(family() * 3 + self.run())()
        except Exception:
            return False
        return True

    def n(self, usual: int = 24) -> Any:
        """Mostly a small whole number."""
        chance = self.random.random()
        if chance < 0.8 or not self.wild:
            return self.random.randint(-usual // 4, usual)
        return self.random.choice(NUMBERS if chance < 0.98 else ODD)

    def xy(self, usual: int = 24) -> Any:
        return self.n(usual), self.n(usual)

    def stride(self) -> Any:
        """A move takes time for each pixel, so a finite one is kept short."""
        return tuple(
            n % 3000 if type(n) in (int, float) and 3000 < abs(n) < math.inf else n
            for n in self.xy()
        )

    def box(self) -> Any:
        return *self.xy(), *self.xy()

    def image(self) -> pygame.Surface:
        size = self.random.randint(0, 40), self.random.randint(0, 30)
        surface = pygame.Surface(size, depth=self.random.choice([8, 16, 24, 32, 32]))
        part = surface.get_rect().inflate(-size[0] // 2, -size[1] // 2)
        return (
            surface.subsurface(part.clip(surface.get_rect()))
            if all(size) and size[0] % 2
            else surface
        )

    def set(self, owner: object, numbers: str, pairs: str = "") -> None:
        name = self.random.choice(f"{numbers} {pairs}".split())
        setattr(owner, name, self.xy() if name in pairs.split() else self.n())

    def move(self) -> list[Callable[[], object]]:
        scene, actor, n, xy = self.scene, self.random.choice(self.actors), self.n, self.xy
        controller = self.random.choice([tw.Walker, tw.Platformer, tw.Stepper])
        other = self.random.choice(self.actors)
        return [
            lambda: actor.move(*self.stride()),
            lambda: actor.move(*self.stride()),
            lambda: actor.place(*xy()),
            lambda: actor.carry(*self.stride()),
            lambda: (actor.can_move(*self.stride()), actor.fits(*xy()), actor.overlapping()),
            lambda: actor.remove(),
            lambda: actor.patrol([xy(), xy()], n()),
            lambda: actor.walk_to(xy(4), n()),
            lambda: actor.walk_to(other, avoid=[xy(4), self.actors[0]]),
            lambda: actor.chase(other, self.random.choice([None, n(200)])),
            lambda: (actor.pause(n(100)), actor.route.corners, actor.stop()),
            lambda: (setattr(actor, "controller", tw.Platformer()), actor.chase(other)),
            lambda: self.set(actor.controller, _SETTINGS),
            lambda: scene.crowd(self.actors).steer(tw.Controls(n(1), n(1), jump=n(1)), n(100)),
            lambda: scene.crowd([actor, other]).steer([[n(1) for _ in range(6)]] * 2, n(100)),
            lambda: actor.steer(tw.Controls(n(1), n(1), n(1), n(1), n(1), n(1)), n(100)),
            lambda: setattr(actor, "controller", controller(n())),
            lambda: self.set(
                actor, "solid plane slide ease climb ghost roams swims opaque", "facing"
            ),
            lambda: self.actors.append(scene.spawn(self.image(), xy(), xy(8), solid=n(1))),
            lambda: self.actors.extend(scene.spawn(at=(9, 9), size=(2, 2)) for _ in range(40)),
            lambda: scene.crowd(self.actors).move(self.stride()),
            lambda: scene.crowd([actor, actor]).rects,
            lambda: scene.warp(actor, xy(4), self.random.choice(list(scene.world.rooms))),
        ]

    def ask(self) -> list[Callable[[], object]]:
        scene, actor, n, xy = self.scene, self.random.choice(self.actors), self.n, self.xy
        return [
            lambda: scene.path(xy(4), xy(4), n(1), size=xy(8)),
            lambda: scene.path(actor, xy(4), n(1)),
            lambda: scene.distance_field(actor, n(1), limit=n()),
            lambda: scene.distance_field(xy(4), n(1), like=actor).moves(scene.crowd([actor]), n()),
            lambda: scene.reachable(actor, n(8), n(1), size=xy(), avoid=[xy(4), *self.actors[:3]]),
            lambda: actor.walk_along([xy(4), xy(4)], n()),
            lambda: actor.walk_to(self.actors[0], n(200), n(1), avoid=[xy(4), self.actors[1]]),
            lambda: scene.raycast(xy(), xy(), n(1)),
            lambda: scene.field_of_view(xy(4), n(4) % 20),
            lambda: scene.fog.reveal(scene.visible_cells(self.random.choice([actor, xy()]), n())),
            lambda: scene.fog.add_eye(actor, n(), through_walls=n(1)),
            lambda: (scene.fog.forget(self.box()), scene.fog.read(self.box()), scene.fog[xy()]),
            lambda: scene.can_see(xy(), xy()),
            lambda: (scene.is_solid(xy()), scene.actors_in(self.box())),
        ]

    def run(self) -> list[Callable[[], object]]:
        scene, path = self.scene, self.folder / "calls.save"
        return [
            lambda: scene.update(16),
            lambda: scene.update(self.n(100)),
            lambda: scene.click(self.xy()),
            lambda: self.random.choice([scene.save, scene.restore])(path),
        ]

    def edit(self) -> list[Callable[[], object]]:
        tilemap, choice, n, xy = self.scene.tilemap, self.random.choice, self.n, self.xy
        layers, tileset = list(tilemap.layers), tilemap.tilesets[0]

        def cells() -> tw.TileLayer:
            return choice(tilemap.layers.of(tw.TileLayer))

        def in_bulk() -> None:
            with cells().edit((*xy(4), n(4) % 64, n(4) % 64)) as draft:
                self.step()
                draft[:] = n(4) | self.random.getrandbits(4) << 28

        def resize() -> None:
            tileset.image = tw.Image(np.zeros((n() % 32, n() % 32, 4), np.uint8))
            tileset.animate(0, None)

        return [
            in_bulk,
            resize,
            lambda: cells().__setitem__(xy(40), tileset[n(3)].turned(n())),
            lambda: cells().set_raw(*xy(4), n(4)),
            lambda: self.set(
                choice(layers), "opacity visible y_sort above fixed", "offset parallax"
            ),
            lambda: self.set(choice(list(tilemap.objects)), "x y width height rotation opacity"),
            lambda: self.set(tileset, "margin spacing tile_width tile_height", "offset"),
            lambda: self.set(tilemap, "width height infinite", "parallax_origin"),
            lambda: tileset[1].properties.update(solid=n(1), cost=n(), quarters=f"{n():04x}"),
            lambda: tileset[0].properties.update(opaque=n(1), ladder=n(1), one_way=n(1)),
            lambda: tileset.animate(n(3), tw.Animation.timed([n(3), n(3)], n())),
            lambda: tilemap.layers.remove(choice(layers)),
            lambda: tilemap.add_tile_layer("more"),
            lambda: self.scene.animate(cells(), xy(4), n(3)),
        ]

    def draw(self) -> list[Callable[[], object]]:
        scene, view, n = self.scene, self.view, self.n
        sprite = types.SimpleNamespace(image=self.image(), rect=self.box())

        def meddling() -> Any:
            yield sprite
            self.step()
            yield sprite

        return [
            lambda: view.draw(self.image()),
            lambda: view.draw(self.image(), meddling(), n()),
            lambda: view.draw(sprite.image, [sprite]),
            lambda: self.set(view, "zoom clamp clear smoothing_ms", "topleft center dead_zone"),
            lambda: setattr(view, "zoom", 2 ** self.random.uniform(-10, 8)),
            lambda: tw.render(scene.world, self.box(), n(), n(1)),
            lambda: setattr(scene, "ambient", (n(), n(), n())),
            lambda: scene.lights.append(tw.Light(self.xy(), n(), shadows=n(1))),
        ]

    def look(self) -> list[Callable[[], object]]:
        land, n, xy = self.land, self.n, self.xy

        def point() -> Any:
            return n(6), n(6), n(6)

        def picture() -> None:
            view = tw.terrain.TerrainView(land)
            view.camera = tw.terrain.Camera(point(), n(360), n(90), n(90))
            view.picture((n() % 40, n() % 40))

        return [
            picture,
            lambda: land.__setitem__(xy(5), n()),
            lambda: (land.line_of_sight(point(), point()), land.cast(point(), point())),
            lambda: land.visible_from(*xy(5), height=n(), radius=n()),
        ]


def run(folder: Path, numbers: range, seconds: float, threads: int = 1) -> Counter[bool]:
    """Count the calls that returned and those that raised.

    Threads share each game, and keep to small values: a wild one could start a call that takes
    hours, and no two runs are alike.
    """
    write_samples(folder)
    maps, end = ["things.tmx", "rooms.world", "text.toml"], time.monotonic() + seconds
    counts: Counter[bool] = Counter()
    with ThreadPoolExecutor(threads) as pool, warnings.catch_warnings(action="ignore"):
        for number in itertools.takewhile(lambda _: time.monotonic() < end, numbers):
            (folder / "game number").write_text(str(number))
            game = Game(folder / maps[number % len(maps)], Random(number), wild=threads == 1)
            counts.update(pool.map(Game.step, [game] * CALLS_EACH))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.fuzz.calls", description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first game")
    parser.add_argument("--games", type=int, default=10**9, help="the most to play")
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.games)
    faulthandler.enable()
    faulthandler.dump_traceback_later(options.seconds + _STUCK_SECONDS, exit=True)
    sys.setswitchinterval(1e-5)
    # After a crash the folder remains, and says which game it was.
    with tempfile.TemporaryDirectory(prefix="wild-calls-") as folder:
        counts = run(Path(folder), numbers, options.seconds, options.threads)
    print(f"calls: {counts.total():,} made, {counts[False]:,} refused, no crash")


if __name__ == "__main__":
    main()
