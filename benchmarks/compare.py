"""Time this checkout against another, such as a release. The exit status is 1 if a job is slower.

Each checkout runs in a process of its own, and the two take short turns at the same steps, so that
a busy machine slows both alike. Where a process's memory happens to lie is worth a few per cent,
so there are several rounds, each with new processes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean, median
from typing import Any

ROOT = Path(__file__).parents[1]
JOB_S, TURN_S, FEWEST_TURNS = 0.5, 0.02, 4
NOISE = 1.02  # A checkout against itself stays under this.


class Worker:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self.jobs: list[str] = json.loads(process.stdout.readline())

    def ask(self, request: object) -> Any:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def mean_s(self, first: int, count: int) -> float:
        """The first fifth of a turn is left out: the other process has had the caches."""
        return fmean(self.ask([first, first + count])[count // 5 :])


@contextmanager
def worker(checkout: Path, scenes: Path, env: dict[str, str]) -> Iterator[Worker]:
    command = [sys.executable, "-m", "benchmarks.compare_jobs", scenes]
    env = env | {"PYTHONPATH": str(checkout.resolve() / "src")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, env=env, text=True, **pipes) as process:
        yield Worker(process)


def race(job: str, pair: list[Worker]) -> tuple[float, float]:
    """The other checkout's seconds for a step, and how many times as long ours takes."""
    for each in pair:
        each.ask(job)
        step_s = min(each.ask([0, 3]))
    count = max(1, round(TURN_S / step_s))
    turns = []
    for turn in range(max(FEWEST_TURNS, round(JOB_S / count / step_s))):
        order = pair[:: 1 if turn % 2 else -1]
        times = {each: each.mean_s(3 + turn * count, count) for each in order}
        turns.append([times[each] for each in pair])
    return median(other for _, other in turns), median(ours / other for ours, other in turns)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout whose kernel is built")
    parser.add_argument("jobs", nargs="*", help="how the names of the jobs begin; default: all")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scenes", type=Path, help="a folder that scenes.py has already written")
    args = parser.parse_args()
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        if args.scenes is None:
            subprocess.run([sys.executable, "-m", "benchmarks.scenes", folder], check=True)
        env = os.environ | {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        env |= {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(args.rounds):
            with ExitStack() as stack:
                pair = [
                    stack.enter_context(worker(checkout, args.scenes or Path(folder), env))
                    for checkout in (ROOT, args.other)
                ]
                for job in pair[0].jobs:
                    if job.startswith(tuple(args.jobs or [""])):
                        results[job].append(race(job, pair))
    print("| Job | The other, in ms | Times as long | Over the rounds |\n|---|---|---|---|")
    slower = False
    for job, rounds in results.items():
        seconds, ratios = zip(*rounds, strict=True)
        slower |= (ratio := median(ratios)) > NOISE
        figures = f"{median(seconds) * 1000:.4g} | {ratio:.2f}{' SLOWER' * (ratio > NOISE)}"
        print(f"| {job} | {figures} | {min(ratios):.2f} to {max(ratios):.2f} |")
    return int(slower)


if __name__ == "__main__":
    sys.exit(main())
