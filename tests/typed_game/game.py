"""A game as its author would write it. It runs, and a type checker finds no fault in it."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal, assert_type

import numpy as np
import pygame

import tilewright as tw

DEMO = Path(tw.__file__).parent / "demo"


class Hero(tw.Actor):
    def __init__(self) -> None:
        self.state, self.health = "idle", 3


@dataclass
class Hover:
    """A controller for any actor."""

    speed: float = 40

    def step(self, actor: tw.Actor, controls: tw.Controls, ms: float) -> list[tw.Contact]:
        return actor.move(controls.x * self.speed * ms / 1000, 0)


class Limp:
    """A controller for the game's own class, with its own names for the parameters."""

    def step(self, hero: Hero, keys: tw.Controls, dt: float) -> None:
        hero.move(keys.x * hero.health, 0)


class Coin(pygame.sprite.Sprite):
    def __init__(self, image: pygame.Surface, at: tw.Point) -> None:
        super().__init__()
        self.image, self.rect = image, image.get_frect(center=at)


@tw.opcode
def hurt(action: tw.Action, amount: int, by: Literal["ice", "fire"] = "fire") -> bool:
    if isinstance(action.actor, Hero):
        action.actor.health -= amount
    action.scene.flags["hits"] += 1
    action.report("emit", by, action.spot.rect)
    return action.spot.tile is not None


def make_shy(actor: tw.Actor) -> None:
    actor.properties["shy"] = True


def edit_maps() -> None:
    tilemap = tw.load(files("tilewright") / "demo" / "harbour.tmx", limits=tw.Limits(cells=10**6))
    ground, terrain = tilemap.tile_layer("ground"), tilemap.tilesets["terrain"]
    ground[3, 4] = terrain[7].flipped(x=True)
    ground[np.int64(3), np.int32(5)] = terrain[np.int64(7)]
    ground[pygame.Vector2(56, 70) // 16] = None
    for cell in np.argwhere(ground.cells == 0)[:2, ::-1]:
        ground[cell] = terrain[1]
    assert_type(ground[1, 2], tw.Tile | None)
    for (x, y), tile in ground:
        if tile.traits.water and tile.properties.get("depth", 0) > 2:
            ground[x, y] = None
    with ground.edit(pygame.Rect(0, 0, 4, 4)) as cells:
        cells[cells == 0] = tilemap.tilesets.cell(terrain[7])

    lights = tilemap.layers["lights"]
    lights.opacity, lights.blend, lights.above = 0.5, "add", True
    lights.tint = pygame.Color("orange")
    lights.tint = (120, 130, 255)
    lights.offset = pygame.Vector2(2, 3)
    assert_type(lights.offset, tw.Point)
    tilemap.add_tile_layer("blood", opacity=0.8, y_sort=True, parallax=(1, 1))[0, 0] = terrain[2]
    assert_type(tilemap.layers.add(tw.ObjectLayer("loot", opacity=0.5)), tw.ObjectLayer)
    assert_type(tilemap.layers.of(tw.TileLayer), list[tw.TileLayer])

    spots = np.array([[100, 80]])
    crate = tw.MapObject("crate", np.int64(100), np.float32(80), tile=terrain[7])
    tilemap.object_layer("loot").add(crate)
    crate.x += 4
    crate.y = np.int32(90)
    assert_type(crate.y, float)
    tilemap.object_layer("loot").objects_at(spots[0])

    def redraw_minimap(change: tw.Change) -> None:
        if isinstance(change, tw.CellsChanged):
            assert_type(change.area, tw.Rect)

    tilemap.changes.subscribe(redraw_minimap)
    sheet = tw.load_tileset(DEMO / "hero.png", 8)
    sheet.image = tw.Image(pygame.image.load(DEMO / "hero.png"))
    sheet.animate(0, tw.Animation.timed([0, 1], 150))
    tw.from_array(np.zeros((4, 4), int), pygame.Surface((16, 16)), 8, solid=[1])
    tw.from_array(["#.", ".#"], legend={"#": 1, ".": None})
    assert_type(tw.load_world(DEMO / "harbour.tmx").room_at(pygame.Vector2(9, 9)), tw.Room | None)


def play(screen: pygame.Surface, folder: Path) -> None:
    scene = tw.Scene(tw.load(DEMO / "harbour.tmx"), actors={"npc": make_shy}, movement="walk")
    picture = pygame.image.load(DEMO / "hero.png")
    hero = scene.spawn(picture, at="start", size=(10, 6), cls=Hero, controller=Limp())
    hero.health -= 1
    hero.controller = Limp()
    hero.steer(tw.Controls.held("left"), np.float32(16))
    hero.controller = tw.Walker(speed=60)
    hero.image = tw.Poses.from_sheet(picture, (8, 8), walk=range(2))
    hero.image_offset = pygame.Vector2(0, 2)
    hero.facing = pygame.Vector2(1, 0)

    position, velocity = pygame.Vector2(hero.center), np.array([1.5, 0], np.float32)
    bat = scene.spawn(tw.load_image(DEMO / "hero.png"), position, (4, 4), controller=Hover())
    bat.move(velocity[0], np.float32(2))
    bat.place(*position)
    bat.face(position)
    bat.patrol([position, (10, 20), velocity], speed=30, repeat="loop")
    bat.walk_to(hero)
    scene.crowd([bat]).move(np.ones((1, 2)))
    scene.teleport(bat, position)
    if isinstance(bat.controller, tw.Platformer):
        bat.controller.launch(0, -200)

    for contact in hero.move(3, 0):
        if contact.body is not None and contact.body.name == "guard":
            contact.body.remove()
    assert_type(hero.overlapping(), list[tw.Actor])
    assert_type(scene.actors_in(pygame.Rect(0, 0, 64, 64)), list[tw.Actor])
    assert_type(scene.path(hero, pygame.Vector2(20, 20)), list[tw.Cell] | None)
    assert_type(scene.distance_field(hero, limit=8).next_cell(bat), tw.Cell | None)
    if hit := scene.raycast(hero, position + pygame.Vector2(0, 500)):
        pygame.draw.line(screen, "red", hero.center, hit.point)

    scene.flags["gems"] += 1
    scene.flags["checkpoint"] = "pier"
    scene.data.setdefault("bag", []).append("rope")
    for event in scene.update(16):
        if event.kind == "say" and event.actor is hero:
            pygame.display.set_caption(event.name.upper())

    scene.ambient = pygame.Color(40, 40, 90)
    scene.lights.append(tw.Light(hero, radius=72, color=pygame.Color("orange"), shadows=True))
    scene.lights.append(tw.Light(position, color="#ffcc88"))

    coins: pygame.sprite.Group[Coin] = pygame.sprite.Group(Coin(picture, hero.center))
    view = tw.View(scene, zoom=3, follow=hero, dead_zone=(24, 16), background="navy")
    view.draw(screen, coins)
    view.follow = [hero, position]
    view.clamp = pygame.Rect(0, 0, 400, 240)
    view.center = position
    view.draw(screen, [*coins, bat])
    view.shake(np.float32(2))
    scene.click(view.to_world(pygame.mouse.get_pos()))
    assert_type(view.cell_at(pygame.Vector2(5, 5), "ground"), tw.Cell)

    reach = hero.rect.inflate(8, 8).move(pygame.Vector2(1, 0)).move(hero.facing)
    if reach.colliderect(screen.get_rect()) or reach.collidepoint(position):
        pygame.draw.rect(screen, tw.Color(255, 0, 0), reach.clip(view.rect))
    screen.get_rect().colliderect(hero.rect)
    scene.save(folder / "slot.save")


def export(folder: Path) -> None:
    tilemap = tw.from_array([[0, 1], [1, 0]], np.zeros((8, 16, 3), np.uint8), 8)
    report = tw.consoles.budget(tilemap, "snes", layout="screens", max_tiles=512)
    if report.fits and not report["tiles"].over:
        assert_type(tw.consoles.export(tilemap, "gb", shades=True).write(folder), list[Path])
    pygame.surfarray.make_surface(tw.render(tilemap, pygame.Rect(0, 0, 8, 8))[..., :3])
    try:
        tw.save(tilemap, folder / "small.tmx")
    except tw.MapError as error:
        print(error.place.line, error.remedy)
    land = tw.terrain.Landscape.generate(42)
    assert_type(land.altitude_at(1.5, 2.5), float)
    tw.terrain.TerrainView(land).pick(pygame.Vector2(480, 270))


if __name__ == "__main__":
    edit_maps()
    play(pygame.display.set_mode((320, 180)), Path())
    export(Path())
