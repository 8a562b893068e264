"""One case, in a process of its own: `python attempt.py CALL FILE` prints what came of it."""

import hashlib
import sys
from pathlib import Path

import tilewright as tw

REFUSED = 3


def picture(source: tw.TileMap | tw.World) -> bytes:
    pixels = tw.render(source)
    return str(pixels.shape).encode() + pixels.tobytes()


def restored(path: Path) -> bytes:
    scene = tw.Scene(tw.load_world(path.with_name("text.toml")))
    scene.restore(path)
    scene.update(16)
    return picture(scene.world) + str([scene.flags, *(a.rect for a in scene.actors)]).encode()


CALLS = {
    "load": lambda path: picture(tw.load(path)),
    "world": lambda path: picture(tw.load_world(path)),
    "rules": lambda path: picture(tw.load(path, rules=path.with_name("rules.toml"))),
    "save": restored,
    "sentinel": lambda path: tw.terrain.Landscape.load(path).to_bytes(),
}

if __name__ == "__main__":
    try:
        print(hashlib.sha256(CALLS[sys.argv[1]](Path(sys.argv[2]))).hexdigest())
    except tw.MapError as error:
        print(error)
        sys.exit(REFUSED)
