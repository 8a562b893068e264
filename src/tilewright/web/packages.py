"""The packages that a game needs, from Pyodide or from the user's own environment."""

import importlib.util
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from importlib import metadata
from pathlib import Path, PurePosixPath

from tilewright.errors import NOWHERE, MapError
from tilewright.web.imports import NOT_IN_PYODIDE, Import, read_program
from tilewright.web.runtime import Runtime, canonical
from tilewright.web.selection import Filters, Selection

_NATIVE_SUFFIXES = ".so", ".pyd", ".dylib", ".dll"
_NEVER_RUN = ["*.pyi", "*.pyc", "*.pxd", "*.pxi", "*.pyx", "*.h", "*.a", "*.dist-info/RECORD"]
_NEVER_RUN += ["*/tests/*", "pygame/examples/*", "numpy/f2py/*"]
_ALIASES = {"pygame": "pygame-ce"}


class _Unavailable(Exception):
    """Why a package cannot run in a browser."""


@dataclass
class Package:
    """A package to publish, with its files and what it needs."""

    name: str
    version: str
    files: dict[str, bytes]
    """By their paths from `site-packages`, or from the root if they begin with a slash."""
    needs: tuple[tuple[str, bool], ...] = ()
    """Other packages, each with whether it is needed on every platform."""
    imports: tuple[Import, ...] = ()
    """In place of `needs`, for one that has no list of them."""

    def drop(self, *patterns: str) -> None:
        kept = (name for name in self.files if not any(fnmatch(name, each) for each in patterns))
        self.files = {name: self.files[name] for name in kept}


class Packages:
    """A growing set of packages. Pure Python comes at the version that the user has installed."""

    def __init__(self, runtime: Runtime, filters: Filters) -> None:
        self._runtime, self._filters = runtime, filters
        self.chosen: dict[str, Package] = {}
        self.engine_modules: set[str] = set()
        """What is imported of tilewright, which is added last."""

    def add_import(self, wanted: Import) -> str | None:
        """Add a package and all that it needs. Returns a warning if the game must do without."""
        if wanted.package == "tilewright":
            self.engine_modules.add(wanted.module)
            return None
        try:
            for package in self._providers(wanted.package):
                self._add(package)
        except _Unavailable as reason:
            cause = f"the game imports {wanted.package}, but {reason}"
            if not wanted.is_certain:
                return f"{wanted.place}: {cause}. That import will fail in the browser."
            remedy = (
                "A browser can run pure Python that is installed here, and Pyodide's packages. "
                "If the game can do without it, put the import in a `try`."
            )
            raise MapError(wanted.place, cause, remedy) from None
        return None

    def add_alone(self, name: str) -> Package:
        """Add a package by its name on PyPI, without what it needs."""
        try:
            package = self.chosen[name] = self._named(name)
        except _Unavailable as reason:
            remedy = "Install tilewright again, and check what --runtime names."
            raise MapError(NOWHERE, f"tilewright needs {name}, but {reason}", remedy) from None
        return package

    def _add(self, package: Package) -> None:
        before = dict(self.chosen)
        if self.chosen.setdefault(package.name, package) is not package:
            return
        for wanted in package.imports:
            self.add_import(wanted)
        for name, is_certain in package.needs:
            try:
                if name == "tilewright":
                    self.engine_modules.add(name)
                elif is_certain or installed_as(name):  # Otherwise it is for another platform.
                    self._add(self._named(name))
            except _Unavailable as reason:
                if is_certain:
                    self.chosen = before
                    raise _Unavailable(f"{package.name} needs {name}, and {reason}") from None

    def _providers(self, module: str) -> list[Package]:
        if module in self.chosen:
            return []
        if module in NOT_IN_PYODIDE:
            raise _Unavailable("Python in a browser has no such module")
        built = [name for name, each in self._runtime.packages.items() if module in each.imports]
        installed = self._distributions.get(module, [])
        if known := list(dict.fromkeys(map(canonical, installed))):
            packages = [self._named(name) for name in known]
            tops = {re.split(r"[/.]", name)[0] for each in packages for name in each.files}
            if module in tops:
                return packages
        if built:
            return [self._named(built[0])]
        return [self._loose(module)]

    def _named(self, name: str) -> Package:
        name = _ALIASES.get(name, name)
        if name in self.chosen:
            return self.chosen[name]
        installed = installed_as(name)
        if installed and installed.files and not any(map(_is_native, installed.files)):
            package = _from_environment(name, installed)
        elif name in self._runtime.packages:
            package = self._from_pyodide(name)
        elif installed:
            raise _Unavailable(f"{name} has compiled code and Pyodide has no build of it")
        else:
            raise _Unavailable(f"{name} is not installed")
        package.drop(*_NEVER_RUN)
        return package

    def _from_pyodide(self, name: str) -> Package:
        entry = self._runtime.packages[name]
        home = "/usr/lib/" if entry.install_dir == "dynlib" else ""
        with zipfile.ZipFile(io.BytesIO(self._runtime.package_file(name))) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            files = {home + each.filename: archive.read(each) for each in members}
        built = (re.match(r"[^/]+-([^/-]+)\.dist-info/", each) for each in files)
        version = next((found[1] for found in built if found), entry.version)
        needs = tuple((canonical(each), True) for each in entry.depends)
        return Package(name, version, files, needs)

    def _loose(self, module: str) -> Package:
        """A module on the path that no installer listed, as with `pip install -e`.

        It is the user's own work, so its secrets are left out as the game's are.
        """
        spec = importlib.util.find_spec(module) if module.isidentifier() else None
        places = list(spec.submodule_search_locations or [spec.origin or ""]) if spec else []
        files = {name: path for place in places for name, path in self._own_files(Path(place))}
        if not any(name.endswith((".py", *_NATIVE_SUFFIXES)) for name in files):
            raise _Unavailable("it is not installed, nor among the files that are bundled")
        if any(map(_is_native, map(PurePosixPath, files))):
            raise _Unavailable("it has compiled code and Pyodide has no build of it")
        contents = {name: path.read_bytes() for name, path in files.items()}
        first = Path(places[0])
        importer = f"import {module}\n__import__".encode()  # The game may import any part of it.
        program = read_program(first.with_name("importer"), files.values(), first.parent, importer)
        return Package(module, "", contents, imports=tuple(program.imports))

    def _own_files(self, place: Path) -> Iterator[tuple[str, Path]]:
        files = {place}
        if place.is_dir():
            selection = Selection(place, None, Filters(use_git=self._filters.use_git))
            selection.add_folder(place / "__init__.py")
            files = selection.files
        for path in filter(Path.is_file, files):
            yield path.relative_to(place.parent).as_posix(), path

    @cached_property
    def _distributions(self) -> dict[str, list[str]]:
        return dict(metadata.packages_distributions())


def installed_as(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def _is_native(path: PurePosixPath) -> bool:
    return any(suffix in _NATIVE_SUFFIXES for suffix in path.suffixes)


def _from_environment(name: str, installed: metadata.Distribution) -> Package:
    # Scripts lie outside `site-packages`. The rest would tell paths on the user's machine.
    private = "direct_url.json", "*.pth", "__editable__*"
    paths = {
        each.as_posix(): Path(str(each.locate()))
        for each in installed.files or ()
        if ".." not in each.parts and not each.is_absolute() and not any(map(each.match, private))
    }
    files = {inside: path.read_bytes() for inside, path in paths.items() if path.is_file()}
    needs = []
    for requirement in installed.requires or ():
        needed, _, marker = requirement.partition(";")
        if "extra" not in marker:
            needs.append((canonical(re.split(r"[^\w.-]", needed.strip())[0]), not marker))
    return Package(name, installed.version, files, tuple(needs))
