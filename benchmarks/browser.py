"""Sites made by `tilewright web`, in headless Chromium: frame times, download and first frame.

The runtime is the folder in TILEWRIGHT_TEST_RUNTIME, or else the one that `web` downloads.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pygame
from playwright.sync_api import Browser, sync_playwright

import tilewright as tw
from benchmarks import browser_frames
from benchmarks.browser_frames import MAPS, SIZE, Flight
from benchmarks.measure import THE_TIME, Row
from tests.wasm.runtime import update_kernel
from tests.web.browsing import FLAGS, Tab, serving

TURNS, FRAMES = 60, 15
WARM_UP_TURNS = 20  # While Chromium optimises the code that it finds to be hot.
LOADS = 3


def publish(game: Path, site: Path) -> None:
    runtime = os.environ.get("TILEWRIGHT_TEST_RUNTIME")
    command = [sys.executable, "-m", "tilewright", "web", game, "-o", site, "--no-git", "--id=a"]
    options = ["--runtime", runtime] if runtime else []
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)


def frame_row(name: str, tab: Tab, native: Flight) -> Row:
    """They take turns, so that load hits them alike."""
    pairs = []
    for first in range(0, (WARM_UP_TURNS + TURNS) * FRAMES, FRAMES):
        in_browser = tab.python(f"flights[{name!r}].mean_ms({first}, {FRAMES})")
        pairs.append((in_browser, native.mean_ms(first, FRAMES)))
    if tab.python(f"flights[{name!r}].checksum()") != native.checksum():
        raise SystemExit(f"{name} differs in Chromium, so timing it means nothing")
    ours, theirs = map(median, zip(*pairs[WARM_UP_TURNS:], strict=True))
    detail, most = f"{ours:.2f} ms against {theirs:.2f} ms", 2 if name == "rpg8" else None
    return Row(
        f"Chromium, {name}, native on one thread", detail, ours / theirs, THE_TIME, most=most
    )


def frame_rows(browser: Browser, scenes: Path, folder: Path) -> Iterator[Row]:
    (game := folder / "frames").mkdir()
    for path in (
        browser_frames.__file__,
        scenes / "tiles.png",
        *(scenes / f"{n}.tmx" for n in MAPS),
    ):
        shutil.copy(path, game)
    publish(game / "browser_frames.py", site := folder / "frames-site")
    screen = pygame.display.set_mode(SIZE)
    tw.set_threads(1)
    with serving(site) as url, browser.new_context() as context:
        (tab := Tab(context.new_page(), folder)).open(url)
        for name in MAPS:
            yield frame_row(name, tab, Flight(scenes / f"{name}.tmx", screen))
    tw.set_threads()


def starter_rows(browser: Browser, folder: Path) -> Iterator[Row]:
    """The server compresses nothing, so what is counted is what any host would send at most."""
    publish(Path(tw.__file__).with_name("starter") / "game.py", site := folder / "starter-site")
    loads = []
    with serving(site) as url:
        for _ in range(LOADS):
            with browser.new_context() as context:  # Each has an empty cache.
                (tab := Tab(context.new_page(), folder)).open(url)
                loads.append(tab.js('performance.getEntriesByName("first frame")[0].startTime'))
                sent = tab.js("performance.getEntries().map((each) => each.encodedBodySize ?? 0)")
    yield Row("The starter's download", "", sum(sent) / 1e6, "MB", most=14)
    detail = ", ".join(f"{ms / 1000:.2f} s" for ms in loads)
    yield Row("The starter's first frame, from loopback", detail, median(loads) / 1000, "s")


def rows(scenes: Path) -> Iterator[Row]:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        print("| Skipped: this needs Chromium on the path | | | |")
        return
    update_kernel()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        yield from frame_rows(browser, scenes, Path(folder))
        yield from starter_rows(browser, Path(folder))
