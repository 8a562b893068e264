"""Build the sdist and every system's wheel, on any one machine: ``python -m tools.wheels``.

With names, such as `wasm` for the wheel that Pyodide installs, it builds only those wheels.
"""

import os
import subprocess
import sys
from pathlib import Path

from hatch_build import TARGETS

ROOT = Path(__file__).parent.parent


def main() -> None:
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", ROOT / "dist", ROOT]
    if unknown := set(sys.argv[1:]) - set(TARGETS):
        raise SystemExit(f"there is no {min(unknown)} wheel, only {', '.join(TARGETS)}")
    if not sys.argv[1:]:
        subprocess.run([*build, "--sdist"], check=True)
    for name in sys.argv[1:] or TARGETS:
        subprocess.run(
            [*build, "--wheel"], check=True, env=os.environ | {"TILEWRIGHT_TARGET": name}
        )


if __name__ == "__main__":
    main()
