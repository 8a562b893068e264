"""Print the table and draw the README's chart. The exit status is 1 if a target is missed."""

import argparse
import importlib
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.chart import chart
from benchmarks.measure import Row, stolen_s
from tilewright.kernel.library import ffi, lib

GROUPS = ["games", "crowds", "enemies", "drawing", "threads", "gpu", "gpu_calls"]
GROUPS += ["loading", "ldtk", "moving", "rooms", "endless", "autotiling", "fog", "sight"]
GROUPS += ["saves", "terrain", "consoles", "browser"]
CHARTED = {"games", "crowds"}
CHART = Path(__file__).parents[1] / "docs/images/speed.svg"


def machine() -> str:
    instructions = ffi.string(lib.tw_instruction_set()).decode().upper()
    return (
        f"{os.cpu_count()} {platform.machine()} cores ({instructions}), "
        f"{platform.system()}, Python {platform.python_version()}."
    )


def run(group: str, scenes: Path) -> list[Row]:
    rows = []
    print(f"\n## {group}\n\n| Case, against | Result | Target | Times |\n|---|---|---|---|")
    start, stolen = time.monotonic(), stolen_s()
    for row in importlib.import_module(f"benchmarks.{group}").rows(scenes):
        target = row.target if row.holds else f"{row.target} MISSED"
        print(f"| {row.name} | {row.figure:.2f} {row.unit} | {target} | {row.detail} |", flush=True)
        rows.append(row)
    share = (stolen_s() - stolen) / (time.monotonic() - start)
    if share:
        print(f"\nMeanwhile the host of this virtual machine took {share:.1%} of a core.")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; default: all")
    parser.add_argument("--scenes", type=Path, help="a folder that scenes.py has already written")
    parser.add_argument(
        "--chart", type=Path, default=CHART, help="drawn if `games` and `crowds` run"
    )
    args = parser.parse_args()
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        if args.scenes is None:
            subprocess.run([sys.executable, "-m", "benchmarks.scenes", folder], check=True)
        scenes = args.scenes or Path(folder)
        rows = [row for group in args.groups or GROUPS for row in run(group, scenes)]
    if CHARTED.issubset(args.groups or GROUPS):
        bars = [row.bars for row in rows if row.bars]
        args.chart.write_text(chart(bars, machine()), encoding="utf-8", newline="\n")
        print(f"\nThe chart is in {args.chart}")
    return int(not all(row.holds for row in rows))


if __name__ == "__main__":
    sys.exit(main())
