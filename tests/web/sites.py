"""Writing a game, and reading the site that was made of it."""

import hashlib
import io
import json
import re
import tarfile
import zipfile
from pathlib import Path


def write(folder, files):
    for name, text in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def settings_of(site="site"):
    page = Path(site, "index.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'id="settings">(.*?)</script>', page, re.DOTALL)[1])


def archive_of(kind, site="site"):
    with tarfile.open(Path(site, settings_of(site)["downloads"][kind]["url"])) as archive:
        return {each.name: each.isfile() and archive.extractfile(each).read() for each in archive}


def published(site="site"):
    """The game's files."""
    files = archive_of("game", site)
    return {name[5:] for name, data in files.items() if name[:5] == "game/" and data is not False}


def library_of(site="site"):
    return {
        name.removeprefix("lib/python3.14/site-packages/") for name in archive_of("packages", site)
    }


def packages_of(site="site"):
    return {name.partition("/")[0] for name in library_of(site) if ".dist-info" not in name}
