"""Build the sdist and every system's wheel, on any one machine: ``python -m tools.wheels``."""

import os
import subprocess
import sys
from pathlib import Path

from hatch_build import TARGETS

ROOT = Path(__file__).parent.parent


def main() -> None:
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", ROOT / "dist", ROOT]
    subprocess.run([*build, "--sdist"], check=True)
    for name in TARGETS:
        subprocess.run(
            [*build, "--wheel"], check=True, env=os.environ | {"TILEWRIGHT_TARGET": name}
        )


if __name__ == "__main__":
    main()
