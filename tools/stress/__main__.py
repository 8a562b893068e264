"""Run the stress set, a capped process per case: `python -m tools.stress [PART_OF_NAME...]`."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tools.stress import attempt
from tools.stress.cases import write_cases

MEMORY_KIB = 2 << 20
SECONDS = 2  # Of processor time, so that a busy machine does not fail a case.
_CAPPED = ("sh", "-c", f'ulimit -v {MEMORY_KIB} && ulimit -t {SECONDS} && exec "$@"', "sh")


@functools.cache
def outcome(call: str, path: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*_CAPPED, sys.executable, "-P", attempt.__file__, call, path],
        capture_output=True,
        text=True,
        timeout=15 * SECONDS,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        check=False,
    )


def fault(folder: Path, case: dict[str, Any]) -> str | None:
    """Say what is wrong with one case, or return None."""
    try:
        result = outcome(case["call"], folder / case["map"])
    except subprocess.TimeoutExpired:
        return "no answer"
    said = result.stdout.replace(str(folder), "").strip()
    if result.returncode not in (0, attempt.REFUSED):
        return f"exit {result.returncode}: {result.stderr.strip()[-160:]!r}"
    if case["expect"] == "load":
        if result.returncode == attempt.REFUSED:
            return f"refused: {said}"
        wanted = outcome(case["call"], folder / case["same_as"])
        return None if result.stdout == wanted.stdout else "misread"
    if result.returncode == 0:
        return "accepted"
    named = any(word in said.lower() for word in case["mentions"])
    return None if named else f"the message does not name the cause: {said}"


def main(names: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_cases(folder := Path(name))
        cases = [case for file in folder.glob("*.json") for case in json.loads(file.read_bytes())]
        cases = [case for case in cases if any(part in case["name"] for part in names or [""])]
        found = zip(cases, pool.map(functools.partial(fault, folder), cases), strict=True)
        faults = [f"{case['name']}: {text}" for case, text in found if text]
    print(*faults, f"stress: {len(cases) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
