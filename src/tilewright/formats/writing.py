"""Atomic writes: a file, or a set of files, is replaced whole or not at all."""

import itertools
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tilewright.errors import MapError, Place


def write_file(path: Path, data: bytes) -> None:
    write_files({path: data})


def write_files(files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
    """Stage every file beside its place, move them all in, and then delete those in `remove`.

    If a write or a move fails, the old set is left. Callers ask a `Guard` first.
    """
    with ExitStack() as cleanup, ExitStack() as rollback:
        staged = []
        for path, data in files.items():
            with _reporting(path):
                target = Path(os.path.realpath(path))  # Write through a link, not over it.
                draft = _draft(target, data, cleanup)
                backup = None
                if len(files) > 1 and target.exists():
                    shutil.copy2(target, backup := _temporary(target, cleanup))
                staged.append((path, target, draft, backup))
        for path, target, draft, backup in staged:
            with _reporting(path):
                draft.replace(target)
            if len(files) > 1:
                rollback.callback(_restore, target, backup)
        rollback.pop_all()
    for path in remove:
        with _reporting(path, "remove this outdated file"):
            path.unlink(missing_ok=True)


@contextmanager
def making_folder(folder: Path) -> Iterator[None]:
    """Make a folder and its parents. If the block fails, those that were made go again."""
    made = list(itertools.takewhile(lambda each: not os.path.lexists(each), _upwards(folder)))
    try:
        with _reporting(folder, "make the folder"):
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for each in made:
            with suppress(OSError):
                each.rmdir()
        raise


def unused_path(stem: str, suffix: str) -> Path:
    """The first of `stem`, `stem-2` and so on that names nothing in the working folder."""
    names = (f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in itertools.count(1))
    return next(Path(name) for name in names if not os.path.lexists(name))


def _upwards(folder: Path) -> list[Path]:
    return [folder, *folder.parents]


def _draft(target: Path, data: bytes, cleanup: ExitStack) -> Path:
    if target.exists() and not target.is_file():
        raise MapError(Place(target), "this is not a regular file", "Choose another name.")
    draft = _temporary(target, cleanup)
    with draft.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    return draft


def _temporary(target: Path, cleanup: ExitStack) -> Path:
    path = target.with_name(f".{os.urandom(6).hex()}.tmp")
    cleanup.callback(_restore, path, None)
    return path


def _restore(path: Path, backup: Path | None) -> None:
    """Put a backup in place or, with none, delete the file. The first error is the one to tell."""
    with suppress(OSError):
        if backup is None:
            path.unlink()
        else:
            backup.replace(path)


@contextmanager
def _reporting(path: Path, action: str = "write the file") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Check the folder, its permissions and the free space."
        raise MapError(Place(path), f"cannot {action}: {error.strerror or error}", remedy) from None
