"""An endless world. Arrows run, Space jumps, the mouse digs and builds, F5 saves, F9 loads."""

from pathlib import Path

import numpy as np
import pygame

import tilewright as tw

HERE, SAVE, REACH = Path(__file__).parent, Path("dig.save"), 64

pygame.font.init()
screen, clock, font = pygame.display.set_mode((960, 540)), pygame.Clock(), pygame.Font(size=28)
sheet = tw.load_tileset(HERE / "dig" / "dig.png", 16)
trees = tw.load_tileset(HERE / "cliffs" / "props.tsx")
wall, planks, gem = sheet[32], sheet[33], sheet[34]
sheet.info(planks.id).properties["solid"] = True
sheet.info(gem.id).properties["on_enter"] = "remove; add gems"
land = tw.TileMap(0, 0, tw.SquareGrid(16, 16), infinite=True, background=tw.Color(232, 127, 148))
land.tilesets.add(trees)
back, woods, ground, things = map(land.add_tile_layer, ["back", "woods", "ground", "things"])
woods.offset = -16, -12  # A tree belongs to the cell that its roots are in.
solid = {"solid": True}
tw.add_terrain(ground, "earth", sheet, "edges16", joins="stone", properties=solid)
tw.add_terrain(ground, "stone", sheet, "edges16", first=4, joins="earth", properties=solid)


def fill(area: tw.Rect) -> None:
    """Everything follows from a cell's place, so a chunk is the same whenever it is made."""
    y, x = np.mgrid[area.top : area.bottom, area.left : area.right]
    depth = y - np.round(3 * np.sin(x / 13) + 7 * np.sin(x / 47))
    cave = (np.sin(x / 7 + 2 * np.sin(y / 5)) * np.sin(y / 4 + np.sin(x / 11)) > 0.5) & (depth > 5)
    luck = np.sin(x * 12.99 + y * 78.23) * 43758.5 % 1
    ground.paint(depth >= 0, "earth", origin=area.topleft)
    ground.paint(depth > 7 + 2 * np.sin(x / 3), "stone", origin=area.topleft)
    ground.paint(cave, None, origin=area.topleft)
    with back.edit(area) as cells:
        cells[depth > 0] = land.tilesets.cell(wall)
    with things.edit(area) as cells:
        cells[cave & (luck < 0.03)] = land.tilesets.cell(gem)
    for row, column in np.argwhere((depth == 0) & (luck < 0.15)):
        woods[area.x + column, area.y + row] = trees[(area.x + column) % 4]


land.generate(fill)
scene = tw.Scene(land, movement="platform")
hero = scene.spawn(tw.load_tileset(HERE / "cliffs" / "hero.tsx")[0], at=(8, -16), size=(10, 14))
scene.lights.append(tw.Light(hero, radius=130))
view = tw.View(scene, zoom=2, follow=hero, smoothing_ms=70)

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    ms, pressed = clock.tick(60), pygame.key.get_just_pressed()
    cell, (dig, _, build) = view.cell_at(pygame.mouse.get_pos()), pygame.mouse.get_pressed()
    box = land.grid.bounds(tw.Rect(*cell, 1, 1))
    near = pygame.Vector2(box.center).distance_to(hero.center) < REACH
    if near and dig and ground[cell]:
        ground.paint(cell, None)  # Its neighbours, collision and saves all follow.
        ground[cell] = woods[cell] = None
        scene.flags["blocks"] += 1
    elif near and build and scene.flags["blocks"] and not (ground[cell] or scene.actors_in(box)):
        ground[cell] = planks
        scene.flags["blocks"] -= 1
    hero.steer(tw.read_controls(), ms)
    scene.update(ms)
    if pressed[pygame.K_F5]:
        scene.save(SAVE)
    if pressed[pygame.K_F9] and SAVE.exists():
        scene.restore(SAVE)

    scene.ambient = [min(max(345 - 12 * hero.cell[1], 70), 255)] * 3  # Darker further down.
    view.draw(screen)
    if near:
        pygame.draw.rect(screen, "#fff0d6", (view.to_screen(box.topleft), (32, 32)), 2)
    status = f"Blocks {scene.flags['blocks']}    Gems {scene.flags['gems']}    At {hero.cell}"
    screen.blit(font.render(f"Left: dig    Right: build    {status}", True, "#fff0d6"), (16, 14))
    pygame.display.flip()
