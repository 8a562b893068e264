"""The jobs that `compare` times. They use only what every release since 0.1.0 has.

Run as a module, this is a worker. It reads a job's name or a range of steps from each line of its
input, and answers with the seconds that those took.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import PIL.Image
import pygame

import tilewright as tw
from benchmarks import consoles, games, ldtk, loading, moving, terrain
from benchmarks.drawing import along_path
from benchmarks.game import Game
from benchmarks.peers import with_tilewright
from tests.consoles import art
from tilewright.kernel.threads import set_threads

if TYPE_CHECKING:
    from benchmarks.gpu_peers import Screen


class Job(NamedTuple):
    step: Callable[[int], object]
    before: Callable[[int], object] = lambda number: None
    """Not timed."""


Jobs = Iterator[tuple[str, Callable[[], Job]]]


def whole(action: Callable[[], object]) -> Job:
    """A job that is the same at every step, and makes much garbage."""
    return Job(lambda _: action(), lambda _: gc.collect())


def frames(case: games.Case, threads: int | None = None) -> Job:
    set_threads(threads)
    draw = with_tilewright(case.path, pygame.display.set_mode(case.size), case.game)
    return Job(along_path(draw, case.game.camera), case.game.advance)


def torch_frames(radius: int) -> Job:
    draw, game = games.with_a_torch(pygame.display.set_mode(games.FULL_HD), radius)
    return Job(along_path(draw, game.camera))


def old_cases(scenes: Path) -> list[games.Case]:
    """0.1.0 could not draw sprites between world pixels."""
    pygame.display.set_mode(games.FULL_HD)
    return [case for case in games.cases(scenes) if case.game.zoom == 1 or not case.game.sprites]


def drawing_jobs(scenes: Path) -> Jobs:
    for case in (cases := old_cases(scenes)):
        yield f"draw {case.name}", partial(frames, case)
    for case in cases[:3]:
        yield f"draw {case.name}, one thread", partial(frames, case, 1)
    for zoom in 1, 8, 16, 22, 32:
        case = games.Case("", scenes / "huge.tmx", Game(zoom=1 / zoom))
        yield f"draw 4096x4096, zoom 1/{zoom}", partial(frames, case)
    for radius in 80, 300:
        yield f"draw a torch of radius {radius}", partial(torch_frames, radius)


@cache
def gpu_screen(size: tuple[int, int]) -> "Screen":
    from benchmarks.gpu_peers import Screen  # Only now, since it needs OpenGL.

    return Screen(size)


def gpu_frames(case: games.Case) -> Job:
    from benchmarks.gpu import fair_to_arcade
    from benchmarks.gpu_peers import with_tilewright_gpu

    case = fair_to_arcade(case)
    draw = with_tilewright_gpu(case.path, gpu_screen(case.size), case.game)
    return Job(along_path(draw, case.game.camera), case.game.advance)


def gpu_jobs(scenes: Path) -> Jobs:
    """With `GALLIUM_NOOP=1`, Mesa draws nothing, which leaves the CPU's share."""
    prefix = "gpu_calls" if os.environ.get("GALLIUM_NOOP") else "gpu"
    for case in sorted(old_cases(scenes), key=lambda case: case.size != games.FULL_HD):
        yield f"{prefix} {case.name}", partial(gpu_frames, case)


def loading_jobs(scenes: Path) -> Jobs:
    first_frame = loading.WINDOW + loading.FIRST_FRAME
    command = [sys.executable, "-c", first_frame, scenes / "static.tmx"]
    yield "load in a new process, and draw", partial(whole, partial(subprocess.check_call, command))
    for name in "big", "big_csv":
        yield f"load {name}", partial(whole, partial(tw.load, scenes / f"{name}.tmx"))
    for path in ldtk.projects(Path(scratch().name)):
        yield f"load {path.name}", partial(whole, partial(ldtk.load, path))


def moving_jobs(scenes: Path) -> Jobs:
    def paths(name: str) -> Job:
        _, tilemap, cases = moving.path_cases()
        return whole(partial(moving.path_lengths, tilemap, cases[name]))

    for name in "paths", "unreachable goal":
        yield f"move: {name}", partial(paths, name)
    yield "move 1,000 bodies", lambda: Job(moving.crowd_steps()["ours"])
    yield "move 1,000 actors one by one", lambda: Job(moving.actor_steps()["ours"])
    for size in 256, 4096:
        yield f"move: update at {size}", lambda size=size: Job(moving.busy_scene(size))


def terrain_jobs(scenes: Path) -> Jobs:
    for name, step in terrain.steps().items():
        yield f"terrain: {name}", partial(Job, step)


def console_jobs(scenes: Path) -> Jobs:
    folder = Path(scratch().name)
    PIL.Image.fromarray(art.planted(0, pool=400)).save(planted := folder / "planted.png")
    for path in [planted, *filter(Path.exists, [consoles.PACKING])]:
        yield (
            f"export {path.name}",
            partial(whole, consoles.export_command(path, folder / path.stem)),
        )
    yield "export 128x128 blocks", lambda: whole(consoles.export_of_blocks())


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def serve(scenes: Path) -> None:
    groups = drawing_jobs, gpu_jobs, loading_jobs, moving_jobs, terrain_jobs, console_jobs
    makers = {name: make for group in groups for name, make in group(scenes)}
    print(json.dumps(list(makers)), flush=True)
    for request in map(json.loads, sys.stdin):
        seconds = []
        if isinstance(request, str):
            set_threads()
            job = makers[request]()
        else:
            for number in range(*request):
                job.before(number)
                start = time.perf_counter()
                job.step(number)
                seconds.append(time.perf_counter() - start)
        print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
