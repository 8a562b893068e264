from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

_NOT_FOR_GAMES = ("tilewright.cli", "tilewright.__main__", "tilewright.freezing", "tilewright.web")

# Most public names are imported on first use, which PyInstaller cannot see.
hiddenimports = [
    "_cffi_backend",
    *collect_submodules("tilewright", lambda name: not name.startswith(_NOT_FOR_GAMES)),
]
binaries = collect_dynamic_libs("tilewright")
datas = collect_data_files("tilewright", includes=["draw/gpu/shaders/*", "**/*.asm"])
