"""What games do, on the CPU with the default threads: against pyscroll, plain pygame and a copy."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pygame

import tilewright as tw
from benchmarks.drawing import along_path, check_agreement, race
from benchmarks.game import AMBIENT, Game, circling, jumping
from benchmarks.measure import FASTER, THE_TIME, Row, Timing, paced, pause, time_steps
from benchmarks.peers import (
    Draw,
    blit_sprites,
    with_a_copy,
    with_pygame,
    with_pyscroll,
    with_tilewright,
)
from tilewright.cli.play import DEMO

OURS, PYSCROLL, PYGAME, COPY = "tilewright", "pyscroll", "plain pygame", "one copy"
FULL_HD = 1920, 1080
REAL_MAPS = Path(__file__).parents[2] / "shared/conformance/maps"
PACED_STEPS = 125
STEPS = 61_070  # A turn is 8.1 laps of the camera, so the ten turns start all round its circle.


class Case(NamedTuple):
    name: str
    path: Path
    game: Game
    size: tuple[int, int] = FULL_HD
    pyscroll: bool = True
    """It has no blend modes, parallax, tall tiles or working isometric renderer."""
    title: str | None = None
    """In the chart."""
    arcade_loads: bool = True
    """Its loader refuses some maps."""


def cases(scenes: Path) -> Iterator[Case]:
    static, wide = scenes / "static.tmx", scenes / "wide.tmx"
    yield Case("static", static, Game(), title="Three layers")
    yield Case("animated", scenes / "animated.tmx", Game(), title="Animated water")
    yield Case("rpg8", scenes / "rpg8.tmx", Game(), pyscroll=False, title="Eight blended layers")
    yield Case("640x360", static, Game(), (640, 360))
    yield Case("3840x2160", wide, Game(), (3840, 2160))
    yield Case("zoom 3", static, Game(zoom=3), title="Zoom 3")
    yield Case("zoom 2.5", static, Game(zoom=2.5))
    yield Case("zoom 3, 100 smooth sprites", static, Game(zoom=3, sprites=100))
    yield Case("zoom 2.5, 100 smooth sprites", static, Game(zoom=2.5, sprites=100))
    yield Case("zoom 0.25", wide, Game(zoom=0.25))
    yield Case("8-pixel tiles", scenes / "static8.tmx", Game())
    yield Case("32-pixel tiles", scenes / "static32.tmx", Game())
    middle = Game(circling(5200, 2500))
    yield Case("isometric", scenes / "isometric.tmx", middle, pyscroll=False)
    yield Case("1,000 sprites", static, Game(sprites=1000), title="1,000 y-sorted sprites")
    yield Case("100 edits", static, Game(edits=100))
    yield Case("camera jumps", static, Game(jumping))
    yield Case("20 lights", static, Game(lamps=20), title="20 moving lights")
    if REAL_MAPS.is_dir():
        route = REAL_MAPS / "tuxemon/mods/tuxemon/maps/azure_town.tmx"
        yield Case("Tuxemon, zoom 4", route, Game(circling(80, 180, 75), zoom=4))
        town = REAL_MAPS / "tmw/maps/034-1.tmx"
        tour = Game(circling(1800, 1500))
        yield Case("The Mana World", town, tour, pyscroll=False, arcade_loads=False)
    else:
        tour = Game(circling(270, 220, 200), zoom=4)
        yield Case("the demo, zoom 4", DEMO, tour, pyscroll=False, arcade_loads=False)


def times_of(case: Case) -> dict[str, Timing]:
    screen = pygame.display.set_mode(case.size)
    peers = {OURS: with_tilewright, PYSCROLL: with_pyscroll, PYGAME: with_pygame}
    if not case.pyscroll:
        del peers[PYSCROLL]
    contenders = {name: peer(case.path, screen, case.game) for name, peer in peers.items()}
    check_agreement(screen, case.game, contenders)
    return race(case.game, {**contenders, COPY: with_a_copy(case.path, screen, case.game)}, STEPS)


def paced_time(case: Case) -> Timing:
    screen, game = pygame.display.set_mode(case.size), case.game
    step = along_path(with_tilewright(case.path, screen, game), game.camera)

    def before(number: int) -> None:
        game.advance(number)
        pause(number)

    return time_steps({OURS: step}, PACED_STEPS, PACED_STEPS, before)[OURS]


def rows_of(case: Case) -> Iterator[Row]:
    times = times_of(case)
    ours, means = times[OURS], {name: timing.mean for name, timing in times.items()}
    peer = min(means.keys() - {OURS, COPY}, key=means.__getitem__)
    least = {"static": 1.3, "animated": 3, "rpg8": 20}.get(
        case.name, 3 if case.game.zoom > 1 else 1
    )
    detail = ", ".join(f"{name} {ms:.3f} ms" for name, ms in means.items())
    bars = (case.title, {name: means[name] for name in means if name != COPY})
    ratio = means[peer] / ours.mean
    yield Row(f"{case.name}, {peer}", detail, ratio, FASTER, least, bars=case.title and bars)
    if case.name == "rpg8":
        yield Row("rpg8, plain pygame, medians", "", times[peer].median / ours.median, FASTER)
        yield Row("rpg8, one copy", "", ours.mean / means[COPY], THE_TIME, most=3)
    yield paced(case.name, paced_time(case))


def cost_of_sprites(static: Path, screen: pygame.Surface) -> Row:
    game = Game(sprites=1000)
    contenders = {
        "with": with_tilewright(static, screen, game),
        "without": with_tilewright(static, screen),
        "fblits": lambda left, top, ms: blit_sprites(screen, game, left, top),
    }
    crowded, empty, theirs = (timing.mean for timing in race(game, contenders, 5000).values())
    detail = f"{crowded - empty:.3f} ms more a frame against {theirs:.3f} ms"
    name = "1,000 sprites alone, sorting and fblits"
    return Row(name, detail, (crowded - empty) / theirs, THE_TIME, most=1.5)


def cost_of_size(scenes: Path, screen: pygame.Surface) -> Iterator[Row]:
    game, names = Game(), {"256x256": "static", "1024x1024": "big", "4096x4096": "huge"}
    maps = {
        size: with_tilewright(scenes / f"{name}.tmx", screen, game) for size, name in names.items()
    }
    times = race(game, maps, 5000)
    small = times.pop("256x256")
    for size, large in times.items():
        detail = f"{large.mean:.3f} ms against {small.mean:.3f} ms"
        yield Row(f"{size} map, 256x256", detail, large.mean / small.mean, THE_TIME, most=1.1)


def far_out(huge: Path, screen: pygame.Surface) -> Iterator[Row]:
    """No peer can show this many cells. 1/22 is about the slowest zoom of all."""
    for zoom in (8, 16, 22, 32):
        game = Game(zoom=1 / zoom)
        (timing,) = race(game, {OURS: with_tilewright(huge, screen, game)}, 100).values()
        yield Row(f"4096x4096 map at zoom 1/{zoom}", "", timing.mean, "ms")


def with_a_torch(screen: pygame.Surface, radius: int) -> tuple[Draw, Game]:
    """The demo at zoom 4, with a lamp that moves and casts shadows."""
    scene = tw.Scene(tw.load(DEMO))
    scene.ambient, view = AMBIENT, tw.View(scene, zoom=4)
    scene.lights[:] = [torch := tw.Light((0, 0), radius, shadows=True)]

    def draw(left: int, top: int, ms: float) -> None:
        view.center = torch.at = left, top
        view.draw(screen)

    x, y = map(round, scene.tilemap.object("start").rect.center)
    return draw, Game(lambda n: (x + n % 8, y))


def cost_of_a_torch(screen: pygame.Surface) -> Iterator[Row]:
    """No peer casts shadows."""
    for radius in (80, 300):
        draw, game = with_a_torch(screen, radius)
        (timing,) = race(game, {OURS: draw}).values()
        yield Row(f"The demo with a moving torch of radius {radius}", "", timing.mean, "ms")


def rows(scenes: Path) -> Iterator[Row]:
    pygame.display.set_mode(FULL_HD)
    for case in cases(scenes):
        yield from rows_of(case)
    screen = pygame.display.set_mode(FULL_HD)
    yield cost_of_sprites(scenes / "static.tmx", screen)
    yield from cost_of_size(scenes, screen)
    yield from cost_of_a_torch(screen)
    yield from far_out(scenes / "huge.tmx", screen)
