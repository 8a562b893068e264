"""The id under which players' browsers keep a game's saves.

Games share an origin on itch.io, and each upload has a new address, so neither tells them apart.
The id is kept in a file beside the script, and so follows the game when it is moved or cloned.
"""

import hashlib
import secrets
import tomllib
from pathlib import Path

import msgspec
import tomli_w

from tilewright.errors import MapError, Place
from tilewright.formats.writing import write_file
from tilewright.web import git

ID_FILE = "tilewright.id"
_FORMAT = 1
_HEADER = """\
# Players' browsers keep their saves under this id, so keep this file with the game, and commit it.
# Delete it only from a copy that is to become another game.
"""


class _Ids(msgspec.Struct):
    format: int
    scripts: dict[str, str]


def lasting_id(script: Path, use_git: bool) -> str:
    """The script's id. If it has none, one is made and written down."""
    path = script.with_name(ID_FILE)
    ids = _read(path)
    if script.name not in ids:
        renamed = [name for name in ids if not (script.parent / name).exists()]
        if len(renamed) == 1:
            ids[script.name] = ids.pop(renamed[0])
        elif use_git and (published := git.name_at_origin(script)):
            ids[script.name] = id_from(published)  # So a build server makes the same one each time.
        else:
            ids[script.name] = secrets.token_hex(8)
        write_file(path, (_HEADER + tomli_w.dumps({"format": _FORMAT, "scripts": ids})).encode())
    return ids[script.name]


def id_from(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def _read(path: Path) -> dict[str, str]:
    remedy = "Restore it, as it leads players to their saves. Or give the id with --id."
    try:
        ids = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _Ids)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise MapError(Place(path), f"the game's id cannot be read: {error}", remedy) from None
    if ids.format != _FORMAT:
        cause = f"this file has format {ids.format}, and this tilewright reads format {_FORMAT}"
        raise MapError(Place(path), cause, "Upgrade tilewright.")
    return ids.scripts
