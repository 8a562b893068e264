"""The keep is finished through `tilewright play`, by a script that is worked out from its rooms."""

import itertools

import tilewright as tw
from tests.examples.playing import replay
from tests.places import ROOT

KEEP = ROOT / "examples" / "keep.toml"
WAYS = {(-1, 0): "left", (1, 0): "right", (0, -1): "up", (0, 1): "down"}


class Visit:
    def __init__(self):
        self.scene, self.pressed = tw.Scene(tw.load_world(KEEP)), []
        self.hero = self.scene.spawn(size=(8, 8))

    def press(self, *keys):
        self.pressed.append(keys)
        self.hero.steer(tw.Controls.held(*keys), 100)
        self.scene.update(100)

    def go(self, *cells, holding=()):
        for cell in cells:
            for (x, y), (to_x, to_y) in itertools.pairwise(self.scene.path(self.hero, cell)):
                self.press(WAYS[to_x - x, to_y - y], *holding)

    def glyph_at(self, x, y):
        return self.scene.tilemap.layers["map"][x, y].properties["glyph"]


def test_the_key_opens_the_door_to_the_crown(tmp_path, capsys):
    visit = Visit()
    visit.go((12, 0), (12, 3), holding=["use"])
    visit.press("up")
    assert (visit.glyph_at(12, 2), visit.glyph_at(12, 5)) == ("D", "."), "no key, and no chalk"
    visit.go((0, 7), (5, 6), (25, 7))
    visit.go((25, 7), (14, 7), holding=["use"])
    assert visit.glyph_at(14, 8) == "x"
    visit.go((0, 7), (12, 3))
    assert visit.glyph_at(20, 7) == "x", "the hall has kept its marks"
    visit.press("up")
    visit.go((12, 0), (12, 4))
    assert dict(visit.scene.flags) == {"chalk": True, "key": True, "crown": True}

    rooms = [step["room"] for step in replay(KEEP, visit.pressed, tmp_path)]
    visited = [room for room, _ in itertools.groupby(rooms)]
    assert visited == ["gate", "hall", "library", "hall", "maze", "hall", "vault"]
    said = capsys.readouterr().out.splitlines()
    assert (said[0], said[-1]) == ("Locked.", "The crown is yours.")
