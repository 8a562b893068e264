"""Writing a file so that it is replaced whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tilewright.errors import MapError, Place


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes become the file only when the block ends without an error."""
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise MapError(Place(path), "this is not a regular file", "Choose another name.")
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cause = f"cannot write the file: {error.strerror or error}"
        raise MapError(Place(path), cause, "Check the folder and its permissions.") from None


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)
