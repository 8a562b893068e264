"""5,000 patrolling, animated actors: against pygame's sprite groups, arcade and a copy."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw
from benchmarks import horde_peers as peers
from benchmarks.drawing import BLUR
from benchmarks.games import COPY, FULL_HD, OURS
from benchmarks.gpu_peers import Screen
from benchmarks.horde_peers import Horde, Patrol
from benchmarks.measure import FASTER, THE_TIME, Row, best_ms, time_steps

COUNT, MOST_COPIES = 5000, 12
GROUPS, ARCADE = "pygame groups", "arcade, before it draws"
CHECKED_FRAMES = 30
STRAY, SHADE = 4, 12  # By which contenders may differ: pixels, and levels in a square's mean.


def check_agreement(hordes: Mapping[str, tuple[Horde, Callable[[], np.ndarray]]]) -> None:
    """After some frames all have their actors in the same places, and show much the same."""
    found = {}
    for name, (horde, pixels) in hordes.items():
        for _ in range(CHECKED_FRAMES):
            horde.update()
        horde.draw()
        squares = pixels().reshape(FULL_HD[1] // BLUR, BLUR, -1, BLUR, 3).mean(axis=(1, 3))
        found[name] = np.array(horde.centers()), squares
    for name, own in found.items():
        stray, shade = (np.abs(a - b).max() for a, b in zip(own, found[OURS], strict=True))
        if stray > STRAY or shade > SHADE:
            raise SystemExit(f"{name} is out by {stray:.0f} pixels and {shade:.0f} levels")


def medians(contenders: Mapping[str, Callable[[int], object]], steps: int) -> dict[str, float]:
    return {name: each.median for name, each in time_steps(contenders, steps, steps // 5).items()}


def race(static: Path, patrols: list[Patrol], screen: pygame.Surface) -> Iterator[Row]:
    tw.View(peers.walled(static)).draw(ground := screen.copy())
    window = Screen(FULL_HD)

    def on_gpu(view: tw.View) -> None:
        window.gpu.draw(view)
        window.gpu.context.finish()

    def on_screen() -> np.ndarray:
        return pygame.surfarray.array3d(screen).swapaxes(0, 1)

    scenes = [peers.populated(peers.walled(static), patrols) for _ in range(2)]
    ours = peers.with_tilewright(scenes[0], lambda view: view.draw(screen))
    ours_gpu = peers.with_tilewright(scenes[1], on_gpu)
    groups, arcade = peers.with_groups(ground, patrols, screen), peers.with_arcade(ground, patrols)
    hordes = {OURS: (ours, on_screen), GROUPS: (groups, on_screen)}
    check_agreement(hordes | {"GPU": (ours_gpu, window.pixels), "arcade": (arcade, window.pixels)})

    contenders = {OURS: ours.play, GROUPS: groups.play, ARCADE: lambda number: arcade.update()}
    ms = medians(contenders | {COPY: lambda number: screen.blit(ground)}, 300)
    name, copy = f"{COUNT:,} actors", ms.pop(COPY)
    detail, bars = f"{ms[OURS]:.2f} ms against {copy:.3f} ms", (f"{COUNT:,} patrolling actors", ms)
    yield Row(f"{name}, {COPY}", detail, ms[OURS] / copy, THE_TIME, most=MOST_COPIES, bars=bars)
    for peer in (GROUPS, ARCADE):
        yield Row(f"{name}, {peer}", f"against {ms[peer]:.2f} ms", ms[peer] / ms[OURS], FASTER, 1)
    own, theirs = medians({OURS: ours_gpu.play, "arcade": arcade.play}, 40).values()
    detail = f"{own:.1f} ms against {theirs:.1f} ms on {window.driver}"
    yield Row(f"GPU, {name}, arcade", detail, theirs / own, FASTER)
    window.window.close()


def cost_of_others(static: Path, patrols: list[Patrol], screen: pygame.Surface) -> Iterator[Row]:
    """What a horde adds to work that has nothing to do with it."""
    crowded, quiet = (
        peers.populated(peers.walled(static), each) for each in (patrols, patrols[:1])
    )
    views = {name: tw.View(scene) for name, scene in (("crowded", crowded), ("quiet", quiet))}
    for view in views.values():
        view.topleft = FULL_HD[0] + 64, FULL_HD[1] + 64
    draws = {name: lambda number, view=view: view.draw(screen) for name, view in views.items()}
    more, less = medians(draws, 500).values()
    detail = f"{more:.3f} ms against {less:.3f} ms"
    yield Row(
        f"Drawing with {COUNT:,} actors out of sight, with one",
        detail,
        more / less,
        THE_TIME,
        most=1.5,
    )

    def shoot(scene: tw.Scene) -> None:
        for _ in range(200):
            (bullet := scene.spawn(image, patrols[0].start)).patrol([patrols[0].end], 400, "once")
            bullet.remove()

    image = pygame.Surface((4, 4))
    more, less = (best_ms(lambda scene=scene: shoot(scene)) * 5 for scene in (crowded, quiet))
    detail = f"{more:.0f} µs against {less:.0f} µs"
    yield Row(
        f"A bullet made and removed among {COUNT:,} actors, among none",
        detail,
        more / less,
        THE_TIME,
        most=1.5,
    )


def rows(scenes: Path) -> Iterator[Row]:
    screen, static = pygame.display.set_mode(FULL_HD), scenes / "static.tmx"
    patrols = peers.patrols_in(peers.walled(static), FULL_HD, COUNT)
    yield from race(static, patrols, screen)
    yield from cost_of_others(static, patrols, screen)
