"""One case, in a process of its own that is capped in memory and time."""

import functools
import hashlib
import multiprocessing
import resource
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Literal, NamedTuple

import tilewright as tw
from tilewright import load, load_world, render

MEMORY_BYTES = 2 << 30
SECONDS = 2  # Of processor time, imports included, so that a busy machine does not fail a case.
_START_UP_SECONDS = time.process_time()


class Outcome(NamedTuple):
    verdict: Literal["accepted", "refused", "failed"]
    text: str  # A digest of the result, the error's message, or how the process ended.


def picture(source: tw.TileMap | tw.World) -> bytes:
    pixels = render(source)
    return str(pixels.shape).encode() + pixels.tobytes()


def restored(path: Path) -> bytes:
    scene = tw.Scene(load_world(path.with_name("text.toml")))
    scene.restore(path)
    scene.update(16)
    return picture(scene.world) + str([scene.flags, *(a.rect for a in scene.actors)]).encode()


CALLS = {
    "load": lambda path: picture(load(path)),
    "world": lambda path: picture(load_world(path)),
    "rules": lambda path: picture(load(path, rules=path.with_name("rules.toml"))),
    "save": restored,
    "sentinel": lambda path: tw.terrain.Landscape.load(path).to_bytes(),
}


def _run(call: str, path: Path, answers: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.setitimer(signal.ITIMER_PROF, SECONDS - _START_UP_SECONDS)
    try:
        answers.send(Outcome("accepted", hashlib.sha256(CALLS[call](path)).hexdigest()))
    except tw.MapError as error:
        answers.send(Outcome("refused", str(error).encode().decode()))  # As printing it would.


@functools.cache
def attempt(call: str, path: Path) -> Outcome:
    """Each process is forked from one that has imported tilewright and done nothing else."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    answers, child_end = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(call, path, child_end))
    with answers:
        with child_end:
            child.start()
        outcome = Outcome("failed", "no answer")
        if answers.poll(15 * SECONDS):
            with suppress(EOFError):
                outcome = answers.recv()
            child.join(15 * SECONDS)
    if child.exitcode is None:
        child.kill()
        return Outcome("failed", "no answer")
    return Outcome("failed", f"exit {child.exitcode}") if child.exitcode else outcome
