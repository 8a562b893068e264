"""How to build each package that only Pyodide's own distribution has.

A recipe fills `site`, the root of a wheel. Optimising takes most of the time, so only code that
runs in every frame gets it. Pillow has no JPEG, and the mixer has WAV and Ogg Vorbis alone.
"""

import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from tools.runtime.sources import Sources, run
from tools.runtime.toolchain import Toolchain, configured, defines, includes, write

SDL_FOLDERS = """
    . atomic audio audio/disk audio/dummy audio/emscripten cpuinfo events file filesystem/emscripten
    haptic haptic/dummy joystick joystick/emscripten loadso/dlopen locale locale/emscripten misc
    misc/emscripten power power/emscripten render render/opengles2 render/software sensor
    sensor/dummy stdlib thread thread/generic timer timer/unix video video/dummy video/emscripten
    video/yuv2rgb
"""
FREETYPE_FILES = """
    base/ftbase base/ftbbox base/ftbitmap base/ftdebug base/ftglyph base/ftinit base/ftmm
    base/ftstroke base/ftsystem cache/ftcache psnames/psnames raster/raster sfnt/sfnt smooth/smooth
    truetype/truetype gzip/ftgzip
"""
FREETYPE_MODULES = """
FT_USE_MODULE(FT_Driver_ClassRec, tt_driver_class)
FT_USE_MODULE(FT_Module_Class, psnames_module_class)
FT_USE_MODULE(FT_Module_Class, sfnt_module_class)
FT_USE_MODULE(FT_Renderer_Class, ft_smooth_renderer_class)
FT_USE_MODULE(FT_Renderer_Class, ft_raster1_renderer_class)
"""
XML_FEATURES = """
    TREE OUTPUT PUSH READER PATTERN WRITER SAX1 VALID HTML C14N CATALOG XPATH XPTR XINCLUDE ICONV
    REGEXPS SCHEMAS SCHEMATRON
"""
XML_HEADERS = "CTYPE ERRNO FCNTL FLOAT LIMITS MATH STDARG STDINT STDLIB STRING SYS_STAT TIME UNISTD"
XML_PROGRAMS = ("test", "run", "trio", "xmllint", "xmlcatalog", "nano")


def _copy_python(package: Path, to: Path, *data: str) -> None:
    for pattern in ("**/*.py", *data):
        for file in package.glob(pattern):
            if "tests" not in (place := file.relative_to(package)).parts:
                (to / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, to / place)


def _version(folder: Path, package: str) -> dict[str, object]:
    """The version of libxml2 or libxslt, in the two forms that their templates take."""
    text = (folder / "configure").read_text(encoding="latin-1")
    parts = re.findall(rf"^{package}_(?:MAJOR|MINOR|MICRO)_VERSION=(\d+)", text, re.MULTILINE)
    number = sum(int(part) * 100**place for place, part in enumerate(reversed(parts)))
    return {"VERSION": ".".join(parts), f"{package}_VERSION_NUMBER": number}


def cffi(source: Path, version: str, site: Path, sources: Sources, tools: Toolchain) -> None:
    libffi = sources.debian_source("libffi", "include", "src/wasm32")  # Pyodide has its code.
    header = configured(libffi / "include/ffi.h.in", TARGET="WASM32", HAVE_LONG_DOUBLE=1)
    write(tools.headers / "ffi.h", header)
    tools.add([source / "src/c/_cffi_backend.c"], "-O1", *includes(libffi / "src/wasm32"))
    tools.link(site / "_cffi_backend.so")
    _copy_python(source / "src/cffi", site / "cffi")


def regex(source: Path, version: str, site: Path, sources: Sources, tools: Toolchain) -> None:
    tools.add(source.glob("src/*.c"), "-O0")
    tools.link(site / "regex/_regex.so")
    _copy_python(source / "regex", site / "regex")


def pillow(source: Path, version: str, site: Path, sources: Sources, tools: Toolchain) -> None:
    zlib = sources.debian_source("zlib", "zlib.h", "zconf.h")  # Pyodide has its code.
    flags = ["-DHAVE_LIBZ", f'-DPILLOW_VERSION="{version}"', *includes(zlib)]
    names = ("_imaging", "decode", "encode", "map", "display", "outline", "path")
    tools.add((source / f"src/{name}.c" for name in names), "-O0", *flags)
    tools.add(source.glob("src/libImaging/*.c"), "-O0", *flags)
    tools.link(site / "PIL/_imaging.so")
    tools.add([source / "src/_imagingmath.c"], "-O0", *flags)  # GIF needs it.
    tools.link(site / "PIL/_imagingmath.so")
    _copy_python(source / "src/PIL", site / "PIL")


def lxml(source: Path, version: str, site: Path, sources: Sources, tools: Toolchain) -> None:
    xml, xslt = sources.debian_source("libxml2"), sources.debian_source("libxslt")
    features = {f"WITH_{name}": 1 for name in XML_FEATURES.split()}
    versions = _version(xslt, "LIBEXSLT") | _version(xslt, "LIBXSLT")
    for template, values in {
        xml / "include/libxml/xmlversion.h.in": _version(xml, "LIBXML") | features,
        xslt / "libxslt/xsltconfig.h.in": versions | {"WITH_PROFILER": 1},
        xslt / "libexslt/exsltconfig.h.in": versions,
    }.items():
        write(tools.headers / template.parent.name / template.stem, configured(template, **values))
    found = {f"HAVE_{name}_H": 1 for name in XML_HEADERS.split()}
    found |= {f"HAVE_{name}": 1 for name in ("STAT", "VA_COPY", "ISNAN", "ISINF", "SNPRINTF")}
    write(tools.headers / "config.h", defines(found | {"ICONV_CONST": ""}))

    flags = ["-O0", *includes(xml / "include", xslt, tools.headers / "libxslt")]
    flags += includes(tools.headers / "libexslt", source / "src", source / "src/lxml/includes")
    tools.add((file for file in xml.glob("*.c") if not file.name.startswith(XML_PROGRAMS)), *flags)
    tools.add(xslt.glob("lib*xslt/*.c"), *flags)
    tools.add([source / "src/lxml/etree.c"], "-DCYTHON_CLINE_IN_TRACEBACK=0", *flags)
    tools.link(site / "lxml/etree.so")
    _copy_python(source / "src/lxml", site / "lxml")


def _add_sdl(sources: Sources, tools: Toolchain) -> list[str]:
    """Add SDL with its image, mixer and font libraries. Returns the flags for code that uses it."""
    sdl, image, mixer, ttf = (
        sources.debian_source(f"libsdl2{part}") for part in ("", "-image", "-mixer", "-ttf")
    )
    freetype = sources.debian_source("freetype")
    flags = includes(sdl / "include", image / "include", mixer / "include", ttf)
    flags += ["-DDECLSPEC=", *includes(freetype / "include")]  # The linker drops what is unused.

    for folder in SDL_FOLDERS.split():
        for file in (sdl / "src" / folder).glob("*.c"):
            blits = file.stem.startswith(("SDL_blit", "SDL_fillrect")) and "auto" not in file.stem
            tools.add([file], "-O1" if blits else "-O0", "-DSDL_VIDEO_DRIVER_DUMMY", *flags)
    # SDL needs a table of keys that Pyodide lacks, and that Debian leaves to its generator.
    run(sys.executable, "tools/create_dom_pk_codes.py", folder=tools.emscripten)
    tools.add([tools.emscripten / "system/lib/html5/dom_pk_codes.c"], "-O0")

    formats = ["-DUSE_STBIMAGE", *(f"-DLOAD_{name}" for name in ("BMP", "GIF", "JPG", "PNG"))]
    tools.add(image.glob("src/*.c"), "-O0", *formats, *flags)
    formats = ["-DMUSIC_WAV", "-DMUSIC_OGG", "-DOGG_USE_STB"]
    formats += includes(mixer / "src", mixer / "src/codecs")
    tools.add([*mixer.glob("src/*.c"), *mixer.glob("src/codecs/*.c")], "-O0", *formats, *flags)
    tools.add([ttf / "SDL_ttf.c"], "-O0", *flags)

    write(tools.headers / "freetype/config/ftmodule.h", FREETYPE_MODULES)
    long_jumps = ["-mexception-handling", "-mllvm", "-wasm-enable-sjlj"]
    files = (freetype / f"src/{name}.c" for name in FREETYPE_FILES.split())
    tools.add(files, "-O0", "-DFT2_BUILD_LIBRARY", *long_jumps, *flags)
    return flags


def pygame_ce(source: Path, version: str, site: Path, sources: Sources, tools: Toolchain) -> None:
    """One module holds all of pygame's C, as in Pyodide's build. `pygame._sdl2` is left out."""
    flags = [*_add_sdl(sources, tools), "-DBUILD_STATIC", "-DNO_SDL2"]
    major, minor, patch = version.split(".")
    numbers = {"MAJOR_VERSION": major, "MINOR_VERSION": minor, "PATCH_VERSION": patch}
    flags += [f"-DPG_{name}={number}" for name, number in numbers.items()]
    flags += ['-DPG_VERSION_TAG=""', *includes(source / "src_c", source / "src_c/include")]
    tools.add([source / "src_c/base.c"], "-O1", *flags)
    names = ("bitmask", "rotozoom", "SDL_gfx/SDL_gfxPrimitives")
    tools.add((source / f"src_c/{name}.c" for name in names), "-O0", *flags)
    tools.link(site / "pygame/base.so")
    _copy_python(source / "src_py", site / "pygame", "*.ttf", "pygame_icon.bmp")


Recipe = Callable[[Path, str, Path, Sources, Toolchain], None]
RECIPES: dict[str, Recipe] = {
    "cffi": cffi,
    "regex": regex,
    "pillow": pillow,
    "lxml": lxml,
    "pygame-ce": pygame_ce,
}
