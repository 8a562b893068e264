"""A tower defence on an endless map, under fog. It runs, and a type checker finds no fault."""

from pathlib import Path
from typing import assert_type

import numpy as np
import pygame
from numpy.typing import NDArray

import tilewright as tw

FARM = Path(__file__).parents[2] / "examples" / "farm" / "farm.png"


class Raider(tw.Actor):
    def __init__(self) -> None:
        self.health, self.triggers = 3, False


def make_land() -> tw.TileMap:
    sheet = tw.load_tileset(FARM, 16)
    land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True)
    ground = land.add_tile_layer("ground")
    tw.add_terrain(ground, "moat", sheet, "dual_grid", first=48, properties={"water": True})

    def fill(area: tw.Rect) -> None:
        y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
        with ground.edit(area) as cells:
            cells[:] = land.tilesets.cell(sheet[56])
        ground.paint((x % 9 == 4) & (y % 7 == 3), "moat", origin=area.topleft)

    land.generate(fill, chunk=16)
    return land


def build(scene: tw.Scene, view: tw.View, pointer: pygame.Vector2) -> tw.Actor:
    ground = scene.tilemap.tile_layer("ground")
    cell = view.cell_at(pointer, ground)
    tower = scene.spawn(at=ground.center_of(cell), size=(8, 8), solid=True, passes={"raider"})
    ground.paint(scene.grid.line((2, -3), pygame.Vector2(2, -1)), "moat")
    assert_type(ground.terrain_at(np.array([2, -2])), str | None)

    scene.fog.add_eye(tower, np.float32(4), through_walls=True)
    scene.fog.landmarks.update([tower])
    scene.fog.remembered_color = pygame.Color(10, 10, 50, 170)
    scene.fog.reveal(scene.visible_cells(tower, 6))
    assert_type(scene.fog[tower], tw.Visibility)
    assert_type(scene.fog.read(pygame.Rect(0, 0, 8, 8)), NDArray[np.uint8])

    reach = scene.reachable(tower, np.int64(2), diagonal=True)
    ground.colors.fill(reach, "#90b0ff")
    ground.colors[cell] = pygame.Color("red")
    ground.colors.fill(scene.grid.within(tower, np.int64(1)), (200, 220, 255))
    assert_type(reach[cell], float)
    assert_type(ground.colors[cell], tw.Color)
    return tower


def fight(scene: tw.Scene, king: tw.Actor, tower: tw.Actor) -> None:
    field = scene.distance_field(king, diagonal=True, limit=np.int64(12))
    gates = np.argwhere(field.distances[0] == 5)[:, ::-1] + field.origin
    raiders = [
        scene.spawn(at=scene.room.center_of(gate), size=(4, 4), groups="raider", cls=Raider)
        for gate in gates
    ]
    raiders.pop().chase(king, speed=np.float32(45))
    crowd = scene.crowd(raiders)
    crowd.move(field.moves(crowd, np.linspace(1, 2, len(crowd))))
    crowd.move([pygame.Vector2(0, 1)] * len(crowd))
    crowd.steer([tw.Controls.held("left")] * len(crowd), np.float32(16))
    assert_type(crowd.bodies[0], Raider)
    assert_type(crowd.rects, NDArray[np.int32])

    hit = scene.raycast(tower, raiders[0], actors="raider", ignore=raiders[1:])
    assert hit
    assert isinstance(hit.contact.body, Raider)
    hit.contact.body.health -= 1
    assert_type(scene.boxcast(tower, pygame.Vector2(0, 40)), tw.Hit | None)
    scene.update(16)


def play(screen: pygame.Surface) -> None:
    scene = tw.Scene(make_land())
    king = scene.spawn(at=(8, 12), size=(8, 6), name="king")
    scene.fog.add_eye(king, 7)
    view = tw.View(scene, follow=king, look_ahead=pygame.Vector2(24, 0), smoothing_ms=80)
    view.draw(screen)
    tower = build(scene, view, pygame.Vector2(140, 100))
    fight(scene, king, tower)
    scene.ambient, scene.tilemap.background = "slateblue", (20, 10, 30)
    scene.lights.append(tw.Light(king, color="orange"))
    scene.tilemap.layers["ground"].tint = "#ffe0c0"

    view.follow, view.min_zoom = [king, tower], 0.5
    view.shake(pygame.Vector2(3, 0))
    view.draw(screen, alpha=0.5)
    screen.blit(tw.minimap(scene, (64, 48), marks={king: "white", tower.center: "blue"}), (0, 0))
    assert_type(scene.tilemap.displacement(king.center, tower.center), tw.Point)
    scene.save("siege.save")
    scene.restore("siege.save")


if __name__ == "__main__":
    play(pygame.Surface((320, 180)))
