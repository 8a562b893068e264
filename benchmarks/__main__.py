"""Print the table. The exit status is 1 if a figure misses its target."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

GROUPS = ["drawing", "loading", "ldtk", "moving", "terrain", "consoles"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; default: all")
    parser.add_argument("--scenes", type=Path, help="a folder that scenes.py has already written")
    args = parser.parse_args()
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        if args.scenes is None:
            subprocess.run([sys.executable, "-m", "benchmarks.scenes", folder], check=True)
        print("| Case, against | Result | Target | Times |\n|---|---|---|---|")
        for group in args.groups or GROUPS:
            for row in importlib.import_module(f"benchmarks.{group}").rows(
                args.scenes or Path(folder)
            ):
                missed += not row.holds
                target = row.target if row.holds else f"{row.target} MISSED"
                print(
                    f"| {row.name} | {row.figure:.2f} {row.unit} | {target} | {row.detail} |",
                    flush=True,
                )
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
