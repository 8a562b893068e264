"""The frames that `browser.py` times. It runs this both by itself and as a game in Chromium."""

import math
import time
import zlib
from pathlib import Path

import pygame

import tilewright as tw

SIZE, MAPS = (1920, 1080), ("rpg8", "static")


class Flight:
    """A view that circles over a map, as in the other benchmarks."""

    def __init__(self, path: Path, screen: pygame.Surface) -> None:
        self.view, self.screen = tw.View(tw.load(path)), screen

    def mean_ms(self, first: int, count: int) -> float:
        """Browsers round the clock to 0.1 ms, so frames are timed several at once."""
        start = time.perf_counter()
        for number in range(first, first + count):
            angle = number / 120
            self.view.topleft = 600 + int(480 * math.cos(angle)), 900 + int(480 * math.sin(angle))
            self.view.draw(self.screen, (), number * 1000 / 60 + 1)
        return (time.perf_counter() - start) * 1000 / count

    def checksum(self) -> int:
        return zlib.crc32(pygame.image.tobytes(self.screen, "RGB"))


if __name__ == "__main__":
    screen = pygame.display.set_mode(SIZE)
    flights = {name: Flight(Path(f"{name}.tmx"), screen) for name in MAPS}
    pygame.display.flip()
    while True:  # The benchmark calls in from outside.
        pygame.time.wait(60_000)
