"""What git ignores. git itself is asked, since its rules come from many files and settings."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tilewright.errors import MapError, Place

_LIST = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def ignored_in(folder: Path, wanted: Path | None = None) -> set[Path]:
    """The ignored files and folders at any depth, also where no repository has been made yet.

    Rules that ignore the file `wanted` itself are about where the game is kept, as in a scratch
    folder, and not about its parts. Then the nearer rules alone count.
    """
    top = _repository_of(folder)
    above = [each for each in reversed(folder.parents) if top is None or each.is_relative_to(top)]
    outer = [path for each in above if (path := each / ".gitignore").is_file()]
    if shutil.which("git") is None:
        if top or outer or any(folder.rglob(".gitignore")):
            cause = "git is not on the path, so the files that it ignores cannot be left out"
            remedy = "Install git. Or give --no-git, and name what is private with --exclude."
            raise MapError(Place(folder), cause, remedy)
        return set()

    def spares_wanted(found: set[Path]) -> bool:
        return wanted is None or found.isdisjoint([wanted, *wanted.parents])

    if top is not None and not is_ignored(wanted or folder):
        return _listed(folder)
    with tempfile.TemporaryDirectory() as empty:
        _git(Path(empty), "init", "--bare", "--quiet")
        options = f"--git-dir={empty}", "--work-tree=."
        while True:
            rules = [f"--exclude-from={each}" for each in outer]
            if spares_wanted(found := _listed(folder, options, rules)) or not outer:
                return found - {folder, wanted}
            del outer[0]


def is_ignored(path: Path) -> bool:
    """Whether the repository that holds a file ignores it."""
    if _repository_of(path.parent) is None or shutil.which("git") is None:
        return False
    return bool(_git(path.parent, "check-ignore", "--", f"./{path.name}", passing=1))


def name_at_origin(path: Path) -> str | None:
    """As `owner/repository/path`, which is the same in every clone, by SSH or HTTPS."""
    top = _repository_of(path.parent)
    if top is None or shutil.which("git") is None:
        return None
    url = os.fsdecode(_git(top, "config", "--get", "remote.origin.url", passing=1)).strip()
    names = re.split(r"[/:\\]", url.lower().rstrip("/").removesuffix(".git"))[-2:]
    return "/".join([*names, *path.relative_to(top).parts]) if url else None


def _repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _listed(
    folder: Path, options: tuple[str, ...] = (), rules: list[str] | None = None
) -> set[Path]:
    names = _git(folder, *options, *_LIST, *(rules or ())).split(b"\0")
    return {folder / os.fsdecode(name) for name in names if name}


def _git(folder: Path, *arguments: str, passing: int = 0) -> bytes:
    # Inside a hook, these would name another repository.
    own = "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"
    environment = {name: value for name, value in os.environ.items() if name not in own}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if result.returncode not in (0, passing):
        said = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        remedy = "Mend that. Or give --no-git, and name what is private with --exclude."
        raise MapError(Place(folder), f"git cannot say what it ignores: {said}", remedy)
    return result.stdout
