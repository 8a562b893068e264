"""Fetch what the runtime is made from, by npm, pip and apt as this machine has them set up."""

import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEBIAN_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"
# A stable release keeps its versions. It has no Python 3.14, whose headers no longer change.
SOURCE_SUITE, PYTHON_SUITE = "trixie", "sid"


def run(*command: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        words = " ".join(map(str, command))
        raise SystemExit(f"{words} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


@contextmanager
def making(folder: Path) -> Iterator[Path]:
    """A scratch folder, which becomes `folder` unless the block fails."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (made := Path(scratch, "made")).mkdir()
        yield made
        shutil.rmtree(folder, ignore_errors=True)
        made.rename(folder)


def _unpack(archive: Path, folder: Path, *parts: str) -> None:
    patterns = [f"*/{part}" for part in parts]
    run("tar", "xf", archive, "-C", folder, "--strip-components=1", "--wildcards", *patterns)
    archive.unlink()


class Sources:
    """Each method returns a folder, which is fetched once and then kept in `cache`."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache.resolve()

    def npm(self, name: str, version: str) -> Path:
        if not (folder := self._cache / f"npm-{name}-{version}").exists():
            with making(folder) as made:
                run("npm", "pack", f"{name}@{version}", folder=made)
                _unpack(next(made.iterdir()), made)
        return folder

    def wheel(self, name: str, version: str, python: str, platform: str) -> Path:
        """Unlike the others, this is a file."""
        if not (folder := self._cache / f"wheel-{name}-{version}-{platform}").exists():
            with making(folder) as made:
                wanted = ["--only-binary=:all:", "--python-version", python, "--platform", platform]
                _pip("download", "--no-deps", *wanted, "-d", made, f"{name}=={version}")
        return next(folder.glob("*.whl"))

    def sdist(self, name: str, version: str) -> Path:
        if not (folder := self._cache / f"sdist-{name}-{version}").exists():
            # `pip download` would configure the package for this machine, so pip only finds it.
            found = _pip("index", "versions", "-vv", name)
            link = re.search(rf"Found link (\S+-{re.escape(version)}\.tar\.gz)", found)
            if not link:
                raise SystemExit(f"pip finds no sdist of {name} {version}")
            with making(folder) as made:
                urllib.request.urlretrieve(link[1], made / "sdist")
                _unpack(made / "sdist", made)
        return folder

    def debian_source(self, name: str, *parts: str) -> Path:
        """The makers' own source, or only the named parts of it."""
        if not (folder := self._cache / f"debian-{name}").exists():
            with making(folder) as made:
                self._apt("source", "--download-only", "--only-source", name, folder=made)
                _unpack(next(made.glob("*.orig.tar.?z")), made, *parts)
        return folder

    def debian_package(self, name: str) -> Path:
        if not (folder := self._cache / f"debian-{name}").exists():
            with making(folder) as made:
                self._apt("download", name, folder=made)
                run("dpkg-deb", "-x", next(made.iterdir()), made)
        return folder

    def _apt(self, *arguments: str, folder: Path) -> None:
        """Run apt on lists of its own, which leaves the system's as they are."""
        if not (state := self._cache / "apt").exists():
            with making(state) as made:
                (made / "lists/partial").mkdir(parents=True)
                mirror = f"[signed-by={DEBIAN_KEYS}] {_debian_mirror()}"
                lines = f"deb-src {mirror} {SOURCE_SUITE} main\ndeb {mirror} {PYTHON_SUITE} main\n"
                (made / "sources.list").write_text(lines, encoding="utf-8")
                run(*_apt_get(made), "update", "--error-on=any")
        run(*_apt_get(state), *arguments, folder=folder)


def _pip(*arguments: str | Path) -> str:
    return run(sys.executable, "-m", "pip", *arguments)


def _apt_get(state: Path) -> list[str]:
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "none",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state,
        "Dir::Cache::pkgcache": "packages.bin",
        "Dir::Cache::srcpkgcache": "sources.bin",
        "Acquire::GzipIndexes": "false",
        "Acquire::Languages": "none",
    }
    return ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]


def _debian_mirror() -> str:
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise SystemExit("apt knows no Debian mirror: use Debian, and run `apt-get update` first")
    return mirrors[0]
