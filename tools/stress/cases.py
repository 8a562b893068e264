"""Write the stress set: `python cases.py OUTDIR` makes a folder per case and two lists of them.

`cases.json` lists those that `load` and `render` try, and `calls.json` those that need another
call. A "refuse" case must end, quickly and in little memory, in an error whose lower-cased text
holds one of `mentions`. Folders are numbered so that a path in a message cannot supply the word.
A "load" case must give the same result as `same_as`.
"""

import json
import sys
from pathlib import Path


def write_cases(out: Path) -> None:
    from tools.samples import write_samples
    from tools.stress import binary, editors, text, worlds

    write_samples(samples := out / "samples")
    for name, files in editors.references().items():
        editors.write(out / name, files)
    cases = [*editors.broken(), *editors.oversize(), *editors.ordinary(), *worlds.cases()]
    cases += [*text.cases(samples), *binary.cases(samples)]
    lists: dict[str, list[object]] = {"cases.json": [], "calls.json": []}
    for number, case in enumerate(cases, 1):
        editors.write(out / (folder := f"{number:03}"), case.files)
        words = [word.replace("_", " ") for word in dict.fromkeys(case.mentions.split())]
        entry = {"name": case.name, "map": f"{folder}/{next(iter(case.files))}", "call": case.call}
        entry |= {"mentions": words, "expect": "refuse" if words else "load"}
        entry["same_as"] = case.same_as
        lists["cases.json" if case.call == "load" else "calls.json"].append(entry)
    for name, entries in lists.items():
        (out / name).write_text(json.dumps(entries, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python cases.py OUTDIR")
    sys.path[0] = str(Path(__file__).parents[2])
    write_cases(Path(sys.argv[1]))
