"""One damaged input at a time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import tilewright as tw
from tools.fuzz.mutations import Mutator, behaviour
from tools.fuzz.targets import Seed, prepare


class Trials:
    def __init__(self, folder: Path) -> None:
        self.targets, self._mutator = prepare(folder), Mutator()
        seeds = (seed for seeds in self.targets.values() for seed in seeds)
        for file in sorted({file for seed in seeds for file in seed.files}):
            self._mutator.learn(file.read_bytes(), file.suffix)

    @contextmanager
    def damaged(self, target: str, random: Random) -> Iterator[tuple[Seed, Path]]:
        """One of a target's seeds, and the file of it that is damaged until the block ends."""
        seed = random.choice(self.targets[target])
        sound = (file := random.choice(seed.files)).read_bytes()
        if target == "behaviours":
            file.write_text(behaviour(random), "utf-8", "replace")
        else:
            file.write_bytes(self._mutator.mutate(sound, file.suffix, random))
        try:
            yield seed, file
        finally:
            file.write_bytes(sound)


def is_accepted(seed: Seed) -> bool:
    """Anything but `MapError` escapes, warnings included."""
    try:
        with warnings.catch_warnings(action="error"):
            seed.use()
    except tw.MapError as error:
        str(error).encode()  # As printing it would.
        return False
    return True
