"""Which of a game's files are published, and why each of the others is not."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.formats.guard import same_file
from tilewright.web import git
from tilewright.web.game_id import ID_FILE
from tilewright.web.output import is_site
from tilewright.web.private import SAVE_FOLDERS, holds_secret, why_private

_OUTPUT, _IGNORED = "a site made by this command", "ignored by git"


@dataclass(frozen=True)
class Filters:
    """The user's say. Patterns are matched with names, and with paths from the game's folder."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    use_git: bool = True


@dataclass
class Selection:
    """The files of one folder, and any outside it that they need. All paths are absolute."""

    folder: Path
    output: Path | None = None
    filters: Filters = field(default_factory=Filters)
    files: set[Path] = field(default_factory=set, init=False)
    folders: set[Path] = field(default_factory=set, init=False)
    """A game may write into a folder that it ships empty."""
    left_out: dict[Path, str] = field(default_factory=dict, init=False)
    _ignored: dict[Path, set[Path]] = field(default_factory=dict, init=False)
    """By real paths: for the folder, and for each repository within it."""

    def add_folder(self, script: Path) -> None:
        """Everything in the folder that is fit to publish."""
        if holds_secret(script) and not self._matches(script, self.filters.include):
            cause = "this holds a key or a token, which every player could read"
            remedy = f"Take it out. Or to publish it, add: --include {self.name_of(script)}"
            raise MapError(Place(script), cause, remedy)
        if self.filters.use_git:
            wanted = _real(script.parent) / script.name
            self._ignored[self._home] = git.ignored_in(self._home, wanted)
        self.files.add(script)
        self._walk(self.folder, None, (self._home,))

    def add_needed(self, paths: Iterable[Path], named: Path) -> list[Path]:
        """Files that a map needs, wherever they are. Returns those that must stay private.

        Whatever hides the file that the user `named` is no reason to leave out these.
        """
        asks_git = self.filters.use_git and not git.is_ignored(_real(named))
        refused = []
        for path in sorted(each for each in set(paths) - self.files if each.is_file()):
            below = [each for each in (path, *path.parents) if each not in named.parents]
            reasons = (self.left_out.get(each) or self._reason(each) for each in below)
            reason = next(filter(None, reasons), None)
            reason = reason or (_IGNORED if asks_git and git.is_ignored(_real(path)) else None)
            if reason and not any(self._matches(each, self.filters.include) for each in below):
                self.left_out.setdefault(path, reason)
                refused.append(path)
            else:
                self.files.add(path)
        return refused

    def name_of(self, path: Path) -> str:
        """From the game's folder, with `..` if need be."""
        try:
            return Path(os.path.relpath(path, self.folder)).as_posix()
        except ValueError:  # On another drive.
            return path.as_posix()

    @cached_property
    def _home(self) -> Path:
        return _real(self.folder)

    def _walk(self, folder: Path, inherited: str | None, real_parents: tuple[Path, ...]) -> None:
        """`inherited` is why the folder is left out, when it is entered to look for inclusions."""
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            remedy = "Check its permissions, or leave it out with --exclude."
            raise MapError(Place(folder), f"cannot be listed: {error.strerror}", remedy) from None
        for path in (each for each in paths if each not in self.files and each.name != ID_FILE):
            reason, real = self._reason(path) or inherited, _real(path)
            if reason == _IGNORED and self._matches(path.parent, self.filters.include):
                reason = inherited
            if reason != _OUTPUT and self._matches(path, self.filters.include):
                reason = None
            if real in real_parents or not (path.is_file() or path.is_dir()):
                self.left_out[path] = "a link in a circle" if path.is_dir() else "not a file"
                continue
            if reason and not inherited:
                self.left_out[path] = reason
            if path.is_dir():
                if not reason or path.name.lower() in SAVE_FOLDERS:
                    self.folders.add(path)
                if not reason or self._may_hold_inclusions(path):
                    self._walk(path, reason, (*real_parents, real))
            elif not reason:
                self.files.add(path)

    def _reason(self, path: Path) -> str | None:
        """Why a file or folder is left out. A link is judged as itself and as its target."""
        if self._matches(path, self.filters.exclude):
            return "excluded"
        home, real = self._home, _real(path)
        itself = _real(path.parent) / path.name
        if not (path.is_file() or path.is_dir()):
            return "not a file"
        if (reason := self._own_reason(itself)) or real == itself:
            return reason
        if not real.is_relative_to(home):
            return "a link that leads outside"
        inside = [each for each in (real, *real.parents) if home in each.parents]
        reasons = (self._reason(self.folder / each.relative_to(home)) for each in inside)
        return next(filter(None, reasons), None)

    def _own_reason(self, path: Path) -> str | None:
        if same_file(path, self.output) or is_site(path):
            return _OUTPUT
        return why_private(path, self._home) or (_IGNORED if self._is_ignored(path) else None)

    def _is_ignored(self, path: Path) -> bool:
        if not self._ignored or self._home not in path.parents:
            return False
        owner = next(each for each in path.parents if each == self._home or _is_repository(each))
        if owner not in self._ignored:
            self._ignored[owner] = git.ignored_in(owner)
        return path in self._ignored[owner]

    def _matches(self, path: Path, patterns: Sequence[str]) -> bool:
        names = (path.name, self.name_of(path)) if patterns else ()
        return any(fnmatch(name, _tidied(each)) for each in patterns for name in names)

    def _may_hold_inclusions(self, folder: Path) -> bool:
        start = f"{self.name_of(folder)}/"
        return any(_tidied(each).startswith(start) for each in self.filters.include)


def published_name(name: str) -> str:
    """macOS may list an accent apart from its letter, where a program's text has them joined."""
    return unicodedata.normalize("NFC", name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def _tidied(pattern: str) -> str:
    return pattern.replace(os.sep, "/").removeprefix("./").rstrip("/")
