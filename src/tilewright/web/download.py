"""Downloads into the user's cache. A file is there with its pinned hash, or not at all."""

import gzip
import hashlib
import http.client
import importlib.util
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tilewright.errors import NOWHERE, MapError
from tilewright.formats.writing import making_folder, write_file

Progress = Callable[[str, int, int | None], object]
"""Is told a file's name, the bytes received so far, and its size if that is known."""

_TIMEOUT_S = 30


class Pin(NamedTuple):
    """A file, and the SHA-256 that it must have."""

    name: str
    sha256: str

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


class DownloadError(Exception):
    """A file could not be had. The text is the reason."""


def cached(pin: Pin, cache: Path, fetch: Callable[[], bytes]) -> bytes:
    """The file from the cache. If it is missing or damaged, `fetch` gets it again."""
    path = cache / pin.name
    if path.is_file() and pin.matches(data := path.read_bytes()):
        return data
    if not pin.matches(data := fetch()):
        cause = f"the download of {pin.name} does not have its pinned hash, so it was thrown away"
        remedy = "A proxy or a network's sign-in page may have changed it. Try another network."
        raise MapError(NOWHERE, cause, remedy)
    with making_folder(cache):
        write_file(path, data)
    return data


def from_url(url: str, progress: Progress) -> bytes:
    request = urllib.request.Request(url, headers={"Accept-Encoding": "gzip"})
    name, data = url.rpartition("/")[2], bytearray()
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT_S) as response:
            size = response.length
            while piece := response.read(2**16):
                data += piece
                progress(name, len(data), size)
            if response.length:
                raise DownloadError("the connection was cut")
            is_packed = response.headers["Content-Encoding"] == "gzip"
        return gzip.decompress(data) if is_packed else bytes(data)
    except (OSError, EOFError, zlib.error, http.client.HTTPException) as error:
        if isinstance(error, urllib.request.HTTPError):
            error.close()
        raise DownloadError(getattr(error, "reason", error)) from None


def from_index(wheel: str, progress: Progress) -> bytes:
    """A wheel by its file name. pip fetches it, so the user's own index and proxy apply."""
    name, version, python, _, platform = wheel.removesuffix(".whl").split("-")
    progress(wheel, 0, None)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *_pip(), "download", f"{name}=={version}", "--dest", folder]
        command += ["--no-deps", "--only-binary=:all:", "--platform", platform]
        command += ["--python-version", python.removeprefix("cp"), "--retries=1"]
        command += ["--disable-pip-version-check", "--no-input"]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if not (path := Path(folder, wheel)).is_file():
            raise DownloadError(f"pip said: {result.stderr.strip().rpartition(chr(10))[2]}")
        return path.read_bytes()


def _pip() -> list[str]:
    """uv's environments have no pip, but Python itself keeps a copy, for `ensurepip`."""
    spare = Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl")
    if not importlib.util.find_spec("pip") and (wheel := next(spare, None)):
        return [str(wheel / "pip")]
    return ["-m", "pip"]
