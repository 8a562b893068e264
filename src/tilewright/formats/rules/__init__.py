"""Rules files: keywords for maps that do not carry them."""

from pathlib import Path

from tilewright.formats.files import StrPath

RULES_SUFFIX = ".rules.toml"


def rules_path(map: StrPath) -> Path:
    """Where a map's own rules file is looked for: `town.tmx.rules.toml`, beside `town.tmx`."""
    path = Path(map)
    return path.parent / (path.name + RULES_SUFFIX)
