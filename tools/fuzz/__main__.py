"""Fuzz the readers: `python -m tools.fuzz [TARGET...] [--seconds N] [--first N]`.

Input N of a target is the same in every run: `--first N --count 1` tries it again.
"""

import argparse
import faulthandler
import itertools
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path
from random import Random

from tools.fuzz.trials import Trials, is_accepted

MEMORY_BYTES = 2 << 30
SECONDS_EACH = 2  # Of processor time.


class TooSlow(BaseException):
    pass


def too_slow(*_: object) -> None:
    raise TooSlow(f"more than {SECONDS_EACH} seconds")


def fuzz(trials: Trials, target: str, numbers: range, seconds: float, finds: Path) -> int:
    """Print each distinct fault, keep its input, and return how many there were."""
    end, tried, accepted, seen = time.process_time() + seconds, 0, 0, set()
    for number in itertools.takewhile(lambda _: time.process_time() < end, numbers):
        tried += 1
        with trials.damaged(target, Random(f"{target} {number}")) as (seed, file):
            try:
                signal.setitimer(signal.ITIMER_PROF, SECONDS_EACH)
                accepted += is_accepted(seed)
            except (Exception, TooSlow) as error:
                signal.setitimer(signal.ITIMER_PROF, 0)
                frames = traceback.extract_tb(error.__traceback__)
                ours = [each for each in frames if "/tilewright/" in each.filename] or frames
                if (key := (type(error), ours[-1].filename, ours[-1].lineno)) not in seen:
                    seen.add(key)
                    finds.mkdir(parents=True, exist_ok=True)
                    kept = shutil.copy(file, finds / f"{target}-{number}-{file.name}")
                    print(f"{kept}: {type(error).__name__}: {ascii(str(error))[:200]}")
                    print(*traceback.format_list(ours[-3:]), sep="", end="")
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{target}: {tried:,} tried, {accepted:,} accepted, {len(seen)} faults", flush=True)
    return len(seen)


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=float, default=60, help="shared among the targets")
    parser.add_argument("--first", type=int, default=0, help="the number of the first input")
    parser.add_argument("--count", type=int, default=10**9, help="the most inputs for a target")
    parser.add_argument("--finds", type=Path, default=Path("build/fuzz"), help="for faulty inputs")
    options = parser.parse_args()
    faulthandler.enable()
    signal.signal(signal.SIGPROF, too_slow)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder))
        if set(options.targets) - set(trials.targets):
            parser.error(f"the targets are {', '.join(trials.targets)}")
        targets = options.targets or trials.targets
        numbers = range(options.first, options.first + options.count)
        seconds = options.seconds / len(targets)
        return int(sum(fuzz(trials, each, numbers, seconds, options.finds) for each in targets) > 0)


if __name__ == "__main__":
    sys.exit(main())
