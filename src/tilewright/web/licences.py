"""The notices and licence texts of all that a site passes on."""

import glob
import re
import sys
import sysconfig
from collections.abc import Iterable
from email import message_from_bytes
from pathlib import Path

from tilewright.web import runtime
from tilewright.web.packages import Package, installed_as

_NOTICES = Path(__file__).with_name("notices.txt")
_LICENCE_FILE = re.compile(
    r"\.dist-info/licenses/|(^|/)(licen[cs]e|copying|notice|lgpl)[^/]*$", re.I
)


def take_licences(packages: Iterable[Package], python: str) -> bytes:
    """One text file. The texts leave the packages, so players do not wait for them."""
    summary = _NOTICES.read_text(encoding="utf-8")
    parts = [summary.format(pyodide=runtime.VERSION, python=python).encode()]
    parts += [_heading("Python"), _python_licence()]
    for package in packages:
        parts.append(_heading(f"{package.name} {package.version}"))
        for name in [each for each in package.files if each.endswith(".dist-info/METADATA")]:
            fields = message_from_bytes(package.files[name])
            said = fields["License-Expression"] or fields["License"]
            parts += [f"Licence: {said}\n".encode(errors="replace")] if said else []
        texts = {name: data for name, data in package.files.items() if _is_licence(name)}
        package.drop(*(glob.escape(name) for name in texts if ".dist-info/" in name))
        for name, text in sorted((texts or _texts_installed_here(package.name)).items()):
            parts.append(f"--- {name} ---\n\n".encode() + text)
    return b"\n".join(parts)


def _is_licence(name: str) -> bool:
    return bool(_LICENCE_FILE.search(name)) and not name.endswith((".py", ".pyc", ".so"))


def _texts_installed_here(name: str) -> dict[str, bytes]:
    """pygame-ce keeps its licence with its manual, which the build for Pyodide leaves out."""
    files = (installed.files if (installed := installed_as(name)) else None) or []
    paths = {each.name: Path(str(each.locate())) for each in files if _is_licence(each.as_posix())}
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}


def _heading(title: str) -> bytes:
    return f"\n{'=' * 80}\n{title}\n{'=' * 80}\n".encode()


def _python_licence() -> bytes:
    """It is the same for every version, so the copy beside this Python serves."""
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    found = [path for folder in folders for path in sorted(folder.glob("LICENSE*.txt"))]
    return found[0].read_bytes() if found else b"https://docs.python.org/3/license.html\n"
