"""Run the stress set, a capped process per case: `python -m tools.stress [PART_OF_NAME...]`."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from tools.stress.attempt import attempt
from tools.stress.cases import write_cases


def fault(folder: Path, case: dict[str, Any]) -> str | None:
    """Say what is wrong with one case, or return None."""
    result = attempt(case["call"], folder / case["map"])
    said = result.text.replace(str(folder), "").strip()
    if result.verdict == "failed":
        return said
    if case["expect"] == "load":
        if result.verdict == "refused":
            return f"refused: {said}"
        return None if result == attempt(case["call"], folder / case["same_as"]) else "misread"
    if result.verdict == "accepted":
        return "accepted"
    named = any(word in said.lower() for word in case["mentions"])
    return None if named else f"the message does not name the cause: {said}"


def main(names: list[str]) -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its threads would count against the cap.
    with tempfile.TemporaryDirectory() as name:
        write_cases(folder := Path(name))
        cases = [case for file in folder.glob("*.json") for case in json.loads(file.read_bytes())]
        cases = [case for case in cases if any(part in case["name"] for part in names or [""])]
        faults = [f"{case['name']}: {text}" for case in cases if (text := fault(folder, case))]
    print(*faults, f"stress: {len(cases) - len(faults)} passed, {len(faults)} failed", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
