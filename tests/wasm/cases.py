"""Pictures and numbers that must be the same on every system. As a program, it saves them all."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pygame

import tilewright as tw
from tests.draw.maps import GRIDS, cell_shaped, filled, noise, noisy_map, sheet, shown, sprite
from tests.kernel.frames import Maker, every_style
from tilewright.kernel.compose import RenderTarget, compose
from tilewright.model.layers import BLENDS

DEMO = Path(tw.__file__).with_name("demo")
SIZE = 200, 150
COLORS = (200, 40, 40), (40, 200, 40, 130), (40, 40, 200)


def composed(frame, size):
    """With blue first, and then with red first as on a browser's screen."""
    both = np.empty((2, *size[::-1]), np.uint32)
    for red_first, pixels in enumerate(both):
        compose(frame, RenderTarget(pixels, bool(red_first)))
    return both.ravel()


def seen(view, **more):
    return shown(view, SIZE, **more).astype(np.uint8)


def blends():
    for blend in BLENDS:
        yield blend, np.concatenate([composed(*each) for each in every_style(blend)])


def random_frames():
    for first in range(0, 100, 20):
        yield first, np.concatenate([composed(*Maker(first + n).frame()) for n in range(20)])


def orientations():
    for name, grid in GRIDS.items():
        x, y = grid.center(4, 4)
        sprites = [sprite("yellow", x + 9 * n, y + 7 * n, 10, 14) for n in range(-4, 4)]
        tilemap = tw.TileMap(12, 12, grid)
        tilemap.tilesets.add(cell_shaped(grid, *COLORS))
        with tilemap.add_tile_layer("ground").edit() as cells:
            cells[:] = np.arange(cells.size).reshape(cells.shape) * 7 // 3 % 4
        for zoom in (0.3, 1, 1.7, 3):
            view = tw.View(tilemap, zoom=zoom)
            view.center = x + 0.25, y + 0.5
            yield f"{name} at {zoom}", seen(view, sprites=sprites)


def repeating_images():
    for repeats in ((True, False), (False, True), (True, True)):
        tilemap = tw.TileMap(4, 4, GRIDS["orthogonal"], infinite=True)
        tilemap.layers.add(layer := tw.ImageLayer("sky", tw.Image(noise(23, 17))))
        layer.repeat_x, layer.repeat_y = repeats
        for zoom in (1, 1 / 8, 1 / 4096):
            yield f"{repeats} at {zoom}", seen(tw.View(tilemap, zoom=zoom))


def far_cells():
    """Places whose products and packed keys need more than 32 bits."""
    tilemap = tw.TileMap(4, 4, GRIDS["orthogonal"], infinite=True)
    tiles = sheet(noise(16, 16), noise(16, 16, 1))
    layer = tilemap.add_tile_layer("ground")
    corners = [(x, y) for x in (-3_000_000, 70_000) for y in (-70_000, 3_000_000)]
    for n, (x, y) in enumerate(corners):
        layer[x, y], layer[x + 1, y + 2] = tiles[n % 2], tiles[1]
        layer.colors[x, y] = COLORS[n % 3]
    scene = tw.Scene(tilemap)
    for x, y in corners:
        eye = scene.spawn(None, at=(16 * x + 8, 16 * y + 12), size=(6, 6))
        scene.fog.add_eye(eye, 3)
        yield (x, y), seen(tw.View(scene, follow=eye))


def harbour():
    """A walk through the demo, by day and then with lamps, shadows and fog."""
    scene = tw.Scene(tw.load(DEMO / "harbour.tmx"))
    hero = scene.spawn(pygame.image.load(DEMO / "hero.png"), at="start", size=(10, 6))
    trail = []
    for leg, held in enumerate(["down", "left", "up left", "right", "down right", "up"]):
        if leg == 2:
            scene.ambient = 50, 60, 110
            scene.lights.append(tw.Light(hero, 90, shadows=True))
            scene.lights.append(tw.Light(hero.center, 40, (80, 255, 120)))
        if leg == 4:
            scene.fog.add_eye(hero, 5)
        for _ in range(40):
            hero.steer(tw.Controls.held(*held.split()), 17)
            scene.update(17)
            trail.append([each.rect for each in scene.actors])
        for zoom in (0.45, 1, 2.5):
            yield f"leg {leg} at {zoom}", seen(tw.View(scene, zoom=zoom, follow=hero), time_ms=None)
    yield "moves", np.concatenate(trail)
    yield "minimap", pygame.surfarray.array3d(tw.minimap(scene, (80, 60)))
    with tempfile.TemporaryDirectory() as folder:
        scene.save(path := Path(folder, "game.save"))
        (restored := tw.Scene(tw.load(DEMO / "harbour.tmx"))).spawn(at="start", size=(10, 6))
        restored.restore(path)
    yield "restored fog", restored.fog.read()
    yield "restored actors", [each.rect for each in restored.actors]


def walled(grid):
    tilemap = tw.TileMap(24, 24, grid)
    walls = filled(tilemap, "walls", cell_shaped(grid, COLORS[0])[0])
    walls.properties["solid"] = True
    with walls.edit() as cells:
        cells[noise(24, 24)[..., 0] > 45] = cells[10:14, 10:14] = 0
    return tilemap


def paths_and_sight():
    for name, grid in GRIDS.items():
        scene = tw.Scene(walled(grid))
        hero = scene.spawn(None, at=grid.center(12, 12), size=(3, 3))
        goals = [(x, y) for x in (1, 7, 22) for y in (2, 17, 21)]
        paths = [scene.path(hero, goal, diagonal=bool(n % 2)) for n, goal in enumerate(goals)]
        yield f"{name} paths", [cell for path in paths for cell in path or [(-1, -1)]]
        yield f"{name} distances", scene.distance_field(hero).distances
        yield f"{name} sight", sorted(scene.field_of_view(hero, 9))
        hits = [scene.raycast(hero, grid.center(*goal)) for goal in goals]
        yield f"{name} rays", [hit.point if hit else (-1, -1) for hit in hits]
        hero.walk_to(max(filter(None, paths), key=len)[-1], speed=90)
        yield f"{name} walk", [(scene.update(33), hero.rect)[1] for _ in range(60)]


def jumps_and_crowds():
    scene = tw.Scene(walled(GRIDS["orthogonal"]), movement="platform")
    hero, trail = scene.spawn(None, at=(192, 192), size=(8, 12)), []
    for frame in range(300):
        held = ["left" if frame // 70 % 2 else "right", *["jump"] * (frame % 45 < 20)]
        hero.steer(tw.Controls.held(*held), 1000 / 60)
        scene.update(1000 / 60)
        trail.append(hero.rect)
    yield "jumps", trail
    crowd = scene.crowd([scene.spawn(None, at=(192, 192), size=(4, 4)) for _ in range(50)])
    for step in range(20):
        crowd.move((noise(50, 1, step)[0, :, :2] - 127.5) / 9)
    yield "crowd", crowd.rects
    chasers = [scene.spawn(None, at=(x, 32), size=(10, 14)) for x in range(40, 360, 40)]
    for each in chasers:
        each.chase(hero)
    for _ in range(240):
        scene.update(1000 / 60)
    yield "chase", scene.crowd(chasers).rects


def whole_pictures():
    yield "render", np.asarray(tw.render(noisy_map()))


GROUPS = [blends, random_frames, orientations, repeating_images, far_cells, harbour]
GROUPS += [paths_and_sight, jumps_and_crowds, whole_pictures]


def results():
    return {f"{group.__name__}: {name}": np.array(got) for group in GROUPS for name, got in group()}


if __name__ == "__main__":
    np.savez(sys.argv[1], **results())
    print(sys.platform, np.dtype(np.intp).itemsize * 8)
