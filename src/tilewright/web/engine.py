"""tilewright itself, and as much of its packages as it uses, for the browser."""

from collections.abc import Collection
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

from tilewright.errors import MapError, Place
from tilewright.web.imports import Program
from tilewright.web.packages import Package, Packages

HOME = Path(__file__).parent.parent
KERNEL = HOME / "kernel" / "libkernel.wasm"

# Each package, with the parts that the engine never imports. They stay if the game asks for it.
NEEDS = {
    "pygame-ce": [],
    "numpy": ["numpy/random/*", "numpy/fft/*", "numpy/polynomial/*", "numpy/testing/*"],
    "pillow": ["PIL/_imagingft.*"],
    "lxml": [
        f"lxml/{part}*" for part in ("objectify", "html/", "isoschematron/", "sax", "builder")
    ],
    "cffi": ["cffi/*"],
    "msgspec": [],
    "tomlkit": [],
    "tomli-w": [],
}
# `regex` reads text maps and the patterns of Tiled's worlds, which an archive may hold.
_REGEX_SUFFIXES, _REGEX_NAME = (".toml", ".world", ".zip"), "from_array"
_NOT_FOR_BROWSERS = ["*.pyc", "*.pyi", "kernel/c/*", "kernel/libkernel.*", "draw/gpu/*/*"]
_NOT_FOR_BROWSERS += ["starter/*", "freezing/*", "web/page/*", "web/notices/*"]


def add_engine(packages: Packages, program: Program, files: Collection[Path]) -> None:
    """Add it after the game's own packages. The page needs part of it even if the game does not."""
    modules = packages.engine_modules
    names = [path.relative_to(HOME).as_posix() for path in HOME.rglob("*") if path.is_file()]
    unused = list(_NOT_FOR_BROWSERS)
    if not any(module.startswith("tilewright.cli") for module in modules):
        unused.append("cli/*")
    if not any("demo" in name for name in program.names):
        unused.append("demo/*")
    kept = {name for name in names if not any(fnmatch(name, each) for each in unused)}
    kept -= {f"web/{path.name}" for path in HOME.glob("web/[!_]*.py")}
    if modules:
        if not KERNEL.is_file():
            cause = "this copy of tilewright has no kernel for browsers"
            raise MapError(Place(KERNEL), cause, "Install tilewright again.")
        kept |= {KERNEL.relative_to(HOME).as_posix(), "demo/hero.png"}
        texts = [*program.names, *(path.name for path in files)]
        if any(text.lower().endswith((*_REGEX_SUFFIXES, _REGEX_NAME)) for text in texts):
            packages.add_alone("regex")
        for name, spare in NEEDS.items():
            if name not in packages.chosen:
                packages.add_alone(name).drop(*spare)
    contents = {f"tilewright/{name}": (HOME / name).read_bytes() for name in kept}
    installed = metadata.distribution("tilewright")
    for name in "METADATA", "licenses/LICENSE":
        text = installed.read_text(name) or ""
        contents[f"tilewright-{installed.version}.dist-info/{name}"] = text.encode()
    packages.chosen["tilewright"] = Package("tilewright", installed.version, contents)
